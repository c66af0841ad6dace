package policy

import (
	"math"
	"strings"
	"testing"
)

type example struct {
	problem Problem
	// want is the tasks of each queue, under each of the policies named in the key.
	want map[string][]float64
}

func checkExamples(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		for policies, want := range e.want {
			names := strings.FieldsSeq(strings.Replace(policies, "all", "drf drf-per-node drfh pf maxmin residual asset", 1))
			for policy := range names {
				t.Run(name+"/"+policy, func(t *testing.T) {
					a := solve(t, e.problem, Name(policy))
					if err := checkFeasible(e.problem, a, 1e-8); err != nil {
						t.Error(err)
					}
					for i, got := range a.Queues {
						if !near(got.Tasks, want[i], 1e-8) {
							t.Errorf("%s runs %v tasks, want %v", got.Name, got.Tasks, want[i])
						}
					}
				})
			}
		}
	}
}

// demanding shares one resource among queues of the given demands.
func demanding(capacity float64, demands ...float64) Problem {
	p := cluster(pool(capacity))
	for i, demand := range demands {
		p.Queues = append(p.Queues, task(string(rune('a'+i)), 1).upTo(demand))
	}
	return p
}

func twoServers() [][]float64 { return [][]float64{{5, 11}, {11, 5}} }

func TestPublishedExamples(t *testing.T) {
	checkExamples(t, map[string]example{
		"two servers": {
			cluster(twoServers(), task("a", 1, 0.5), task("b", 0.5, 1)),
			map[string][]float64{"drfh pf": {10, 10}, "drf-per-node": {7.5, 7.5}, "drf": {32. / 3, 32. / 3}},
		},
		"eight users": {
			demanding(60, 10, 9, 15, 14, 3, 4, 5, 6),
			map[string][]float64{"maxmin drfh pf": {10, 9, 11.5, 11.5, 3, 4, 5, 6}, "residual": {8.5, 7.5, 13.5, 12.5, 3, 4, 5, 6}},
		},
		"one pool": {
			cluster(pool(9, 18), task("a", 1, 4), task("b", 3, 1)),
			map[string][]float64{"drf drfh drf-per-node": {3, 2}, "pf": {45. / 11, 18. / 11}, "asset": {2.52, 2.16}},
		},
	})
}

func TestEdgeCases(t *testing.T) {
	onMemory := cluster(pool(9, 18), task("a", 1, 4), task("b", 3, 1))
	onMemory.Resource = "r1"
	onGPUs := cluster(pool(12, 4), task("gpu", 3, 1), task("none", 1, 0))
	onGPUs.Resource = "r1"
	checkExamples(t, map[string]example{
		"no queues":            {cluster(twoServers()), map[string][]float64{"all": {}}},
		"no nodes":             {Problem{Resources: []string{"r"}, Queues: []Queue{task("a", 1)}}, map[string][]float64{"all": {0}}},
		"no resources":         {Problem{Shapes: []Shape{{Count: 1}}, Queues: []Queue{{Name: "a", Task: []float64{}, MaxTasks: 1}}}, map[string][]float64{"all": {0}}},
		"no demand":            {demanding(10, 0, Unbounded), map[string][]float64{"all": {0, 10}}},
		"an empty task":        {cluster(pool(10), task("a", 0), task("b", 1)), map[string][]float64{"all": {0, 10}}},
		"ties":                 {demanding(9, 3, 3, 3), map[string][]float64{"all": {3, 3, 3}}},
		"a missing resource":   {cluster(pool(10, 0), task("a", 1, 1), task("b", 1, 0)), map[string][]float64{"all": {0, 10}}},
		"a task fits no node":  {cluster(twoServers(), task("a", 6, 6), task("b", 1, 0)), map[string][]float64{"all": {0, 16}}},
		"a task fits one node": {cluster(twoServers(), task("a", 10, 1)), map[string][]float64{"drfh pf drf-per-node": {1.1}}},
		"zero weight gets what is left": {
			cluster(pool(10, 6), task("a", 1, 0), task("b", 1, 1).weighing(0), task("c", 0, 1).weighing(0)),
			map[string][]float64{"all": {10, 0, 6}},
		},
		"every weight is zero": {
			cluster(pool(10), task("a", 1).weighing(0), task("b", 1).weighing(0)), map[string][]float64{"all": {5, 5}},
		},
		"weights far apart": {
			cluster(pool(1e12, 8), task("a", 1e-3, 0).weighing(1e12), task("b", 0, 1).weighing(1e-3), task("c", 0, 1).weighing(3e-3)),
			map[string][]float64{"drf drfh pf asset": {1e15, 2, 6}},
		},
		"a tiny demand beside a huge one": {demanding(1e12, 1e-3, Unbounded), map[string][]float64{"all": {1e-3, 1e12}}},
		"a cluster listed node by node": {
			cluster([][]float64{{5, 11}, {11, 5}, {5, 11}, {11, 5}}, task("a", 1, 0.5), task("b", 0.5, 1)),
			map[string][]float64{"drfh pf": {20, 20}, "drf-per-node": {15, 15}},
		},
		"maxmin on a named resource":     {onMemory, map[string][]float64{"maxmin": {9. / 13, 36. / 13}}},
		"maxmin on a resource one lacks": {onGPUs, map[string][]float64{"maxmin": {2, 6}}},
		"residual stops at equal share":  {demanding(60, 21, 100, 5), map[string][]float64{"residual": {20, 35, 5}}},
		"residual with unbounded demand": {demanding(60, 200, Unbounded, 6), map[string][]float64{"residual": {27, 27, 6}}},
		"a minimum": {
			cluster(pool(12), task("a", 1).atLeast(8), task("b", 1).atLeast(1), task("c", 1)), map[string][]float64{"all": {8, 2, 2}},
		},
		"minimums that do not fit": {
			cluster(pool(12, 5), task("a", 1, 0).atLeast(16), task("b", 1, 0).atLeast(8), task("c", 1, 0), task("d", 0, 1)),
			map[string][]float64{"all": {8, 4, 0, 5}},
		},
		"per-node demand is spread over the offers": {
			cluster(twoServers(), task("a", 1, 0.5).upTo(3), task("b", 0.5, 1)),
			map[string][]float64{"drf-per-node": {3, 12}},
		},
	})
}

func TestTrees(t *testing.T) {
	checkExamples(t, map[string]example{
		"weights count among siblings": {
			cluster(pool(24), parent("a").weighing(2), task("a.x", 1).weighing(3), task("a.y", 1), task("b.z", 1)),
			map[string][]float64{"all": {16, 12, 4, 8}},
		},
		"siblings get what a queue leaves": {
			cluster(pool(24), task("a.x", 1).upTo(2), task("a.y", 1), task("a.idle", 1).upTo(0), task("b", 1)),
			map[string][]float64{"all": {2, 10, 0, 12}},
		},
		"a parent is measured by its dominant share": {
			cluster(pool(10, 10), task("a", 1, 1), task("b.x", 1, 0), task("b.y", 0, 1)),
			map[string][]float64{"drfh": {5, 5, 5}},
		},
		"a stopped child does not hold back its sibling": {
			cluster(pool(10, 10), task("a", 1, 0), task("b.x", 1, 0), task("b.y", 0, 1).upTo(4)),
			map[string][]float64{"drfh": {5, 5, 4}},
		},
		"a ceiling on a subtree": {
			cluster(pool(20, 20), parent("a").cappedAt(0.2), task("a.x", 1, 0).weighing(3), task("a.y", 1, 0), task("a.z", 0, 1), task("b", 1, 0)),
			map[string][]float64{"all": {8, 3, 1, 4, 16}},
		},
		"pf under a ceiling": {
			cluster(pool(9, 18), parent("a").cappedAt(0.5), task("a.x", 1, 4), task("a.y", 3, 1)),
			map[string][]float64{"pf": {63. / 22, 45. / 22, 9. / 11}},
		},
		"a residual subtree": {
			cluster(pool(40), parent("a").under(Residual), task("a.x", 1).upTo(4), task("a.y", 1).upTo(12), task("a.z", 1).upTo(10), task("b", 1)),
			map[string][]float64{"drfh pf maxmin asset": {20, 4, 9, 7, 20}},
		},
		"a pf subtree": {
			cluster(pool(18, 36), parent("a").under(PF), task("a.x", 1, 4), task("a.y", 3, 1), task("b", 1, 2)),
			map[string][]float64{"drf drfh drf-per-node": {63. / 11, 45. / 11, 18. / 11, 9}},
		},
		"a drf subtree": {
			cluster(pool(18, 36), parent("a").under(DRF), task("a.x", 1, 4), task("a.y", 3, 1), task("b", 1, 2)),
			map[string][]float64{"pf": {5, 3, 2, 9}},
		},
	})
}

func TestBadProblemsNameTheField(t *testing.T) {
	for want, spoil := range map[string]func(*Problem){
		"policy: unknown":          func(p *Problem) { p.Policy = "fifo" },
		`resource: "gpu"`:          func(p *Problem) { p.Resource = "gpu" },
		"nodes[0].count":           func(p *Problem) { p.Shapes[0].Count = -1 },
		`nodes[0].capacity["r0"]`:  func(p *Problem) { p.Shapes[0].Capacity[0] = math.Inf(1) },
		"queues[1].weight":         func(p *Problem) { p.Queues[1].Weight = math.NaN() },
		"queues[1].task: has 2":    func(p *Problem) { p.Queues[1].Task = []float64{1, 1} },
		"queues[1].min_tasks":      func(p *Problem) { p.Queues[1].MinTasks = Unbounded },
		"queues[1].max_tasks":      func(p *Problem) { p.Queues[1].MaxTasks = -1 },
		"queues[1].max_share":      func(p *Problem) { p.Queues[1].MaxShare = -1 },
		"queues[1].policy":         func(p *Problem) { p.Queues[1].Policy = "PF" },
		"also the name of":         func(p *Problem) { p.Queues[1].Name = "a" },
		"has an empty part":        func(p *Problem) { p.Queues[1].Name = "x..y" },
		"nested more than":         func(p *Problem) { p.Queues[1].Name = strings.Repeat("x.", MaxDepth) + "y" },
		`queues[0].task: "a" is t`: func(p *Problem) { p.Queues[1].Name = "a.x.y" },
	} {
		p := demanding(10, 1, 1)
		spoil(&p)
		if _, err := Solve(p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestCompare(t *testing.T) {
	c, err := Compare(cluster(pool(9, 18, 1), task("a", 1, 4, 0), task("b", 3, 1, 0), task("small", 0, 0, 1).upTo(0.01)))
	if err != nil || len(c.Policies) != len(Names()) {
		t.Fatal(c, err)
	}
	want := map[Name][4]float64{ // lowest share, Jain's index, demand met, use of r1
		DRF: {2. / 3, 1, 7. / 9, 7. / 9},
		PF:  {6. / 11, 16. / 17, 9. / 11, 1},
	}
	for _, s := range c.Policies {
		got := [4]float64{s.LowestShare, s.Jain, s.DemandMet, s.Use["r1"]}
		for i, figure := range want[s.Policy] {
			if figure > 0 && !near(got[i], figure, 1e-9) {
				t.Errorf("%s: got %v, want %v", s.Policy, got, want[s.Policy])
			}
		}
	}
}
