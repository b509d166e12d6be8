package experiment

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

// A cell is what is kept of one checked combination of values.
type cell struct {
	hash      [sha256.Size]byte // of the build, the scenario and its traces
	firstSeed uint64
	shake     clock.Duration // by how much each seed moves the submit times; 0 to leave them alone
	inputs    []results.Input
	reach     reach
	memory    simulation.Memory

	// These are needed only until all the cells have been checked.
	mistake     error
	notices     []string
	uses        []bool // by axis: whether its value can have an effect in this cell
	idleSetting error  // says which of its scheme's settings has no effect in this cell, if any
}

// key names the run of one of a cell's seeds.
func (c *cell) key(seed int) string {
	sum := sha256.Sum256(strconv.AppendInt(c.hash[:], int64(seed), 10))
	return hex.EncodeToString(sum[:12])
}

// includes returns a test of whether a key is that of one of the sweep's runs.
func (w *sweeper) includes() func(string) bool {
	var keys map[string]bool // made at the first call, because a new folder needs none
	return func(key string) bool {
		if keys == nil {
			keys = map[string]bool{}
			for i := range len(w.cells) * w.Seeds {
				keys[w.cells[i/w.Seeds].key(i%w.Seeds)] = true
			}
		}
		return keys[key]
	}
}

// checkCells reports the mistakes of all cells together, each once.
func (w *sweeper) checkCells(ctx context.Context) error {
	build, err := results.Fingerprint()
	if err != nil {
		return fmt.Errorf("identifying this build: %w", err)
	}
	w.cells = make([]cell, w.Axes.Cells())
	if err := w.checkEach(ctx, build); err != nil {
		return err
	}
	if err := w.mistakes(); err != nil {
		return err
	}
	for axis, a := range w.Axes {
		if !slices.ContainsFunc(w.cells, func(c cell) bool { return c.uses[axis] }) {
			return config.Invalidf(a.source,
				"%s has no effect under the brokering of any cell; vary the scheme too, or remove it", a.Path)
		}
	}
	if err := w.idleSettings(); err != nil {
		return err
	}
	inputs := make([][]results.Input, len(w.cells))
	for i := range w.cells {
		c := &w.cells[i]
		for _, text := range c.notices {
			w.notices.noteInput(text)
		}
		inputs[i] = c.inputs
		c.notices, c.uses = nil, nil
	}
	w.inputs = distinctInputs(inputs...)
	w.noteMisses()
	return nil
}

// checkEach notes each cell's mistake. A check holds the cell's traces, so no more go on at once than runs would fit.
// The first and the last cell are checked alone to learn that number, since a range has its largest value at one end.
func (w *sweeper) checkEach(ctx context.Context, build string) error {
	check := func(ctx context.Context, i int) error {
		err := w.check(ctx, build, i)
		if errors.Is(err, config.ErrInvalid) {
			w.cells[i].mistake = err
			return nil
		}
		return err
	}
	atATime, last := w.options.Parallel, len(w.cells)-1
	for _, end := range slices.Compact([]int{0, last}) {
		if err := check(ctx, end); err != nil {
			return err
		}
		atATime = min(atATime, w.options.MemoryLimit.RunsThatFit(w.cells[end].memory, 0))
	}
	return inParallel(ctx, atATime, last-1, func(ctx context.Context, i int) error { return check(ctx, i+1) })
}

// idleSettings refuses each scheme whose settings do not all have an effect in at least one cell. One cell is enough,
// because a varied value may decide whether a setting is used.
func (w *sweeper) idleSettings() error {
	sound := map[*scheme]bool{}
	for i := range w.cells {
		if w.cells[i].idleSetting == nil {
			sound[w.Axes.scheme(i)] = true
		}
	}
	var mistakes []error
	for i := range w.cells {
		if !sound[w.Axes.scheme(i)] {
			mistakes = addDistinct(mistakes, w.cells[i].idleSetting)
		}
	}
	return errors.Join(mistakes...)
}

func (w *sweeper) mistakes() error {
	const most = 20
	var mistakes []error
	first, bad := 0, 0
	for i, c := range slices.Backward(w.cells) {
		if c.mistake != nil {
			first = i
			bad++
		}
	}
	for i := first; bad > 0 && i < len(w.cells) && len(mistakes) < most; i++ {
		if err := w.cells[i].mistake; err != nil {
			mistakes = addDistinct(mistakes, err)
		}
	}
	if bad > 0 && bad < len(w.cells) {
		mistakes = append(mistakes,
			fmt.Errorf("this concerns %d of the %d cells, the first being %s", bad, len(w.cells), w.Axes.label(first)))
	}
	return errors.Join(mistakes...)
}

func (w *sweeper) check(ctx context.Context, build string, index int) error {
	c := &w.cells[index]
	note := func(text string) { c.notices = append(c.notices, text) }
	scenario, err := w.Axes.apply(w.Scenario, index)
	if err != nil {
		return err
	}
	overview, err := simulation.Check(ctx, scenario, simulation.Options{Catalog: w.options.Catalog, Notice: note})
	if err != nil {
		return err
	}
	if c.shake, err = seedsOf(ctx, overview, w.Seeds, note); err != nil {
		return err
	}
	for _, a := range w.Axes {
		key, brokering := strings.CutPrefix(a.Path, "brokering.")
		used := !brokering || a.Path == kindPath || uses(&overview.Scenario.Brokering, key)
		c.uses = append(c.uses, used)
	}
	text, err := overview.Scenario.YAML()
	text = fmt.Appendln(text, build, c.shake)
	for _, input := range overview.Inputs {
		text = append(text, input.SHA256...)
	}
	c.hash = sha256.Sum256(text)
	c.firstSeed = overview.Scenario.Seed
	c.inputs = overview.Inputs
	c.memory = overview.Memory
	c.reach = reachOf(overview)
	if s := w.Axes.scheme(index); s != nil {
		c.reach.scheme = s.text
		c.idleSetting = s.verify(overview.Scenario)
	}
	return err
}

// inParallel starts the numbered pieces of some work in order, atATime of them at once, and stops when one fails.
func inParallel(ctx context.Context, atATime, pieces int, do func(ctx context.Context, piece int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(max(atATime, 1))
	for i := 0; i < pieces && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			if err := groupCtx.Err(); err != nil {
				return err
			}
			return do(groupCtx, i)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
