package capacity

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
)

type vectorQueue struct {
	Name                           string
	Guaranteed, Max, Used, Pending []int64
	Priority                       int
	Preemptable                    bool
	Children                       []vectorQueue
}

type vector struct {
	Name, Calculator string
	Total            []int64
	Settings         struct {
		RoundLimit            float64 `json:"round_limit"`
		NaturalTermination    float64 `json:"natural_termination"`
		DeadZone              float64 `json:"dead_zone"`
		MasterShare           float64 `json:"master_share"`
		Balance, Conservative bool
	}
	Root vectorQueue
	Apps []struct {
		Name, Queue      string
		Size             []int64
		Count, Preempted int
		HasMaster        bool `json:"has_master"`
	}
	Ideal map[string][]int64
}

func vectors(t *testing.T) (all []vector) {
	for _, name := range []string{"preemption-cases.json", "preemption-extra-cases.json"} {
		var file struct{ Cases []vector }
		text, err := os.ReadFile("testdata/" + name)
		if err != nil || json.Unmarshal(text, &file) != nil || len(file.Cases) < 10 {
			t.Fatalf("cannot read %s: %v", name, err)
		}
		all = append(all, file.Cases...)
	}
	return all
}

func amountOf(entries []int64) (a amount) {
	copy(a[:], entries)
	return a
}

func (q vectorQueue) build(byName map[string]*tally) *tally {
	own := &tally{
		guaranteed: amountOf(q.Guaranteed), max: amountOf(q.Max), used: amountOf(q.Used), pending: amountOf(q.Pending),
		priority: q.Priority, preemptable: q.Preemptable,
	}
	for _, child := range q.Children {
		own.children = append(own.children, child.build(byName))
	}
	byName[q.Name] = own
	return own
}

// play returns how many containers of each application a round selects.
func (v *vector) play() (selected []int, queues map[string]*tally) {
	const perApp = 1 << 20
	s := v.Settings
	queues = map[string]*tally{}
	r := round{
		rules: rules{s.RoundLimit, s.NaturalTermination, s.DeadZone, s.MasterShare, s.Balance, s.Conservative},
		total: calculator{v.Calculator == "dominant", amountOf(v.Total)},
	}
	r.containers = func(leaf *tally) (all []container) {
		for i, app := range slices.Backward(v.Apps) {
			for k := app.Count - 1; k >= 0 && queues[app.Queue] == leaf; k-- {
				all = append(all, container{amountOf(app.Size), app.HasMaster && k == 0, i*perApp + k})
			}
		}
		return all
	}
	selected = make([]int, len(v.Apps))
	for _, victim := range r.selectVictims(v.Root.build(queues)) {
		selected[victim.id/perApp]++
	}
	return selected, queues
}

func TestARoundSelectsWhatHadoopDoes(t *testing.T) {
	for _, v := range vectors(t) {
		if v.Name == "stale-pool" { // This case shows the one fault of Hadoop's rounds that is corrected.
			v.Apps[0].Preempted = 100
			v.Ideal["c"] = []int64{0}
		}
		selected, queues := v.play()
		for i, app := range v.Apps {
			if selected[i] != app.Preempted {
				t.Errorf("%s: %d containers of %s are selected, want %d", v.Name, selected[i], app.Name, app.Preempted)
			}
		}
		for name, want := range v.Ideal {
			if got := queues[name].ideal; got != amountOf(want) {
				t.Errorf("%s: the ideal of %s is %v, want %v", v.Name, name, got, want)
			}
		}
	}
}

// Queue b owes 50 of each resource, and each container repays 10 of the first but only 2 of the second.
func TestAConservativeRoundStopsOnceAnyResourceIsRepaid(t *testing.T) {
	var v vector
	err := json.Unmarshal([]byte(`{"calculator": "dominant", "total": [100, 100],
		"settings": {"round_limit": 1, "natural_termination": 1},
		"root": {"guaranteed": [100, 100], "max": [100, 100], "used": [100, 100], "children": [
			{"name": "a", "guaranteed": [50, 50], "max": [100, 100], "pending": [50, 50]},
			{"name": "b", "guaranteed": [50, 50], "max": [100, 100], "used": [100, 100], "preemptable": true}]},
		"apps": [{"queue": "b", "size": [10, 2], "count": 10}]}`), &v)
	for conservative, want := range map[bool]int{false: 10, true: 5} {
		v.Settings.Conservative = conservative
		if selected, _ := v.play(); err != nil || selected[0] != want {
			t.Errorf("conservative %v selects %v, want %d; error %v", conservative, selected, want, err)
		}
	}
}
