package nodes

import "testing"

func TestManyLongWalksOfAQueueGetOneNotice(t *testing.T) {
	// Each of the first node's ten jobs causes a pass as it comes, and one as it ends.
	for visits, want := range map[int]int{longQueue: 0, slowVisits / 30: 0, slowVisits / 10: 1} {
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
		if got := recordsOf[Notice](records); err != nil || len(got) != want {
			t.Errorf("%d visits a pass give the notices %q (error %v)", visits, got, err)
		}
	}
}
