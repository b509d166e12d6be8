package subgrid

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/pace"
	"github.com/gridweave/gridweave/nodes"
)

// poll asks a member about one job.
type poll struct {
	Job    nodes.Request
	Leaves clock.Time // the earliest that the job could
}

// answer is what a member says: its load, or the job's predicted finish there.
type answer struct {
	Job    nodes.Key
	Node   clock.ActorID
	Load   float64
	Finish clock.Time
}

var (
	pollKind   = clock.Kind{Name: "poll", Phase: clock.Query}
	answerKind = clock.Kind{Name: "answer", Phase: clock.Reply}
)

func (*poll) Kind() *clock.Kind   { return &pollKind }
func (*answer) Kind() *clock.Kind { return &answerKind }

// poller asks a subgrid about each job, and has it decided once every member has answered.
type poller struct {
	members   []clock.ActorID // but the centre
	open      map[nodes.Key]*survey
	decisions pace.Queue[*survey]
}

type survey struct {
	job     *nodes.Job // parked
	asked   int
	answers []answer // in order of node
}

func newPoller(radius int, self clock.ActorID, grid *nodes.Grid) poller {
	return poller{members: grid.Within(self, radius), open: map[nodes.Key]*survey{}}
}

// start parks a job and polls the members that can hold it. If there are none, the job stays here
// or goes afar.
func (p *poller) start(n *nodes.Node, j *nodes.Job) {
	grid, furthest := n.Grid(), clock.Duration(0)
	able := slices.DeleteFunc(slices.Clone(p.members), func(id clock.ActorID) bool { return !grid.Specs[id].CanHold(&j.Request) })
	if len(able) == 0 {
		keepOrSendAfar(n, j)
		return
	}
	for _, id := range able {
		furthest = max(furthest, grid.Latency(n.ID(), id))
	}
	question := &poll{j.Request, n.Now().Add(2*furthest + grid.DecisionTime)}
	for _, id := range able {
		n.Send(id, question)
	}
	n.Park(j)
	p.open[j.Key] = &survey{job: j, asked: len(able)}
}

func keepOrSendAfar(n *nodes.Node, j *nodes.Job) {
	if n.Spec().CanHold(&j.Request) {
		n.Enqueue(j)
	} else {
		sendAfar(n, j)
	}
}

func (p *poller) note(a *answer) {
	s := p.open[a.Job]
	if s.answers = append(s.answers, *a); len(s.answers) == s.asked {
		slices.SortFunc(s.answers, func(x, y answer) int { return cmp.Compare(x.Node, y.Node) })
		delete(p.open, a.Job)
		p.decisions.Add(s)
	}
}

// decided returns the surveys whose decision ends now.
func (p *poller) decided(n *nodes.Node) []*survey {
	surveys := p.decisions.Decided(n.Now(), n.Grid().DecisionTime)
	n.Remind(p.decisions.Next())
	return surveys
}
