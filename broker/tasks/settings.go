package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// checkWorkers refuses a grid in which some worker might not take some task. None of these schemes asks first.
func checkWorkers(grid *nodes.Grid) error {
	switch {
	case grid.Churns:
		return errors.New("its workers are fixed, so no node may join or leave; remove joins_at and leaves_at, or use outages")
	case slices.ContainsFunc(grid.Kinds, func(s *nodes.Spec) bool { return s.Guests != nil }):
		return errors.New("any task may go to any node, so none may have rules for guests; remove guests")
	case len(grid.Within(0, len(grid.Specs))) < len(grid.Specs)-1:
		return errors.New("any task may go to any node, but the topology is in several parts; link them")
	}
	return nil
}

// checkClasses is checkWorkers for a scheme that tells long bags from short ones.
func checkClasses(cutoff *clock.Duration, grid *nodes.Grid) error {
	if cmp.Or(cutoff, grid.LongBag) == nil {
		return errors.New("it must tell long bags from short ones; give the bound as measures.long_bag, or as cutoff")
	}
	return checkWorkers(grid)
}

// cutoffOf returns the estimate above which a scheme treats a bag as long. By default that is the bound of the results.
func cutoffOf(setting *clock.Duration, grid *nodes.Grid) clock.Duration {
	return *cmp.Or(setting, grid.LongBag)
}

// percentOf returns a percentage of some nodes, rounded down.
func percentOf(percent float64, count int) int {
	const slack = 1e-9 // 2.3 is not exact in binary, but 2.3% of 1,000 nodes must be 23.
	return int(float64(percent*float64(count))/100 + slack)
}

// checkReserved refuses a percentage that leaves none of some nodes for long bags.
func checkReserved(percent float64, count int) error {
	if percentOf(percent, count) >= count {
		return fmt.Errorf("with %v%% of the nodes reserved, none is left for long bags; lower reserved", percent)
	}
	return nil
}

// noticeOfReserved points out a percentage that comes to none of some nodes, or returns "".
func noticeOfReserved(percent float64, count int) string {
	if percent == 0 || percentOf(percent, count) > 0 {
		return ""
	}
	return fmt.Sprintf("%v%% of %d nodes rounds down to none, so no node is kept for short bags; "+
		"raise brokering.reserved, or make it 0", percent, count)
}
