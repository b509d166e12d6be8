package experiment

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/numbers/human"
)

const partialVerdict = "Energy is left out: some nodes have no power, and work sent there would look like a saving."

// verdict says in plain words what the figures show, and what they do not.
func (r *runner) verdict(o *Outcome) (sentences []string) {
	if o.Settings[0].Measures[Turnaround].Mean == nil {
		return []string{"No measured job ran under every setting, so there is nothing to compare."}
	}
	if o.HasBags() {
		sentences = r.bagVerdict(o)
	}
	if len(o.Settings) > 1 {
		sentences = append(sentences,
			r.rank(o, "mean turnaround", func(one *run) float64 { return one.turnaround }),
			r.rank(o, "mean bounded slowdown", func(one *run) float64 { return one.slowdown }))
	}
	sentences = append(sentences, r.allMisses()...)
	var saturated, dropping []string
	for _, f := range o.Settings {
		if f.SaturatedSeeds > 0 {
			saturated = append(saturated, fmt.Sprintf("%s (%d of %d seeds)", f.Label, f.SaturatedSeeds, o.Seeds))
		}
		if *f.Measures[JobsNotRun].Mean > 0 {
			dropping = append(dropping, f.Label)
		}
	}
	if saturated != nil {
		sentences = append(sentences,
			"The grid is saturated under "+human.List(saturated)+", so waits there grow with the length of the run. "+
				"No percentage is given against a saturated run.")
	}
	if dropping != nil {
		sentences = append(sentences, "Some jobs did not run under "+human.List(dropping)+
			". The means and tails cover only the jobs that ran under all; utilisation, energy and the total cost do not.")
	}
	if r.trials[0].runs[0].summary.Energy.Partial {
		sentences = append(sentences, partialVerdict)
	}
	priced := func(f Finding) bool { return f.Measures[Cost].Mean != nil }
	unpriced := func(f Finding) bool { return !priced(f) }
	if slices.ContainsFunc(o.Settings, priced) && slices.ContainsFunc(o.Settings, unpriced) {
		sentences = append(sentences, "A cost is left out where some job ran on a node that has no price.")
	}
	if r.shake > 0 {
		sentences = append(sentences, shakenVerdict)
	}
	return sentences
}

// rank names the setting with the lowest value, and those that cannot be told from it.
func (r *runner) rank(o *Outcome, what string, of func(*run) float64) string {
	means := make([]float64, len(r.Settings))
	for i := range means {
		means[i] = *estimate(r.sample(i, of)).Mean
	}
	best, next := slices.Index(means, slices.Min(means)), -1
	var equal, unclear, untested []string
	for i, s := range r.Settings {
		if i == best {
			continue
		}
		switch d := difference(r.sample(i, of), r.sample(best, of)); {
		case d.Significant == nil && *d.Mean == 0:
			equal = append(equal, s.Label)
			continue
		case d.Significant == nil:
			untested = append(untested, s.Label)
		case !d.isSignificant():
			unclear = append(unclear, s.Label)
		}
		if next < 0 || means[i] < means[next] {
			next = i
		}
	}
	if next < 0 {
		return "All have the same " + what + "."
	}
	rivals := []int{next}
	if r.Baseline != next && means[r.Baseline] > means[best] {
		rivals = append(rivals, r.Baseline)
	}
	var leads []string
	for _, i := range rivals {
		// A saturated run's mean depends on its length, so a share of it says nothing about the schemes.
		if o.Settings[best].SaturatedSeeds == 0 && o.Settings[i].SaturatedSeeds == 0 {
			leads = append(leads, percent(1-means[best]/means[i])+" below "+r.Settings[i].Label)
		}
	}
	sentence := r.Settings[best].Label + " has the lowest " + what
	if leads != nil {
		sentence += ": " + human.List(leads)
	}
	return sentence + "." + caveats(equal, unclear, untested)
}

func caveats(equal, unclear, untested []string) (text string) {
	if equal != nil {
		text += " It ties with " + human.List(equal) + "."
	}
	if unclear != nil {
		text += " Its lead over " + human.List(unclear) + " is not significant; more seeds may settle it."
	}
	if untested != nil {
		text += " Its lead over " + human.List(untested) + " cannot be tested without seeds that differ."
	}
	if text == "" {
		return " The lead is significant."
	}
	return text
}

// percent keeps a small share from reading as 0, and a large one as 100.
func percent(share float64) string {
	switch p := 100 * share; {
	case p < 0.05:
		return "under 0.1%"
	case p < 10 || p > 99:
		return fmt.Sprintf("%.1f%%", math.Min(p, 99.9))
	default:
		return fmt.Sprintf("%.0f%%", p)
	}
}
