package planner

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/change"
	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/policy"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const interval = 2 * time.Second

var size = simulator.Size

func nodes(count int, vcores, gib int64) simulator.NodeGroup {
	return simulator.NodeGroup{Count: count, Size: size(vcores, gib)}
}

func queueName(i int) string { return fmt.Sprintf("root.q%d", i) }

// backlogged has one equal, elastic and always busy queue per task.
func backlogged(groups []simulator.NodeGroup, tasks ...yarnclient.Resources) simulator.Config {
	config := simulator.Config{Scheduler: queues.Capacity, Nodes: groups, Heartbeat: 100 * time.Millisecond, Seed: 1}
	var weights []simulator.Weighted
	for i, task := range tasks {
		weights = append(weights, simulator.Weighted{Path: queueName(i), Weight: 1})
		config.Jobs = append(config.Jobs, simulator.Backlog(queueName(i), task, 0, 0))
	}
	config.Settings = simulator.Elastic(queues.Capacity, weights...)
	return config
}

func oppositeNodes() []simulator.NodeGroup {
	return []simulator.NodeGroup{nodes(10, 8, 48), nodes(10, 48, 8)}
}

func opposite() simulator.Config { return backlogged(oppositeNodes(), size(1, 5), size(5, 1)) }

// newWeightedLoop steers a cluster on which the policy needs weights. q3 gains capacity, and q0 to q2 lose some.
func newWeightedLoop(t *testing.T, config simulator.Config) *loop {
	t.Helper()
	l := newLoop(t, config)
	l.opts.Policy = policy.PF
	return l
}

// loop is the planner steering a simulated cluster.
type loop struct {
	*simulator.Cluster
	t        *testing.T
	opts     Options
	memory   Memory
	original queues.Settings
	// alter changes what the planner sees.
	alter  func(*snapshot.Snapshot)
	plan   *Plan
	writes int
}

func newLoop(t *testing.T, config simulator.Config) *loop {
	t.Helper()
	cluster, err := simulator.New(config)
	if err != nil {
		t.Fatal(err)
	}
	l := &loop{Cluster: cluster, t: t, opts: Defaults(interval), original: maps.Clone(config.Settings), alter: func(*snapshot.Snapshot) {}}
	l.opts.Following, l.opts.Owner = true, "test"
	l.Advance(15 * time.Second)
	return l
}

func (l *loop) snapshot() *snapshot.Snapshot {
	snap := l.Snapshot()
	l.alter(snap)
	return snap
}

// decide plans without writing. The memory goes through JSON, as it does between two runs.
func (l *loop) decide() *Plan {
	l.t.Helper()
	plan, memory, err := Make(l.snapshot(), l.opts, l.memory)
	if err != nil {
		l.t.Fatal(err)
	}
	stored, err := json.Marshal(memory)
	if err != nil {
		l.t.Fatal(err)
	}
	l.memory = Memory{}
	if err := json.Unmarshal(stored, &l.memory); err != nil {
		l.t.Fatal(err)
	}
	if _, err := json.Marshal(plan); err != nil || plan.Reason == "" {
		l.t.Fatalf("plan %+v: %v", plan, err)
	}
	l.plan = plan
	return plan
}

func (l *loop) apply(plan *Plan) {
	l.t.Helper()
	if len(plan.Steps) == 0 {
		return
	}
	l.t.Logf("%s %s: %s", l.Now(), plan.Verdict, plan.Reason)
	if err := l.Apply(plan.Steps...); err != nil {
		l.t.Fatalf("%v\nin %+v", err, plan.Steps)
	}
	l.memory = l.memory.Wrote(plan)
	l.writes++
}

// steer runs the daemon's cycles for a while, and returns the mean use.
func (l *loop) steer(d time.Duration) simulator.Usage {
	l.t.Helper()
	mark := l.Mark()
	for end := l.Now() + d; l.Now() < end; l.Advance(l.opts.Interval) {
		l.apply(l.decide())
	}
	return l.Since(mark)
}

// attained is the lowest ratio of measured share to the last plan's target.
func (l *loop) attained(usage simulator.Usage) float64 {
	lowest := 1.0
	for _, q := range l.plan.Queues {
		if q.Target > 0 {
			lowest = min(lowest, usage.Queues[q.Name].Share/q.Target)
		}
	}
	return lowest
}

// release must restore everything within a minute, and no job may have failed on the way.
func (l *loop) release() {
	l.t.Helper()
	for range 60 {
		plan, err := Release(l.snapshot(), nil)
		if err != nil {
			l.t.Fatal(err)
		}
		if len(plan.Steps)+len(plan.Draining) == 0 {
			break
		}
		l.apply(plan)
		l.Advance(time.Second)
	}
	snap := l.Snapshot()
	if diff := cmp.Diff(l.original, snap.Settings); diff != "" {
		l.t.Errorf("settings after release (-want +got):\n%s", diff)
	}
	for _, label := range snap.Labels {
		if queues.IsPool(label.Name) {
			l.t.Errorf("%s is left after release", label.Name)
		}
	}
	for _, outcome := range l.Outcomes() {
		if outcome.State == simulator.Failed {
			l.t.Errorf("a job in %s failed: %s", outcome.Queue, outcome.Failure)
		}
	}
}

// usage is a queue's state in every partition where it has one.
func (l *loop) usage(path string) []yarnclient.QueueUsage {
	for _, q := range l.Snapshot().Queues {
		if q.Path == path {
			return q.Partitions
		}
	}
	return nil
}

// guarantee is the queue's guarantee summed over all partitions.
func (l *loop) guarantee(path string) (sum yarnclient.Resources) {
	for _, usage := range l.usage(path) {
		sum.MemoryMB += usage.Guaranteed.MemoryMB
		sum.VCores += usage.Guaranteed.VCores
	}
	return sum
}

// edit changes a setting as an operator would.
func (l *loop) edit(path, property, value string) {
	l.t.Helper()
	l.original[path+"."+property] = value
	edit := queues.Change{Queue: path, Property: property, Old: l.Snapshot().Settings[path+"."+property], New: value}
	l.applySettings([]queues.Change{edit})
}

func (l *loop) applySettings(changes []queues.Change) {
	l.t.Helper()
	if err := l.Apply(change.Step{Settings: changes}); err != nil {
		l.t.Fatal(err)
	}
}

// moveToPool gives a child of the root a label with one node, as the first version could.
// labelValues alternates further properties of the queue in that label with their values.
func (l *loop) moveToPool(path string, node int, labelValues ...string) {
	l.t.Helper()
	const pool = queues.PoolPrefix + "1"
	snap, capacity := l.Snapshot(), queues.InPartition(pool, queues.PropCapacity)
	values := queues.Overlay{queues.RootPath: {capacity: "100"}, path: {capacity: "100", queues.PropDefaultLabel: pool}}
	for pair := range slices.Chunk(labelValues, 2) {
		values.Set(path, queues.InPartition(pool, pair[0]), pair[1])
	}
	settings, err := queues.Reconcile(snap.Scheduler, snap.Settings, values, l.opts.Owner)
	if err != nil {
		l.t.Fatal(err)
	}
	l.apply(&Plan{Steps: []change.Step{
		{AddLabels: []yarnclient.Label{{Name: pool}}}, {Moves: []change.Move{{Node: snap.Nodes[node].ID, To: pool}}}, {Settings: settings},
	}})
}
