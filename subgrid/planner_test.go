package subgrid

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
	"github.com/gridweave/gridweave/nodes/profile"
)

// These plans are worked by hand. Each is made at 10 s, for nodes of one core that are a second apart. So a job
// can leave the centre at 10 s and another member at 11 s, and arrives a second later. Every job takes 50 s.

func at(seconds int) clock.Time { return clock.Time(clock.Duration(seconds) * clock.Second) }

// oneSecondApart answers only what a planner asks of a network.
type oneSecondApart struct{ nodes.Network }

func (oneSecondApart) Route(_, _ clock.ActorID) nodes.Route {
	return nodes.Route{Latency: clock.Second}
}

// newPlanner returns a planner for idle nodes with these numbers, of which the first is the centre.
func newPlanner(ids ...clock.ActorID) planner {
	p := planner{grid: &nodes.Grid{Network: oneSecondApart{}}}
	for _, id := range ids {
		p.grid.Specs = append(p.grid.Specs, &nodes.Spec{Hosts: 1, Cores: 1, Speed: 1})
		idle := &snapshot{Forecast: nodes.Forecast{Free: profile.New(1)}}
		p.members = append(p.members, member{id: id, latency: clock.Second, snapshot: idle})
	}
	p.members[0].latency = 0
	return p
}

// request returns the job with a number, which is also its place in submit order.
func request(number int64) nodes.Request {
	return nodes.Request{Key: nodes.Key{Position: number}, Cores: 1, Estimate: 50 * clock.Second}
}

func arrival(number int64) []*nodes.Job { return []*nodes.Job{{Request: request(number)}} }

func busyUntil(m member, seconds int) { m.snapshot.Free.Take(0, at(seconds).Sub(0), 1) }

// reserve adds a waiting job to a member's snapshot.
func reserve(m member, number int64, start int) *nodes.Booking {
	s := m.snapshot
	b := nodes.Booking{Request: request(number), Start: at(start), Length: 50 * clock.Second, Held: 1}
	s.Free.Take(b.Start, b.Length, b.Held)
	s.Bookings = append(s.Bookings, b)
	return &s.Bookings[len(s.Bookings)-1]
}

func expectMoves(t *testing.T, m member, want ...string) {
	t.Helper()
	var got []string
	for _, mv := range m.snapshot.moves {
		got = append(got, fmt.Sprintf("job %d from %d to %d, arrives %v, ends %v",
			mv.Job.Position, mv.From, mv.To, mv.Arrival.Seconds(), mv.Finish.Seconds()))
	}
	if !slices.Equal(got, want) {
		t.Errorf("node %d has the moves %q, want %q", m.id, got, want)
	}
}

// expectSchedule checks whether a member is to get a plan, and from when it has nothing more to do.
func expectSchedule(t *testing.T, m member, changed bool, idleFrom int) {
	t.Helper()
	s := m.snapshot
	if last := s.Free[len(s.Free)-1]; s.changed != changed || last.At != at(idleFrom) {
		t.Errorf("node %d: changed is %v and it is idle from %v, want %v and %d s", m.id, s.changed, last.At, changed, idleFrom)
	}
}

func TestAnArrivalStaysAtTheCentreOnATie(t *testing.T) {
	p := newPlanner(0, 1)
	busyUntil(p.members[0], 11)
	p.plan(at(10), arrival(1))
	expectMoves(t, p.members[0])
	expectSchedule(t, p.members[0], false, 61)
	expectSchedule(t, p.members[1], false, 0)
}

func TestAnArrivalGoesToTheLowestOfEqualMembers(t *testing.T) {
	p := newPlanner(0, 1, 2)
	busyUntil(p.members[0], 12)
	p.plan(at(10), arrival(1))
	expectMoves(t, p.members[0], "job 1 from 0 to 1, arrives 11, ends 61")
	expectMoves(t, p.members[1], "job 1 from 0 to 1, arrives 11, ends 61")
	expectSchedule(t, p.members[0], true, 12)
	expectSchedule(t, p.members[1], true, 61)
	expectSchedule(t, p.members[2], false, 0)
}

func TestAnArrivalGoesToTheOnlyMemberThatCanHoldIt(t *testing.T) {
	p := newPlanner(0, 1, 2)
	p.grid.Specs[2].Cores = 2
	p.members[2].snapshot.Free = profile.New(2)
	busyUntil(p.members[2], 500)
	wide := arrival(1)
	wide[0].Cores = 2
	p.plan(at(10), wide)
	expectMoves(t, p.members[0], "job 1 from 0 to 2, arrives 11, ends 550")
}

func TestAWaitingJobPrefersTheCentreToALowerNumber(t *testing.T) {
	p := newPlanner(2, 0, 1)
	busyUntil(p.members[2], 100)
	reserve(p.members[2], 1, 100)
	p.plan(at(10), nil)
	expectMoves(t, p.members[2], "job 1 from 1 to 2, arrives 12, ends 62")
	expectSchedule(t, p.members[2], true, 100)
	expectSchedule(t, p.members[1], false, 0)
}

func TestAWaitingJobMovesOnlyIfItGainsAfterTheMigration(t *testing.T) {
	// The job could start at the centre at 12 s plus the delay, and is reserved for 100 s.
	for delay, want := range map[clock.Duration][]string{
		87 * clock.Second: {"job 1 from 1 to 0, arrives 99, ends 149"},
		88 * clock.Second: nil,
	} {
		p := newPlanner(0, 1)
		p.grid.MigrationDelay = delay
		busyUntil(p.members[1], 100)
		reserve(p.members[1], 1, 100)
		p.plan(at(10), nil)
		expectMoves(t, p.members[1], want...)
	}
}

func TestAJobThatWillHaveStartedIsLeftAlone(t *testing.T) {
	// The centre is ten times as fast, but its plan reaches the job's node only at 11 s.
	for start, want := range map[int][]string{
		11: nil,
		12: {"job 1 from 1 to 0, arrives 12, ends 17"},
	} {
		p := newPlanner(0, 1)
		p.grid.Specs[0].Speed = 10
		busyUntil(p.members[1], start)
		reserve(p.members[1], 1, start)
		p.plan(at(10), nil)
		expectMoves(t, p.members[1], want...)
	}
}

func TestAJobInTransitOnlyMovesEarlierOnItsDestination(t *testing.T) {
	// The job is reserved for 100 s on a node that has come free. The idle centre is ten times as fast.
	for name, c := range map[string]struct {
		hold       bool
		ready, end int
	}{
		"a job that arrives at 30 s": {ready: 30, end: 80},
		"a hold that is overdue":     {hold: true, ready: 5, end: 61},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlanner(0, 1)
			p.grid.Specs[0].Speed = 10
			b := reserve(p.members[1], 1, 100)
			b.Hold = c.hold
			b.Ready = at(c.ready)
			p.plan(at(10), nil)
			expectMoves(t, p.members[1])
			expectSchedule(t, p.members[1], true, c.end)
		})
	}
}

func TestJobsArePlacedInSubmitOrderWhereverTheyWait(t *testing.T) {
	// Only node 3 is idle. Job 1 waits on node 2, job 2 is new at the centre, and job 3 waits on node 1.
	p := newPlanner(0, 1, 2, 3)
	for _, m := range p.members[:3] {
		busyUntil(m, 1000)
	}
	reserve(p.members[1], 3, 1000)
	reserve(p.members[2], 1, 1000)
	p.plan(at(10), arrival(2))
	expectMoves(t, p.members[3],
		"job 1 from 2 to 3, arrives 12, ends 62",
		"job 2 from 0 to 3, arrives 11, ends 112",
		"job 3 from 1 to 3, arrives 12, ends 162")
}

func TestALaterJobTakesTheHoleThatAnEarlierOneLeaves(t *testing.T) {
	// Job 1 leaves for the centre, which is free only for it. Job 2 then moves up from 150 s to 100 s.
	p := newPlanner(0, 1)
	p.members[0].snapshot.Free.Take(at(62), 1000*clock.Second, 1)
	busyUntil(p.members[1], 100)
	reserve(p.members[1], 1, 100)
	reserve(p.members[1], 2, 150)
	p.plan(at(10), nil)
	expectMoves(t, p.members[1], "job 1 from 1 to 0, arrives 12, ends 62")
	expectSchedule(t, p.members[1], true, 150)
}
