package cmd

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/simulation"
	"github.com/gridweave/gridweave/internal/story"
)

func (a *app) explainCommand() *cobra.Command {
	var flags replayFlags
	var all bool
	c := takesFolder(&cobra.Command{
		Use:     "explain DIR JOB",
		Short:   "Replay a run, and tell why one job waited, moved and ran where it did",
		Example: "  gridweave explain out 1207\n  gridweave explain out 'lcg!1207'   # if several workloads have that id",
		RunE: func(c *cobra.Command, args []string) error {
			stored, err := openRun(args[0])
			if err != nil {
				return err
			}
			job, err := findJob(stored, args[1])
			if err != nil {
				return err
			}
			var explained *story.Story
			err = a.replay(stored, flags, func(scenario *config.Scenario, options simulation.Options) (string, error) {
				if explained, err = simulation.Explain(c.Context(), scenario, job, options); err != nil {
					return "", err
				}
				return explained.Digest, nil
			})
			if err != nil {
				return err
			}
			return show(a, flags.outputFlags, explained, func() []string { return storyLines(explained, all) })
		},
	}, "JOB")
	flags.addTo(c)
	c.Flags().BoolVar(&all, "all", false, "list every change of reservation, and every job that it waited for")
	return c
}

func storyLines(s *story.Story, all bool) []string {
	const few = 5
	lines := []string{wrap(s.Headline), "", "Time (s)\tWhat happened"}
	for steps := s.Steps; len(steps) > 0; steps = steps[1:] {
		at := ""
		if steps[0].Time != nil {
			at = strconv.FormatFloat(*steps[0].Time, 'f', -1, 64)
		}
		lines = append(lines, at+"\t"+strings.ReplaceAll(wrap(steps[0].Text), "\n", "\n\t"))
		// Of a long series of advances, only the first and the last are listed.
		if n := slices.IndexFunc(steps, func(s story.Step) bool { return s.Kind != story.Advanced }); n > few && !all {
			lines = append(lines, fmt.Sprintf("\tIt came forward %d more times (--all lists them).", n-2))
			steps = steps[n-2:]
		}
	}
	if len(s.WaitedFor) > 0 {
		lines = append(lines, "", "While it waited on its last node, these jobs held what it got:")
	}
	for i, b := range s.WaitedFor {
		if i == 2*few && !all {
			return append(lines, "  and "+human.Count(len(s.WaitedFor)-i, "earlier job")+" (--all lists them)")
		}
		finish := strconv.FormatFloat(b.Finish, 'f', -1, 64)
		line := fmt.Sprintf("  %s\t%s\tuntil %ss", b.Job, cmp.Or(b.Resource, human.Count(b.Cores, "core")), finish)
		if b.Overtook {
			line += "; it was submitted later"
		}
		lines = append(lines, line)
	}
	return lines
}
