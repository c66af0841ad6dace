package planner

import (
	"strings"
	"testing"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/simulator"
	"fairlead/policy"
	"fairlead/queues"
)

func TestPoolOfCappedQueuesDrainsUnderHadoop33(t *testing.T) {
	config := opposite()
	config.Version = "3.3.6"
	config.Settings["root.q0.user-limit-factor"], config.Settings["root.q1.user-limit-factor"] = "100", "100"
	config.Settings["root.q0.maximum-capacity"] = "60"
	l := newLoop(t, config)
	l.moveToPool("root.q0", 0)
	l.Advance(10 * time.Second)
	l.release()
}

func TestPoolWithTheOnlyLargeNodeDrains(t *testing.T) {
	config := backlogged([]simulator.NodeGroup{nodes(6, 48, 8), nodes(1, 8, 256)}, size(5, 1), size(1, 30))
	config.Jobs[1].Master = size(1, 1)
	config.Jobs[1].Submit, config.Jobs[1].Stop = 20*time.Second, 80*time.Second
	l := newLoop(t, config)
	l.moveToPool("root.q1", 6)
	l.Advance(15 * time.Second)
	for range 20 {
		plan, err := Release(l.Snapshot(), nil)
		if err != nil {
			t.Fatal(err)
		}
		l.apply(plan)
		l.Advance(time.Second)
	}
	if got := l.Measure(10 * time.Second).Queues["root.q1"].Containers; got < 3 {
		t.Errorf("while its master keeps the label, the queue runs %.1f containers", got)
	}
	l.release()
}

// Spark's executors never finish, so a full label would hold its last request for life.
func TestRequestInAFullDrainingPoolIsServed(t *testing.T) {
	config := backlogged([]simulator.NodeGroup{nodes(3, 8, 32)}, size(4, 8), size(4, 8))
	config.Jobs = config.Jobs[:1]
	config.Jobs[0].Submit = 20 * time.Second
	config.Jobs[0].Tasks = []simulator.Tasks{{Size: size(4, 8), Count: 3, Shortest: time.Hour}}
	l := newLoop(t, config)
	l.moveToPool(queueName(0), 0)
	l.Advance(70 * time.Second)
	l.release()
	if got := l.Snapshot().Apps[0].Containers; got != 3 {
		t.Errorf("the application has %d of its 3 containers", got)
	}
}

func TestReleaseRestoresCapacitiesWhileAMasterDrains(t *testing.T) {
	config := skewed()
	config.Jobs[4].Submit, config.Jobs[4].Master, config.Jobs[4].Stop = 16*time.Second, size(1, 1), 100*time.Second
	l := newLoop(t, config)
	l.moveToPool("root.q4", 0)
	l.Advance(5 * time.Second)
	l.opts.Policy = policy.PF
	l.steer(time.Minute)
	const key = "root.q3.capacity"
	if len(l.plan.Draining) == 0 || l.Snapshot().Settings[key] == l.original[key] {
		t.Fatalf("want new capacities beside a draining pool: %s", l.plan.Reason)
	}
	plan, err := Release(l.Snapshot(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if l.apply(plan); l.Snapshot().Settings[key] != l.original[key] {
		t.Errorf("%s is still %s: %s", key, l.Snapshot().Settings[key], plan.Reason)
	}
	l.release()
}

func TestWaitingMastersKeepTheirRoomInADrainingPool(t *testing.T) {
	config := backlogged([]simulator.NodeGroup{nodes(1, 64, 32), nodes(10, 16, 256)}, size(1, 1), size(1, 1))
	config.Settings[queues.PropAMPercent], config.Settings["root.q0.maximum-capacity"] = "0.05", "60"
	config.Jobs = shortJobs("root.q0", 16*time.Second, 30)
	l := newLoop(t, config)
	l.moveToPool("root.q0", 0, queues.PropAMPercent, "0.5") // The first version raised it to keep the queue's AM limit.
	l.Advance(32 * time.Second)
	if l.steer(40 * time.Second); !l.Done() {
		t.Errorf("%d applications are left, with %+v", len(l.Snapshot().Apps), l.usage("root.q0"))
	}
	l.release()
}

func TestLabelKeepsOneNodeForALiveAM(t *testing.T) {
	config := opposite()
	config.Jobs[0].Master, config.Jobs[0].Submit, config.Jobs[0].Stop = size(1, 1), 20*time.Second, 90*time.Second
	l := newLoop(t, config)
	l.moveToPool("root.q0", 0)
	if err := l.Apply(change.Step{Moves: []change.Move{{Node: l.Snapshot().Nodes[1].ID, To: queues.PoolPrefix + "1"}}}); err != nil {
		t.Fatal(err)
	}
	l.Advance(20 * time.Second)
	if l.steer(30 * time.Second); len(l.plan.Steps) > 0 || len(l.plan.Draining) != 1 || !strings.Contains(l.plan.Draining[0], "keeps 1 of its nodes for ApplicationMasters") {
		t.Errorf("steps %+v, draining %q", l.plan.Steps, l.plan.Draining)
	}
	l.release()
}

// A redeployment of the configuration erases the label's capacities, and a NodeManager's restart its label.
func TestRequestsAreServedAfterALabelLostItsCapacityAndNodes(t *testing.T) {
	config := opposite()
	config.Jobs[0].Submit = 20 * time.Second
	l := newLoop(t, config)
	l.moveToPool("root.q0", 0)
	if err := l.Apply(change.Step{Moves: []change.Move{{Node: l.Snapshot().Nodes[0].ID, From: queues.PoolPrefix + "1"}}}); err != nil {
		t.Fatal(err)
	}
	l.Advance(10 * time.Second)
	erase, err := queues.Reconcile(queues.Capacity, l.Snapshot().Settings, nil, "")
	if err != nil {
		t.Fatal(err)
	}
	l.applySettings(erase)
	if got := l.Measure(10 * time.Second).Queues["root.q0"].Containers; got > 0 {
		t.Fatalf("the queue runs %.1f containers without help", got)
	}
	l.release()
	if got := l.Measure(10 * time.Second).Queues["root.q0"].Containers; got < 1 {
		t.Errorf("the queue runs %.1f containers", got)
	}
}
