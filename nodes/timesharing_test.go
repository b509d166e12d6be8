package nodes

import (
	"math"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
)

type slowSharer struct {
	Outcome
	left, slowed float64
	crowd        int
}

// shareSlowly is the slow twin of timeSharing. At every event it visits every job.
func shareSlowly(spec *Spec, jobs jobList) (ended []Outcome) {
	var running []*slowSharer
	var held placement
	hosts, meter := newHosts(spec), energy.NewMeter(spec.Power, spec.Hosts, spec.Cores, 0)
	for now := clock.Time(0); len(jobs)+len(running) > 0; {
		for ; len(jobs) > 0 && jobs[0].Submit == now; jobs = jobs[1:] {
			running = append(running, &slowSharer{Outcome: Outcome{Job: jobs[0]}, left: float64(spec.Scaled(jobs[0].work()))})
		}
		state, next := spec.stateAt(now)
		if len(jobs) > 0 {
			next = min(next, jobs[0].Submit)
		}
		speed, cores := state.Speed/spec.Speed, spec.Capacity()
		k, m := len(running)/cores, len(running)%cores
		for i, j := range running {
			j.crowd = k
			if i >= (cores-m)*k {
				j.crowd++
			}
			j.Finish = now.Add(clock.Duration(max(math.Ceil(j.left*float64(j.crowd)/speed-1e-3), 0)))
			next = min(next, j.Finish)
		}

		busy, span := min(len(running), cores), float64(next.Sub(now))
		tariff, _ := spec.Site.Tariff(now)
		meter.Retune(now, state.Power, tariff)
		held.reset()
		hosts.take(&held, demand{held: busy, busy: busy})
		meter.Begin(now, &held.lease)
		used := meter.End(next, &held.lease)
		hosts.release(&held)
		now = next
		running = slices.DeleteFunc(running, func(j *slowSharer) bool {
			served, part := span/float64(j.crowd), used
			j.left -= float64(served * speed)
			j.slowed = j.slowed + span - served
			j.Slowed = clock.Duration(math.Round(j.slowed))
			divide(&part, j.crowd*busy)
			j.Energy = j.Energy.Plus(part)
			if j.Finish == now {
				ended = append(ended, j.Outcome)
			}
			return j.Finish == now
		})
	}
	return ended
}

// Some jobs are so long that a microsecond is near their last bit, so any other rounding would move a finish.
func TestTimeSharingAgreesBitForBitWithVisitingEveryJob(t *testing.T) {
	power := &energy.Power{Idle: 90.1, Epsilon: 121.3, Full: 240}
	constant := func(value float64) *energy.Series { return &energy.Series{Steps: []energy.Step{{Value: value}}} }
	for seed := range uint64(24) {
		random := clock.NewStream(seed, "test", "sharing")
		unit := []clock.Duration{clock.Second, 1e6 * clock.Second}[seed%2]
		grid := newLine()
		grid.Specs[0] = &Spec{
			Hosts: 1 + random.IntN(3), Cores: 1 + random.IntN(5), Speed: 0.7, Shared: true, Power: power,
			Site:   energy.Site{PUE: 1.3, Carbon: constant(230), Price: constant(-0.3)},
			Script: []Frequency{{0, 0.7, power}, {clock.Time(100 * unit), 1.1, power}},
		}
		var jobs jobList
		submit, gap := clock.Time(0), []int{1, 3, 30}[seed%3]
		for position := range int64(200) {
			// Whole units make jobs finish together, and as others arrive.
			runTime := clock.Duration(1+random.IntN(30))*unit + clock.Duration(random.IntN(2)*random.IntN(1e6))
			jobs = append(jobs, newJob(position, submit, runTime))
			submit = submit.Add(clock.Duration(random.IntN(gap)) * unit)
		}
		records, err := runByHand(t, grid, local((*Cluster).Share), jobs)
		got := recordsOf[*Outcome](records)
		if err != nil || len(got) != len(jobs) {
			t.Fatalf("seed %d: %d jobs ended (error %v)", seed, len(got), err)
		}
		for i, want := range shareSlowly(grid.Specs[0], jobs) {
			if o := got[i]; o.Job != want.Job || o.Finish != want.Finish || o.Slowed != want.Slowed || o.Energy != want.Energy {
				t.Fatalf("seed %d: outcome %d is %+v, want %+v", seed, i, *o, want)
			}
		}
	}
}
