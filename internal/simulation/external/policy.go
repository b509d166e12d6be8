package external

import (
	"fmt"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// New returns the policy of one node. It runs once [Schedulers.Attach] has given it its scheduler.
func New(settings Settings) nodes.Policy {
	return &policy{
		maxIdleCalls: settings.MaxIdleCalls,
		waiting:      map[string]*job{}, running: map[*nodes.Job]*job{}, used: map[string]bool{},
	}
}

// policy tells the scheduler of the node's jobs, and checks its decisions before it proposes them.
type policy struct {
	*session
	waiting map[string]*job
	running map[*nodes.Job]*job
	holders []*job          // the job that holds each resource, as the scheduler numbers them
	used    map[string]bool // the ids that the scheduler has been given
	drained bool            // whether the last job has been submitted, and the scheduler has yet to be told

	// idleCalls counts the scheduler's callbacks in a row during which jobs waited and none ran.
	idleCalls, maxIdleCalls int
}

type job struct {
	id        string
	entry     *nodes.Waiting
	alloc     string
	resources []int
	killed    bool
}

// Killed is called by the node, before the pass in which the job is among the ended.
func (p *policy) Killed(j *nodes.Job) {
	if own := p.running[j]; own != nil {
		own.killed = true
	}
}

// Drained is called by the node, before a pass, after its last submission.
func (p *policy) Drained() { p.drained = p.alone }

func (p *policy) Schedule(c *nodes.Cluster, news nodes.News) {
	if err := p.pass(c, news); err != nil {
		clock.Failf("%v", p.wrap(err))
	}
	if next := p.next(); next != clock.Never {
		c.WakeAt(next)
	}
}

func (p *policy) pass(c *nodes.Cluster, news nodes.News) error {
	carryOut := func(d decision) error { return p.carryOut(c, d) }
	// The scheduler's clock starts at 0, and the node's at the grid's first submission.
	for t := p.next(); t < c.Now(); t = p.next() {
		if _, err := p.advance(t, carryOut); err != nil {
			return err
		}
	}
	p.tellNews(c, news)
	calls, err := p.advance(c.Now(), carryOut)
	if err != nil {
		return err
	}
	p.idleCalls += calls
	if len(p.running) > 0 || len(p.waiting) == 0 {
		p.idleCalls = 0
	}
	if p.idleCalls > p.maxIdleCalls {
		return fmt.Errorf("was called back %d times while jobs waited and none ran, so the run might never end; "+
			"if it does mean to start them, raise the node's max_idle_calls", p.idleCalls)
	}
	return nil
}

// tellNews queues an event for each job that has ended or arrived.
func (p *policy) tellNews(c *nodes.Cluster, news nodes.News) {
	if len(p.waiting)+len(news.Arrived) != c.Waiting() {
		failMovedJob()
	}
	for _, ended := range news.Ended {
		j := p.running[ended]
		if j == nil {
			failMovedJob()
			continue
		}
		delete(p.running, ended)
		for _, r := range j.resources {
			p.holders[r] = nil
		}
		p.tell(c.Now(), "JOB_COMPLETED", completion(j.id, j.alloc, j.killed))
	}
	for _, w := range news.Arrived {
		j := &job{id: p.newID(w.Booking().Key), entry: w}
		p.waiting[j.id] = j
		p.tell(c.Now(), "JOB_SUBMITTED", submission(j.id, w.Booking()))
	}
	if p.drained {
		p.drained = false
		p.tell(c.Now(), "NOTIFY", object{"type": "no_more_static_job_to_submit"})
	}
}

func failMovedJob() {
	clock.Failf("the brokering scheme moved or started a waiting job, which an external scheduler cannot be told; " +
		"use another scheme")
}

// newID returns the job's name, with a suffix if that has been used here before, since a broker may send a job again.
func (p *policy) newID(key nodes.Key) string {
	id := p.jobName(key)
	for n := 2; p.used[id]; n++ {
		id = fmt.Sprint(p.jobName(key), "#", n)
	}
	p.used[id] = true
	return id
}

func (p *policy) carryOut(c *nodes.Cluster, d decision) error {
	j := p.waiting[d.job]
	if j == nil {
		return fmt.Errorf("sent %s for job %.60q, which is not waiting here; decide once on each job that was submitted",
			d.kind, d.job)
	}
	delete(p.waiting, j.id)
	if d.kind == rejectJob {
		c.Reject(c.Release(j.entry), "the external scheduler rejected it")
		return nil
	}
	if err := p.allocate(j, d.alloc); err != nil {
		return fmt.Errorf("tried to start job %s on %.60q, but %w", j.id, d.alloc, err)
	}
	p.running[j.entry.Job()] = j
	c.Start(j.entry)
	return nil
}

func (p *policy) allocate(j *job, alloc string) (err error) {
	if j.resources, err = readAlloc(alloc, j.entry.Booking().Held, len(p.holders)); err != nil {
		return err
	}
	for _, r := range j.resources {
		if holder := p.holders[r]; holder != nil {
			return fmt.Errorf("job %s has resource %d; give out only free resources, each once", holder.id, r)
		}
		p.holders[r] = j
	}
	j.alloc = alloc
	return nil
}
