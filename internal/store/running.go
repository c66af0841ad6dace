package store

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"fairlead/queues"
	"fairlead/yarnclient"
)

// runningTree reads settings by the rules of a scheduler that has started already.
func runningTree(scheduler queues.Scheduler, s queues.Settings, version string, reported []yarnclient.ReportedQueue) (*queues.Tree, error) {
	live := []yarnclient.Queue{{Path: queues.RootPath}}
	for _, q := range reported {
		live = append(live, yarnclient.Queue{Path: q.Path, Leaf: q.Leaf})
	}
	return queues.NewTree(scheduler, s, queues.Cluster{Version: version, Live: live})
}

// scope picks the properties of a queue that a comparison covers.
type scope func(queue, property string) bool

func everything(string, string) bool { return true }

func touched(changes []queues.Change) scope {
	keys := map[string]bool{}
	for _, c := range changes {
		keys[c.Key()] = true
	}
	return func(queue, property string) bool { return keys[queue+"."+property] }
}

// checkDeclaredRun reports a queue that the settings declare and the scheduler does not run.
func checkDeclaredRun(tree *queues.Tree, reported []yarnclient.ReportedQueue, covers scope, property string) error {
	running := map[string]bool{}
	for _, q := range reported {
		running[q.Path] = true
	}
	for _, q := range tree.All() {
		if !running[q.Path] && covers(q.Path, property) {
			return fmt.Errorf("the ResourceManager has no queue %s", q.Path)
		}
	}
	return nil
}

// checkCapacityRunning reports a way in which the running queues differ from some settings.
func checkCapacityRunning(s queues.Settings, version string, reported []yarnclient.ReportedQueue, covers scope) error {
	tree, err := runningTree(queues.Capacity, s, version, reported)
	if err != nil {
		return err
	}
	for _, live := range reported[1:] {
		q := tree.Get(live.Path)
		if q.Fixed() != "" {
			continue
		}
		if err := compareQueue(q, live, tree.Partitions(), covers); err != nil {
			return err
		}
	}
	return checkDeclaredRun(tree, reported, covers, queues.PropCapacity)
}

func compareQueue(q *queues.Queue, live yarnclient.ReportedQueue, partitions []string, covers scope) error {
	differs := func(property string, running any) error {
		return fmt.Errorf("the ResourceManager runs %s with %s %v, not %q", q.Path, property, running, q.Value(property))
	}
	for _, partition := range partitions {
		property := queues.InPartition(partition, queues.PropCapacity)
		i := slices.IndexFunc(live.Capacities, func(c yarnclient.ReportedCapacity) bool { return c.Partition == partition })
		// A label is reported only once it exists, and a dynamic queue keeps its old weight in a label it has left.
		if i < 0 || !covers(q.Path, property) || q.Dynamic && q.Value(property) == "" {
			continue
		}
		if !q.HasCapacity(partition, live.Capacities[i].Capacity) {
			return differs(property, live.Capacities[i].Capacity)
		}
	}
	if !live.Leaf || q.Dynamic {
		return nil
	}
	limits := q.Limits("")
	switch factor := limits.UserLimitFactor; {
	case covers(q.Path, queues.PropDefaultLabel) && q.DefaultLabel() != live.DefaultLabel:
		return differs(queues.PropDefaultLabel, cmp.Or(live.DefaultLabel, "unset"))
	case covers(q.Path, queues.PropUserFactor) && !math.IsInf(factor, 1) && math.Abs(factor-live.UserLimitFactor) > 1e-4*math.Abs(factor):
		return differs(queues.PropUserFactor, live.UserLimitFactor)
	}
	return nil
}

// steadySlack is the megabytes by which the Fair Scheduler's rounding may move a steady share.
const steadySlack = 2

// checkFairRunning compares weights with steady shares, since the Fair Scheduler reports no weights.
// Siblings that no minimum or maximum holds have shares in proportion to their weights.
func checkFairRunning(s queues.Settings, reported []yarnclient.ReportedQueue) error {
	tree, err := runningTree(queues.Fair, s, "", reported)
	if err != nil {
		return err
	}
	type bounds struct {
		low, high float64
		by        string
	}
	perWeight := map[*queues.Queue]bounds{}
	for _, live := range reported[1:] {
		q, steady := tree.Get(live.Path), live.Steady.MemoryMB
		if q.Weight() == 0 || q.Fixed() != "" || steady <= live.Min.MemoryMB || steady >= live.Max.MemoryMB-steadySlack {
			continue
		}
		slack := steadySlack + 1e-6*float64(steady)
		own := bounds{(float64(steady) - slack) / q.Weight(), (float64(steady) + slack) / q.Weight(), q.Path}
		if others, ok := perWeight[q.Parent]; ok {
			if own = (bounds{max(own.low, others.low), min(own.high, others.high), others.by}); own.low > own.high {
				return fmt.Errorf("the ResourceManager's shares for %s and %s do not follow their weights", others.by, q.Path)
			}
		}
		perWeight[q.Parent] = own
	}
	return checkDeclaredRun(tree, reported, everything, queues.PropWeight)
}
