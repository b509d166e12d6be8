package report

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/results"
)

// Three jobs leave at 0, 10 and 20 s. Steps of 1/16 s would be too many.
func TestARunsMessagesAreWrittenAndDrawnOverTime(t *testing.T) {
	t.Parallel()
	stored := simulate(t, strings.Replace(bouncing, "moves: 2", "moves: 3", 1))
	const want = "time,duration,type,messages\n0,0.125,transfer,3\n10,0.125,transfer,3\n20,0.125,transfer,3\n"
	if got := read(stored, results.MessageTimelineFile); got != want {
		t.Errorf("the table is\n%s", got)
	}
	r := readRun(t, stored)
	steps := must(r.readMessageSteps(stored, []string{"transfer"}))
	var peaks []float64
	for _, point := range steps.line(steps.series[0]).XYs {
		if point.Y != 0 {
			peaks = append(peaks, point.X, point.Y)
		}
	}
	if got := fmt.Sprint(peaks); got != "[0 3 0.125 3 10 3 10.125 3 20 3 20.125 3]" {
		t.Errorf("the line is above 0 at %s", got)
	}

	must(0, os.Remove(stored.Path(results.MessageTimelineFile)))
	p := new(page)
	must(0, describeMessages(p, stored, r))
	if s := p.Sections[0]; s.Charts != nil || s.Tables[0].Rows[0][1] != "9" {
		t.Errorf("a folder without the table has %+v", s)
	}
}

func TestRareTypesOfMessageShareAPanel(t *testing.T) {
	stored := &results.Stored{Dir: t.TempDir()}
	r := &run{
		summary: &results.Summary{MessagesByType: map[string]int64{"unused": 0}},
		began:   clock.Time(clock.Second), ended: clock.Time(3 * clock.Second), steps: []step{{length: 2}},
	}
	text := []byte("time,duration,type,messages\n")
	for i := range int64(64) {
		name := fmt.Sprint("<&é-", i)
		text = fmt.Appendf(text, "%d,1,%s,%d\n", i%4, name, i+1)
		r.summary.MessagesByType[name] = i + 1
		r.summary.Messages += i + 1
	}
	must(0, os.WriteFile(stored.Path(results.MessageTimelineFile), text, 0o666))
	p := new(page)
	must(0, describeMessages(p, stored, r))
	c := p.Sections[0].Charts[0]
	must(0, c.render(t.Context()))
	// The rarest 53 have 1 + ... + 53 messages. The steps at 0 and 3 s have 1 + 5 + ... + 61 and 4 + 8 + ... + 64.
	for _, want := range []string{"&lt;&amp;é-63 (64)", "53 other types (1,431)", "leaves out 1,040 messages"} {
		if len(c.panels) != mostMessagePanels || !strings.Contains(string(c.svg)+c.Caption, want) {
			t.Errorf("the chart has %d panels, or does not say %q", len(c.panels), want)
		}
	}
}
