package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/story"
	"github.com/gridweave/gridweave/internal/story/diagram"
)

type messagesFlags struct {
	replayFlags
	input scenarioFlags // for a scenario in place of a folder
	query simulation.Query
	path  string
	force bool
}

func (f *messagesFlags) addTo(c *cobra.Command) {
	f.replayFlags.addTo(c)
	f.input.addTo(c)
	f.query.Selection = story.Everything
	instant := func(into *clock.Time) func(string) error {
		return func(text string) error { return (*clock.Duration)(into).UnmarshalText([]byte(text)) }
	}
	flags := c.Flags()
	flags.StringArrayVar(&f.query.Names, "nodes", nil,
		"keep what these `NAMES` do, send and get: nodes, groups, ranges such as 4..7, and brokers such as broker@north")
	flags.BoolVar(&f.query.Between, "between", false, "keep a message only if both its ends are among --nodes")
	flags.StringVar(&f.query.Job, "job", "", "keep this `JOB`'s own lines, and the messages that mention it")
	flags.StringSliceVar(&f.query.Kinds, "kind", nil,
		"keep the messages of these `KINDS`, and the other lines of these events, such as print, lost or started")
	flags.Func("from", "keep the lines from this virtual `TIME` on, as in 90 or 1.5h", instant(&f.query.From))
	flags.Func("to", "and up to and including this `TIME`", instant(&f.query.To))
	flags.StringVarP(&f.path, "output", "o", "", "write to `FILE`: a table if it ends in .csv, a diagram if in .svg or .pdf")
	flags.BoolVar(&f.force, "force", false, "replace the file if it exists")
	for _, name := range []string{"output", "force"} { // The settings of these names are for results folders.
		cobra.CheckErr(flags.SetAnnotation(name, ownFlags, []string{"yes"}))
	}
}

// check refuses what it can before the replay, which may take long.
func (f *messagesFlags) check() (fileFormat, error) {
	switch q := &f.query; {
	case q.From > q.To:
		return fileFormat{}, config.Invalidf("--from", "%v is later than --to, %v; swap them", q.From, q.To)
	case q.Between && q.Names == nil:
		return fileFormat{}, config.Invalidf("--between", "it needs the nodes; add them, as in --nodes 0,1")
	case f.path == "":
		return fileFormat{}, nil
	}
	format, err := formatOf(f.path)
	if err != nil {
		return format, err
	}
	return format, checkWritable(f.path, f.force)
}

func (a *app) messagesCommand() *cobra.Command {
	var flags messagesFlags
	c := &cobra.Command{
		Use:   "messages DIR",
		Short: "Replay a run, and list or draw who sent what to whom",
		Example: "  gridweave messages out --job 1207\n  gridweave messages out --nodes site-0,site-5 -o messages.csv\n" +
			"  gridweave messages out --from 2h --to 2.1h -o round.svg\n" +
			"  gridweave messages script.yaml --to 1h   # a scenario in place of a folder, for a run that fails",
		RunE: func(c *cobra.Command, args []string) error {
			format, err := flags.check()
			if err != nil {
				return err
			}
			if format.isDiagram {
				flags.query.MostLines = 4 * diagram.MostLines // At least half of these remain, to show what would fit.
			}
			listing, err := a.listMessages(c, args[0], &flags)
			if listing == nil {
				return err
			}
			if tooLarge := checkSize(args[0], listing, &flags.query, format); tooLarge != nil {
				return errors.Join(err, tooLarge)
			}
			return errors.Join(a.writeListing(listing, &flags, format), err)
		},
	}
	flags.addTo(c)
	return takesFolder(c)
}

// listMessages returns a listing as well as an error if a scenario's run has failed.
func (a *app) listMessages(c *cobra.Command, path string, flags *messagesFlags) (listing *story.Listing, err error) {
	if info, statErr := os.Stat(path); statErr == nil && !info.IsDir() {
		listing, err = a.messagesOfScenario(c, path, flags)
	} else {
		listing, err = a.messagesOfFolder(c, path, flags)
	}
	if errors.Is(err, simulation.ErrNoSuchActor) {
		return nil, config.Invalidf("--nodes", "%v", err)
	}
	return listing, err
}

func (a *app) messagesOfScenario(c *cobra.Command, path string, flags *messagesFlags) (*story.Listing, error) {
	if job := flags.query.Job; c.Flag("job").Changed && !strings.Contains(job, "!") {
		return nil, config.Invalidf("--job", "with a scenario, name the job's workload too, as in 'w0!%s'", job)
	}
	status := a.newStatus(flags.quiet)
	defer status.clear()
	scenario, err := flags.input.load(c, path, status)
	if err != nil {
		return nil, err
	}
	return simulation.Messages(c.Context(), scenario, flags.query, a.options(status, "simulating", flags.memoryFlags))
}

func (a *app) messagesOfFolder(c *cobra.Command, dir string, flags *messagesFlags) (listing *story.Listing, _ error) {
	if c.Flag("set").Changed || c.Flag("seed").Changed {
		return nil, config.Invalidf(dir, "a folder is replayed as it was run; remove --set and --seed, or name a scenario file")
	}
	stored, err := openRun(dir)
	if err != nil {
		return nil, err
	}
	if c.Flag("job").Changed {
		if flags.query.Job, err = findJob(stored, flags.query.Job); err != nil {
			return nil, err
		}
	}
	err = a.replay(stored, flags.replayFlags, func(scenario *config.Scenario, options simulation.Options) (string, error) {
		if listing, err = simulation.Messages(c.Context(), scenario, flags.query, options); err != nil {
			return "", err
		}
		return listing.Digest, nil
	})
	if err != nil {
		return nil, err
	}
	return listing, nil
}

func (a *app) writeListing(listing *story.Listing, flags *messagesFlags, format fileFormat) error {
	if flags.path != "" {
		if err := streamWhole(flags.path, flags.force, func(w io.Writer) error { return format.write(w, listing) }); err != nil {
			return err
		}
	}
	switch {
	case flags.json:
		return writeListingJSON(a.stdout, listing)
	case flags.quiet:
		return nil
	case flags.path != "":
		return a.print([]string{fmt.Sprintf("Wrote %s to %s.", human.Count(listing.Selected, "line"), flags.path)})
	}
	return listing.WriteText(a.stdout)
}

// checkSize refuses a listing that is empty, or too large for its use.
func checkSize(dir string, s *story.Listing, q *simulation.Query, format fileFormat) error {
	size := human.Count(s.Selected, "line") + " and " + human.Count(len(s.Actors), "actor")
	const narrow = "narrow it with --from, --to, --job, --kind, --nodes or --between"
	switch {
	case s.Selected == 0:
		return config.Invalidf(dir, "nothing is selected; %s", emptyAdvice(s, q))
	case format.isDiagram && !diagram.Fits(s):
		advice := "its first instant is too large alone"
		if last, ok := diagram.FitsUntil(s); ok {
			advice = fmt.Sprintf("with --to %v it would fit", last)
		}
		return config.Invalidf(dir, "the selection has %s, and a diagram holds at most %d lines and %d actors; %s (%s), "+
			"or write it to a .csv file", size, diagram.MostLines, diagram.MostActors, narrow, advice)
	case !s.IsWhole():
		advice := ""
		if len(s.Lines) > 0 {
			advice = fmt.Sprintf(" (with --to %v it would fit)", s.Lines[len(s.Lines)-1].At)
		}
		return config.Invalidf(dir, "the selection has %s, which is too much for this machine's memory; %s%s, "+
			"or add --ignore-memory to try anyway", size, narrow, advice)
	}
	return nil
}

// emptyAdvice names the flags that have left nothing.
func emptyAdvice(s *story.Listing, q *simulation.Query) string {
	if s.First == clock.Never {
		return "the run has no job and no message"
	}
	var remedies []string
	if q.From > 0 || q.To < clock.Never {
		remedies = append(remedies, fmt.Sprintf("widen --from and --to (the run's lines are from %v to %v)", s.First, s.Last))
	}
	if q.Between {
		remedies = append(remedies, "leave out --between")
	}
	if q.Names != nil {
		remedies = append(remedies, "name more --nodes")
	}
	if q.Kinds != nil {
		remedies = append(remedies, "correct or leave out --kind")
	}
	if q.Job != "" {
		remedies = append(remedies, "leave out --job")
	}
	return strings.Join(remedies, ", or ")
}
