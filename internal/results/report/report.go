// Package report turns a results folder into one page, with its figures and tables also as files.
//
// It reads only the folder. Whatever the number of jobs or nodes, it keeps only sums and pictures, so
// the page stays small. The page has no script and loads nothing.
package report

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/experiment"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

// Options choose what a report shows. The zero value gives the usual one.
type Options struct {
	// For a run:
	Nodes    []string        // those that get a Gantt chart
	From, To *clock.Duration // the span of those charts, from the first submission

	// For a comparison or a sweep:
	Measures []string
	Labels   []string // each written "NAME as TEXT"; they add to the folder's own
}

type page struct {
	Title, Subtitle string
	Findings        []string
	Glossary        string // what the labels stand for
	Notices         []string
	Sections        []section
	Scenario        string
	Run             *results.Run
}

type section struct {
	Title  string
	Text   string
	Tables []*Table
	Charts []*chart
}

func (p *page) add(title, text string, charts ...*chart) {
	if len(charts) > 0 {
		p.Sections = append(p.Sections, section{Title: title, Text: text, Charts: charts})
	}
}

//go:embed page.html
var pageText string

// Write makes a folder's report, replacing any that it has.
func Write(ctx context.Context, stored *results.Stored, options Options) error {
	p, err := compose(ctx, stored, options)
	if err != nil {
		return err
	}
	group, _ := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range p.Sections {
		for _, c := range s.Charts {
			group.Go(func() error { return c.render(ctx) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	figures, tables := map[string][]byte{}, map[string][]byte{}
	for _, s := range p.Sections {
		for _, c := range s.Charts {
			figures[c.Name+".svg"] = c.svg
			figures[c.Name+".pdf"] = c.pdf
		}
		for _, t := range s.Tables {
			tables[t.Name+".csv"] = t.csv()
			tables[t.Name+".md"] = t.markdown()
			tables[t.Name+".tex"] = t.latex()
		}
	}
	var html bytes.Buffer
	if err := template.Must(template.New("page").Parse(pageText)).Execute(&html, p); err != nil {
		return err
	}
	if err := stored.WriteReport(html.Bytes(), figures, tables); err != nil {
		return fmt.Errorf("the results are whole, but their report could not be written: %w", err)
	}
	return nil
}

func compose(ctx context.Context, stored *results.Stored, options Options) (p *page, err error) {
	switch forRun := options.Nodes != nil || options.From != nil || options.To != nil; {
	case stored.Summary != nil && options.Measures != nil:
		return nil, config.Invalidf("--measures",
			"this is for a comparison or a sweep, and %s holds a run; remove it", stored.Dir)
	case stored.Summary != nil && options.Labels != nil:
		return nil, config.Invalidf("--label", "this is for a comparison or a sweep, and %s holds a run; remove it", stored.Dir)
	case stored.Summary != nil:
		p, err = runPage(ctx, stored, options)
	case forRun:
		return nil, config.Invalidf(stored.Dir,
			"--nodes, --from and --to are for a run, and this is a comparison or a sweep; remove them")
	default:
		p, err = experimentPage(stored, options)
	}
	if err != nil {
		return nil, err
	}
	p.Run = &stored.Run
	const most = 64 << 10 // bytes; a scenario that lists its jobs can be too long for the page
	if text, err := os.ReadFile(stored.Path(results.ScenarioFile)); err == nil && len(text) <= most {
		p.Scenario = string(text)
	}
	return p, nil
}

func experimentPage(stored *results.Stored, options Options) (*page, error) {
	o, err := experiment.Load(stored)
	if err != nil {
		return nil, err
	}
	shown, err := chooseMeasures(o, options.Measures)
	if err != nil {
		return nil, err
	}
	if err := o.Relabel(options.Labels); err != nil {
		return nil, err
	}
	p := &page{Findings: o.Verdict, Glossary: o.Glossary(), Notices: o.Notices}
	if o.Kind == experiment.SweepKind {
		describeSweep(p, o, shown)
		return p, nil
	}
	return p, describeComparison(p, stored, o, shown)
}
