package cmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/experiment/repeat"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// openRun opens the folder of a single run.
func openRun(dir string) (*results.Stored, error) {
	stored, err := results.Open(dir)
	if err == nil && stored.Summary == nil {
		return nil, config.Invalidf(stored.Dir,
			"this is a comparison or a sweep; name the folder of one run, such as those that sweep --job-files keeps")
	}
	return stored, err
}

// replay has a folder's scenario simulated again, and fails unless that gives the folder's digest.
func (a *app) replay(
	stored *results.Stored, flags replayFlags, simulate func(*config.Scenario, simulation.Options) (digest string, _ error),
) error {
	scenario, err := repeat.Scenario(stored, flags.data)
	if err != nil {
		return err
	}
	status := a.newStatus(flags.quiet)
	options := a.options(status, "replaying", flags.memoryFlags)
	options.Notice = nil // the folder already holds the notices
	digest, err := simulate(scenario, options)
	status.clear()
	if err != nil {
		return repeat.WithAdvice(stored, err)
	}
	if digest != stored.Summary.Digest {
		return fmt.Errorf("%s: the replay is not the run that the folder holds, so its story would be another's; "+
			"use the build that wrote it (%s), or see \"gridweave reproduce\"",
			stored.Dir, stored.Run.Build.Version)
	}
	return nil
}

// findJob returns the full name of the job that has an id or a name.
func findJob(stored *results.Stored, wanted string) (string, error) {
	var names []string
	err := stored.Each(results.JobsFile, func(r *results.Reader) {
		if r.Text("job_id") == wanted || r.JobName() == wanted {
			names = append(names, r.JobName())
		}
	})
	switch {
	case err != nil:
		return "", err
	case slices.Contains(names, wanted):
		return wanted, nil
	case len(names) == 0:
		return "", config.Invalidf(wanted, "there is no such job; give a job_id from %s", stored.Path(results.JobsFile))
	case len(names) > 1:
		return "", config.Invalidf(wanted,
			"several workloads have this id; give one of %s, in single quotes", strings.Join(names, ", "))
	}
	return names[0], nil
}
