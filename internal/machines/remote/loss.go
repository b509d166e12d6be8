package remote

import (
	"errors"
	"fmt"

	"github.com/gridweave/gridweave/internal/machines/cluster"
)

// A loss is the end of a worker's session before its time.
type loss struct {
	peer    cluster.Peer
	cause   error
	witness *cluster.Peer // the worker at the session's other end; nil if that is the client
}

func (l *loss) Error() string {
	text := fmt.Sprintf("lost the worker %s: %v", l.peer.Address, l.cause)
	if l.witness != nil {
		text += ", between it and the worker " + l.witness.Address
	}
	return text
}

func (l *loss) Unwrap() error { return l.cause }

// asLoss turns the error of a session that has ended into a loss, which names the worker.
func asLoss(peer cluster.Peer, err error) error {
	if errors.Is(err, cluster.ErrLost) {
		return &loss{peer: peer, cause: err}
	}
	return err
}

// A suspicion counts against each worker, by its ID, the cuts that it was at one end of, and again those that it was
// blamed for.
type suspicion map[string]int

// blame decides which end of a cut between two workers counts as lost. Either may be at fault, and each may report the
// other. The one that is more suspect takes the blame, so that a lasting cut soon rules out one worker, and not both.
func (s suspicion) blame(l *loss) {
	if l.witness == nil {
		return
	}
	if s[l.witness.ID] > s[l.peer.ID] {
		l.peer, l.witness = *l.witness, new(l.peer)
	}
	s[l.peer.ID] += 2
	s[l.witness.ID]++
}
