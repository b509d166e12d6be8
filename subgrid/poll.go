package subgrid

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/pace"
	"github.com/gridweave/gridweave/nodes"
)

// poll asks a member for its state, on behalf of one job.
type poll struct {
	Job nodes.Key
}

// answer is a member's demand for cores or its forecast, whichever the scheme goes by.
type answer struct {
	Job      nodes.Key
	Node     clock.ActorID
	Demand   int
	Forecast nodes.Forecast
}

var (
	pollKind   = clock.Kind{Name: "poll", Phase: clock.Query, Perishable: true}
	answerKind = clock.Kind{Name: "answer", Phase: clock.Reply, Perishable: true}
)

func (*poll) Kind() *clock.Kind   { return &pollKind }
func (*answer) Kind() *clock.Kind { return &answerKind }

// poller asks a subgrid about each job, and has it decided once every member has answered or time is up.
type poller struct {
	members      []clock.ActorID // the subgrid without its centre
	open         map[nodes.Key]*survey
	decisions    pace.Queue[*survey]
	replyTimeout clock.Duration
	timed        []*survey // the surveys in order of expiry, kept only in a grid with outages
}

// A survey collects the answers about one job, which is parked until it is decided.
type survey struct {
	job     *nodes.Job
	asked   int // how many members were polled
	expires clock.Time
	answers []*answer // sorted by node when the survey closes
}

func newPoller(radius int, self clock.ActorID, grid *nodes.Grid) poller {
	members := grid.Within(self, radius)
	return poller{members: members, open: map[nodes.Key]*survey{}, replyTimeout: grid.ReplyTimeout(self, members...)}
}

// start parks a job and polls the members that can hold it. If there are none, the job stays here
// or goes to the nearest node that can hold it.
func (p *poller) start(n *nodes.Node, j *nodes.Job) {
	grid := n.Grid()
	tooSmall := func(id clock.ActorID) bool { return !grid.Specs[id].CanHold(&j.Request) }
	able := slices.DeleteFunc(slices.Clone(p.members), tooSmall)
	if len(able) == 0 {
		enqueueOrForward(n, j)
		return
	}
	question := &poll{j.Key}
	for _, id := range able {
		n.Send(id, question)
	}
	n.Park(j)
	s := &survey{job: j, asked: len(able), expires: n.Now().Add(p.replyTimeout)}
	p.open[j.Key] = s
	if grid.Failures != nil {
		p.timed = append(p.timed, s)
		n.SetTimer(s.expires)
	}
}

func (p *poller) note(a *answer) {
	s := p.open[a.Job]
	s.answers = append(s.answers, a)
	if len(s.answers) == s.asked {
		p.close(s)
	}
}

func (p *poller) close(s *survey) {
	slices.SortFunc(s.answers, func(x, y *answer) int { return cmp.Compare(x.Node, y.Node) })
	delete(p.open, s.job.Key)
	p.decisions.Add(s)
}

// expire closes the surveys whose time is up. A job that then has nowhere to go is asked about again, unless
// every node that could hold it is gone for good.
func (p *poller) expire(n *nodes.Node) {
	for ; len(p.timed) > 0; p.timed = p.timed[1:] {
		s := p.timed[0]
		r := &s.job.Request
		mayYetHold := func(id clock.ActorID) bool { return n.Grid().Specs[id].CanHold(r) && reachable(n, id) }
		switch {
		case len(s.answers) == s.asked: // The last answer has closed it.
		case s.expires > n.Now():
			n.SetTimer(s.expires)
			return
		case len(s.answers) > 0 || n.Spec().CanHold(r):
			p.close(s)
		case slices.ContainsFunc(p.members, mayYetHold):
			p.start(n, n.Unpark(r.Key))
		}
	}
}

// decided returns the surveys whose decision ends now. They share each member's latest answer, to
// which the caller adds what it sends there. A burst of jobs would otherwise all go to one member.
func (p *poller) decided(n *nodes.Node) []*survey {
	p.expire(n)
	surveys := p.decisions.Decided(n.Now(), n.Grid().DecisionTime)
	n.SetTimer(p.decisions.Next())
	if len(surveys) > 1 {
		latest := map[clock.ActorID]*answer{}
		for _, s := range slices.Backward(surveys) {
			for i, a := range s.answers {
				latest[a.Node] = cmp.Or(latest[a.Node], a)
				s.answers[i] = latest[a.Node]
			}
		}
	}
	return surveys
}
