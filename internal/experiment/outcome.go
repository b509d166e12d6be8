package experiment

import (
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
)

const outcomeFormat = 1

// The kinds of experiment.
const (
	ComparisonKind = "comparison"
	SweepKind      = "sweep"
)

// Outcome is experiment.json.
type Outcome struct {
	Format    int      `json:"format"`
	Kind      string   `json:"kind"`
	Paths     []string `json:"paths"`
	Axes      Axes     `json:"axes,omitempty"` // of a sweep, whose settings are their cells
	FirstSeed uint64   `json:"first_seed"`
	Seeds     int      `json:"seeds"`

	// Baseline is a label, or in a sweep with a BaselinePath, that path and a value.
	Baseline     string `json:"baseline"`
	BaselinePath string `json:"baseline_path,omitempty"`
	Reference    string `json:"reference,omitempty"` // of a comparison

	Labels Labels `json:"labels,omitempty"`

	Settings []Finding `json:"settings"`
	Verdict  []string  `json:"verdict"`
	Notices  []string  `json:"notices"`

	Tally Tally `json:"-"` // not stored, because it differs if a sweep was stopped and resumed
}

// Load reads the outcome in an experiment's folder.
func Load(stored *results.Stored) (*Outcome, error) {
	o := new(Outcome)
	if err := stored.ReadJSON(results.ExperimentFile, o); err != nil {
		return nil, err
	}
	if err := stored.CheckFormat(results.ExperimentFile, o.Format, outcomeFormat); err != nil {
		return nil, err
	}
	if !o.isComplete() {
		return nil, config.Invalidf(stored.Path(results.ExperimentFile),
			"its settings are incomplete; restore the file as it was written, or run the experiment again")
	}
	return o, nil
}

func (o *Outcome) isComplete() bool {
	lacksValues := func(f Finding) bool { return len(f.Values) != len(o.Paths) }
	if len(o.Settings) == 0 || o.Seeds <= 0 || slices.ContainsFunc(o.Settings, lacksValues) {
		return false
	}
	if o.Kind == SweepKind {
		return len(o.Axes) > 0 && len(o.Axes) == len(o.Paths) && o.Axes.Cells() == len(o.Settings)
	}
	return o.Kind == ComparisonKind
}

// A Finding is what the seeds show of one setting.
type Finding struct {
	Label          string              `json:"label"`
	Values         []string            `json:"values"`
	Baseline       string              `json:"baseline"` // the label from which it differs; "" for a baseline
	SaturatedSeeds int                 `json:"saturated_seeds"`
	FailedSeeds    int                 `json:"failed_seeds"`
	Measures       map[Measure]Figures `json:"measures"`

	// Winners and Losers count the origin nodes whose jobs' mean bounded slowdown is lower, or higher,
	// than under the reference. Where significance can be tested, only significant differences count.
	Winners   int     `json:"winners"`
	Losers    int     `json:"losers"`
	WorstNode *Origin `json:"worst_node"` // by ratio; nil for the reference

	Distribution []Quantile `json:"distribution,omitempty"` // only in a comparison
}

// Figures is one measure of one setting.
type Figures struct {
	Estimate
	Difference *Difference `json:"difference"` // nil for a baseline
}

// An Origin is how the jobs submitted at one node fare under one setting.
type Origin struct {
	Node       string     `json:"node"`
	Slowdown   Estimate   `json:"mean_bounded_slowdown"`
	Difference Difference `json:"difference"` // from the reference
	Ratio      *float64   `json:"ratio"`      // to the reference; above 1 it loses
}

// measure fills in a finding from its runs and its baseline's, which are by seed. It reports whether
// the same jobs ran in both. If not, it leaves out the differences in means and tails over jobs, which would
// reward dropping the hard ones.
func (f *Finding) measure(own, base []run, measures []measure) (paired bool) {
	paired = true
	f.Measures = map[Measure]Figures{}
	for seed, r := range own {
		switch {
		case r.summary == nil:
			f.FailedSeeds++
			continue
		case r.summary.Saturated:
			f.SaturatedSeeds++
		}
		paired = paired && (base == nil || base[seed].summary == nil || base[seed].notRunDigest == r.notRunDigest)
	}
	for _, m := range measures {
		figures := Figures{Estimate: estimate(sample(own, m.of))}
		if base != nil && (paired || !m.ofJobs) {
			figures.Difference = new(difference(sample(own, m.of), sample(base, m.of)))
		}
		f.Measures[m.name] = figures
	}
	return paired
}

func (r *runner) runsOf(setting int) []run {
	runs := make([]run, len(r.trials))
	for seed := range r.trials {
		runs[seed] = r.trials[seed].runs[setting]
	}
	return runs
}

// sample returns a figure of one setting for each seed.
func (r *runner) sample(setting int, of func(*run) float64) []float64 {
	return sample(r.runsOf(setting), of)
}

func (r *runner) analyse() *Outcome {
	o := &Outcome{
		Format: outcomeFormat, Kind: ComparisonKind, Paths: r.Paths, FirstSeed: r.seed(0), Seeds: r.Seeds,
		Baseline: r.Settings[r.Baseline].Label, Reference: r.Settings[r.Reference].Label, Labels: r.Labels,
	}
	notices := r.notices.forOutcome(o)
	all := measuresWith(r.resources, r.counters, r.trials[0].runs[0].summary.Bags != nil, r.movesData)
	for i, s := range r.Settings {
		f, own := Finding{Label: s.Label, Values: s.Values}, r.runsOf(i)
		if i == r.Baseline {
			f.measure(own, nil, all)
		} else {
			f.Baseline = o.Baseline
			f.measure(own, r.runsOf(r.Baseline), all)
		}
		f.Distribution = quantilesOf(own)
		for seed := range own {
			for _, text := range own[seed].summary.Notices {
				notices.noteRun(s.Label, s.Label, r.seed(seed), text)
			}
		}
		if i != r.Reference {
			r.countWinners(&f, i)
		}
		o.Settings = append(o.Settings, f)
	}
	o.Verdict = append(r.verdict(o), ambiguousCounters(r.counters)...)
	return o
}

func (r *runner) origin(setting, node int) Origin {
	slowdown := func(one *run) float64 { return one.slowdownByOrigin[node] }
	own, reference := r.sample(setting, slowdown), r.sample(r.Reference, slowdown)
	o := Origin{Node: r.overview.Scenario.Names[node], Slowdown: estimate(own), Difference: difference(own, reference)}
	if ratio := results.OrNaN(o.Slowdown.Mean) / results.OrNaN(estimate(reference).Mean); !math.IsNaN(ratio) {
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
