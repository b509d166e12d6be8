package cluster

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/memberlist"
)

// A memberTable is this process's own copy of the members. Memberlist's list is live state, behind a lock
// that its callbacks hold.
type memberTable struct {
	self   []byte // this member's Peer, as JSON
	secret Secret

	mutex sync.Mutex
	byID  map[string]Peer
}

func newMemberTable(secret Secret) *memberTable {
	return &memberTable{secret: secret, byID: map[string]Peer{}}
}

func (t *memberTable) peers() []Peer {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.Collect(maps.Values(t.byID))
}

func (t *memberTable) describe(n *memberlist.Node) (p Peer, _ error) {
	err := json.Unmarshal(n.Meta, &p)
	p.ID = n.Name
	p.Address = n.Address()
	if err != nil || !mayDial(p.Address, t.secret) || !mayDial(p.Transport, t.secret) {
		return p, errors.New("not a member that this one may reach")
	}
	return p, nil
}

// NotifyAlive admits a member.
func (t *memberTable) NotifyAlive(n *memberlist.Node) error {
	_, err := t.describe(n)
	return err
}

func (t *memberTable) NotifyJoin(n *memberlist.Node) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if p, err := t.describe(n); err == nil {
		t.byID[p.ID] = p
	}
}

func (t *memberTable) NotifyUpdate(n *memberlist.Node) { t.NotifyJoin(n) }

func (t *memberTable) NotifyLeave(n *memberlist.Node) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	delete(t.byID, n.Name)
}

func (t *memberTable) NodeMeta(int) []byte { return t.self }

// Nothing else is gossiped.

func (*memberTable) NotifyMsg([]byte)                {}
func (*memberTable) GetBroadcasts(int, int) [][]byte { return nil }
func (*memberTable) LocalState(bool) []byte          { return nil }
func (*memberTable) MergeRemoteState([]byte, bool)   {}
