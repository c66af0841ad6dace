package planner

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"fairlead/internal/simulator"
	"fairlead/policy"
	"fairlead/queues"
)

// randomCluster draws unlike nodes and a nested tree, each of whose leaves has a backlog.
func randomCluster(rng *rand.Rand) simulator.Config {
	config := simulator.Config{Scheduler: queues.Capacity, Heartbeat: 200 * time.Millisecond, Seed: rng.Uint64()}
	for range 2 + rng.IntN(3) {
		config.Nodes = append(config.Nodes, nodes(4+rng.IntN(10), 16*(1+rng.Int64N(4)), 32<<rng.IntN(4)))
	}
	var weights []simulator.Weighted
	parents := rng.IntN(3)
	for i := range 2 + rng.IntN(7) {
		path := queueName(i)
		if parent := rng.IntN(parents + 1); parent > 0 {
			path = fmt.Sprintf("root.p%d.q%d", parent, i)
		}
		weights = append(weights, simulator.Weighted{Path: path, Weight: float64(1 + rng.IntN(3))})
		config.Jobs = append(config.Jobs, simulator.Backlog(path, size(1+rng.Int64N(5), 1+rng.Int64N(14)), 0, 0))
	}
	config.Settings = simulator.Elastic(queues.Capacity, weights...)
	return config
}

// roughen adds what real clusters have: limits, masters, old versions, and queues that come and go.
func roughen(rng *rand.Rand, config *simulator.Config) {
	if rng.IntN(3) == 0 {
		config.Version = "3.3.6"
	}
	for i := range config.Jobs {
		job := &config.Jobs[i]
		job.Master, job.Stop = size(1, 2), 230*time.Second
		config.Settings[job.Queue+".user-limit-factor"] = []string{"1", "2", "100", "100"}[rng.IntN(4)]
		if capacity, err := strconv.ParseFloat(config.Settings[job.Queue+".capacity"], 64); err == nil && rng.IntN(4) == 0 {
			config.Settings[job.Queue+".maximum-capacity"] = fmt.Sprint(min(100, int(capacity*1.5)+1))
		}
		switch rng.IntN(5) {
		case 0:
			job.Submit = time.Duration(40+rng.IntN(60)) * time.Second
		case 1:
			job.Stop = time.Duration(40+rng.IntN(60)) * time.Second
		case 2:
			job.Tasks[0].Parallel = 1 + rng.IntN(40)
		}
	}
}

var seeds = flag.Uint64("seeds", 12, "the number of random clusters") //nolint:gochecknoglobals // go test parses flags before any test runs

func TestRandomClustersAreNeverWorseOff(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			rng := rand.New(rand.NewPCG(seed, 7))
			config := randomCluster(rng)
			if seed%2 == 1 {
				roughen(rng, &config)
			}
			stock, l := newLoop(t, config), newLoop(t, config)
			l.opts.Policy = []policy.Name{policy.DRFH, policy.DRFH, policy.PF}[seed%3]
			l.steer(165 * time.Second)
			stock.Advance(165 * time.Second)
			writes := l.writes
			steered := l.attained(l.steer(40 * time.Second))
			before := l.attained(stock.Measure(40 * time.Second))
			t.Logf("seed %d stock %.3f steered %.3f predicted %.3f writes %d+%d", seed, before, steered, l.plan.Attainment.Predicted, writes, l.writes-writes)
			if steered < before-0.04 {
				t.Errorf("the worst-off queue has %.3f of its target, and %.3f without fairlead", steered, before)
			}
			if l.writes > writes+1 {
				t.Errorf("%d more writes under steady load", l.writes-writes)
			}
			for i := range config.Jobs {
				if config.Jobs[i].Submit > 0 && !l.Outcomes()[i].Ran {
					t.Errorf("the job in %s never ran", config.Jobs[i].Queue)
				}
			}
			l.release()
		})
	}
}
