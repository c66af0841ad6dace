package simulator_test

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"fairlead/internal/hints"
	"fairlead/internal/simulator"
	"fairlead/queues"
)

// newHints gives root.a, root.b and so on the targets, for a day.
func newHints(backlogged bool, targets ...float64) *hints.Hints {
	partition := hints.Partition{Backlogged: backlogged}
	for i, target := range targets {
		partition.Queues = append(partition.Queues, hints.Queue{Path: "root." + string(rune('a'+i)), Target: target})
	}
	return &hints.Hints{TTLMillis: (24 * time.Hour).Milliseconds(), Parameters: hints.DefaultParameters(), Partitions: []hints.Partition{partition}}
}

func startWithHints(t *testing.T, config simulator.Config, h *hints.Hints) *simulator.Cluster {
	t.Helper()
	config.Plugin, config.Heartbeat = true, 100*time.Millisecond
	cluster, err := simulator.New(config)
	if err != nil {
		t.Fatal(err)
	}
	cluster.SetHints(h)
	return cluster
}

func measureLowestShare(t *testing.T, config simulator.Config, h *hints.Hints) float64 {
	t.Helper()
	cluster := startWithHints(t, config, h)
	cluster.Advance(30 * time.Second)
	var shares []float64
	for _, usage := range cluster.Measure(time.Minute).Queues {
		shares = append(shares, usage.Share)
	}
	return slices.Min(shares)
}

func TestExpiredHintsLeaveTheSchedulerStock(t *testing.T) {
	config, expired := twoQueues(queues.Capacity, nil), newHints(true, 0.9, 0.1)
	expired.TTLMillis = 0
	stock, actual := startWithHints(t, config, nil).Measure(time.Minute), startWithHints(t, config, expired).Measure(time.Minute)
	if !reflect.DeepEqual(stock, actual) {
		t.Errorf("got %+v, expected the stock %+v", actual, stock)
	}
}

func TestHintsDeliverTargets(t *testing.T) {
	wantContainers(t, startWithHints(t, twoQueues(queues.Capacity, nil), newHints(true, 0.8, 0.2)), 79, 20)
}

func TestEachMechanismRaisesTheLowestShare(t *testing.T) {
	unlike := backlogged(queues.Capacity, []simulator.NodeGroup{nodes(8, 64, 128), nodes(8, 32, 256), nodes(8, 32, 128)},
		[2]int64{1, 8}, [2]int64{4, 4}, [2]int64{2, 8}, [2]int64{2, 2})
	opposite := backlogged(queues.Capacity, []simulator.NodeGroup{nodes(10, 16, 192), nodes(10, 64, 64)},
		[2]int64{1, 12}, [2]int64{4, 4}, [2]int64{2, 8})
	large := backlogged(queues.Capacity, []simulator.NodeGroup{nodes(30, 32, 128)}, [2]int64{24, 64}, [2]int64{1, 8}, [2]int64{2, 4})
	for name, c := range map[string]struct {
		config  simulator.Config
		disable func(*hints.Parameters)
	}{
		"best fit":     {opposite, func(p *hints.Parameters) { p.RequestMargin = 100 }},
		"bias":         {unlike, func(p *hints.Parameters) { p.BiasGain = 0 }},
		"reservations": {large, func(p *hints.Parameters) { p.ReserveCost = 100 }},
	} {
		h := newHints(true, 1, 1, 1, 1)
		enabled := measureLowestShare(t, c.config, h)
		c.disable(&h.Parameters)
		if disabled := measureLowestShare(t, c.config, h); enabled < 1.03*disabled {
			t.Errorf("%s: the lowest share is %.3f with it and %.3f without", name, enabled, disabled)
		}
	}
}

func TestShortestFirstOrdersAQueueAtItsMaximumAndStarvesNoJob(t *testing.T) {
	newJob := func(submit time.Duration, taskCount int) simulator.Job {
		tasks := simulator.Tasks{Size: simulator.Size(1, 1), Count: taskCount, Shortest: 3 * time.Second, Longest: 5 * time.Second}
		return simulator.Job{Queue: "root.a", Submit: submit, Tasks: []simulator.Tasks{tasks}}
	}
	config := twoQueues(queues.Capacity, queues.Settings{"root.a.maximum-capacity": "50"})
	config.Jobs = []simulator.Job{newJob(0, 1000)}
	// The short jobs alone are more than the queue can run.
	for i := range 600 {
		config.Jobs = append(config.Jobs, newJob(time.Duration(i+1)*time.Second, 15))
	}
	h := newHints(false, 0.5, 0.5)
	h.Partitions[0].Queues[0].ShortestFirst = true
	cluster := startWithHints(t, config, h)
	cluster.Advance(5 * time.Minute)
	long, short := cluster.Outcomes()[0], cluster.Outcomes()[1]
	if short.State != simulator.Finished || short.Ended > 15*time.Second {
		t.Errorf("the first short job did not overtake the long one: %+v", short)
	}
	if long.State != simulator.Finished {
		t.Errorf("the long job is starved: %+v", long)
	}
}
