package planner

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"fairlead/internal/hints"
	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/policy"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// newPluginLoop has like nodes, and the queues a (50%), b (30%) and team (20%), whose leaves x and y are equal.
func newPluginLoop(t *testing.T, jobs ...simulator.Job) *loop {
	t.Helper()
	settings := simulator.Elastic(queues.Capacity,
		simulator.Weighted{Path: "root.a", Weight: 5}, simulator.Weighted{Path: "root.b", Weight: 3}, simulator.Weighted{Path: "root.team", Weight: 2},
		simulator.Weighted{Path: "root.team.x", Weight: 1}, simulator.Weighted{Path: "root.team.y", Weight: 1})
	return newLoop(t, simulator.Config{
		Plugin: true, Settings: settings, Nodes: []simulator.NodeGroup{nodes(10, 32, 128)}, Jobs: jobs, Heartbeat: 100 * time.Millisecond,
	})
}

func newBacklog(queue string, vcores, gib int64) simulator.Job {
	return simulator.Backlog(queue, size(vcores, gib), 0, 0)
}

// checkTargets compares the default partition's targets, by path without "root.", after scaling them to a sum of 1.
func checkTargets(t *testing.T, plan *Plan, expected map[string]float64) {
	t.Helper()
	actual, sum := map[string]float64{}, 0.0
	for _, q := range plan.Hints.Partitions[0].Queues {
		if sum += q.Target; q.Target > 1 {
			t.Errorf("%s has target %v", q.Path, q.Target)
		}
	}
	for _, q := range plan.Hints.Partitions[0].Queues {
		actual[strings.TrimPrefix(q.Path, "root.")] = q.Target / sum
	}
	if !maps.EqualFunc(actual, expected, func(a, b float64) bool { return math.Abs(a-b) < 0.005 }) || len(plan.Steps) > 0 {
		t.Errorf("got targets %v and %d steps, expected %v and none", actual, len(plan.Steps), expected)
	}
}

func TestHintsKeepTheRatioOfEntitlementsWhicheverQueuesAreBusy(t *testing.T) {
	small := newBacklog("root.a", 1, 4)
	small.Tasks[0].Parallel = 5
	for name, jobs := range map[string][]simulator.Job{
		"idle":                    nil,
		"satisfied":               {small},
		"one backlog":             {newBacklog("root.b", 1, 4)},
		"two backlogs":            {newBacklog("root.a", 1, 4), newBacklog("root.b", 1, 4)},
		"satisfied and a backlog": {small, newBacklog("root.team.x", 1, 4)},
	} {
		t.Run(name, func(t *testing.T) {
			checkTargets(t, newPluginLoop(t, jobs...).decide(), map[string]float64{"a": 0.5, "b": 0.3, "team.x": 0.1, "team.y": 0.1})
		})
	}
}

func TestHintsCarryThePolicysTargets(t *testing.T) {
	ratios := map[policy.Name]float64{}
	for _, name := range []policy.Name{policy.DRFH, policy.PF} {
		l := newPluginLoop(t, newBacklog("root.a", 1, 8), newBacklog("root.b", 1, 8), newBacklog("root.team.x", 8, 2))
		l.opts.Policy = name
		plan := l.decide()
		hinted := plan.Hints.Partitions[0].Queues
		ratios[name] = hinted[2].Target / hinted[0].Target
		if expected := plan.Queues[2].Target / plan.Queues[0].Target; math.Abs(ratios[name]-expected) > 1e-4 || plan.Verdict != Hinting {
			t.Errorf("%s: verdict %s, ratio %v, expected %v", name, plan.Verdict, ratios[name], expected)
		}
	}
	if ratios[policy.PF] < 1.5*ratios[policy.DRFH] {
		t.Errorf("the policies do not differ: %v", ratios)
	}
}

func TestHintsFollowQueueOptions(t *testing.T) {
	l := newPluginLoop(t)
	l.opts.JobOrder = ShortestFirst
	l.opts.Queues = map[string]QueueOptions{
		"root.a": {Exclude: true}, "root.team": {JobOrder: SchedulerOrder}, "root.team.y": {Minimum: 0.6, JobOrder: ShortestFirst},
	}
	plan := l.decide()
	checkTargets(t, plan, map[string]float64{"b": 0.3, "team.x": 0.1, "team.y": 0.6})
	for _, q := range plan.Hints.Partitions[0].Queues {
		if q.ShortestFirst != (q.Path != "root.team.x") {
			t.Errorf("got %+v", q)
		}
	}
	l.alter = func(snap *snapshot.Snapshot) { snap.Plugin = nil }
	if plan = l.decide(); plan.Hints != nil || !strings.Contains(strings.Join(plan.Alerts, ""), "job_order: shortest has no effect") {
		t.Errorf("without the plug-in: hints %v, alerts %q", plan.Hints, plan.Alerts)
	}
}

func TestUsageHistoryRaisesTheHintOfAnIdleQueue(t *testing.T) {
	l := newPluginLoop(t, newBacklog("root.a", 1, 4))
	l.opts.HistoryHalfLife = 20 * time.Second
	l.steer(time.Minute)
	if hinted := l.plan.Hints.Partitions[0].Queues; hinted[1].Target < hinted[0].Target || l.writes > 0 {
		t.Errorf("got %+v after %d writes", hinted, l.writes)
	}
}

func TestPricesAndBacklogFollowDemand(t *testing.T) {
	l := newPluginLoop(t, simulator.Backlog("root.a", size(4, 2), 30*time.Second, 5*time.Minute))
	getPartition := func() hints.Partition { return l.plan.Hints.Partitions[0] }
	if l.steer(16 * time.Second); getPartition().Prices[yarnclient.Memory] != 1 || getPartition().Backlogged {
		t.Errorf("before any demand: %+v", getPartition())
	}
	if l.steer(interval); getPartition().Backlogged || getPartition().Prices[yarnclient.Memory] == 1 {
		t.Errorf("in the first cycle with demand: %+v", getPartition())
	}
	if l.steer(time.Minute); getPartition().Backlogged {
		t.Errorf("after ten container lifetimes: %+v", getPartition())
	}
	if l.steer(2 * time.Minute); !getPartition().Backlogged {
		t.Errorf("under a lasting backlog: %+v", getPartition())
	}
	l.steer(5 * time.Minute)
	if p := getPartition(); p.Backlogged || p.Prices[yarnclient.VCores] != 1 || math.Abs(p.Prices[yarnclient.Memory]-math.Pow(0.125, priceExponent)) > 0.01 {
		t.Errorf("long after the demand: %+v", p)
	}
}

func TestADeepBacklogIsHintedAtOnce(t *testing.T) {
	job := newBacklog("root.a", 1, 4)
	job.Tasks[0].Parallel = 3000
	if p := newPluginLoop(t, job).decide().Hints.Partitions[0]; !p.Backlogged {
		t.Errorf("got %+v", p)
	}
}

func TestOneShotHintsUnderTheMemoryOnlyCalculator(t *testing.T) {
	l := newPluginLoop(t, newBacklog("root.a", 1, 4))
	l.opts.Following, l.alter = false, func(snap *snapshot.Snapshot) { snap.Site.MemoryOnly = true }
	if p := l.decide().Hints.Partitions[0]; !p.Backlogged || !maps.Equal(p.Prices, map[string]float64{yarnclient.Memory: 1}) {
		t.Errorf("got %+v", p)
	}
}

func TestPluginReplacesWeightsAndKeepsEntitlements(t *testing.T) {
	l := newPluginLoop(t, newBacklog("root.a", 1, 8), newBacklog("root.b", 1, 8), newBacklog("root.team.x", 8, 2))
	l.opts.Policy = policy.PF
	l.alter = func(snap *snapshot.Snapshot) { snap.Plugin.State, snap.Plugin.Cause = hints.Disabled, "exceptions" }
	if l.steer(10 * time.Second); l.writes == 0 || l.plan.Hints != nil || len(l.plan.Alerts) == 0 {
		t.Fatalf("with a disabled plug-in: %d writes, plan %+v", l.writes, l.plan)
	}
	l.alter = func(*snapshot.Snapshot) {}
	if l.steer(interval); !maps.Equal(l.Snapshot().Settings, l.original) {
		t.Errorf("weights remain: %v", l.Snapshot().Settings)
	}
	l.writes, l.opts.Queues = 0, map[string]QueueOptions{"root.b": {Entitlement: new(0.65)}}
	if l.steer(time.Minute); l.writes != 1 || l.Snapshot().Settings["root.b.capacity"] != "65" {
		t.Errorf("%d writes gave %v", l.writes, l.Snapshot().Settings)
	}
}

func TestHintsAreSentWithAllowedPreemptionAndInRecoveryButNotInAFreeze(t *testing.T) {
	l := newPluginLoop(t, newBacklog("root.a", 1, 4))
	l.opts.AllowPreemption = true
	entitlements := map[string]float64{"a": 0.5, "b": 0.3, "team.x": 0.1, "team.y": 0.1}
	l.alter = func(snap *snapshot.Snapshot) {
		snap.Site.Preemption = true
		snap.Queues[slices.IndexFunc(snap.Queues, func(q yarnclient.Queue) bool { return q.Leaf })].Preemptable = true
	}
	checkTargets(t, l.decide(), entitlements)
	l.alter = func(snap *snapshot.Snapshot) { snap.Nodes = nil }
	if checkTargets(t, l.decide(), entitlements); l.plan.Verdict != Recovering {
		t.Errorf("the verdict with no nodes is %s", l.plan.Verdict)
	}
	l.alter, l.opts.Freeze = func(*snapshot.Snapshot) {}, "an audit"
	if plan := l.decide(); plan.HasWrites() || plan.Verdict != Frozen {
		t.Errorf("in a freeze: %+v", plan)
	}
}

func TestHintsListOnlyLeavesThatCanAccessAPartition(t *testing.T) {
	config := backlogged([]simulator.NodeGroup{nodes(2, 8, 32), {Count: 2, Size: size(8, 32), Label: "gpu"}}, size(1, 1), size(1, 1))
	config.Plugin, config.Labels = true, []yarnclient.Label{{Name: "gpu", Exclusive: true}}
	maps.Copy(config.Settings, queues.Settings{
		"root.q0.accessible-node-labels": " ", "root.accessible-node-labels.gpu.capacity": "100", "root.q1.accessible-node-labels.gpu.capacity": "100",
	})
	if gpu := newLoop(t, config).decide().Hints.Partitions[1]; gpu.Name != "gpu" || !slices.Equal(gpu.Queues, []hints.Queue{{Path: "root.q1", Target: 1}}) {
		t.Errorf("got %+v", gpu)
	}
}

func TestHintsOmitPreemptableQueuesUnlessKillsAreAllowed(t *testing.T) {
	l := newPluginLoop(t)
	l.alter = func(snap *snapshot.Snapshot) {
		snap.Site.Preemption = true
		for i := range snap.Queues {
			snap.Queues[i].Preemptable = snap.Queues[i].Path == "root.a"
		}
	}
	for _, allowed := range []bool{false, true} {
		l.opts.AllowPreemption = allowed
		plan := l.decide()
		listed := plan.Hints.Partitions[0].Queues
		if (listed[0].Path == "root.a") != allowed || strings.Contains(strings.Join(plan.Alerts, ""), "allow_preemption") == allowed {
			t.Errorf("allow_preemption=%t: got %+v and alerts %q", allowed, listed, plan.Alerts)
		}
	}
}
