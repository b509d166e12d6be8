package workload

import (
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// reference is the output of the authors' generator for 100,000 jobs on 128 processors: the mean
// and the standard deviation over ten seeds, for one class and then for two.
var reference = map[string][4]float64{
	"batch share":     {0, 0, 0.1485, 0.0071},
	"size 1":          {0.2438, 0.0014, 0.1744, 0.0015},
	"power of two":    {0.6253, 0.0013, 0.6891, 0.0022},
	"size 2":          {0.1158, 0.0011, 0.1222, 0.0014},
	"size 4":          {0.1489, 0.0011, 0.2345, 0.0019},
	"size 8":          {0.1417, 0.0012, 0.1572, 0.0016},
	"size 16":         {0.1377, 0.0012, 0.08793, 0.00093},
	"size 32":         {0.03276, 0.00068, 0.07815, 0.00092},
	"size 64":         {0.03225, 0.00032, 0.006167, 0.00031},
	"size 128":        {0.0163, 0.00033, 0.003071, 0.00024},
	"size mean":       {12.15, 0.058, 8.912, 0.056},
	"size p25":        {2, 0, 2, 0},
	"size p50":        {4, 0, 4, 0},
	"size p75":        {16, 0, 8, 0},
	"size p90":        {31.9, 0.32, 30.4, 1.2},
	"size p99":        {128, 0, 50.9, 8.8},
	"run time mean":   {4351, 34, 1606, 72},
	"mean log":        {5.456, 0.012, 3.48, 0.031},
	"run time p0":     {1, 0, 1, 0},
	"run time p10":    {7, 0, 3, 0},
	"run time p25":    {19, 0, 6, 0},
	"run time p50":    {107.3, 1.8, 17.9, 0.32},
	"run time p75":    {6982, 76, 88.1, 3.5},
	"run time p90":    {14632, 66, 872.8, 97},
	"run time p99":    {33903, 395, 32340, 568},
	"run time p100":   {161542, 1425, 160876, 1724},
	"log correlation": {0.1632, 0.0025, 0.1228, 0.0041},
	"gap mean":        {907.3, 16, 522.4, 14},
	"gap p10":         {18, 0, 7, 0},
	"gap p25":         {41, 0.47, 17, 0},
	"gap p50":         {116.1, 1.1, 50.9, 0.57},
	"gap p75":         {378.6, 5, 184, 2.1},
	"gap p90":         {1239, 18, 677.9, 12},
	"gap p99":         {13151, 310, 8314, 342},
	"zero gaps":       {0, 0, 0.00035, 3.9e-05},
	"offered load":    {0.7294, 0.018, 0.3981, 0.016},
}

// hourly is the reference's share of arrivals in each three hours, once its clock does not drift.
var hourly = [2][8]float64{
	{0.050, 0.027, 0.080, 0.178, 0.221, 0.205, 0.148, 0.091},
	{0.049, 0.026, 0.075, 0.173, 0.230, 0.207, 0.149, 0.093},
}

func statistics(jobs []record) map[string]float64 {
	s := map[string]float64{}
	each := 1 / float64(len(jobs))
	var sizes, runTimes, gaps, logSizes, logRunTimes []float64
	previous := 0.0
	for _, j := range jobs {
		size := float64(j.cores)
		runTime := j.runTime.Seconds()
		submit := math.Floor(j.submit.Seconds())
		sizes = append(sizes, size)
		runTimes = append(runTimes, runTime)
		gaps = append(gaps, submit-previous)
		logSizes = append(logSizes, math.Log(size))
		logRunTimes = append(logRunTimes, math.Log(runTime))
		for name, holds := range map[string]bool{
			"batch share":                j.queue == 1,
			"power of two":               j.cores > 1 && bits.OnesCount32(uint32(j.cores)) == 1,
			"zero gaps":                  submit == previous,
			fmt.Sprint("size ", j.cores): true,
			fmt.Sprint("hours ", int(submit)%86400/10800): true,
		} {
			if holds {
				s[name] += each
			}
		}
		previous = submit
	}
	s["offered load"] = stat.Mean(sizes, runTimes) * stat.Mean(runTimes, nil) * float64(len(jobs)) / (128 * previous)
	s["mean log"] = stat.Mean(logRunTimes, nil)
	s["log correlation"] = stat.Correlation(logSizes, logRunTimes, nil)
	for name, sample := range map[string][]float64{"size": sizes, "run time": runTimes, "gap": gaps} {
		slices.Sort(sample)
		s[name+" mean"] = stat.Mean(sample, nil)
		for _, p := range []int{0, 10, 25, 50, 75, 90, 99, 100} {
			s[fmt.Sprintf("%s p%d", name, p)] = stat.Quantile(float64(p)/100, stat.Empirical, sample, nil)
		}
	}
	return s
}

// Means over ten seeds are compared, as the reference's are. The tolerance, two standard deviations of one run,
// is then more than four standard deviations of the difference between the means.
func TestLublinMatchesTheAuthorsGenerator(t *testing.T) {
	const seeds = 10
	for classes := 1; classes <= 2; classes++ {
		t.Run(fmt.Sprint(classes, " classes"), func(t *testing.T) {
			t.Parallel()
			means := map[string]float64{}
			for seed := 1; seed <= seeds; seed++ {
				const form = "{seed: %d, nodes: [{cores: 128}], workloads: [{model: lublin, classes: %d, jobs: 100000}]}"
				scenario := fmt.Sprintf(form, seed, classes)
				got := statistics(recordsAt(mustOpen(t, scenario, nil), 0))
				for name := range reference {
					means[name] += got[name] / seeds
				}
				for i, want := range hourly[classes-1] {
					near(t, fmt.Sprintf("seed %d: the share from hour %d", seed, 3*i), got[fmt.Sprint("hours ", i)], want, 0.015)
				}
			}
			for name, figures := range reference {
				want, tolerance := figures[2*classes-2], 2*figures[2*classes-1]
				if quantile.MatchString(name) {
					tolerance = max(tolerance, 1) // they are whole numbers
				}
				near(t, name, means[name], want, tolerance)
			}
		})
	}
}

var quantile = regexp.MustCompile(` p\d+$`)

func TestTheDailyCycleHasTheAuthorsWeights(t *testing.T) {
	day := lublinClasses[1][0].arrivals.tables().day
	for slot, want := range map[int]float64{0: 0.5078, 9: 0.1758, 10: 0.1649, 11: 0.2389, 27: 1.8331, 47: 0.5637} {
		near(t, fmt.Sprint("the weight of slot ", slot), (day[slot+1]-day[slot])*slotsPerDay, want, 0.00005)
	}
}
