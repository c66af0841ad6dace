package planner

import (
	"strings"
	"testing"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

func TestRestartIsAwaitedByEvidence(t *testing.T) {
	l := newLoop(t, opposite())
	l.steer(time.Minute)
	restarted := func(nodes int) func(*snapshot.Snapshot) {
		return func(snap *snapshot.Snapshot) {
			snap.Info.ID++
			snap.Nodes = snap.Nodes[:nodes]
		}
	}
	for _, back := range []int{0, 5, 19} {
		l.alter = restarted(back)
		if plan := l.decide(); plan.Verdict != Recovering || len(plan.Steps) > 0 {
			t.Errorf("with %d of 20 nodes back: %s", back, plan.Reason)
		}
	}
	l.alter = restarted(20)
	if plan := l.decide(); plan.Verdict == Recovering {
		t.Errorf("with every node back: %s", plan.Reason)
	}
}

func TestErasedMarksAreNoticed(t *testing.T) {
	l := newWeightedLoop(t, skewed())
	l.steer(time.Minute)
	erase, err := queues.Reconcile(queues.Capacity, l.Snapshot().Settings, nil, "")
	if err != nil {
		t.Fatal(err)
	}
	if err := l.Apply(change.Step{Settings: erase}); err != nil {
		t.Fatal(err)
	}
	if plan := l.decide(); len(plan.Alerts) != 1 || !strings.Contains(plan.Alerts[0], "marks are gone") {
		t.Errorf("alerts %q", plan.Alerts)
	}
	l.release()
}

// starveUnderWeights makes the queues seem to hold nothing while weights are applied, and steers until that is reverted.
func (l *loop) starveUnderWeights() {
	l.t.Helper()
	l.alter = func(snap *snapshot.Snapshot) {
		for _, q := range snap.Queues {
			for i := range q.Partitions {
				if queues.Owner(snap.Settings) != "" {
					q.Partitions[i].Used = yarnclient.Resources{}
				}
			}
		}
	}
	for end := l.Now() + 2*time.Minute; l.plan == nil || l.plan.Verdict != Revert; l.steer(interval) {
		if l.Now() > end {
			l.t.Fatalf("no revert: %s", l.plan.Reason)
		}
	}
}

func TestHarmfulChangeIsRevertedAndNotRetriedSoon(t *testing.T) {
	l := newWeightedLoop(t, skewed())
	l.starveUnderWeights()
	if len(l.plan.Alerts) == 0 {
		t.Error("the revert raised no alert")
	}
	l.steer(40 * time.Second)
	if snap := l.Snapshot(); l.plan.Verdict != BackOff || len(snap.Labels)+len(queues.Steered(snap.Settings)) > 0 {
		t.Errorf("%s; labels %v", l.plan.Reason, snap.Labels)
	}
}

func TestOperatorsEditBecomesTheEntitlement(t *testing.T) {
	l := newWeightedLoop(t, skewed())
	l.steer(time.Minute)
	var edit []queues.Change
	for path, value := range map[string]string{"root.q0": "80", "root.q1": "5", "root.q2": "5", "root.q3": "5", "root.q4": "5"} {
		edit = append(edit, queues.Change{Queue: path, Property: "capacity", Old: l.Snapshot().Settings[path+".capacity"], New: value})
		l.original[path+".capacity"] = value
	}
	if err := l.Apply(change.Step{Settings: edit}); err != nil {
		t.Fatal(err)
	}
	l.steer(time.Minute)
	if got := l.plan.Queues[0]; got.Entitlement < 0.799 || got.Entitlement > 0.801 {
		t.Errorf("got %+v", got)
	}
	l.release()
}
