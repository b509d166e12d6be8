package remote

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/internal/machines/cluster"
)

// A loss is the end of a worker's session before its time.
type loss struct {
	peer     cluster.Peer
	cause    error
	reporter *cluster.Peer // the worker at the session's other end; nil if that is the client
}

func (l *loss) Error() string {
	text := fmt.Sprintf("lost the worker %s: %v", l.peer.Address, l.cause)
	if l.reporter != nil {
		text += ", between it and the worker " + l.reporter.Address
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

// cutCounts weighs how likely each worker, by its ID, is to be the cause of cuts between workers. A cut adds 2 to the end
// that was blamed for it, and 1 to the other.
type cutCounts map[string]int

// blame decides which end of a reported cut counts as lost, given the workers that still answer the client.
//
// If an end does not answer, it has stopped or frozen and there was no cut. Otherwise either may be at fault, and each may
// report the other. The one with the higher count is blamed, so that a lasting cut soon rules out one worker, and not both.
func (c cutCounts) blame(l *loss, answering []cluster.Peer) {
	switch {
	case !slices.Contains(answering, l.peer):
		l.reporter = nil
	case !slices.Contains(answering, *l.reporter):
		l.peer = *l.reporter
		l.reporter = nil
	default:
		if c[l.reporter.ID] > c[l.peer.ID] {
			l.peer, l.reporter = *l.reporter, new(l.peer)
		}
		c[l.peer.ID] += 2
		c[l.reporter.ID]++
	}
}

// withoutLostTwice drops the workers whose IDs stand twice among the lost. One loss is not enough, since the fault may
// have been a connection's, or this process's own pause.
func withoutLostTwice(peers []cluster.Peer, lost []string) []cluster.Peer {
	return slices.DeleteFunc(peers, func(peer cluster.Peer) bool {
		return slices.Contains(lost[slices.Index(lost, peer.ID)+1:], peer.ID)
	})
}
