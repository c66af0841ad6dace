package scenario

import (
	"math"
	"strings"
	"testing"

	"fairlead/internal/testbed"
	"fairlead/queues"
	"fairlead/yarnclient"
)

func read(t *testing.T, text string) *Scenario {
	t.Helper()
	s, err := Read("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestBacklogLimitsExceedBothOptima(t *testing.T) {
	for _, name := range append(Names(), "random-1", "random-2", "random-3") {
		s, err := Open(name)
		if err != nil {
			t.Fatal(err)
		}
		b, err := s.BuildBacklog()
		if err != nil {
			t.Fatal(name, err)
		}
		tree, err := queues.NewTree(queues.Capacity, b.Config.Settings, queues.Cluster{Version: testbed.DefaultVersion})
		if err != nil {
			t.Fatal(name, err)
		}
		for policyName, optimum := range b.Optima {
			for path, share := range optimum {
				q := tree.Get(path)
				maximum, userLimit := q.CeilingOf("", yarnclient.Memory), q.Guarantee("")*q.Limits("").UserLimitFactor
				if limit := min(maximum, userLimit); limit < min(1, 1.4*share) {
					t.Errorf("%s: %s has a limit of %.3f and a %s optimum of %.3f", name, path, limit, policyName, share)
				}
			}
		}
	}
}

func TestScoreIsThatOfTheWorstOffQueue(t *testing.T) {
	score := NewScore(map[string]float64{"root.a": 0.9, "root.b": 0.1}, map[string]float64{"root.a": 0.75, "root.b": 0.25})
	if math.Abs(score.Lowest-0.4) > 1e-9 {
		t.Error(score)
	}
}

const tenCores = "nodes: [{name: node, capacity: {vcores: 10, memory: 100}}]\n"

func TestWholeBound(t *testing.T) {
	for text, want := range map[string]float64{
		// Two fit, of two and a half.
		"queues: [{name: a, task: {vcores: 4, memory: 1}}]": 0.8,
		// Only 4+6 fills the node; each queue's five cores take five sixths of that and a bit of 4+4: 25/24 of a node.
		"queues: [{name: a, task: {vcores: 4, memory: 1}}, {name: b, task: {vcores: 6, memory: 1}}]": 24.0 / 25,
		// Memory binds: three fit, of three and a third.
		"queues: [{name: a, task: {vcores: 1, memory: 30}}]":                                         0.9,
		"queues: [{name: a, task: {vcores: 1, memory: 1}}, {name: b, task: {vcores: 5, memory: 1}}]": 1,
	} {
		if got, err := read(t, tenCores+text).WholeBound(); err != nil || math.Abs(got-want) > 1e-6 {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestWhatTheTestbedCannotPlayIsRefused(t *testing.T) {
	const task = "{size: {vcores: 1, memory: 1}, duration: 1s"
	for text, want := range map[string]string{
		"queues: [{name: a, task: {vcores: 1, memory: 0.0625}}]":                                                "round memory",
		"queues: [{name: a, task: {vcores: 1}}]":                                                                "both vcores and memory",
		"queues: [{name: a, weight: 0, task: {vcores: 1, memory: 1}}, {name: b, task: {vcores: 1, memory: 1}}]": "zero weight",
		"queues: [{name: a, max_share: 0.5, task: {vcores: 1, memory: 1}}]":                                     "ceiling",
		"jobs: [{master: {vcores: 1, memory: 1}, tasks: [" + task + "}]}]":                                      "master",
		"jobs: [{tasks: [" + task + ", stage: 1}]}]":                                                            "stages",
		"jobs: [{tasks: [" + task + ", count: 1}]}]":                                                            "constant demand",
	} {
		if _, err := Read("test", []byte(tenCores+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
