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

func TestQueueCappedAtNothingHasNoTarget(t *testing.T) {
	config := opposite()
	config.Settings["root.q0.maximum-capacity"] = "0"
	if got := newLoop(t, config).decide().Queues[0]; got.Target != 0 || got.Limit != LimitCeiling {
		t.Errorf("got %+v", got)
	}
}

func TestRequestsForAnEmptyDefaultPartitionAreNoted(t *testing.T) {
	config := opposite()
	config.Labels = []yarnclient.Label{{Name: "core", Exclusive: true}}
	for i := range config.Nodes {
		config.Nodes[i].Label = "core"
	}
	l := newLoop(t, config)
	if plan := l.decide(); len(plan.Steps) > 0 || !hasNote(plan, "fit no node") {
		t.Errorf("steps %+v, notes %q", plan.Steps, plan.Notes)
	}
	if _, err := Inspect(l.Snapshot(), l.opts); err != nil {
		t.Error(err)
	}
	l.release()
}

func TestCapacityAboveItsMaximumIsLeftAlone(t *testing.T) {
	config := opposite()
	config.Settings = simulator.Elastic(queues.Capacity, simulator.Weighted{Path: "root.q0", Weight: 1},
		simulator.Weighted{Path: "root.q1", Weight: 1}, simulator.Weighted{Path: "root.p.a", Weight: 1})
	config.Settings["root.p.a.maximum-capacity"], config.Jobs = "10", nil
	l := newLoop(t, config)
	l.moveToPool("root.q0", 0)
	l.steer(10 * time.Second)
	if values := queues.Steered(l.Snapshot().Settings); len(values) > 0 {
		t.Errorf("an idle cluster is left with %v", values)
	}
	l.release()
}

func TestTemplatesUserLimitHoldsBesideWeights(t *testing.T) {
	config := backlogged([]simulator.NodeGroup{nodes(10, 16, 48), nodes(10, 40, 8)}, size(1, 3), size(5, 1))
	for key, value := range map[string]string{
		"queues": "q0,q1,users", "q0.capacity": "40", "q1.capacity": "40", "users.capacity": "20",
		"users.auto-create-child-queue.enabled": "true", "users.leaf-queue-template.capacity": "25",
	} {
		config.Settings["root."+key] = value
	}
	for path, task := range map[string]yarnclient.Resources{"root.users.a": size(2, 1), "root.users.b": size(1, 2)} {
		config.Dynamic = append(config.Dynamic, yarnclient.Queue{Path: path, Leaf: true, Dynamic: true})
		config.Jobs = append(config.Jobs, simulator.Backlog(path, task, 0, 0))
	}
	l := newWeightedLoop(t, config)
	l.steer(30 * time.Second)
	for _, q := range config.Dynamic {
		if got := l.guarantee(q.Path); max(got.VCores, got.MemoryMB/1024) > 31 {
			t.Errorf("a user of %s may hold %+v, and the limit is 28 of each: %s", q.Path, got, l.plan.Reason)
		}
	}
	l.release()
}

func TestNewcomerDoesNotGetAChangeReverted(t *testing.T) {
	config := skewed()
	config.Jobs = config.Jobs[:4]
	l := newWeightedLoop(t, config)
	for l.memory.Trial == nil || l.memory.Watch.Independent < leastSamples-1 {
		if l.steer(interval); l.Now() > 2*time.Minute {
			t.Fatalf("nothing is on trial: %s", l.plan.Reason)
		}
	}
	l.alter = func(snap *snapshot.Snapshot) {
		snap.Queues[5].Partitions[0].Pending = size(4, 4)
	}
	for l.memory.Trial != nil {
		if l.steer(interval); l.plan.Verdict == Revert {
			t.Fatal(l.plan.Reason)
		}
	}
}

func TestRevertWithNothingToUndoEnds(t *testing.T) {
	l := newLoop(t, opposite())
	l.steer(time.Minute)
	l.release()
	l.memory.Time, l.memory.Trial = l.Snapshot().Time, &trial{Scores: []float64{1}}
	l.steer(time.Minute)
	if l.plan.Verdict == Revert || l.memory.Trial != nil {
		t.Errorf("still %s: %s", l.plan.Verdict, l.plan.Reason)
	}
}

func TestUserLimitOfNothingIsHonoured(t *testing.T) {
	l := newWeightedLoop(t, skewed())
	l.steer(30 * time.Second)
	l.edit("root.q0", "user-limit-factor", "0")
	l.edit("root.q1", "user-limit-factor", "0")
	if l.steer(10 * time.Second); strings.Contains(l.plan.Reason, "NaN") || l.plan.Queues[0].Limit != LimitUsers {
		t.Errorf("%+v: %s", l.plan.Queues[0], l.plan.Reason)
	}
}

// shortJobs is a queue's applications with real masters, one arriving every second.
func shortJobs(path string, from time.Duration, count int) []simulator.Job {
	jobs := make([]simulator.Job, count)
	for i := range jobs {
		jobs[i] = simulator.Backlog(path, size(1, 1), from+time.Duration(i)*time.Second, 0)
		jobs[i].Master, jobs[i].Tasks[0].Count = size(1, 2), 20
	}
	return jobs
}

// With a user-limit-factor of -1, one user's AM limit follows the guarantee, so the applications run one at a time.
func TestQueueWishedNothingStillRunsItsApplications(t *testing.T) {
	for factor, duration := range map[string]time.Duration{"100": 35 * time.Second, "-1": 2 * time.Minute} {
		config := opposite()
		config.Jobs, config.Settings["root.q1.user-limit-factor"] = shortJobs("root.q1", 20*time.Second, 10), factor
		l := newLoop(t, config)
		l.opts.Queues = map[string]QueueOptions{"root.q0": {Entitlement: new(1.0)}}
		if l.steer(duration); !l.Done() || l.writes != 1 {
			t.Errorf("factor %s: after %d writes %d applications are left, with %+v", factor, l.writes, len(l.Snapshot().Apps), l.usage("root.q1"))
		}
		l.release()
	}
}

func TestQueuesAreNotSacrificedToOneThatWeightsCannotHelp(t *testing.T) {
	withGPUs := func(r yarnclient.Resources, count int64) yarnclient.Resources {
		r.Other = map[string]int64{"yarn.io/gpu": count}
		return r
	}
	config := backlogged([]simulator.NodeGroup{{Count: 9, Size: withGPUs(size(16, 32), 4)}, nodes(20, 16, 128)},
		withGPUs(size(1, 1), 1), size(1, 4), size(1, 4))
	config.Settings = simulator.Elastic(queues.Capacity, simulator.Weighted{Path: "root.p.q0", Weight: 1},
		simulator.Weighted{Path: "root.p.q1", Weight: 1}, simulator.Weighted{Path: "root.p.idle", Weight: 1}, simulator.Weighted{Path: "root.q2", Weight: 9})
	config.Jobs[0].Queue, config.Jobs[1].Queue = "root.p.q0", "root.p.q1"
	l := newLoop(t, config)
	l.opts.Policy, l.opts.Queues = policy.PF, map[string]QueueOptions{"root.p.idle": {Exclude: true}}
	l.steer(30 * time.Second)
	usage := l.steer(30 * time.Second)
	if q := l.plan.Queues[1]; usage.Queues[q.Name].Share < 0.75*q.Target {
		t.Errorf("%+v holds %.3f", q, usage.Queues[q.Name].Share)
	}
}
