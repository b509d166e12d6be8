package remote

import (
	"context"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
)

// A meshTable has a worker's mesh for each partitioned run, by the run's name.
type meshTable struct {
	mutex sync.Mutex
	byRun map[string]*mesh
}

// add lets the other workers find a mesh. It first waits for the parts that have been dropped to stop, since a run that
// begins again may need their memory. Stop says that this part has stopped.
func (t *meshTable) add(m *mesh) (stop func()) {
	t.mutex.Lock()
	others := slices.Collect(maps.Values(t.byRun))
	t.mutex.Unlock()
	for _, other := range others {
		if other.client.Err() != nil {
			<-other.stopped
		}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.byRun[m.part.Run] = m
	return func() {
		debug.FreeOSMemory()
		close(m.stopped)
		// Until the client is done, other workers may still open sessions, and must not find this one lost.
		context.AfterFunc(m.client, func() { t.remove(m) })
	}
}

func (t *meshTable) remove(m *mesh) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	delete(t.byRun, m.part.Run)
}

// serve serves a session that another worker has opened.
func (t *meshTable) serve(l *link, g *greeting) {
	t.mutex.Lock()
	m := t.byRun[g.Run]
	t.mutex.Unlock()
	if m != nil {
		m.listen(l, g.From)
	}
	l.Close("it has no part in that run")
}
