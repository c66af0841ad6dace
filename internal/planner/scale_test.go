package planner

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"fairlead/internal/hints"
	"fairlead/internal/simulator"
	"fairlead/queues"
)

// largeCluster has ten node shapes, and queues in departments of forty with 47 applications each.
func largeCluster(nodeCount, queueCount int) simulator.Config {
	rng := rand.New(rand.NewPCG(11, 12))
	config := simulator.Config{Scheduler: queues.Capacity, Seed: 1}
	for range 10 {
		config.Nodes = append(config.Nodes, nodes(nodeCount/10, 16*(1+rng.Int64N(6)), 64*(1+rng.Int64N(8))))
	}
	var weights []simulator.Weighted
	for i := range queueCount {
		path, task := fmt.Sprintf("root.d%d.q%d", i/40, i), size(1+rng.Int64N(8), 1+rng.Int64N(32))
		weights = append(weights, simulator.Weighted{Path: path, Weight: float64(1 + rng.IntN(4))})
		for range 47 {
			job := simulator.Backlog(path, task, 0, 0)
			job.Tasks[0].Parallel, job.Tasks[0].Shortest, job.Tasks[0].Longest = 1+i%20, time.Minute, 2*time.Minute
			config.Jobs = append(config.Jobs, job)
		}
	}
	config.Settings = simulator.Elastic(queues.Capacity, weights...)
	return config
}

func BenchmarkMake(b *testing.B) {
	for _, scale := range [][2]int{{1260, 100}, {12583, 1000}} {
		cluster, err := simulator.New(largeCluster(scale[0], scale[1]))
		if err != nil {
			b.Fatal(err)
		}
		cluster.Advance(5 * time.Second)
		opts := Defaults(DefaultInterval)
		opts.Following = true
		for _, state := range []string{"hints", "stock", "steered"} {
			snap := cluster.Snapshot()
			if state == "hints" {
				snap.Plugin = &hints.Status{Version: hints.Version, State: hints.NoHints}
			}
			var plan *Plan
			b.Run(fmt.Sprintf("%d nodes %s", scale[0], state), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if plan, _, err = Make(snap, opts, Memory{}); err != nil {
						b.Fatal(err)
					}
				}
				b.Log(plan.Reason, plan.Notes)
			})
			if plan != nil {
				if err := cluster.Apply(plan.Steps...); err != nil {
					b.Fatal(err)
				}
			}
		}
	}
}
