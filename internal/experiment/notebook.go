package experiment

import (
	"fmt"
	"regexp"
	"slices"
)

// A notebook keeps many runs from saying the same thing.
type notebook struct {
	tell   func(string) // or nil
	inputs []string     // the notices that came before any run
	gists  map[string]bool
}

func (n *notebook) noteInput(text string) {
	if !slices.Contains(n.inputs, text) {
		n.inputs = append(n.inputs, text)
		n.say(text)
	}
}

func (n *notebook) say(text string) {
	if n.tell != nil {
		n.tell(text)
	}
}

var figures = regexp.MustCompile(`\S*\d\S*`)

// noteRun tells a run's notice, unless it is about the inputs, or another run of its group has said
// the same with other figures.
func (n *notebook) noteRun(group, label string, seed uint64, text string) {
	gist := group + figures.ReplaceAllString(text, "")
	if n.gists[gist] || slices.Contains(n.inputs, text) {
		return
	}
	if n.gists == nil {
		n.gists = map[string]bool{}
	}
	n.gists[gist] = true
	n.say(fmt.Sprintf("%s, seed %d: %s", label, seed, text))
}

// retell returns a notebook that adds to an outcome's notices. Going through the runs again, in
// order, makes those independent of which run ended first.
func (n *notebook) retell(o *Outcome) *notebook {
	o.Notices = append([]string{}, n.inputs...)
	return &notebook{inputs: n.inputs, tell: func(text string) { o.Notices = append(o.Notices, text) }}
}
