package cluster

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/memberlist"
)

// A roster is our own copy of the members. Memberlist's is live state behind a lock that its
// callbacks hold.
type roster struct {
	self   []byte // this member's Peer, as JSON
	secret Secret

	mutex sync.Mutex
	byID  map[string]Peer
}

func newRoster(secret Secret) *roster { return &roster{secret: secret, byID: map[string]Peer{}} }

func (r *roster) peers() []Peer {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Collect(maps.Values(r.byID))
}

func (r *roster) describe(n *memberlist.Node) (p Peer, _ error) {
	err := json.Unmarshal(n.Meta, &p)
	if p.ID, p.Address = n.Name, n.Address(); err != nil || !mayDial(p.Address, r.secret) || !mayDial(p.Transport, r.secret) {
		return p, errors.New("not a member that this one may reach")
	}
	return p, nil
}

// NotifyAlive admits a member.
func (r *roster) NotifyAlive(n *memberlist.Node) error {
	_, err := r.describe(n)
	return err
}

func (r *roster) NotifyJoin(n *memberlist.Node) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if p, err := r.describe(n); err == nil {
		r.byID[p.ID] = p
	}
}

func (r *roster) NotifyUpdate(n *memberlist.Node) { r.NotifyJoin(n) }

func (r *roster) NotifyLeave(n *memberlist.Node) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.byID, n.Name)
}

func (r *roster) NodeMeta(int) []byte { return r.self }

// Nothing else is gossiped.

func (*roster) NotifyMsg([]byte)                {}
func (*roster) GetBroadcasts(int, int) [][]byte { return nil }
func (*roster) LocalState(bool) []byte          { return nil }
func (*roster) MergeRemoteState([]byte, bool)   {}
