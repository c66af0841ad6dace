package planner

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

// awaiting has q0 busy, q1 idle, and a forecast that q1 will want the whole cluster.
func awaiting(t *testing.T) *loop {
	t.Helper()
	config := opposite()
	config.Jobs = config.Jobs[:1]
	l := newLoop(t, config)
	l.steer(20 * time.Second)
	l.opts.Expected = map[string]Expectation{queueName(1): {Demand{1, size(5, 1)}, 0}, "root.gone": {Demand{1, size(1, 1)}, 0}}
	return l
}

func TestExpectedLoadGetsItsTargetBeforeItArrives(t *testing.T) {
	l := awaiting(t)
	l.steer(10 * time.Second)
	usage := l.steer(2 * time.Minute)
	if !slices.ContainsFunc(l.plan.Notes, func(note string) bool { return strings.Contains(note, "root.q1 (50%)") }) {
		t.Fatalf("notes %q", l.plan.Notes)
	}
	if q := l.plan.Queues[1]; math.Abs(q.Demand-q.Entitlement) > 1e-9 || len(l.plan.Seen) != 1 {
		t.Errorf("the forecast is not held to the entitlement, or passes for what was seen: %+v, %+v", q, l.plan.Seen)
	}
	if share := usage.Queues[queueName(0)].Share; share < 0.5 || l.memory.Reverts > 0 {
		t.Errorf("running work has %.2f of the cluster, after %d reverts", share, l.memory.Reverts)
	}

	l.opts.Expected = nil
	l.steer(10 * interval)
	if l.plan.Queues[1].Target > 0 {
		t.Errorf("the target outlives a wrong forecast: %+v", l.plan.Queues[1])
	}
	l.release()
}

func TestExpectedLoadIsIgnoredWhereRoomForItWouldBeWasted(t *testing.T) {
	for name, alter := range map[string]func(*Options){
		"one shot":  func(o *Options) { o.Following = false },
		"excluded":  func(o *Options) { o.Queues = map[string]QueueOptions{queueName(1): {Exclude: true}} },
		"too large": func(o *Options) { o.Expected[queueName(1)] = Expectation{Demand{1, size(48, 48)}, 0} },
		"too soon":  func(o *Options) { o.Expected[queueName(1)] = Expectation{Demand{1, size(5, 1)}, time.Minute} },
	} {
		l := awaiting(t)
		alter(&l.opts)
		if plan := l.decide(); len(plan.Steps) > 0 || plan.Queues[1].Demand > 0 {
			t.Errorf("%s: %+v", name, plan)
		}
	}
}

func TestForecastNeverLowersAnIdleGuarantee(t *testing.T) {
	config := skewed()
	config.Jobs = config.Jobs[1:]
	l := newWeightedLoop(t, config)
	l.opts.Expected = map[string]Expectation{queueName(0): {Demand{1, size(5, 1)}, 0}}
	l.steer(time.Minute)
	if got := l.getLiveQueue(queueName(0)).Guarantee(""); got < 0.199 || l.writes == 0 {
		t.Errorf("after %d writes the idle queue is guaranteed %.3f", l.writes, got)
	}
}
