package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/numbers/human"
)

const (
	pollInterval    = 50 * time.Millisecond // between readings of the list of members
	retryDelay      = 3 * time.Second       // before a worker that was lost gets another run
	noWorkerTimeout = 15 * time.Second      // how long work waits with no worker at all
	maxLosses       = 3                     // losses in a row that rule out a worker, or a run

	// MostAtATime is how many whole runs are worth offering to a pool at once.
	MostAtATime = 4096
)

// ErrNoWorkers matches the error of work for which no worker is left.
var ErrNoWorkers = errors.New("no worker is left")

// A Pool is a client's view of the workers.
type Pool struct {
	// OnThisMachine says that the workers share the client's memory.
	OnThisMachine bool

	member *cluster.Member
	wanted int
	notice func(string)

	free      chan slot
	abandoned context.Context // done once there has been no worker for too long

	mutex   sync.Mutex
	states  map[string]*workerState // by ID
	lastErr error
}

// A workerState is what the pool knows of one worker.
type workerState struct {
	cluster.Peer
	epoch  int  // counts its admissions; the slots of an earlier one are void
	active bool // whether it is admitted, and has not been lost since
	losses int  // in a row
	lostAt time.Time
	used   bool // whether it has answered a whole run to the end
}

// A slot is a permit to give a worker one run.
type slot struct {
	*workerState
	admission int // the worker's epoch when the slot was issued
}

// NewPool waits until so many workers of this build are there, or one if wanted is 0. It watches
// them for as long as the context lasts. Notice may be called from any goroutine.
func NewPool(ctx context.Context, member *cluster.Member, wanted int, wait time.Duration, notice func(string)) (*Pool, error) {
	p := &Pool{
		member: member,
		wanted: wanted,
		notice: notice,
		free:   make(chan slot, 16*MostAtATime),
		states: map[string]*workerState{},
	}
	if err := p.await(ctx, max(wanted, 1), wait); err != nil {
		return nil, err
	}
	p.admit()
	var abandon context.CancelCauseFunc
	p.abandoned, abandon = context.WithCancelCause(ctx)
	go func() {
		for lastSeen := time.Now(); time.Since(lastSeen) < noWorkerTimeout && sleep(ctx, pollInterval); {
			if p.admit() {
				lastSeen = time.Now()
			}
		}
		abandon(p.noWorkers())
	}()
	return p, nil
}

func sleep(ctx context.Context, d time.Duration) (slept bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

func (p *Pool) await(ctx context.Context, count int, wait time.Duration) error {
	for began, told := time.Now(), false; ; {
		usable, others := p.workers()
		waited := time.Since(began)
		switch {
		case len(usable) >= count:
			return nil
		case len(others) > 0 && (len(usable)+len(others) >= count || waited > wait):
			return p.mismatch(others[0])
		case waited > wait:
			return fmt.Errorf("after %v there are only %d of the %d workers asked for; start more, or lower --workers",
				wait, len(usable), count)
		case waited > retryDelay && !told:
			told = true
			p.notice(fmt.Sprintf("waiting for workers: %d of %d are there", len(usable), count))
		}
		if !sleep(ctx, pollInterval/5) {
			return ctx.Err()
		}
	}
}

func (p *Pool) mismatch(peer cluster.Peer) error {
	return config.Invalidf("worker "+peer.Address,
		"it is the build %v, and this is %v, so it is not used; copy one executable to every machine",
		peer.Build, p.member.Self.Build)
}

// workers sorts those that seem alive into this build's and the others.
func (p *Pool) workers() (usable, others []cluster.Peer) {
	for _, peer := range p.member.Peers() {
		switch {
		case peer.Slots <= 0:
		case peer.Build.Fingerprint == p.member.Self.Build.Fingerprint:
			usable = append(usable, peer)
		default:
			others = append(others, peer)
		}
	}
	return usable, others
}

// stateOf returns a worker's state, which it creates if need be. The caller must hold the mutex.
func (p *Pool) stateOf(peer cluster.Peer) *workerState {
	if p.states[peer.ID] == nil {
		p.states[peer.ID] = &workerState{Peer: peer}
	}
	return p.states[peer.ID]
}

// admit hands out the slots of workers that are new, or were lost longer ago than retryDelay. It reports
// whether any worker is active. Gossip may be wrong about a death, so only a failed session ends an admission.
func (p *Pool) admit() (anyActive bool) {
	usable, others := p.workers()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, peer := range others {
		if p.states[peer.ID] == nil {
			p.notice(p.mismatch(p.stateOf(peer).Peer).Error())
		}
	}
	for _, peer := range usable {
		if w := p.stateOf(peer); !w.active && w.losses < maxLosses && time.Since(w.lostAt) > retryDelay {
			w.active = true
			w.epoch++
			for range min(w.Slots, MostAtATime) {
				p.offer(slot{w, w.epoch})
			}
		}
	}
	for _, w := range p.states {
		anyActive = anyActive || w.active
	}
	return anyActive
}

func (p *Pool) offer(s slot) {
	select {
	case p.free <- s:
	default: // there are more slots than runs could use
	}
}

// take waits its turn for a slot.
func (p *Pool) take(ctx context.Context) (slot, error) {
	for {
		select {
		case <-ctx.Done():
			return slot{}, ctx.Err()
		case <-p.abandoned.Done():
			return slot{}, context.Cause(p.abandoned)
		case s := <-p.free:
			p.mutex.Lock()
			valid := s.active && s.admission == s.epoch
			p.mutex.Unlock()
			if valid {
				return s, nil
			}
		}
	}
}

// giveBack takes a slot whose worker answered to the end.
func (p *Pool) giveBack(s slot) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	s.losses = 0
	s.used = true
	p.offer(s)
}

// lose voids the slots of a worker whose session failed.
func (p *Pool) lose(s slot, cause error) {
	p.mutex.Lock()
	fresh := s.active && s.admission == s.epoch
	if fresh {
		s.active = false
		s.losses++
		s.lostAt = time.Now()
		p.lastErr = cause
	}
	first := fresh && s.losses == 1
	p.mutex.Unlock()
	if first {
		p.notice(cause.Error() + "; its runs go to the others")
	}
}

func (p *Pool) noWorkers() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	//nolint:errorlint // the last loss is only quoted, so that callers do not take this error for a loss
	return fmt.Errorf("%w (%v); start some, and give the same command again", ErrNoWorkers, p.lastErr)
}

// Used returns how many workers have finished a whole run. It is 0 for a nil pool.
func (p *Pool) Used() (count int) {
	if p == nil {
		return 0
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, w := range p.states {
		if w.used {
			count++
		}
	}
	return count
}

// choose picks the workers of a partitioned run.
func (p *Pool) choose(from []cluster.Peer) []cluster.Peer {
	if p.wanted > 0 {
		return from[:min(p.wanted, len(from))]
	}
	return from
}

// answering returns the workers that answer now: first those that had a part, and then any others.
func (p *Pool) answering(ctx context.Context, old []cluster.Peer) []cluster.Peer {
	peers, _ := p.workers()
	peers = slices.Concat(old, slices.DeleteFunc(peers, func(peer cluster.Peer) bool { return slices.Contains(old, peer) }))
	ctx, stop := context.WithTimeout(ctx, retryDelay)
	defer stop()
	var asking sync.WaitGroup
	for i := range peers {
		asking.Go(func() {
			l := &link{Session: p.member.Open(peers[i]), codec: plainCodec}
			context.AfterFunc(ctx, func() { l.Close("the client has its answer") })
			_ = l.send(&ready{}) // a failure shows in the answer
			if _, err := expect[ready](l); err != nil {
				peers[i].ID = ""
			}
		})
	}
	asking.Wait()
	return slices.DeleteFunc(peers, func(peer cluster.Peer) bool { return peer.ID == "" })
}

func workersText(n int) string { return human.Count(n, "worker") }
