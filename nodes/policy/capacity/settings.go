package capacity

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// Settings are a node's keys for [New]. docs/capacity.md explains them.
type Settings struct {
	Queues         []queueSettings `key:"queues" default:"[]"`
	Calculator     string          `key:"calculator" default:"single" oneof:"single dominant"`
	SingleResource string          `key:"single_resource" default:"cores"`
	Preemption     *preemption     `key:"preemption"`
}

type queueSettings struct {
	Name        string  `key:"name" required:"yes"`
	Guarantee   percent `key:"guarantee" required:"yes" min:"0" max:"100"`
	Max         percent `key:"max" default:"100" min:"0" max:"100"`
	Priority    int     `key:"priority" default:"0" min:"-1000000" max:"1000000"`
	Preemptable *bool   `key:"preemptable"`

	Users       []int32 `key:"users" default:"[]" min:"0"`
	Groups      []int32 `key:"groups" default:"[]" min:"0"`
	TraceQueues []int32 `key:"trace_queues" default:"[]" min:"0"`
	Origin      string  `key:"origin" oneof:"local foreign"`

	Queues []queueSettings `key:"queues" default:"[]"`
}

type preemption struct {
	Interval           clock.Duration `key:"interval" default:"3s" min:"1ms"`
	Wait               clock.Duration `key:"wait" default:"15s"`
	RoundLimit         float64        `key:"round_limit" default:"0.1" min:"0" max:"1"`
	NaturalTermination float64        `key:"natural_termination" default:"0.2" min:"0" max:"1"`
	DeadZone           float64        `key:"dead_zone" default:"0.1" min:"0" max:"1000"`
	Conservative       bool           `key:"conservative" default:"false"`
	Balance            bool           `key:"balance" default:"false"`
	BalanceWait        clock.Duration `key:"balance_wait" default:"300s"`
	ObserveOnly        bool           `key:"observe_only" default:"false"`
	Checkpoint         clock.Duration `key:"checkpoint" default:"0"`
}

// A percent is written with its sign or without.
type percent float64

func (p *percent) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(string(text), "%")), 64)
	*p = percent(x)
	if err != nil || strings.ContainsAny(string(text), "xXnN") { // Those letters mean hexadecimal, Inf or NaN.
		return fmt.Errorf("%q is not a percentage; write it like 25%% or 12.5", text)
	}
	return nil
}

// Check refuses queues that make no sense on a node.
func (s Settings) Check(spec *nodes.Spec) error {
	if _, ok := s.single(spec); !ok {
		return fmt.Errorf("single_resource is %q, which the node does not have; "+
			"use cores, or give the node that resource", s.SingleResource)
	}
	if s.Preemption != nil && spec.Ties == nodes.PerEvent {
		return errors.New("a round of preemption needs all the completions of its instant; use \"ties: instant\"")
	}
	return checkQueues("", s.Queues, 1)
}

// Checkpoints reports whether a victim keeps any of its work.
func (s Settings) Checkpoints() bool { return s.Preemption != nil && s.Preemption.Checkpoint > 0 }

// single returns the entry of the resource that the single calculator goes by.
func (s Settings) single(spec *nodes.Spec) (int, bool) {
	switch s.SingleResource {
	case "cores":
		return cores, true
	case "memory":
		return memory, spec.Memory > 0
	}
	i := slices.IndexFunc(spec.Resources, func(r nodes.Resource) bool {
		return r.Name == s.SingleResource && r.Count > 0
	})
	return firstNamed + i, i >= 0
}

// checkQueues checks some siblings and the queues below them. The base is their parent's guarantee as a share
// of its maximum.
func checkQueues(prefix string, queues []queueSettings, base percent) error {
	var sum percent
	var names []string
	for i, q := range queues {
		path := prefix + q.Name
		switch {
		case slices.Contains(names, path) || strings.Contains(q.Name, "."):
			return fmt.Errorf("the queue name %q is used twice, or has a dot; choose another", path)
		case q.Guarantee*base > q.Max+1e-9:
			return fmt.Errorf("queue %s is guaranteed %v%%, above its max of %v%%; "+
				"lower the one or raise the other", path, q.Guarantee, q.Max)
		case i > 0 && queues[i-1].takesAll():
			return fmt.Errorf("no job can reach queue %s, since %s before it takes all; "+
				"give that one users, groups, trace_queues or an origin, or put it last", path, names[i-1])
		}
		if err := checkQueues(path+".", q.Queues, q.Guarantee*base/max(q.Max, 1e-9)); err != nil {
			return err
		}
		sum += q.Guarantee
		names = append(names, path)
	}
	if sum > 100+1e-9 {
		return fmt.Errorf("the guarantees of %s add up to %.6g%%; make them 100%% at most",
			strings.Join(names, ", "), sum)
	}
	return nil
}

// takesAll reports whether every job would find a leaf in this queue.
func (q *queueSettings) takesAll() bool {
	open := len(q.Users)+len(q.Groups)+len(q.TraceQueues) == 0 && q.Origin == ""
	return open && (len(q.Queues) == 0 || q.Queues[len(q.Queues)-1].takesAll())
}

// matches reports whether a job meets every condition that is given.
func (q *queueSettings) matches(j *nodes.Job, local bool) bool {
	among := func(id int32, ids []int32) bool { return len(ids) == 0 || slices.Contains(ids, id) }
	return among(j.User, q.Users) && among(j.Group, q.Groups) && among(j.Queue, q.TraceQueues) &&
		(q.Origin == "" || (q.Origin == "local") == local)
}
