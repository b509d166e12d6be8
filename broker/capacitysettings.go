package broker

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// CapacitySettings are the scenario's keys for [Capacity] and [CapacityAgent].
type CapacitySettings struct {
	Size           string         `key:"size" default:"cores" oneof:"cores memory"`
	QuietPeriod    clock.Duration `key:"quiet_period" default:"1s"`
	AnnouncePeriod clock.Duration `key:"announce_period" default:"5s" min:"1ms"`
	Window         clock.Duration `key:"window" default:"1s"`
	HomeFirst      bool           `key:"home_first" default:"false"`
	Fallback       string         `key:"fallback" default:"none" oneof:"none local"`

	HeartbeatPeriod  clock.Duration `key:"heartbeat_period" default:"5s" min:"1ms"`
	HeartbeatTimeout clock.Duration `key:"heartbeat_timeout" default:"15s"`
}

// Check refuses to pack by memory on nodes that have no limit to it.
func (s CapacitySettings) Check(grid *nodes.Grid) error {
	if s.HeartbeatTimeout < s.HeartbeatPeriod {
		return errors.New("heartbeat_timeout is shorter than heartbeat_period, " +
			"so every node would seem lost; lengthen it")
	}
	if err := s.checkCosts(grid); err != nil {
		return err
	}
	if s.Size == "memory" && slices.ContainsFunc(grid.Kinds, func(k *nodes.Spec) bool { return k.Memory == 0 }) {
		return errors.New("packing by memory needs a memory on every node; add it, or use \"size: cores\"")
	}
	return nil
}

// checkCosts refuses a grid in which the messages that repeat for ever are more than their receivers can take in.
func (s CapacitySettings) checkCosts(grid *nodes.Grid) error {
	if grid.Costs.Message >= s.AnnouncePeriod {
		return errors.New("costs.message is as long as announce_period, so the nodes would never catch up; lengthen the period")
	}
	heartbeats := float64(float64(len(grid.Specs))*grid.Costs.Message.Seconds()) / cmp.Or(grid.Costs.BrokerSpeed, 1)
	if grid.Failures != nil && heartbeats >= s.HeartbeatPeriod.Seconds() {
		return fmt.Errorf("the broker takes %.3g s over one heartbeat from each node, so it would never catch up; "+
			"make heartbeat_period longer than that, or raise costs.broker_speed", heartbeats)
	}
	return nil
}

func (s CapacitySettings) capacityOf(spec *nodes.Spec) int64 {
	if s.Size == "memory" {
		return int64(spec.TotalMemory())
	}
	return int64(spec.Capacity())
}

func (s CapacitySettings) sizeOf(r *nodes.Request, spec *nodes.Spec) int64 {
	if s.Size == "memory" {
		return int64(r.Memory)
	}
	return int64(spec.Held(r))
}
