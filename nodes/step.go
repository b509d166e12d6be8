package nodes

import (
	"golang.org/x/sys/cpu"

	"github.com/gridweave/gridweave/clock"
)

// stepScratch is what a node needs only during a step. The nodes of a shard run one at a time, so they
// share one, and it is always in the cache.
type stepScratch struct {
	ctx    *clock.Context
	now    clock.Time
	policy string // the policy's name while its pass runs, for errors
	news   News
	change Change

	visited int // the entries of the queue that have been looked at

	due              []*execution // the executions that finish now
	ended, submitted []*Job
	evicted          []*Job
	claims           []*Waiting // the tentative entries that have started in this step

	signals []clock.Message // from the network

	ranked     []rankedEvent // for shuffling the senders
	unshuffled []clock.Event // likewise

	notesStarts bool // whether a forecast is to fill starts
	starts      []forecastStart

	spare      []*execution
	changes    slab[Change]
	outcomes   slab[Outcome]
	migrations slab[Migration]
	ranges     slab[CoreRange]

	_ cpu.CacheLinePad // shards run on different cores
}

// newStepScratch gives the lists whole cache lines, which small allocations would share with another shard's.
func newStepScratch() *stepScratch {
	const room = 16
	return &stepScratch{
		news:      News{Ended: make([]*Job, 0, room), Arrived: make([]*Waiting, 0, room)},
		due:       make([]*execution, 0, room),
		ended:     make([]*Job, 0, room),
		submitted: make([]*Job, 0, room),
	}
}

func (s *stepScratch) begin(c *clock.Context) {
	s.ctx = c
	s.now = c.Now()
	s.visited = 0
	s.due = s.due[:0]
	s.submitted = s.submitted[:0]
}

// end records what the step has changed, and keeps the finished executions for reuse.
func (s *stepScratch) end() {
	s.news.clear()
	if len(s.due) > 0 || s.change != (Change{}) { // most steps only pass messages
		s.flush()
	}
}

func (s *stepScratch) flush() {
	for _, e := range s.due {
		e.job = nil // so that it can be freed
		s.spare = append(s.spare, e)
	}
	if s.change != (Change{}) {
		record := s.changes.one()
		*record = s.change
		s.change = Change{}
		s.ctx.Emit(record)
	}
}
