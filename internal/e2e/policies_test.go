package e2e

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"fairlead/internal/problem"
	"fairlead/internal/testbed"
	"fairlead/internal/testbed/scenario"
)

func TestPoliciesMoveMeasuredShares(t *testing.T) {
	// The nodes are large, so that whole containers can come near the divisible targets.
	const nodes = "nodes: [{name: even, count: 5, capacity: {vcores: 220, memory: 440}}]\n"
	problems := []string{
		// Equal dominant shares leave most of the memory idle.
		nodes + `policy: pf
queues:
  - {name: a, task: {vcores: 5, memory: 1}}
  - {name: b, task: {vcores: 5, memory: 1}}
  - {name: c, task: {vcores: 5, memory: 1}}
  - {name: d, task: {vcores: 1, memory: 20}}`,
		// Of 220 containers, max-min gives c and d 100 each; residual gives 55 and 145.
		nodes + `policy: residual
queues:
  - {name: a, task: {vcores: 5, memory: 10}, max_tasks: 10}
  - {name: b, task: {vcores: 5, memory: 10}, max_tasks: 10}
  - {name: c, task: {vcores: 5, memory: 10}, max_tasks: 110}
  - {name: d, task: {vcores: 5, memory: 10}, max_tasks: 200}`,
	}
	var scenarios []*scenario.Scenario
	for _, text := range problems {
		p := sure(problem.Parse([]byte(text)))(t)
		scenarios = append(scenarios, sure(scenario.New(string(p.Policy), p))(t))
	}
	cluster := startCluster(t, scenarios[0].Options())
	load := sure(cluster.Load())(t)
	sure(load.AddNodes(t.Context(), scenarios[0].Nodes...))(t)
	for _, s := range scenarios {
		t.Run(s.Name, func(t *testing.T) { steerToPolicy(t, cluster, load, s) })
	}
}

func steerToPolicy(t *testing.T, cluster *testbed.Cluster, load *testbed.Load, s *scenario.Scenario) {
	const task, stockBelow, goal = 3 * time.Second, 0.75, 0.8
	ctx := t.Context()
	s.SetTaskLength(task)
	apps := sure(s.StartApps(ctx, load))(t)
	defer func() {
		for _, id := range apps {
			noError(t, load.StopApp(ctx, id))
		}
		runFairlead(t, "release", "--yes", "--rm", cluster.URL)
	}()

	sure(load.Measure(ctx, 2*task))(t) // The first application has a head start until its tasks end.
	timed(t, func() error {
		stock := sure(s.Measure(ctx, load, 2*task))(t)
		if t.Log("stock:  ", stock); stock.Lowest > stockBelow {
			return errors.New("the stock scheduler is too near the targets for this to prove anything")
		}
		return nil
	})
	args := []string{"--policy", s.Name, "--interval", "500ms", "--state", t.TempDir()}
	noError(t, cluster.Steer(os.Getenv(binaryVariable), args, func() error {
		eventually(t, patience, func() error {
			steered := sure(s.Measure(ctx, load, 2*task))(t)
			t.Log("steered:", steered)
			if steered.Lowest < goal {
				return fmt.Errorf("a queue has less than %.0f%% of its target", 100*goal)
			}
			return nil
		})
		return nil
	}))
}
