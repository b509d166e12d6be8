package energy

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/clock"
)

func expectJoules(t *testing.T, what string, got, want Joules) {
	t.Helper()
	if math.Abs(float64(got-want)) > 1e-9*float64(want)+1e-9 {
		t.Fatalf("%s is %v J, want %v J", what, got, want)
	}
}

func TestAgreesWithSimGrid(t *testing.T) {
	text, err := os.ReadFile("testdata/simgrid-energy.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	checked := 0
	for _, row := range rows[1:] {
		var cores, state, tasks int
		var seconds float64
		var want Joules
		fields := strings.Join([]string{row[1], row[3], row[5], row[6]}, " ")
		if _, err := fmt.Sscan(fields, &cores, &state, &seconds, &want); err != nil {
			t.Fatal(err)
		}
		if _, err := fmt.Sscanf(row[4], "run %d", &tasks); err != nil && !strings.HasPrefix(row[4], "sleep") {
			continue // these take a whole node, whose tests run every row
		}
		var watts []Watts
		for text := range strings.SplitSeq(strings.Split(row[2], ", ")[state], ":") {
			w, _ := strconv.ParseFloat(text, 64)
			watts = append(watts, Watts(w))
		}
		power := &Power{Idle: watts[0], Epsilon: watts[len(watts)-2], Full: watts[len(watts)-1]}
		m := NewMeter(power, 1, cores, 0)
		end := clock.Time(seconds * 1e6)
		leases := make([]Lease, min(tasks, cores))
		for i := range leases {
			leases[i].Shares = []Share{{0, 1, 1}}
			m.Begin(0, &leases[i])
		}
		for i := range leases {
			m.End(end, &leases[i])
		}
		expectJoules(t, strings.Join(row, ","), m.Close(end).Total, want)
		checked++
	}
	if checked != 19 {
		t.Errorf("%d rows were checked, want 19", checked)
	}
}

// The reference adds up every host for every second.
func TestAgreesWithSummingEverySecond(t *testing.T) {
	const hosts, cores, seconds = 3, 4, 200
	type job struct {
		lease Lease
		Share
		want Job
	}
	power := &Power{Idle: 90, Epsilon: 121.5, Full: 240}
	for seed := range uint64(50) {
		random, m := clock.NewStream(seed, "test", "meter"), NewMeter(power, hosts, cores, 0)
		var running []*job
		var held, busy [hosts]int
		var want Node
		for second := range clock.Time(seconds + 1) {
			now, staying := second*1e6, running[:0]
			for _, j := range running {
				if second < seconds && random.IntN(6) > 0 {
					staying = append(staying, j)
					continue
				}
				got := m.End(now, &j.lease)
				expectJoules(t, "consumed", got.Consumed, j.want.Consumed)
				expectJoules(t, "attributed", got.Attributed, j.want.Attributed)
				expectJoules(t, "dynamic", got.Dynamic, j.want.Dynamic)
				held[j.Host] -= j.Held
				busy[j.Host] -= j.Busy
			}
			running = staying
			if second == seconds {
				break
			}
			if h, n := random.IntN(hosts), 1+random.IntN(cores); held[h]+n <= cores {
				j := &job{Share: Share{h, n, min(n, random.IntN(2*cores))}, lease: Lease{WholeHosts: 1}}
				if j.Busy < cores {
					j.lease = Lease{Shares: []Share{j.Share}}
				}
				m.Begin(now, &j.lease)
				running = append(running, j)
				held[h] += j.Held
				busy[h] += j.Busy
			}
			for h := range hosts {
				want.Total += Joules(power.At(busy[h], cores))
				if held[h] == 0 {
					want.Unattributed += Joules(power.Idle)
				}
			}
			for _, j := range running {
				watts, part := Joules(power.At(busy[j.Host], cores)), Joules(j.Held)/Joules(held[j.Host])
				j.want = j.want.Plus(Job{Consumed: watts, Attributed: watts * part, Dynamic: (watts - Joules(power.Idle)) * part})
			}
		}
		got := m.Close(seconds * 1e6)
		expectJoules(t, "the total", got.Total, want.Total)
		expectJoules(t, "the unattributed part", got.Unattributed, want.Unattributed)
	}
}

func TestALostJobStopsTheRun(t *testing.T) {
	m := NewMeter(&Power{Idle: 1, Epsilon: 2, Full: 3}, 1, 1, 0)
	m.Begin(0, &Lease{WholeHosts: 1})
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "does not add up") {
			t.Errorf("closing gave %s", cause)
		}
	}()
	m.Close(1e6)
}

// The slow twin is retuned at every step of the series. Both go on past the time at which they are closed.
func TestFollowingASiteIsRetuningAtEveryStep(t *testing.T) {
	power := &Power{Idle: 90.1, Epsilon: 121.5, Full: 240}
	site := &Site{PUE: 1.3, Carbon: &Series{Steps: []Step{{0, 17}, {3, 230}, {4, 23}}, Period: 7}}
	for seed := range uint64(50) {
		random := clock.NewStream(seed, "test", "tariff")
		fast, slow := NewMeter(power, 2, 4, 0), NewMeter(power, 2, 4, 0)
		fast.Follow(site)
		tariffEnds := clock.Time(0)
		for now := range clock.Time(200) {
			if now == tariffEnds {
				var tariff Tariff
				tariff, tariffEnds = site.Tariff(now)
				slow.Retune(now, power, tariff)
			}
			switch random.IntN(30) {
			case 0:
				absent := Absent{Hosts: random.IntN(2), Asleep: 3}
				fast.SetAbsent(now, absent)
				slow.SetAbsent(now, absent)
			case 1:
				fast.AddMigration(now, 0.7)
				slow.AddMigration(now, 0.7)
			}
		}
		final := clock.Time(random.IntN(200))
		if got, want := fast.Close(final), slow.Close(final); got != want {
			t.Fatalf("seed %d: up to %v the meter has %+v, want %+v", seed, final, got, want)
		}
		if len(fast.checkpoints) > len(slow.checkpoints)/2 {
			t.Errorf("seed %d: the meter keeps %d checkpoints, and its twin %d", seed, len(fast.checkpoints), len(slow.checkpoints))
		}
	}
}
