// Package audit checks a run's guarantees from its files alone.
//
// It works every figure out afresh and shares no arithmetic with the writer, so it finds a fault of
// the simulator as well as a file that was changed.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/minheap"
	"github.com/gridweave/gridweave/internal/results"
)

// A Check is one guarantee, and how the files break it.
type Check struct {
	Name     string   `json:"name"`
	Claim    string   `json:"claim"`
	Failures int64    `json:"failures"`
	Examples []string `json:"examples"` // the first few, each with its place
}

const examples = 3

func (c *Check) failf(place, format string, args ...any) {
	c.fail(place + ": " + fmt.Sprintf(format, args...))
}

func (c *Check) fail(example string) {
	c.Failures++
	if c.Failures <= examples {
		c.Examples = append(c.Examples, example)
	}
}

// cell is the rounding of one number in a file.
const cell = 1e-6

// equal checks a stated figure against the derived one. Cells is how many rounded numbers went into the derived
// figure, and widens the tolerance. NaN is a figure that does not exist.
func (c *Check) equal(place func() string, what string, stated, derived, cells float64) {
	tolerance := float64(cell*(1+cells)) + float64(1e-9*math.Abs(derived))
	if math.IsNaN(stated) != math.IsNaN(derived) || math.Abs(stated-derived) > tolerance {
		c.failf(place(), "%s is %s, but the other figures give %s", what, describe(stated), describe(derived))
	}
}

func describe(x float64) string {
	if math.IsNaN(x) {
		return "empty"
	}
	return fmt.Sprintf("%.15g", results.Rounded(x))
}

// Findings is what an audit found.
type Findings struct {
	Passed bool     `json:"passed"`
	Jobs   int64    `json:"jobs"`
	Checks []*Check `json:"checks"`
}

type auditor struct {
	stored  *results.Stored
	summary *results.Summary
	grid    *results.Grid

	checks                                                                   []*Check // all of these:
	digest, accounted, order, times, cores, moves, energy, figures, scenario *Check
	resources, guests, presence, bags, links                                 *Check

	hasOutages bool
	hasLeavers bool // whether any node leaves the grid
	hasCopies  bool // whether a job could be in two places at once
	hasNeeds   bool // whether the folder says what jobs held and lent, which the older ones of format 1 do not

	journeys        map[string]*journey   // by job, until its row comes
	attempts        []*attempt            // in order of ending
	byJob           map[string][]*attempt // until the job's row comes
	attemptsChecked int                   // how many attempts have had their cores checked
	byBag           map[bagName]*bag      // until the bag's row comes
	queues          map[queueName]queueTotals
	hops            int64
	network         networkTotals
	flows           minheap.Heap[*flow] // over shared links, until they begin
	jobs            jobTotals
	nodes           []nodeTotals
	timeline        []step
}

// Run audits the folder of one run. The error is for files that cannot be read at all.
func Run(ctx context.Context, stored *results.Stored) (*Findings, error) {
	if stored.Summary == nil {
		return nil, config.Invalidf(stored.Dir, "this is a comparison or a sweep, which has no rows for jobs; "+
			"check it with \"gridweave reproduce\", or audit one of the runs that sweep --job-files keeps")
	}
	a := newAuditor(stored)
	if err := a.run(ctx); err != nil {
		return nil, err
	}
	failed := slices.ContainsFunc(a.checks, func(c *Check) bool { return c.Failures > 0 })
	return &Findings{Passed: !failed, Jobs: a.jobs.rows, Checks: a.checks}, nil
}

func newAuditor(stored *results.Stored) *auditor {
	a := &auditor{
		stored: stored, summary: stored.Summary,
		journeys: map[string]*journey{}, byJob: map[string][]*attempt{}, queues: map[queueName]queueTotals{},
		byBag: map[bagName]*bag{}, network: networkTotals{links: map[linkEnds]*link{}},
	}
	add := func(name, claim string) *Check {
		a.checks = append(a.checks, &Check{Name: name, Claim: claim, Examples: []string{}})
		return a.checks[len(a.checks)-1]
	}
	a.digest = add("digest", "the tables are those that the digest was made from")
	a.accounted = add("jobs", "every job is accounted for, once")
	a.order = add("order", "the rows are in order of time and node")
	a.times = add("times", "each job's times and ratios agree, and none ran past its limit")
	a.cores = add("cores", "each job had enough cores of its node while that was up, and no core had two jobs")
	a.resources = add("resources", "no node's jobs held more of a named resource than it has")
	a.guests = add("guests", "each node's guests kept to its rules and within their share")
	a.presence = add("presence", "no job started on a node before it joined or after it left")
	a.moves = add("migrations", "jobs moved only while waiting, and paid for the way")
	a.links = add("links", "the links' loads follow from the moves, and no shared link exceeded its bandwidth")
	a.bags = add("bags", "each bag's row and the response times follow from the tasks")
	a.energy = add("energy", "the jobs' shares and the rest add up to the total")
	a.figures = add("figures", "the nodes, the timeline and the summary follow from the jobs")
	a.scenario = add("scenario", "the nodes and the measured span are those of the scenario")
	files := add("files", "no file is cut or altered")
	for _, damage := range stored.Damage {
		files.fail(damage.Error())
	}
	return a
}

func (a *auditor) run(ctx context.Context) (err error) {
	if a.grid, err = a.stored.Grid(); err != nil {
		return err
	}
	a.hasCopies = a.grid.Traits.Scheme.Duplicates
	a.hasLeavers = slices.ContainsFunc(a.grid.Setup.Nodes, func(g results.NodeGroup) bool { return g.LeavesAt != nil })
	a.hasNeeds = a.summary.Resources != nil || a.summary.LentCoreHours != nil || !math.IsNaN(a.grid.Nodes[0].PresentTime)
	a.nodes = make([]nodeTotals, len(a.grid.Nodes))
	for _, step := range []func() error{
		a.checkDigest, a.readTimeline, a.readOutages, a.readMigrations, a.readAttempts, a.readJobs,
		a.checkNodes, a.checkParts, a.checkQueues, a.checkOutages, a.checkServers, a.checkTimeline,
		a.checkPools, a.checkResourceUse, a.checkLoans, a.checkNodePower, a.checkBags, a.checkNetwork,
		a.checkSummary, a.checkMessageTimeline, a.checkSchemeTables, a.checkScenario,
	} {
		if err := cmp.Or(ctx.Err(), step()); err != nil {
			return err
		}
	}
	return nil
}

func (a *auditor) checkDigest() error {
	digest, err := a.stored.Digest()
	if err == nil && digest != a.summary.Digest {
		a.digest.failf(a.inSummary(), "the digest is %.16s, but the tables give %.16s", a.summary.Digest, digest)
	}
	return err
}

func (a *auditor) inSummary() string { return a.stored.Path(results.SummaryFile) }
