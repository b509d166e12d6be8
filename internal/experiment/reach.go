package experiment

import (
	"fmt"
	"math"
	"slices"

	"github.com/gridweave/gridweave/clock"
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
	lateReason     = ", where the last job ends before then"
	outsideReason  = ", no outage fell between the first submission and the last finish"
)

// reach is what misses one setting.
type reach struct {
	scheme   string
	misses   []miss
	defaults []miss        // keys that miss it too, but are worth telling of only if another setting gives them another value
	dated    []datedOutage // the outages at fixed times that reach it, if its runs last until then
	warmUp   clock.Duration
}

type datedOutage struct {
	path string
	at   clock.Duration
}

func reachOf(overview *simulation.Overview) reach {
	scenario := overview.Scenario
	r := reach{scheme: scenario.Brokering.Kind, warmUp: scenario.Measures.WarmUp}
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
			if o.At != nil {
				r.dated = append(r.dated, datedOutage{path, *o.At})
			}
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
		if m.reason == outsideReason {
			sentences = append(sentences, "Under "+shortList(names)+outsideReason+".")
			continue
		}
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

// missedInTime returns the outages that reach a setting, but that its runs have ended too soon to meet.
func (r *reach) missedInTime(runs []run) reach {
	metSome := func(own run) bool {
		return own.summary == nil || own.summary.Outages == nil || own.summary.Outages.Count > 0
	}
	if !slices.ContainsFunc(runs, metSome) {
		return reach{misses: []miss{{reason: outsideReason}}}
	}
	var late reach
	for _, o := range r.dated {
		lastsUntilThen := func(own run) bool { return r.lastFinish(own) >= o.at.Seconds() }
		if !slices.ContainsFunc(runs, lastsUntilThen) {
			late.misses = append(late.misses, miss{o.path, lateReason})
		}
	}
	return late
}

// lastFinish returns when the last job of one of the setting's runs ended, in seconds, or +Inf if that is not known.
func (r *reach) lastFinish(own run) float64 {
	if own.summary == nil || own.summary.Makespan == nil {
		return math.Inf(1)
	}
	return own.summary.Measured.From - r.warmUp.Seconds() + *own.summary.Makespan
}

// noteMisses tells what misses the schemes of a comparison before they run, and keeps it for the verdict.
func (r *runner) noteMisses(settings []reach) {
	r.reaches = settings
	for _, sentence := range tellMisses(settings, r.labels) {
		r.notices.say(sentence)
	}
}

// allMisses adds to the misses what only the finished runs can show.
func (r *runner) allMisses() []string {
	late := make([]reach, len(r.Settings))
	for i := range late {
		late[i] = r.reaches[i].missedInTime(r.runsOf(i))
	}
	return slices.Concat(tellMisses(r.reaches, r.labels), tellMisses(late, r.labels))
}

func (r *runner) labels(marked []bool) (labels []string) {
	for i, s := range r.Settings {
		if marked[i] {
			labels = append(labels, s.Label)
		}
	}
	return labels
}
