package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/numbers/human"
)

// noteMisses tells what misses the cells of a sweep before they run, and keeps it for the verdict.
func (w *sweeper) noteMisses() {
	cells := make([]reach, len(w.cells))
	for i := range w.cells {
		cells[i] = w.cells[i].reach
	}
	w.misses = tellMisses(cells, w.nameCells)
	for _, sentence := range w.misses {
		w.notices.say(sentence)
	}
}

// nameCells names the marked cells by their values, or by their schemes if all are marked.
func (w *sweeper) nameCells(marked []bool) []string {
	if slices.Contains(marked, false) {
		return w.Axes.describe(marked)
	}
	return w.schemes()
}

// schemes lists the schemes of the cells, each once.
func (w *sweeper) schemes() (schemes []string) {
	for i := range w.cells {
		if scheme := w.cells[i].reach.scheme; !slices.Contains(schemes, scheme) {
			schemes = append(schemes, scheme)
		}
	}
	return schemes
}

// describe names the marked cells, each by as few of its values as tell it from every cell that is not marked.
func (axes Axes) describe(marked []bool) (names []string) {
	named := make([]bool, len(marked))
	for cell := range marked {
		if !marked[cell] || named[cell] {
			continue
		}
		var values []string
		alike := []int{cell}
		for axis, a := range axes {
			wider, value := axes.along(axis, alike), a.Values[axes.Index(cell, axis)]
			switch {
			case !slices.ContainsFunc(wider, func(c int) bool { return !marked[c] }):
				alike = wider
			case a.mainPath() == kindPath:
				values = slices.Insert(values, 0, value)
			default:
				values = append(values, a.Path+"="+value)
			}
		}
		for _, c := range alike {
			named[c] = true
		}
		names = append(names, strings.Join(values, " with "))
	}
	return names
}

// along returns the cells that differ from one of the given cells in at most the value of an axis.
func (axes Axes) along(axis int, cells []int) (all []int) {
	for _, cell := range cells {
		for index := range axes[axis].Values {
			all = append(all, axes.With(cell, axis, index))
		}
	}
	return all
}

// idleAxes tells of each axis that changed no result at all, or none under some scheme. This finds what a scheme does not
// declare, such as that it never migrates a job.
func (t *tabulation) idleAxes() (sentences []string) {
	for axis, a := range t.Axes {
		if len(a.Values) == 1 {
			continue
		}
		changed := map[string]bool{}
		for cell := range t.cells {
			if first := t.Axes.With(cell, axis, 0); t.hashes[cell] != t.hashes[first] {
				changed[t.cells[cell].reach.scheme] = true
				changed[t.cells[first].reach.scheme] = true
			}
		}
		idle := slices.DeleteFunc(t.schemes(), func(scheme string) bool { return changed[scheme] || t.isToldOf(axis, scheme) })
		switch {
		case len(changed) == 0:
			sentences = append(sentences, a.Path+" changed no result.")
		case len(idle) > 0:
			sentences = append(sentences, fmt.Sprintf("%s changed no result under %s.", a.Path, human.List(idle)))
		}
	}
	return sentences
}

// isToldOf reports whether an axis needs no further word for a scheme: it chooses the scheme, or is known to miss it.
func (t *tabulation) isToldOf(axis int, scheme string) bool {
	path := t.Axes[axis].Path
	isOfAxis := func(m miss) bool { return covers(m.path, path) }
	return covers(path, kindPath) || slices.ContainsFunc(t.cells, func(c cell) bool {
		return c.reach.scheme == scheme && slices.ContainsFunc(c.reach.misses, isOfAxis)
	})
}
