package simulator_test

import (
	"maps"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/change"
	"fairlead/internal/simulator"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// twoQueues has ten nodes with room for 100 tasks in all, and root.a and root.b both backlogged.
func twoQueues(scheduler queues.Scheduler, settings queues.Settings) simulator.Config {
	config := backlogged(scheduler, []simulator.NodeGroup{nodes(10, 10, 10)}, [2]int64{1, 1}, [2]int64{1, 1})
	maps.Copy(config.Settings, settings)
	return config
}

func wantContainers(t *testing.T, cluster *simulator.Cluster, a, b float64) {
	t.Helper()
	cluster.Advance(30 * time.Second)
	usage := cluster.Measure(time.Minute).Queues
	if gotA, gotB := usage["root.a"].Containers, usage["root.b"].Containers; math.Abs(gotA-a) > 2 || math.Abs(gotB-b) > 2 {
		t.Errorf("the queues hold %.1f and %.1f containers, want %v and %v", gotA, gotB, a, b)
	}
}

func apply(t *testing.T, cluster *simulator.Cluster, steps ...change.Step) {
	t.Helper()
	if err := cluster.Apply(steps...); err != nil {
		t.Fatal(err)
	}
}

func set(queue string, pairs ...string) (step change.Step) {
	for i := 0; i < len(pairs); i += 2 {
		step.Settings = append(step.Settings, queues.Change{Queue: queue, Property: pairs[i], New: pairs[i+1]})
	}
	return step
}

func move(cluster *simulator.Cluster, count int, label string) (step change.Step) {
	for _, node := range cluster.Snapshot().Nodes[:count] {
		step.Moves = append(step.Moves, change.Move{Node: node.ID, To: label})
	}
	return step
}

// pool adds a label that root.a alone has capacity in.
func pool(t *testing.T, cluster *simulator.Cluster, exclusive bool) {
	t.Helper()
	capacities := set("root", "accessible-node-labels.x.capacity", "100")
	capacities.Settings = append(capacities.Settings, set("root.a", "accessible-node-labels", "x", "accessible-node-labels.x.capacity", "100").Settings...)
	apply(t, cluster, change.Step{AddLabels: []yarnclient.Label{{Name: "x", Exclusive: exclusive}}}, capacities)
}

func TestSettingsShapeShares(t *testing.T) {
	for name, c := range map[string]struct {
		scheduler queues.Scheduler
		settings  queues.Settings
		a, b      float64
	}{
		"equal":          {queues.Capacity, nil, 50, 50},
		"capacities":     {queues.Capacity, queues.Settings{"root.a.capacity": "80", "root.b.capacity": "20"}, 79, 20},
		"weights":        {queues.Capacity, queues.Settings{"root.a.capacity": "1w", "root.b.capacity": "3w"}, 25, 74},
		"ceiling":        {queues.Capacity, queues.Settings{"root.a.capacity": "20", "root.b.capacity": "80", "root.b.maximum-capacity": "40"}, 59, 40},
		"user limit":     {queues.Capacity, queues.Settings{"root.a.user-limit-factor": "0.2"}, 11, 88},
		"stopped":        {queues.Capacity, queues.Settings{"root.a.state": "STOPPED"}, 0, 99},
		"no room at all": {queues.Capacity, queues.Settings{"root.b.maximum-applications": "0"}, 99, 0},
		"fair weights":   {queues.Fair, queues.Settings{"root.a.weight": "3"}, 74, 25},
		"fair maximum":   {queues.Fair, queues.Settings{"root.a.maxResources": "10240 mb, 10 vcores"}, 10, 89},
		"fair minimum":   {queues.Fair, queues.Settings{"root.a.minResources": "71680 mb, 70 vcores"}, 70, 30},
		"fair no apps":   {queues.Fair, queues.Settings{"root.a.maxRunningApps": "0"}, 0, 99},
	} {
		t.Run(name, func(t *testing.T) { wantContainers(t, build(t, twoQueues(c.scheduler, c.settings)), c.a, c.b) })
	}
}

func TestMemoryOnlyOversubscribesCores(t *testing.T) {
	config := backlogged(queues.Capacity, []simulator.NodeGroup{nodes(10, 10, 10)}, [2]int64{5, 1}, [2]int64{1, 1})
	config.MemoryOnly = true
	wantContainers(t, build(t, config), 50, 50)
}

func TestUsersShareALeaf(t *testing.T) {
	for percent, want := range map[string]int{"100": 0, "50": 25} {
		config := twoQueues(queues.Capacity, queues.Settings{"root.a.minimum-user-limit-percent": percent})
		config.Jobs = append(config.Jobs, config.Jobs[0])
		config.Jobs[2].User = "second"
		cluster := build(t, config)
		cluster.Advance(time.Minute)
		if got := cluster.Snapshot().Apps[1].Containers; got < want-3 || got > want+3 {
			t.Errorf("with a user limit of %s%% the second user holds %d containers, want about %d", percent, got, want)
		}
	}
}

func TestMasterLimitHoldsApplicationsBack(t *testing.T) {
	for scheduler, settings := range map[queues.Scheduler]queues.Settings{
		queues.Capacity: {"maximum-am-resource-percent": "0.1"}, // Of the user's guarantee, which is half the cluster.
		queues.Fair:     {"root.a.maxAMShare": "0.05"},
	} {
		config := twoQueues(scheduler, settings)
		config.Jobs = nil
		for range 20 {
			tasks := simulator.Tasks{Size: simulator.Size(1, 1), Count: 1, Shortest: time.Minute}
			config.Jobs = append(config.Jobs, simulator.Job{Queue: "root.a", Master: simulator.Size(1, 1), Tasks: []simulator.Tasks{tasks}})
		}
		cluster := build(t, config)
		cluster.Advance(30 * time.Second)
		running := 0
		for _, app := range cluster.Snapshot().Apps {
			if !app.Waiting {
				running++
			}
		}
		if cluster.Advance(time.Hour); running != 5 || !cluster.Done() {
			t.Errorf("%s: %d applications ran at once and done is %v; want 5, and all done", scheduler, running, cluster.Done())
		}
	}
}

func TestOnlyNonExclusiveLabelsLend(t *testing.T) {
	for exclusive, want := range map[bool]float64{true: 0, false: 99} {
		config := twoQueues(queues.Capacity, nil)
		config.Jobs = config.Jobs[1:]
		cluster := build(t, config)
		pool(t, cluster, exclusive)
		apply(t, cluster, move(cluster, 10, "x"))
		wantContainers(t, cluster, 0, want)
	}
}

func TestRunningApplicationsFollowTheirQueueIntoAPool(t *testing.T) {
	cluster := build(t, twoQueues(queues.Capacity, nil))
	cluster.Advance(time.Minute)
	pool(t, cluster, false)
	before := cluster.Events()
	apply(t, cluster, move(cluster, 8, "x"), set("root.a", "default-node-label-expression", "x"))
	snap := cluster.Snapshot()
	if cluster.Events() != before || snap.Queues[0].Partitions[1].Used.VCores < 70 {
		t.Errorf("relabelling must end nothing and charge the new partition at once: %+v", snap.Queues[0].Partitions)
	}
	if got := snap.Apps[0].Requests[0].Partition; got != "" {
		t.Errorf("a pending request moved to %q before any grant", got)
	}
	wantContainers(t, cluster, 79, 20)
}

func TestEmptyingAPartitionStrandsItsRequests(t *testing.T) {
	cluster := build(t, twoQueues(queues.Capacity, nil))
	pool(t, cluster, false)
	apply(t, cluster, move(cluster, 5, "x"), set("root.a", "default-node-label-expression", "x"))
	cluster.Advance(time.Minute)
	apply(t, cluster, move(cluster, 5, ""), set("root.a", "default-node-label-expression", ""))
	wantContainers(t, cluster, 0, 99)
}

func TestRequestsForAMissingLabelFailTheApplication(t *testing.T) {
	cluster := build(t, twoQueues(queues.Capacity, nil))
	cluster.Advance(time.Minute)
	apply(t, cluster, set("root.a", "accessible-node-labels", "gone", "default-node-label-expression", "gone"))
	wantContainers(t, cluster, 0, 99)
	if got := cluster.Outcomes()[0]; got.State != simulator.Failed || !strings.Contains(got.Failure, "gone") {
		t.Errorf("outcome %+v", got)
	}
}

func TestRefusedStepsChangeNothing(t *testing.T) {
	for want, step := range map[string]change.Step{
		"root":           set("root.a", "capacity", "70"),
		"does not exist": {Moves: []change.Move{{Node: "node-1:8041", To: "x"}, {Node: "node-2:8041", To: "y"}}},
		"in use":         {RemoveLabels: []yarnclient.Label{{Name: "x"}}},
		"exclusivity":    {AddLabels: []yarnclient.Label{{Name: "z"}, {Name: "x", Exclusive: true}}},
		"only letters":   {AddLabels: []yarnclient.Label{{Name: "a b"}}},
		"root.a":         set("root.a", "default-node-label-expression", "y"),
	} {
		cluster := build(t, twoQueues(queues.Capacity, nil))
		pool(t, cluster, false)
		before := cluster.Snapshot()
		if err := cluster.Apply(step); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error about %q", step, err, want)
		}
		if diff := cmp.Diff(before, cluster.Snapshot()); diff != "" {
			t.Errorf("%+v changed the cluster:\n%s", step, diff)
		}
	}
}

func TestStagesRunInTurnAndIdleTimeIsSkipped(t *testing.T) {
	const year = 365 * 24 * time.Hour
	config := twoQueues(queues.Capacity, nil)
	config.Jobs = []simulator.Job{{Queue: "root.a", Submit: year, Tasks: []simulator.Tasks{
		{Stage: 1, Size: simulator.Size(1, 1), Count: 2, Durations: []time.Duration{time.Second, 30 * time.Second}},
		{Size: simulator.Size(1, 1), Count: 30, Parallel: 10, Shortest: 10 * time.Second},
	}}}
	cluster := build(t, config)
	cluster.Advance(2 * year)
	got := cluster.Outcomes()[0]
	if took := got.Ended - got.Submitted; got.State != simulator.Finished || took < time.Minute || took > 61*time.Second {
		t.Errorf("three waves of 10 s and then 30 s took %v: %+v", took, got)
	}
	if cluster.Events() != 64 || cluster.Stalled() != 2*year-got.Ended {
		t.Errorf("%d events, stalled for %v", cluster.Events(), cluster.Stalled())
	}
}
