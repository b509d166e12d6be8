package experiment

import (
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/simulation"
)

// A miss is a key or an outage of the scenario that does not reach one of an experiment's settings. Unless a reader is
// told of it, that setting seems to withstand what it never met.
type miss struct {
	path   string // empty for all the outages together
	reason string // the end of the sentence that tells of it
}

const (
	ownKeyReason   = ", given the scheme's other settings"
	underReason    = `, as set by "under"`
	noBrokerReason = ", where there is no such broker"
	silentReason   = ", where no message is sent"
)

// reach is what misses one setting.
type reach struct {
	scheme   string
	misses   []miss
	defaults []miss // keys that miss it too, but are worth telling of only if another setting gives them another value
}

func reachOf(overview *simulation.Overview) reach {
	scenario := overview.Scenario
	r := reach{scheme: scenario.Brokering.Kind}
	for _, key := range scenario.UnusedKeys() {
		m := miss{path: key.Path}
		if key.IsOwn {
			m.reason = ownKeyReason
		}
		if key.IsDefault {
			r.defaults = append(r.defaults, m)
		} else {
			r.misses = append(r.misses, m)
		}
	}
	met := 0
	for i, o := range scenario.Outages {
		path := fmt.Sprint("outages.", i)
		switch {
		case !o.Applies:
			r.misses = append(r.misses, miss{path, underReason})
		case o.Broker != "" && !overview.HasBrokerAt(o.Nodes):
			r.misses = append(r.misses, miss{path, noBrokerReason})
		case o.Link != nil && scenario.Brokering.Scheme.Silent:
			r.misses = append(r.misses, miss{path, silentReason})
		default:
			met++
		}
	}
	if met == 0 && len(scenario.Outages) > 0 {
		r.misses = append(r.misses, miss{})
	}
	return r
}

// A namer is given a mark for each setting, and returns what to call the marked ones.
type namer func(marked []bool) []string

// tellMisses returns a sentence for each group of keys or outages that miss the same settings for the same reason.
func tellMisses(settings []reach, name namer) (sentences []string) {
	type group struct{ settings, reason string }
	var groups []group
	paths := map[group][]string{}
	order, missed := missedSettings(settings)
	for _, m := range order {
		names := name(missed[m])
		if m.path == "" {
			sentences = append(sentences, fmt.Sprintf("%s %s none of the outages, so %s figures are those of a grid that never fails.",
				shortList(names), agreeing(names, "meets", "meet"), agreeing(names, "its", "their")))
			continue
		}
		g := group{shortList(names), m.reason}
		if paths[g] == nil {
			groups = append(groups, g)
		}
		paths[g] = append(paths[g], m.path)
	}
	for _, g := range groups {
		sentences = append(sentences, fmt.Sprintf("%s %s no effect under %s%s.",
			shortList(paths[g]), agreeing(paths[g], "has", "have"), g.settings, g.reason))
	}
	return sentences
}

// missedSettings returns the misses in the order in which they first occur, and for each, whether it misses each setting.
func missedSettings(settings []reach) (order []miss, missed map[miss][]bool) {
	missed = map[miss][]bool{}
	for i, s := range settings {
		for _, m := range s.misses {
			if missed[m] == nil {
				order = append(order, m)
				missed[m] = make([]bool, len(settings))
			}
			missed[m][i] = true
		}
	}
	for i, s := range settings {
		for _, m := range s.defaults {
			if missed[m] != nil {
				missed[m][i] = true
			}
		}
	}
	return order, missed
}

func agreeing(subjects []string, singular, plural string) string {
	if len(subjects) == 1 {
		return singular
	}
	return plural
}

// shortList keeps a sentence readable when a scenario has hundreds of outages, or a sweep hundreds of cells.
func shortList(names []string) string {
	const most = 10
	if len(names) > most {
		names = append(names[:most-1:most-1], fmt.Sprintf("%d more", len(names)-most+1))
	}
	return human.List(names)
}

// outagesFellOutside reports whether a setting has outages, and none of them fell within the run of any of its seeds.
func outagesFellOutside(runs []run) bool {
	return !slices.ContainsFunc(runs, func(r run) bool {
		return r.summary == nil || r.summary.Outages == nil || r.summary.Outages.Count > 0
	})
}

// tellOutagesOutside returns a sentence on the settings for which outagesFellOutside holds, if there are any.
func tellOutagesOutside(outside []bool, name namer) []string {
	if !slices.Contains(outside, true) {
		return nil
	}
	return []string{fmt.Sprintf("Under %s, no outage fell between the first submission and the last finish.",
		shortList(name(outside)))}
}

// noteMisses tells what misses the schemes of a comparison before they run, and keeps it for the verdict.
func (r *runner) noteMisses(settings []reach) {
	r.misses = tellMisses(settings, r.labels)
	for _, sentence := range r.misses {
		r.notices.say(sentence)
	}
}

// allMisses adds to the misses what only the finished runs can show.
func (r *runner) allMisses() []string {
	outside := make([]bool, len(r.Settings))
	for i := range outside {
		outside[i] = outagesFellOutside(r.runsOf(i))
	}
	return slices.Concat(r.misses, tellOutagesOutside(outside, r.labels))
}

func (r *runner) labels(marked []bool) (labels []string) {
	for i, s := range r.Settings {
		if marked[i] {
			labels = append(labels, s.Label)
		}
	}
	return labels
}
