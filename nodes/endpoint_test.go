package nodes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/outage"
)

type rumour struct{}

var rumourKind = clock.Kind{Name: "rumour", Perishable: true}

func (rumour) Kind() *clock.Kind { return &rumourKind }

// Node b is down until 10 s. The sender repeats a probe after a round trip of 2 s and the timeout of 5 s, so the copy
// of 14 s is the first to get through. The probe that is sent at 11 s must wait behind it.
func TestNodesAndBrokersMeetAnOutageInTheSameWay(t *testing.T) {
	const b = 1
	send := func(now clock.Time, e *endpoint) {
		if now == 0 || now == seconds(11) {
			e.send(b, Probe{}, false)
			e.send(b, rumour{}, false)
		}
		if now < seconds(11) {
			e.SetTimer(seconds(11))
		}
	}
	for _, sender := range []string{"node a", "the broker at a"} {
		grid := newLine()
		takeDown(grid, b, outage.Span{To: seconds(10)})
		var arrivals []string
		parts := Parts{Policy: policyFunc(func(*Cluster) {}), Agent: agentFunc(func(n *Node, due Instant) {
			if n.Name() == sender {
				send(n.Now(), &n.endpoint)
			}
			for _, e := range due.Inbox {
				arrivals = append(arrivals, fmt.Sprintf("%s at %.0f", e.Message.Kind().Name, e.At.Seconds()))
			}
		})}
		broker := NewBrokerContext(grid.Broker(), grid, brokerFunc(func(c *BrokerContext, _ []clock.Event) {
			if c.Name() == sender {
				send(c.Now(), &c.endpoint)
			}
		}))
		_, err := runByHand(t, grid, parts, nil, broker)
		if want := []string{"rumour at 12", "probe at 15", "probe at 15"}; err != nil || !slices.Equal(arrivals, want) {
			t.Errorf("from %s came %q, want %q (error %v)", sender, arrivals, want, err)
		}
	}
}

func TestABrokerNoticesWhenAnAcknowledgementIsOverdueAndWhenItComes(t *testing.T) {
	const b = 1
	grid := newLine()
	takeDown(grid, b, outage.Span{To: seconds(10)})
	var noticed []string
	broker := NewBrokerContext(grid.Broker(), grid, brokerFunc(func(c *BrokerContext, _ []clock.Event) {
		if c.Now() == 0 {
			c.Probe(b)
			c.Probe(2)
		}
		for _, id := range c.Noticed() {
			noticed = append(noticed, fmt.Sprintf("%s at %.0f: silent %v", grid.Names[id], c.Now().Seconds(), c.Silent(id)))
		}
	}))
	_, err := runByHand(t, grid, local(nil), nil, broker)
	if want := []string{"b at 7: silent true", "b at 16: silent false"}; err != nil || !slices.Equal(noticed, want) {
		t.Errorf("it noticed %q, want %q (error %v)", noticed, want, err)
	}
}

type closing struct {
	brokerFunc
	close func(*BrokerContext)
}

func (c closing) Close(b *BrokerContext) { c.close(b) }

func runClosing(t *testing.T, grid *Grid, atClose func(*BrokerContext)) ([]clock.Record, error) {
	t.Helper()
	broker := NewBrokerContext(grid.Broker(), grid, closing{func(*BrokerContext, []clock.Event) {}, atClose})
	return runByHand(t, grid, local((*Cluster).Start), jobList{newJob(0, 0, 30*clock.Second)}, broker)
}

func TestABrokerClosesAtTheLastFinish(t *testing.T) {
	records, err := runClosing(t, newLine(), func(b *BrokerContext) {
		b.AddRow(&Table{}, SecondsCell(b.Now()), SecondsCell(clock.Never))
	})
	if rows := recordsOf[*Row](records); err != nil || len(rows) != 1 || !slices.Equal(rows[0].Cells, []string{"30", ""}) {
		t.Errorf("rows %v, error %v", rows, err)
	}
}

func TestABrokerCannotSendAsItCloses(t *testing.T) {
	grid := newLine()
	takeDown(grid, 1, outage.Span{From: seconds(100), To: seconds(110)})
	_, err := runClosing(t, grid, func(b *BrokerContext) { b.Probe(1) })
	if err == nil || !strings.Contains(err.Error(), "sent a probe, but the run is over") {
		t.Errorf("error %v", err)
	}
}
