package experiment

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

// HasLongBags reports whether a long bag was measured. Otherwise the figures by class add nothing to those of all bags.
func (o *Outcome) HasLongBags() bool {
	long := ResponseMeasure("mean", results.LongClass)
	return slices.ContainsFunc(o.Settings, func(f Finding) bool { return f.Measures[long].Mean != nil })
}

// judgedClasses returns the sets of bags of which a verdict speaks.
func (o *Outcome) judgedClasses() []string {
	if o.HasLongBags() {
		return BagClasses
	}
	return []string{AllBags}
}

func meanResponseInWords(class string) string {
	if class == AllBags {
		return "mean response time"
	}
	return "mean response time of " + class + " bags"
}

// withIncompleteBags returns the labels of the settings in which some bag has no response time.
func (o *Outcome) withIncompleteBags() (labels []string) {
	for _, f := range o.Settings {
		if results.OrNaN(f.Measures[IncompleteBags].Mean) > 0 {
			labels = append(labels, f.Label)
		}
	}
	return labels
}

// bagVerdict opens the verdict of a comparison with bags.
func (r *runner) bagVerdict(o *Outcome) (sentences []string) {
	measured := o.Settings[0].Measures // every setting has the same paired bags
	if measured[ResponseTime].Mean == nil {
		return []string{"No measured bag had all its tasks run under every setting, so no response times are compared."}
	}
	if len(o.Settings) > 1 {
		for _, class := range o.judgedClasses() {
			if measured[ResponseMeasure("mean", class)].Mean != nil {
				sentences = append(sentences, r.rank(o, meanResponseInWords(class), meanResponse(class)))
			}
		}
		sentences = append(sentences, r.rank(o, "p99 response time", responseAt(p99, AllBags)))
	}
	if labels := o.withIncompleteBags(); labels != nil {
		sentences = append(sentences, "Some bags had a task that did not run under "+human.List(labels)+
			". The response times cover only the bags that were complete under all.")
	}
	return sentences
}

// bagVerdict opens the verdict of a sweep with bags. It has a sentence for each value that is set against the baseline.
func (t *tabulation) bagVerdict() (sentences []string) {
	o := t.outcome
	for _, class := range o.judgedClasses() {
		if t.baselineAxis < 0 || len(t.Axes[t.baselineAxis].Values) == 1 {
			sentences = append(sentences, responseRange(o, class)...)
			continue
		}
		for index := range t.Axes[t.baselineAxis].Values {
			if index != t.baselineIndex {
				sentences = append(sentences, t.againstBaseline(index, class))
			}
		}
	}
	if cells := len(o.withIncompleteBags()); cells > 0 {
		sentences = append(sentences, fmt.Sprintf("Some bags had a task that did not run in %d of the %d cells. "+
			"The response times there cover only the complete bags, and so may look better than they are.", cells, len(t.cells)))
	}
	return sentences
}

// responseRange names the cells with the lowest and the highest mean, if those differ.
func responseRange(o *Outcome, class string) []string {
	low, high := math.Inf(1), math.Inf(-1)
	var lowest, highest string
	for _, f := range o.Settings {
		mean := results.OrNaN(f.Measures[ResponseMeasure("mean", class)].Mean)
		if mean < low {
			low, lowest = mean, f.Label
		}
		if mean > high {
			high, highest = mean, f.Label
		}
	}
	if low >= high {
		return nil
	}
	return []string{fmt.Sprintf("The %s ranges from %s s at %s to %s s at %s.",
		meanResponseInWords(class), human.Digits(low, 5), lowest, human.Digits(high, 5), highest)}
}

// A standing is how a cell's mean compares with its baseline's.
type standing int

const (
	lower standing = iota
	higher
	same
	notSignificant
	notTested
	notComparable
)

var standingInWords = [...]string{
	lower: "lower", higher: "higher", same: "the same", notSignificant: "not significantly different",
	notTested: "different but untested", notComparable: "not comparable",
}

func standingOf(d *Difference) standing {
	switch {
	case d == nil || d.Mean == nil:
		return notComparable
	case d.Significant == nil && *d.Mean == 0:
		return same
	case d.Significant == nil:
		return notTested
	case !*d.Significant:
		return notSignificant
	case *d.Mean < 0:
		return lower
	}
	return higher
}

// againstBaseline sums up the paired differences of all the cells that have one value of the baseline's axis.
func (t *tabulation) againstBaseline(index int, class string) string {
	var cells [len(standingInWords)]int
	var shares [len(standingInWords)][]float64 // of the baseline's mean
	m := ResponseMeasure("mean", class)
	for cell, f := range t.outcome.Settings {
		if t.Axes.Index(cell, t.baselineAxis) != index {
			continue
		}
		base, d := &t.outcome.Settings[t.baselineOf(cell)], f.Measures[m].Difference
		s := standingOf(d)
		cells[s]++
		// A saturated run's mean depends on its length, so a share of it says nothing.
		if (s == lower || s == higher) && f.SaturatedSeeds+base.SaturatedSeeds == 0 && *base.Measures[m].Mean > 0 {
			shares[s] = append(shares[s], math.Abs(*d.Mean) / *base.Measures[m].Mean)
		}
	}
	var parts []string
	for s, count := range cells {
		if count > 0 {
			parts = append(parts, standingInWords[s]+" in "+human.Count(count, "cell")+describeShares(shares[s], count))
		}
	}
	axis := t.Axes[t.baselineAxis]
	return fmt.Sprintf("Against %s, the %s under %s is %s.", Labels{}.Setting(axis, t.baselineIndex),
		meanResponseInWords(class), Labels{}.Setting(axis, index), human.List(parts))
}

// describeShares gives the range of the shares, which only the unsaturated ones among so many cells have.
func describeShares(shares []float64, cells int) string {
	if len(shares) == 0 {
		return ""
	}
	inWords := func(share float64) string {
		if share >= 1 {
			return human.Figure(100*share) + "%"
		}
		return percent(share)
	}
	text := inWords(slices.Min(shares))
	if most := inWords(slices.Max(shares)); most != text {
		text += " to " + most
	}
	if len(shares) < cells {
		text += " where neither is saturated"
	}
	return " (by " + text + ")"
}
