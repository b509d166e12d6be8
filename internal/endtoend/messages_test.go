package endtoend

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/configs"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/story"
)

func listMessages(t *testing.T, scenario *configs.Scenario, selection story.Selection, names ...string) *story.Listing {
	t.Helper()
	query := simulation.Query{Selection: selection, Names: names}
	options := simulation.Options{Catalog: catalogWith()}
	return must(simulation.Messages(t.Context(), (*config.Scenario)(scenario), query, options))
}

// TestSelectingDuringAReplayIsLikeFilteringAfterIt covers every scheme, with outages and costs.
func TestSelectingDuringAReplayIsLikeFilteringAfterIt(t *testing.T) {
	for seed := range uint64(2 * len(kinds)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			g := newRandomBags(seed)
			g.jobs = g.jobs[:20]
			overrides, _ := randomOutages(g)
			scenario := parse(g.String(), overrides...)
			all := listMessages(t, scenario, story.Everything)
			if run := simulateWith(t, gridweave.Options{}, scenario); run.Digest != all.Digest {
				t.Error("watching has changed the run")
			}
			for _, l := range all.Lines {
				if l.Kind == story.MessageLine && (l.At > l.Left || l.Left >= l.Arrived || l.Arrived > l.Handled) {
					t.Errorf("the times are out of order in %+v", l)
				}
			}
			expectSelection := func(got *story.Listing, keep func(*story.Line) bool) {
				t.Helper()
				want := slices.DeleteFunc(slices.Clone(all.Lines), func(l *story.Line) bool { return !keep(l) })
				if !slices.EqualFunc(got.Lines, want, func(a, b *story.Line) bool { return *a == *b }) {
					t.Errorf("%s: %d lines are selected, and not the %d that a filter leaves", g.kind, len(got.Lines), len(want))
				}
			}

			from, to := all.Lines[len(all.Lines)/4].At, all.Lines[len(all.Lines)/2].At
			expectSelection(listMessages(t, scenario, story.Selection{From: from, To: to}, "1..2"), func(l *story.Line) bool {
				return l.At >= from && l.At <= to && (l.Actor == 1 || l.Actor == 2 || l.Peer == 1 || l.Peer == 2)
			})
			job := lastSubmitted(all)
			mention := regexp.MustCompile(job + `\b`)
			expectSelection(listMessages(t, scenario, story.Selection{To: clock.Never, Job: job}), func(l *story.Line) bool {
				return l.Subject == job || l.IsMessage() && mention.MatchString(l.Detail)
			})
		})
	}
}

func lastSubmitted(s *story.Listing) (job string) {
	for _, l := range s.Lines {
		if l.Kind == story.SubmitLine {
			job = l.Subject
		}
	}
	return job
}

func TestWithoutOutagesEveryMessageOfTheSummaryIsListed(t *testing.T) {
	for _, kind := range []string{"subgrid", "central", "sender-initiated"} { // These send nothing in the background.
		scenario := parse(example("two-sites"), "brokering.kind="+kind)
		var text strings.Builder
		must(0, listMessages(t, scenario, story.Everything).WriteText(&text))
		options := simulation.Options{Catalog: catalogWith()}
		transcript := must(simulation.Transcribe(t.Context(), (*config.Scenario)(scenario), options))
		if text.String() != transcript {
			t.Errorf("%s: the listing is\n%sand the transcript\n%s", kind, &text, transcript)
		}
		want := simulateWith(t, gridweave.Options{}, scenario).Messages
		if got := strings.Count(text.String(), " -> "); int64(got) != want {
			t.Errorf("%s: %d messages are listed, of %d", kind, got, want)
		}
	}
}

func TestAListingKeepsWithinTheMemoryLimit(t *testing.T) {
	scenario := (*config.Scenario)(parse(example("torus"), "workloads.0.duration=1d"))
	options := simulation.Options{Catalog: catalogWith(), MemoryLimit: simulation.NewMemoryLimit("a test", 40e6)}
	s := must(simulation.Messages(t.Context(), scenario, simulation.Query{Selection: story.Everything}, options))
	if s.IsWhole() || len(s.Lines) == 0 {
		t.Errorf("%d lines are kept of %d", len(s.Lines), s.Selected)
	}
}
