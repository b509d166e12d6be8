package experiment

import (
	"fmt"
	"regexp"
	"slices"
)

// A noticeFilter passes notices on, and keeps many runs from saying the same thing.
type noticeFilter struct {
	tell   func(string)    // receives the notices that pass; may be nil
	inputs []string        // the notices that came before any run
	seen   map[string]bool // the runs' notices so far, each as its group and its text without the figures
}

func (n *noticeFilter) noteInput(text string) {
	if !slices.Contains(n.inputs, text) {
		n.inputs = append(n.inputs, text)
		n.say(text)
	}
}

func (n *noticeFilter) say(text string) {
	if n.tell != nil {
		n.tell(text)
	}
}

var figures = regexp.MustCompile(`\S*\d\S*`)

// noteRun tells a run's notice, unless it is about the inputs, or another run of its group has said
// the same with other figures.
func (n *noticeFilter) noteRun(group, label string, seed uint64, text string) {
	pattern := group + figures.ReplaceAllString(text, "")
	if n.seen[pattern] || slices.Contains(n.inputs, text) {
		return
	}
	if n.seen == nil {
		n.seen = map[string]bool{}
	}
	n.seen[pattern] = true
	n.say(fmt.Sprintf("%s, seed %d: %s", label, seed, text))
}

// forOutcome returns a fresh filter that adds to an outcome's notices. The caller feeds it the runs'
// notices again, in the order of the runs, so that the outcome does not depend on which ended first.
func (n *noticeFilter) forOutcome(o *Outcome) *noticeFilter {
	o.Notices = append([]string{}, n.inputs...)
	return &noticeFilter{inputs: n.inputs, tell: func(text string) { o.Notices = append(o.Notices, text) }}
}
