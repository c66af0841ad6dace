package planner

import (
	"maps"
	"math"
	"strings"
	"testing"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/policy"
	"fairlead/queues"
)

// newThreeQueueLoop has prod, adhoc and ml backlogged at 50, 20 and 30 percent, and no daemon.
func newThreeQueueLoop(t *testing.T, scheduler queues.Scheduler, settings queues.Settings) *loop {
	t.Helper()
	config := backlogged([]simulator.NodeGroup{nodes(10, 32, 128)})
	config.Scheduler = scheduler
	config.Settings = simulator.Elastic(scheduler,
		simulator.Weighted{Path: "root.prod", Weight: 50}, simulator.Weighted{Path: "root.adhoc", Weight: 20}, simulator.Weighted{Path: "root.ml", Weight: 30})
	maps.Copy(config.Settings, settings)
	for _, path := range []string{"root.prod", "root.adhoc", "root.ml"} {
		config.Jobs = append(config.Jobs, simulator.Backlog(path, size(1, 4), 0, 0))
	}
	l := newLoop(t, config)
	l.opts.Following = false
	return l
}

func (l *loop) getLiveQueue(path string) *queues.Queue {
	l.t.Helper()
	snap := l.Snapshot()
	tree, err := queues.NewTree(snap.Scheduler, snap.Settings, queues.Cluster{Version: snap.Info.Version})
	if err != nil {
		l.t.Fatal(err)
	}
	return tree.Get(path)
}

func TestOptionsThatCannotBeHonouredBlockThePlan(t *testing.T) {
	for cause, test := range map[string]struct {
		path       string
		options    QueueOptions
		preemption bool
	}{
		"preemption is on":                        {"root.prod", QueueOptions{Entitlement: new(0.1)}, true},
		"above its maximum capacity of 70.0%":     {"root.prod", QueueOptions{Entitlement: new(0.9)}, false},
		"the scheduler has no queue root.porb":    {"root.porb", QueueOptions{Entitlement: new(0.6)}, false},
		"the scheduler has no queue root.exclude": {"root.exclude", QueueOptions{Exclude: true}, false},
		"root.ml is a leaf, and policy pf":        {"root.ml", QueueOptions{Policy: policy.PF}, false},
	} {
		for _, following := range []bool{false, true} {
			l := newThreeQueueLoop(t, queues.Capacity, queues.Settings{"root.prod.maximum-capacity": "70"})
			l.opts.Following, l.opts.Queues = following, map[string]QueueOptions{test.path: test.options}
			l.alter = func(snap *snapshot.Snapshot) {
				snap.Site.Preemption, snap.Queues[1].Preemptable = test.preemption, true
			}
			if plan := l.decide(); plan.Verdict != Blocked || len(plan.Steps) > 0 || !strings.Contains(plan.Reason, cause) {
				t.Errorf("expected %q, got %s with %d steps: %s", cause, plan.Verdict, len(plan.Steps), plan.Reason)
			}
		}
	}
}

func TestBlockedDaemonStillRestoresIdleGuarantees(t *testing.T) {
	config := skewed()
	config.Jobs[0].Stop = time.Minute
	l := newWeightedLoop(t, config)
	l.steer(30 * time.Second)
	l.opts.Queues = map[string]QueueOptions{"root.typo": {Entitlement: new(0.5)}}
	if l.steer(time.Minute); l.plan.Verdict != Blocked || l.getLiveQueue("root.q0").Guarantee("") < 0.199 {
		t.Errorf("%s, with root.q0 guaranteed %.3f", l.plan.Verdict, l.getLiveQueue("root.q0").Guarantee(""))
	}
}

func TestEveryChangeOfEntitlementIsWrittenWithItsReason(t *testing.T) {
	for scheduler, maximum := range map[queues.Scheduler]queues.Settings{
		queues.Capacity: {"root.ml.maximum-capacity": "70"}, queues.Fair: {"root.ml.maxResources": "70%"},
	} {
		l := newThreeQueueLoop(t, scheduler, maximum)
		for _, entitlement := range []float64{0.7, 0.69, 0.4} {
			l.opts.Queues = map[string]QueueOptions{"root.ml": {Entitlement: &entitlement}}
			l.apply(l.decide())
			if got := l.getLiveQueue("root.ml").Guarantee(""); math.Abs(got-entitlement) > 1e-3 || !strings.Contains(l.plan.Reason, "entitlements in fairlead's configuration") {
				t.Errorf("%s: guaranteed %.3f, expected %.2f: %s", scheduler, got, entitlement, l.plan.Reason)
			}
			l.Advance(30 * time.Second)
			if again := l.decide(); len(again.Steps) > 0 {
				t.Errorf("%s: a second apply would write: %s", scheduler, again.Reason)
			}
		}
		l.release()
	}
}

func TestFairMaximumIsNamedAsTheLimit(t *testing.T) {
	l := newThreeQueueLoop(t, queues.Fair, queues.Settings{"root.ml.maxResources": "10%"})
	l.alter = func(snap *snapshot.Snapshot) {
		for _, q := range snap.Queues {
			if q.Path == "root.ml" {
				q.Partitions[0].Used, q.Partitions[0].Pending = size(30, 120), size(2, 8)
			}
		}
	}
	for _, q := range l.decide().Queues {
		if q.Name == "root.ml" && q.Limit != LimitCeiling {
			t.Errorf("got %+v", q)
		}
	}
}

func TestLimitsFollowTheOperatorsDefaults(t *testing.T) {
	l := newThreeQueueLoop(t, queues.Capacity, queues.Settings{"root.adhoc.user-limit-factor": "2"})
	l.opts.Queues = map[string]QueueOptions{"root.prod": {Entitlement: new(0.75)}, "root.adhoc": {Entitlement: new(0.05)}}
	l.apply(l.decide())
	l.alter = func(snap *snapshot.Snapshot) {
		snap.Settings = snap.Settings.With(nil)
		snap.Settings[queues.PropMaxApps], snap.Settings[queues.PropAMPercent] = "100", "0.02"
	}
	plan := l.decide()
	if len(plan.Steps) != 1 {
		t.Fatalf("%s: %s", plan.Verdict, plan.Reason)
	}
	tree, err := queues.NewTree(queues.Capacity, l.snapshot().Settings.With(plan.Steps[0].Settings), queues.Cluster{})
	if err != nil {
		t.Fatal(err)
	}
	if limits := tree.Get("root.adhoc").Limits(""); limits.MaxApplications != 20 || limits.AMFraction != 0.02 || math.Abs(limits.UserLimitFactor-8) > 0.02 {
		t.Errorf("got %+v", limits)
	}
}

func TestUserLimitSetUnderWeightsIsCarriedByTheNextPlan(t *testing.T) {
	l := newWeightedLoop(t, skewed())
	l.opts.Following = false
	l.apply(l.decide())
	l.edit("root.q3", queues.PropUserFactor, "1")
	l.apply(l.decide())
	if q := l.getLiveQueue("root.q3"); math.Abs(q.Guarantee("")*q.Limits("").UserLimitFactor-0.2) > 0.002 {
		t.Errorf("one user may hold %.3f times %.3f, expected 0.2", q.Guarantee(""), q.Limits("").UserLimitFactor)
	}
	l.release()
}

func TestConflictBlocksPlanAndReleaseUntilResolved(t *testing.T) {
	l := newThreeQueueLoop(t, queues.Capacity, nil)
	l.opts.Queues = map[string]QueueOptions{"root.prod": {Entitlement: new(0.75)}, "root.adhoc": {Entitlement: new(0.05)}}
	l.apply(l.decide())
	live := l.Snapshot().Settings
	l.applySettings([]queues.Change{
		{Queue: "root.adhoc", Property: "capacity", Old: live["root.adhoc.capacity"], New: "10"},
		{Queue: "root.ml", Property: "capacity", Old: live["root.ml.capacity"], New: "15"},
	})
	release, err := Release(l.Snapshot(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, plan := range []*Plan{l.decide(), release} {
		if plan.Verdict != Blocked || len(plan.Steps) > 0 || !strings.Contains(plan.Reason, "fairlead release --set root.adhoc.capacity=20") {
			t.Errorf("%s with %d steps: %s", plan.Verdict, len(plan.Steps), plan.Reason)
		}
	}
	if release, err = Release(l.Snapshot(), map[string]string{"root.adhoc.capacity": "35"}); err != nil {
		t.Fatal(err)
	}
	l.apply(release)
	l.original["root.adhoc.capacity"], l.original["root.ml.capacity"] = "35", "15"
	l.release()
}
