package experiment

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/results"
)

const outcomeFormat = 1

// Outcome is experiment.json.
type Outcome struct {
	Format    int       `json:"format"`
	Paths     []string  `json:"paths"`
	FirstSeed uint64    `json:"first_seed"`
	Seeds     int       `json:"seeds"`
	Baseline  string    `json:"baseline"`
	Reference string    `json:"reference"`
	Settings  []Finding `json:"settings"`
	Verdict   []string  `json:"verdict"`
	Notices   []string  `json:"notices"`
}

// A Finding is what the seeds show of one setting.
type Finding struct {
	Label          string              `json:"label"`
	Values         []string            `json:"values"`
	SaturatedSeeds int                 `json:"saturated_seeds"`
	Measures       map[Measure]Figures `json:"measures"`

	// Origin nodes whose jobs' mean bounded slowdown is lower, or higher, than under the reference:
	// significantly so, where that can be tested.
	Winners   int     `json:"winners"`
	Losers    int     `json:"losers"`
	WorstNode *Origin `json:"worst_node"` // by ratio; nil for the reference
}

// Figures is one measure of one setting.
type Figures struct {
	Estimate
	Difference *Difference `json:"difference"` // from the baseline; nil for the baseline
}

// An Origin is how the jobs submitted at one node fare under one setting.
type Origin struct {
	Node       string     `json:"node"`
	Slowdown   Estimate   `json:"mean_bounded_slowdown"`
	Difference Difference `json:"difference"` // from the reference
	Ratio      *float64   `json:"ratio"`      // to the reference; above 1 it loses
}

// sample returns a figure of one setting for each seed.
func (r *runner) sample(setting int, of func(*run) float64) []float64 {
	values := make([]float64, len(r.trials))
	for seed := range r.trials {
		values[seed] = of(&r.trials[seed].runs[setting])
	}
	return values
}

func (r *runner) analyse() *Outcome {
	o := &Outcome{
		Format: outcomeFormat, Paths: r.Paths, FirstSeed: r.overview.Scenario.Seed, Seeds: r.Seeds,
		Baseline: r.Settings[r.Baseline].Label, Reference: r.Settings[r.Reference].Label, Notices: slices.Clone(r.notices),
	}
	told := map[string]bool{}
	for i, s := range r.Settings {
		f := Finding{Label: s.Label, Values: s.Values, Measures: map[Measure]Figures{}}
		for _, m := range measures {
			figures := Figures{Estimate: estimate(r.sample(i, m.of))}
			if i != r.Baseline {
				figures.Difference = new(difference(r.sample(i, m.of), r.sample(r.Baseline, m.of)))
			}
			f.Measures[m.name] = figures
		}
		for seed, t := range r.trials {
			if t.runs[i].summary.Saturated {
				f.SaturatedSeeds++
			}
			for _, text := range t.runs[i].summary.Notices {
				if text, fresh := r.attribute(told, seed, i, text); fresh {
					o.Notices = append(o.Notices, text)
				}
			}
		}
		if i != r.Reference {
			r.countWinners(&f, i)
		}
		o.Settings = append(o.Settings, f)
	}
	o.Verdict = r.verdict(o)
	return o
}

func (r *runner) origin(setting, node int) Origin {
	slowdown := func(one *run) float64 { return one.slowdownByOrigin[node] }
	own, reference := r.sample(setting, slowdown), r.sample(r.Reference, slowdown)
	o := Origin{Node: r.overview.Scenario.Names[node], Slowdown: estimate(own), Difference: difference(own, reference)}
	if ratio := orNaN(o.Slowdown.Mean) / orNaN(estimate(reference).Mean); !math.IsNaN(ratio) {
		o.Ratio = new(results.Rounded(ratio))
	}
	return o
}

func (r *runner) countWinners(f *Finding, setting int) {
	for node := range r.overview.Scenario.Names {
		o := r.origin(setting, node)
		switch {
		case o.Ratio == nil:
			continue
		case o.Difference.Significant != nil && !*o.Difference.Significant:
		case *o.Ratio < 1:
			f.Winners++
		case *o.Ratio > 1:
			f.Losers++
		}
		if f.WorstNode == nil || *o.Ratio > *f.WorstNode.Ratio {
			f.WorstNode = &o
		}
	}
}
