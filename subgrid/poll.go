package subgrid

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/simulation/forwarding"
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
	members   neighbourhood
	open      map[nodes.Key]*survey
	decisions pace.Queue[*nodes.Node, *survey]
	timed     []*survey // the surveys in order of expiry, kept only in a grid with outages
	latest    *survey   // the survey that began last

	shared      map[clock.ActorID]*answer // each member's answer, as the last decision has left it
	sharedSince clock.Time                // when the last survey of that decision began
}

// A survey collects the answers about one job, which is parked until it is decided.
type survey struct {
	job     *nodes.Job
	asked   int // how many members were polled
	heard   int // how many of them have answered
	expires clock.Time
	answers []*answer // by the member's index, and without the gaps once the survey has closed
	closed  bool

	// Jobs that come together keep their order, although the members that admit a later one may answer sooner.
	began    clock.Time
	next     *survey // the survey that began next at that instant
	heldBack bool    // whether the survey before it has yet to be released for a decision
}

// takeAnswers hands over the answers. The poller may keep the survey for long, and they can be as many as the nodes.
func (s *survey) takeAnswers() []*answer {
	answers := s.answers
	s.answers = nil
	return answers
}

func newPoller(radius int, self clock.ActorID, grid *nodes.Grid) poller {
	return poller{
		members: newNeighbourhood(grid, self, radius), open: map[nodes.Key]*survey{}, decisions: pace.OneByOne(surveyWork),
	}
}

// start parks a job and polls the members that admit it. If there are none, the job stays here
// or goes to the nearest node that does.
func (p *poller) start(n *nodes.Node, j *nodes.Job) {
	grid := n.Grid()
	members := p.members.list()
	expires := n.Now().Add(pace.AnswerTimeout(grid, n.ID(), members))
	able := slices.DeleteFunc(members, func(id clock.ActorID) bool { return !grid.Admits(id, j) })
	follows := p.latest != nil && p.latest.began == n.Now() && (!p.latest.closed || p.latest.heldBack)
	if len(able) == 0 && (!follows || !n.Admits(j)) || grid.Churns && !grid.AnyAdmits(j) {
		forwarding.EnqueueOrForward(n, j)
		return
	}
	question := &poll{j.Key}
	for _, id := range able {
		n.Send(id, question)
	}
	n.Park(j)
	s := &survey{
		job: j, asked: len(able), expires: expires, answers: make([]*answer, p.members.size), began: n.Now(), heldBack: follows,
	}
	if follows {
		p.latest.next = s
	}
	p.latest = s
	p.open[j.Key] = s
	if len(able) == 0 {
		p.close(s)
	}
	if grid.Failures != nil {
		p.timed = append(p.timed, s)
		n.SetTimer(s.expires)
	}
}

// note adds an answer to its survey. A busy member may answer after that has timed out, or has been repeated.
func (p *poller) note(a *answer) {
	s, i := p.open[a.Job], p.members.index(a.Node)
	if s == nil || s.answers[i] != nil {
		return
	}
	s.answers[i] = a
	s.heard++
	if s.heard == s.asked {
		p.close(s)
	}
}

func (p *poller) close(s *survey) {
	s.answers = slices.DeleteFunc(s.answers, func(a *answer) bool { return a == nil })
	delete(p.open, s.job.Key)
	s.closed = true
	if !s.heldBack {
		p.decisions.Add(s)
		p.releaseNext(s)
	}
}

// releaseNext lets the surveys be decided that a survey has held back, as far as they are closed.
func (p *poller) releaseNext(s *survey) {
	for s = s.next; s != nil; s = s.next {
		s.heldBack = false
		if !s.closed {
			return
		}
		p.decisions.Add(s)
	}
}

// expire closes the surveys whose time is up.
func (p *poller) expire(n *nodes.Node) {
	for ; len(p.timed) > 0; p.timed = p.timed[1:] {
		switch s := p.timed[0]; {
		case s.closed:
		case s.expires > n.Now():
			n.SetTimer(s.expires)
			return
		case s.heard > 0 || n.Admits(s.job):
			p.close(s)
		default:
			p.abandon(n, s)
		}
	}
}

// abandon ends a survey that has found nowhere for its job to go. The job leaves the subgrid or, if no node
// outside admits it, is asked about again. It is not held back, since those before it have expired with it.
func (p *poller) abandon(n *nodes.Node, s *survey) {
	delete(p.open, s.job.Key)
	p.releaseNext(s)
	if j := n.Unpark(s.job.Key); awaitMembers(n, j, p.members.list()) {
		p.start(n, j)
	}
}

// stillAdmitting drops the answers of the members that have ceased to admit a job since they were polled.
func stillAdmitting(grid *nodes.Grid, j *nodes.Job, answers []*answer) []*answer {
	if !grid.Churns {
		return answers
	}
	return slices.DeleteFunc(answers, func(a *answer) bool { return grid.HasLeft(a.Node) || !grid.Admits(a.Node, j) })
}

// decided returns the surveys whose decision ends now. They share each member's latest answer, to
// which the caller adds what it sends there. A burst of jobs would otherwise all go to one member.
func (p *poller) decided(n *nodes.Node) []*survey {
	p.expire(n)
	surveys := p.decisions.Decided(n)
	n.SetTimer(p.decisions.Next(n))
	// Costs spread a burst over several steps, in which it goes on sharing its answers.
	spread := n.Grid().Costs.Any()
	if len(surveys) == 0 || len(surveys) == 1 && !spread {
		return surveys
	}
	if p.shared == nil || !spread || surveys[0].began != p.sharedSince {
		p.shared = map[clock.ActorID]*answer{}
	}
	for _, s := range slices.Backward(surveys) {
		for i, a := range s.answers {
			p.shared[a.Node] = cmp.Or(p.shared[a.Node], a)
			s.answers[i] = p.shared[a.Node]
		}
	}
	p.sharedSince = surveys[len(surveys)-1].began
	return surveys
}
