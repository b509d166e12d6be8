package traces

import (
	"reflect"
	"slices"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/workload"
)

const second = clock.Second

// submittedAt returns jobs with the given submit times, in seconds.
func submittedAt(times ...clock.Duration) (jobs []workload.Job) {
	for _, t := range times {
		jobs = append(jobs, workload.Job{Submit: clock.Time(t * second)})
	}
	return jobs
}

func TestInspectionAddsUpTheWork(t *testing.T) {
	jobs := submittedAt(100, 110, 120, 150)
	for i, j := range []workload.Job{
		{Site: "north", Cores: 2, RunTime: 10 * second},                       // 20 core-seconds
		{Site: "south", Cores: 8, RunTime: 40 * second, Estimate: 5 * second}, // 40, since it is killed
		{Site: "north", Cores: 1, RunTime: 10 * second, Estimate: clock.Hour}, // 10
		{Site: "-1", Cores: 1, RunTime: 30 * second},                          // 30, at no site
	} {
		j.Submit = jobs[i].Submit
		jobs[i] = j
	}
	trace := &workload.Trace{Reading: &workload.Reading{Records: 5}, Format: "swf", Declared: 8}
	want := &Inspection{
		Format: "swf", Records: 5, Jobs: 4, First: 100, Span: 50, Work: 100, MeanRunTime: 22.5, Widest: 8,
		Cores: 8, Load: new(0.25), Sites: []Site{{"south", 1, 40}, {"north", 2, 30}},
	}
	if got := Inspect(trace, jobs, 0); !reflect.DeepEqual(got, want) {
		t.Errorf("inspection %+v, want %+v", got, want)
	}
	if got := Inspect(trace, jobs, 4); got.Cores != 4 || *got.Load != 0.5 {
		t.Errorf("on 4 cores, the load is %v of %d", *got.Load, got.Cores)
	}
}

func TestALoadNeedsAMachineAndASpan(t *testing.T) {
	trace := &workload.Trace{Reading: new(workload.Reading)}
	for name, got := range map[string]*Inspection{
		"no machine":  Inspect(trace, submittedAt(0, 10), 0),
		"one instant": Inspect(trace, submittedAt(5, 5), 4),
		"no jobs":     Inspect(trace, nil, 4),
	} {
		if got.Load != nil {
			t.Errorf("%s gives the load %v", name, *got.Load)
		}
	}
}

func TestASliceCountsFromTheFirstSubmissionAndExcludesItsEnd(t *testing.T) {
	jobs := submittedAt(100, 110, 110, 120, 130)
	for _, c := range []struct {
		from, until clock.Duration
		most        int
		want        []workload.Job
	}{
		{0, 1000, 9, jobs},
		{10, 30, 9, submittedAt(110, 110, 120)},
		{10, 30, 2, submittedAt(110, 110)},
		{31, 1000, 9, nil},
		{20, 10, 9, nil},
	} {
		if got := Slice(jobs, c.from*second, c.until*second, c.most); !slices.Equal(got, c.want) {
			t.Errorf("at most %d from %d s until %d s: %v", c.most, c.from, c.until, got)
		}
	}
}

func TestScalingDividesTheGaps(t *testing.T) {
	for factor, want := range map[float64][]workload.Job{2: submittedAt(100, 105, 120), 0.5: submittedAt(100, 120, 180)} {
		jobs := submittedAt(100, 110, 140)
		if ok := Scale(jobs, factor); !ok || !slices.Equal(jobs, want) {
			t.Errorf("the factor %v gives %v, %v", factor, jobs, ok)
		}
	}
	if Scale(submittedAt(0, 100), 1e-9) {
		t.Error("a gap of 3,000 years was accepted")
	}
}
