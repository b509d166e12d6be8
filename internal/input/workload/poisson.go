package workload

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/config"
)

// poisson has exponential gaps with a mean of one second, and sizes drawn evenly from a list.
type poisson struct {
	cores       []int
	tasks       int // how many jobs an arrival stands for
	meanRunTime float64
	runTime     func(*clock.Stream) float64
}

func newPoisson(settings *config.Workload) *poisson {
	d := settings.RunTime
	mean := d.Mean.Duration().Seconds()
	runTimes := newDistribution(d.Kind, mean, d.CV, d.Min.Duration().Seconds(), d.Max.Duration().Seconds())
	p := &poisson{cores: settings.Cores, tasks: valueOr(settings.Tasks, 1), meanRunTime: mean, runTime: runTimes.draw}
	if d.Kind == "uniform" {
		p.meanRunTime = (d.Min + d.Max).Duration().Seconds() / 2
	}
	return p
}

func (p *poisson) rates(clock.Duration) (jobs, work float64) {
	sum := 0
	for _, c := range p.cores {
		sum += c
	}
	return 1, float64(sum) * float64(p.tasks) * p.meanRunTime / float64(len(p.cores))
}

func (p *poisson) start(stretch float64, arrivals, shapes *clock.Stream) func() draw {
	now := 0.0
	return func() draw {
		now += float64(stretch * arrivals.Exponential())
		return draw{submit: now, cores: p.cores[shapes.IntN(len(p.cores))], runTime: p.runTime(shapes), queue: -1}
	}
}
