package nodes

import "testing"

func TestANodeReportsTheEffortOfItsLongWalks(t *testing.T) {
	// Each of the first node's ten jobs causes a pass as it comes, and one as it ends.
	slow := walkingQueues.Slow
	for visits, want := range map[int]int{longQueue: 0, slow / 1000: 2, slow / 40: 50, slow / 10: 100} {
		var jobs jobList
		for i := range int64(10) {
			jobs = append(jobs, newJob(i, seconds(float64(i)), 1))
		}
		parts := local((*Cluster).Start)
		policy := parts.Policy
		parts.Policy = policyFunc(func(c *Cluster) {
			c.Visited(visits)
			policy.Schedule(c, News{})
		})
		records, err := runByHand(t, newLine(), parts, jobs)
		percent := 0
		for _, e := range recordsOf[Effort](records) {
			percent += e.Percent
		}
		if err != nil || percent != want {
			t.Errorf("%d visits a pass give %d%%, want %d%% (error %v)", visits, percent, want, err)
		}
	}
}
