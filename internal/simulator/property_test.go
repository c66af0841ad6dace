package simulator_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/queues"
)

func randomCluster(seed uint64) simulator.Config {
	random := rand.New(rand.NewPCG(seed, 0))
	upTo := func(n int64) int64 { return 1 + random.Int64N(n) }
	scheduler := []queues.Scheduler{queues.Capacity, queues.Fair}[seed%2]
	leaves := []simulator.Weighted{{Path: "root.a", Weight: 2}, {Path: "root.p.x", Weight: 1}, {Path: "root.p.y", Weight: 3}}
	config := simulator.Config{
		Scheduler: scheduler, Settings: simulator.Elastic(scheduler, leaves...), Seed: seed,
		Nodes: []simulator.NodeGroup{nodes(int(4+upTo(4)), 8+upTo(24), 16+upTo(64)), nodes(int(upTo(6)), upTo(24), upTo(64))},
	}
	for range 30 {
		job := simulator.Job{
			Queue: leaves[random.IntN(3)].Path, User: fmt.Sprint(upTo(3)), Releases: upTo(2) == 1,
			Submit: time.Duration(upTo(100)) * time.Second, Master: simulator.Size(1, random.Int64N(2)),
		}
		if upTo(5) == 1 {
			job.Stop = job.Submit + time.Duration(upTo(30))*time.Second
		}
		for range upTo(3) {
			job.Tasks = append(job.Tasks, simulator.Tasks{
				Stage: random.IntN(2), Delay: time.Duration(random.Int64N(2)) * time.Second, Size: simulator.Size(upTo(4), upTo(8)),
				Count: int(upTo(40)), Parallel: random.IntN(10), Shortest: time.Second, Longest: 20 * time.Second,
			})
		}
		config.Jobs = append(config.Jobs, job)
	}
	return config
}

func checkBooks(t *testing.T, snap *snapshot.Snapshot) {
	t.Helper()
	var onNodes, inApps, inQueues int64
	for _, node := range snap.Nodes {
		if onNodes += node.Used.MemoryMB; node.Used.MemoryMB > node.Total.MemoryMB || node.Used.VCores > node.Total.VCores {
			t.Fatalf("overfull: %+v", node)
		}
	}
	for _, app := range snap.Apps {
		inApps += app.Used.MemoryMB
	}
	for _, part := range snap.Queues[0].Partitions {
		inQueues += part.Used.MemoryMB
	}
	if onNodes != inApps || onNodes != inQueues {
		t.Fatalf("nodes hold %d MB, applications %d and queues %d", onNodes, inApps, inQueues)
	}
}

func TestRandomWorkIsConservedAndFinishes(t *testing.T) {
	for seed := range uint64(60) {
		config := randomCluster(seed)
		cluster := build(t, config)
		empty := cluster.Snapshot().Queues[0]
		if config.Scheduler == queues.Capacity {
			pool(t, cluster, false)
		}
		for round := range 30 {
			cluster.Advance(7 * time.Second)
			if config.Scheduler == queues.Capacity {
				apply(t, cluster, move(cluster, 3, []string{"x", ""}[round%2]))
			}
			checkBooks(t, cluster.Snapshot())
		}
		if cluster.Advance(24 * time.Hour); !cluster.Done() {
			t.Fatalf("seed %d: jobs are left: %+v", seed, cluster.Snapshot().Apps)
		}
		if diff := cmp.Diff(empty.Partitions[0], cluster.Snapshot().Queues[0].Partitions[0]); diff != "" {
			t.Fatalf("seed %d: something is still held:\n%s", seed, diff)
		}
	}
}

func TestResultsDependOnTheSeedAndNotOnHowTimeIsCut(t *testing.T) {
	for seed := range uint64(10) {
		config := randomCluster(seed)
		whole, pieces := build(t, config), build(t, config)
		config.Seed++
		other := build(t, config)
		whole.Advance(time.Hour)
		other.Advance(time.Hour)
		for range 1000 {
			pieces.Advance(3600 * time.Millisecond)
		}
		if diff := cmp.Diff(whole.Outcomes(), pieces.Outcomes()); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
		if cmp.Equal(whole.Outcomes(), other.Outcomes()) {
			t.Fatalf("seeds %d and %d gave the same run", seed, seed+1)
		}
	}
}
