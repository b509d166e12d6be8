package endtoend

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/machines/cluster"
	"github.com/gridweave/gridweave/internal/machines/remote"
	"github.com/gridweave/gridweave/internal/simulation"
)

// startCluster starts so many workers in this process, and returns a client of them.
func startCluster(t *testing.T, workers int) (client *cluster.Member) {
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	var addresses []string
	join := func(slots int) *cluster.Member {
		member := must(cluster.Join(ctx, cluster.Config{
			Listen: "127.0.0.1:0", Join: addresses, Slots: slots, ReplyTimeout: time.Minute, Log: zap.NewNop(),
		}))
		addresses = append(addresses, member.Self.Address)
		running.Go(func() {
			remote.Serve(ctx, member, remote.WorkerOptions{
				Scratch: t.TempDir(), CacheSize: 1 << 20, Catalog: catalogWith(), Log: zap.NewNop(),
			})
			member.Leave()
		})
		return member
	}
	for range workers {
		join(1)
	}
	return join(0)
}

// asTrace moves a random grid's jobs into a file, with ids that do not count from 1, so that they have to be dealt.
func asTrace(t *testing.T, g *randomGrid) (override string) {
	var text strings.Builder
	for i, j := range g.jobs {
		fmt.Fprintf(&text, "%d %d -1 %d -1 -1 -1 %d %d -1 1 1 1 1 1 %d -1 -1\n",
			1000-i/2*3, j.submit, j.runTime, j.cores, j.estimate, j.node+1)
	}
	return fmt.Sprintf("workloads=[{file: %q, node_from: partition}]", writeFile(t, "jobs.swf", text.String()))
}

// TestRandomGridsGiveTheSameFilesOnWorkers goes through the schemes in turn. Without -full each grid gets one number of
// workers, since every window is a round trip.
func TestRandomGridsGiveTheSameFilesOnWorkers(t *testing.T) {
	client, counts := startCluster(t, 8), []int{1, 2, 3, 8}
	pools := map[int]*remote.Pool{}
	for _, workers := range counts {
		pools[workers] = must(remote.NewPool(t.Context(), client, workers, time.Minute, func(string) {}))
	}
	var all []*randomGrid
	for seed := range *grids / 2 {
		all = append(all, newRandomGrid(seed))
	}
	for seed := range max(*grids/4, uint64(len(taskSchemes))) {
		all = append(all, newRandomBags(2*seed))
	}
	scripted := map[*randomGrid]string{}
	for seed := range max(*grids/8, 2) {
		r := newRandomScript(seed)
		all = append(all, r.randomGrid)
		scripted[r.randomGrid] = scriptFiles[seed%uint64(len(scriptFiles))]
	}
	for seed, g := range all {
		var overrides []string
		if g.IntN(2) == 0 {
			overrides, _ = randomOutages(g)
		}
		if g.IntN(2) == 0 {
			overrides = append(overrides, randomPower(g, false)...)
		}
		if g.IntN(2) == 0 && !g.hasBags() {
			overrides = append(overrides, asTrace(t, g))
		}
		if seed%2 == 0 {
			overrides = append(overrides, randomSharing(g)...)
		}
		if file := scripted[g]; file != "" {
			overrides = append(overrides, "brokering.kind=script", "brokering.file="+file)
		}
		want := simulate(t, g.String(), overrides...)
		for i, workers := range counts {
			if !*full && i != seed%len(counts) {
				continue
			}
			t.Run(fmt.Sprintf("%d, %s on %d", seed, g.kind, workers), func(t *testing.T) {
				options := simulation.Options{Dir: t.TempDir(), Catalog: catalogWith(), Shards: pick(g.Stream, 0, 0, 9)}
				summary, err := pools[workers].RunPartitioned(t.Context(), (*config.Scenario)(parse(g.String(), overrides...)), options)
				if err != nil || summary.Workers != min(workers, len(g.nodes)) {
					t.Fatalf("error %v, summary %+v", err, summary)
				}
				expectSameFiles(t, want, result{summary, options.Dir})
			})
		}
	}
}
