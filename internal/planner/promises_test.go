package planner

import (
	"strings"
	"testing"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/policy"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// withIdleQueue is the skewed scenario, where the job of root.q4 comes at the given time.
func withIdleQueue(wakes time.Duration) simulator.Config {
	config := skewed()
	config.Jobs[4].Submit, config.Jobs[4].Master = wakes, size(1, 2)
	return config
}

// skewed is where proportional fairness and DRF disagree: like nodes, and one queue alone wants memory.
func skewed() simulator.Config {
	return backlogged([]simulator.NodeGroup{nodes(20, 44, 88)}, size(5, 1), size(5, 1), size(5, 1), size(1, 10), size(1, 1))
}

func hasNote(plan *Plan, text string) bool {
	return strings.Contains(strings.Join(plan.Notes, "\n"), text)
}

func TestFairOrIdleClusterIsLeftAlone(t *testing.T) {
	light := opposite()
	for i := range light.Jobs {
		light.Jobs[i].Tasks[0].Parallel = 3
	}
	for name, config := range map[string]simulator.Config{
		"uncontended": light,
		"fair":        backlogged([]simulator.NodeGroup{nodes(20, 32, 128)}, size(1, 4), size(2, 8), size(1, 4)),
	} {
		l := newLoop(t, config)
		if l.steer(3 * time.Minute); l.writes > 0 || l.plan.Verdict != Settled {
			t.Errorf("%s: %d writes, and %s", name, l.writes, l.plan.Reason)
		}
	}
}

func TestWakingQueueGetsItsShare(t *testing.T) {
	const wakes, taskLength = 2 * time.Minute, 6 * time.Second
	l := newWeightedLoop(t, withIdleQueue(wakes))
	l.steer(wakes - l.Now())
	if l.writes == 0 {
		t.Fatalf("no weights beside an idle queue: %s", l.plan.Reason)
	}
	l.steer(3*taskLength + 3*interval)
	if got := l.attained(l.steer(taskLength)); got < 0.8 {
		t.Errorf("the worst-off queue has %.2f of its new target", got)
	}
	stock := newLoop(t, withIdleQueue(wakes))
	stock.Advance(wakes)
	if later := l.Outcomes()[4].Started - stock.Outcomes()[4].Started; later > 2*interval {
		t.Errorf("the waking queue started %s later than without fairlead", later)
	}
}

func TestUnattendedPlanKeepsIdleGuaranteeWhole(t *testing.T) {
	l := newWeightedLoop(t, withIdleQueue(time.Hour))
	before := l.guarantee("root.q4")
	l.steer(time.Minute)
	l.opts.Following = false
	for range 3 {
		l.apply(l.decide())
		if after := l.guarantee("root.q4"); after.MemoryMB < before.MemoryMB*99/100 || after.VCores < before.VCores-1 {
			t.Fatalf("the idle queue is guaranteed %+v, and was %+v", after, before)
		}
		l.Advance(10 * time.Second)
	}
	if len(queues.Steered(l.Snapshot().Settings)) == 0 {
		t.Errorf("the busy queues should still have weights: %s", l.plan.Reason)
	}
	l.release()
}

func TestOnlyBusySiblingsTrade(t *testing.T) {
	config := skewed()
	config.Jobs[4].Submit, config.Jobs[0].Stop = time.Hour, 2*time.Minute
	l := newLoop(t, config)
	l.opts.Policy = policy.PF
	entitled := l.guarantee("root.q4")
	l.steer(time.Minute)
	if got := l.attained(l.steer(30 * time.Second)); got < 0.8 || l.writes == 0 {
		t.Errorf("after %d writes the worst-off queue has %.2f of its target", l.writes, got)
	}
	if idle, busy := l.guarantee("root.q4"), l.guarantee("root.q0"); idle.MemoryMB < entitled.MemoryMB*999/1000 || busy.MemoryMB >= entitled.MemoryMB {
		t.Errorf("of %+v each, the idle queue has %+v and a busy one %+v", entitled, idle, busy)
	}
	l.steer(40 * time.Second)
	if got := l.guarantee("root.q0"); got.MemoryMB < entitled.MemoryMB*999/1000 {
		t.Errorf("a queue that fell idle is left with %+v of %+v", got, entitled)
	}
	l.release()
}

func TestMaximumCapacityAndUserLimitHoldUnderWeights(t *testing.T) {
	config := skewed()
	config.Settings["root.q3.maximum-capacity"] = "35"
	config.Settings["root.q4.user-limit-factor"] = "0.5"
	l := newWeightedLoop(t, config)
	l.steer(time.Minute)
	usage := l.steer(time.Minute)
	if l.writes == 0 {
		t.Fatalf("no weights: %s %v", l.plan.Reason, l.plan.Notes)
	}
	for path, limit := range map[string]float64{"root.q3": 0.35, "root.q4": 0.1} {
		if got := usage.Queues[path].Share; got > limit*1.05 || got < limit*0.75 {
			t.Errorf("%s holds %.3f under a limit of %.3f", path, got, limit)
		}
	}
	l.release()
}

func TestWeightsGoWhenTheyStopHelping(t *testing.T) {
	config := skewed()
	config.Jobs[3].Stop = time.Minute
	l := newWeightedLoop(t, config)
	l.steer(90 * time.Second)
	if snap := l.Snapshot(); l.writes == 0 || len(snap.Labels) > 0 || len(queues.Steered(snap.Settings)) > 0 {
		t.Errorf("after %d writes there are labels %v and values %v", l.writes, snap.Labels, queues.Steered(snap.Settings))
	}
}

func TestOperatorsPartitionIsNeverRelabelled(t *testing.T) {
	config := skewed()
	config.Labels = []yarnclient.Label{{Name: "gpu", Exclusive: true}}
	config.Nodes = append(config.Nodes, simulator.NodeGroup{Count: 3, Size: size(8, 48), Label: "gpu"})
	config.Settings["root.accessible-node-labels.gpu.capacity"] = "100"
	config.Settings["root.q0.accessible-node-labels.gpu.capacity"] = "100"
	config.Settings["root.q0.accessible-node-labels"], config.Settings["root.q1.accessible-node-labels"] = "gpu", "gpu"
	l := newWeightedLoop(t, config)
	l.steer(time.Minute)
	theirs := 0
	for _, node := range l.Snapshot().Nodes {
		if node.Label == "gpu" {
			theirs++
		}
	}
	if theirs != 3 || l.writes == 0 || len(l.Snapshot().Labels) != 1 {
		t.Errorf("%d nodes keep the operator's label, of labels %v after %d writes", theirs, l.Snapshot().Labels, l.writes)
	}
	l.release()
}

func TestPartitionWithoutCapacitiesIsLeftAlone(t *testing.T) {
	config := skewed()
	config.Labels = []yarnclient.Label{{Name: "ops", Exclusive: true}}
	config.Nodes = append(config.Nodes, simulator.NodeGroup{Count: 1, Size: size(8, 48), Label: "ops"})
	l := newWeightedLoop(t, config)
	l.steer(30 * time.Second)
	for key := range l.Snapshot().Settings {
		if strings.Contains(key, ".ops.") {
			t.Errorf("wrote %s", key)
		}
	}
	l.release()
}

func TestWeightsAreDeclinedUnderPreemption(t *testing.T) {
	l := newWeightedLoop(t, skewed())
	l.alter = func(snap *snapshot.Snapshot) { snap.Site.Preemption, snap.Queues[1].Preemptable = true, true }
	if plan := l.decide(); len(plan.Steps) > 0 || !hasNote(plan, "Preemption is on") {
		t.Errorf("got steps %v and notes %q", plan.Steps, plan.Notes)
	}
}

func TestFreezeStopsEveryWrite(t *testing.T) {
	l := newWeightedLoop(t, skewed())
	l.opts.Freeze = "year end"
	if l.steer(time.Minute); l.writes > 0 || l.plan.Verdict != Frozen {
		t.Errorf("%d writes, and %s", l.writes, l.plan.Reason)
	}
}

func TestWishedEntitlementIsWrittenEvenWhenIdle(t *testing.T) {
	config := opposite()
	config.Jobs = nil
	l := newLoop(t, config)
	wished := 0.7
	l.opts.Queues = map[string]QueueOptions{"root.q0": {Entitlement: &wished}}
	l.steer(30 * time.Second)
	if got := l.guarantee("root.q0").VCores; got < 391 || got > 392 || l.writes != 1 {
		t.Errorf("after %d writes the guarantee is %d of 560 vcores", l.writes, got)
	}
	l.opts.Queues = nil
	if l.steer(30 * time.Second); len(queues.Steered(l.Snapshot().Settings)) > 0 {
		t.Error("the wish outlived its window")
	}
}

func TestHeavyPastUseYields(t *testing.T) {
	config := backlogged([]simulator.NodeGroup{nodes(10, 32, 128)}, size(1, 4), size(1, 4))
	config.Jobs[1].Submit = 10 * time.Minute
	l := newLoop(t, config)
	l.opts.HistoryHalfLife = 10 * time.Minute
	l.steer(10*time.Minute + 20*time.Second)
	if usage := l.steer(20 * time.Second); usage.Queues["root.q1"].Share < 1.5*usage.Queues["root.q0"].Share {
		t.Errorf("after ten minutes alone, root.q0 still has %+v", usage.Queues)
	}
	l.release()
}

func TestFairSchedulerFollowsWeights(t *testing.T) {
	config := backlogged([]simulator.NodeGroup{nodes(20, 44, 88)}, size(5, 1), size(5, 1), size(5, 1), size(1, 10))
	var weights []simulator.Weighted
	for i := range 4 {
		weights = append(weights, simulator.Weighted{Path: queueName(i), Weight: 1})
	}
	config.Scheduler, config.Settings = queues.Fair, simulator.Elastic(queues.Fair, weights...)
	l := newLoop(t, config)
	l.opts.Policy, l.opts.Following = policy.PF, false
	l.apply(l.decide())
	l.Advance(40 * time.Second)
	if got := l.attained(l.Measure(time.Minute)); got < 0.85 {
		t.Errorf("the worst-off queue has %.2f of its target", got)
	}
}

func TestGainWithinTheModelsErrorIsNotWritten(t *testing.T) {
	l := newLoop(t, backlogged([]simulator.NodeGroup{nodes(1, 16, 32), nodes(2, 24, 192), nodes(1, 16, 96)}, size(1, 2), size(1, 4), size(6, 16)))
	if l.steer(time.Minute); l.writes > 0 {
		t.Errorf("%d writes", l.writes)
	}
}
