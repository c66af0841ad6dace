package scenario

import (
	"context"
	"strings"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/testbed"
	"fairlead/yarnclient"
)

// Options describe a lone ResourceManager with the scenario's queues, and labels on.
func (s *Scenario) Options() testbed.Options {
	options := testbed.Options{NodeLabels: true, ResourceTypes: s.resources()[2:]}
	for _, queue := range s.queues {
		options.Queues = append(options.Queues, testbed.Queue{Path: shortName(queue.Path), Weight: queue.Weight})
	}
	return options
}

func shortName(path string) string { return strings.TrimPrefix(path, "root.") }

// Start puts the scenario on a cluster. Applications come before nodes, so that none has a head start.
func (s *Scenario) Start(ctx context.Context, cluster *testbed.Cluster) (*testbed.Load, error) {
	load, err := cluster.Load()
	if err != nil {
		return nil, err
	}
	if _, err := s.StartApps(ctx, load); err != nil {
		return nil, err
	}
	_, err = load.AddNodes(ctx, s.Nodes...)
	return load, err
}

// StartApps starts the scenario's applications alone, and returns their ids.
func (s *Scenario) StartApps(ctx context.Context, load *testbed.Load) ([]string, error) {
	var ids []string
	for i, job := range s.jobs {
		id, err := load.StartApp(ctx, appOf(job, int64(i)))
		if err != nil {
			return ids, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// Measure scores the coming period of the scenario.
func (s *Scenario) Measure(ctx context.Context, load *testbed.Load, length time.Duration) (Score, error) {
	held, err := load.Measure(ctx, length)
	if err != nil {
		return Score{}, err
	}
	shares := map[string]float64{}
	for path, queue := range held {
		shares[path] = queue.DominantShare(s.Nodes...)
	}
	optimum, err := s.solveOptimum(s.Policy)
	return NewScore(shares, optimum), err
}

// ConvertSize returns the testbed's form of an amount of resources.
func ConvertSize(r yarnclient.Resources) testbed.Size {
	size := testbed.Size{VCores: int(r.VCores), MemoryMB: int(r.MemoryMB), Custom: map[string]int{}}
	for name, amount := range r.Other {
		size.Custom[name] = int(amount)
	}
	return size
}

func appOf(job simulator.Job, seed int64) testbed.App {
	first := job.Tasks[0]
	app := testbed.App{Queue: job.Queue, User: job.User, MinTask: first.Shortest, MaxTask: first.Longest, Seed: seed}
	for _, t := range job.Tasks {
		tasks := testbed.Tasks{Size: ConvertSize(t.Size), MaxRunning: t.Parallel, Total: max(t.Count, 0), Lengths: t.Durations}
		app.Tasks = append(app.Tasks, tasks)
	}
	return app
}
