package policy

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func everything() features {
	return features{nesting: true, subtreePolicies: true, minimums: true, ceilings: true, zeroWeights: true}
}

// forAll checks a property on seeded random problems under each of the policies.
func forAll(t *testing.T, f features, policies []Name, check func(t *testing.T, p Problem, a *Allocation)) {
	t.Helper()
	for _, policy := range policies {
		t.Run(string(policy), func(t *testing.T) {
			for seed := range trials(1000) {
				p := randomProblem(seed, f)
				if check(t, p, solve(t, p, policy)); t.Failed() {
					t.Fatalf("seed %d: %+v", seed, p)
				}
			}
		})
	}
}

func TestFeasibleAndRepeatable(t *testing.T) {
	forAll(t, everything(), Names(), func(t *testing.T, p Problem, a *Allocation) {
		if err := checkFeasible(p, a, 1e-8); err != nil {
			t.Error(err)
		}
		if !reflect.DeepEqual(a, solve(t, p, a.Policy)) {
			t.Error("a second run differs")
		}
	})
}

func TestParetoEfficient(t *testing.T) {
	check := func(t *testing.T, p Problem, a *Allocation) {
		for i, q := range p.Queues {
			if q.Task != nil {
				if gain := couldGain(t, p, a, i, func(int) bool { return true }); gain > 1e-6 {
					t.Errorf("%s could have %v more tasks at no cost to anyone", q.Name, gain)
				}
			}
		}
	}
	forAll(t, everything(), []Name{DRFH, PF, MaxMin, Residual, Asset}, check)
	onePool := everything()
	onePool.oneShape = true
	forAll(t, onePool, []Name{DRF}, check)
}

func TestDRFHIsLexicographicMaxMin(t *testing.T) {
	forAll(t, features{ceilings: true}, []Name{DRFH}, func(t *testing.T, p Problem, a *Allocation) {
		served := func(i int) float64 { return a.Queues[i].DominantShare / p.Queues[i].Weight }
		for i, q := range p.Queues {
			if gain := couldGain(t, p, a, i, func(k int) bool { return served(k) <= served(i)+1e-9 }); gain > 1e-6 {
				t.Errorf("%s could have %v more tasks at the cost of better-off queues alone", q.Name, gain)
			}
		}
	})
}

func TestEnvyFree(t *testing.T) {
	check := func(t *testing.T, p Problem, a *Allocation) {
		for i, q := range p.Queues {
			for k, other := range p.Queues {
				swapped := runs(p, q, func(s, r int) float64 {
					return a.Queues[k].TasksByShape[s] * other.Task[r] * q.Weight / other.Weight
				})
				if swapped > a.Queues[i].Tasks+1e-6 {
					t.Errorf("%s runs %v tasks, and would run %v with what %s has", q.Name, a.Queues[i].Tasks, swapped, other.Name)
				}
			}
		}
	}
	forAll(t, features{}, []Name{DRFH, PF, Asset, DRFPerNode}, check)
	forAll(t, features{oneShape: true}, []Name{DRF}, check)
}

func TestSharingIncentive(t *testing.T) {
	check := func(t *testing.T, p Problem, a *Allocation) {
		root, err := buildTree(&p)
		if err != nil {
			t.Fatal(err)
		}
		root.walk(func(n *node) {
			if !n.isLeaf() {
				return
			}
			own := runs(p, *n.queue, func(s, r int) float64 {
				return n.entitlement * float64(p.Shapes[s].Count) * p.Shapes[s].Capacity[r]
			})
			if got := a.Queues[n.index].Tasks; got < own-1e-6 {
				t.Errorf("%s runs %v tasks, and would run %v in its own slice of every node", n.queue.Name, got, own)
			}
		})
	}
	forAll(t, features{nesting: true}, []Name{PF, DRFPerNode}, check)
	forAll(t, features{nesting: true, oneShape: true}, []Name{DRF, DRFH, Residual}, check)
}

func TestStrategyProof(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	check := func(t *testing.T, p Problem, a *Allocation) {
		liar := random.IntN(len(p.Queues))
		truth, lie := p.Queues[liar], p.Queues[liar].upTo(Unbounded)
		lie.Task = slices.Clone(truth.Task)
		lie.Task[random.IntN(len(lie.Task))] += 2 * random.Float64()
		p.Queues = slices.Clone(p.Queues)
		p.Queues[liar] = lie
		won := solve(t, p, a.Policy).Queues[liar]
		if tasks := runs(p, truth, func(s, r int) float64 { return won.TasksByShape[s] * lie.Task[r] }); tasks > a.Queues[liar].Tasks+1e-6 {
			t.Errorf("%s runs %v tasks by claiming %v, and %v by the truth", truth.Name, tasks, lie.Task, a.Queues[liar].Tasks)
		}
	}
	forAll(t, features{}, []Name{DRFH}, check)
	forAll(t, features{oneShape: true}, []Name{DRF, DRFPerNode, Asset}, check)
}

// Equal spending on cheapest shapes, with nothing priced left over, proves an allocation to be
// the proportionally fair one.
func TestPricesSupportTheAllocation(t *testing.T) {
	forAll(t, features{nesting: true}, []Name{PF}, func(t *testing.T, p Problem, a *Allocation) {
		root, err := buildTree(&p)
		if err != nil {
			t.Fatal(err)
		}
		if spent, hungry := checkSpending(t, p, a, root); hungry && !near(spent, 1, 1e-6) {
			t.Errorf("the queues spend %v of a cluster worth 1", spent)
		}
	})
}

func checkSpending(t *testing.T, p Problem, a *Allocation, n *node) (spent float64, hungry bool) {
	t.Helper()
	if n.isLeaf() {
		cheapest, got := Unbounded, a.Queues[n.index]
		for s, shape := range p.Shapes {
			if shape.Count > 0 && fits(n.queue.Task, shape.Capacity) {
				cheapest = min(cheapest, dot(a.Prices[s], n.queue.Task))
			}
		}
		if got.Unfit || n.queue.MaxTasks == 0 || sum(n.queue.Task) == 0 {
			return 0, false
		}
		return got.Tasks * cheapest, got.Tasks < n.queue.MaxTasks-1e-6
	}
	highest, lowestHungry := 0.0, Unbounded
	for _, child := range n.children {
		part, wantsMore := checkSpending(t, p, a, child)
		spent, highest = spent+part, max(highest, part/child.weight)
		if wantsMore {
			lowestHungry = min(lowestHungry, part/child.weight)
		}
	}
	if lowestHungry < highest*(1-1e-6) {
		t.Errorf("a queue that wants more spends %v per unit of weight, and a sibling %v", lowestHungry, highest)
	}
	return spent, lowestHungry < Unbounded
}

func TestOrderAndUnitsDoNotMatter(t *testing.T) {
	f := everything()
	f.subtreePolicies, f.minimums = false, false
	forAll(t, f, []Name{DRF, DRFPerNode, DRFH, MaxMin, Residual, Asset}, checkOrderAndUnits)
	forAll(t, features{minimums: true, ceilings: true}, []Name{PF}, checkOrderAndUnits)
}

func checkOrderAndUnits(t *testing.T, p Problem, a *Allocation) {
	inUnits := func(amounts []float64) []float64 {
		amounts = slices.Clone(amounts)
		for r := range amounts {
			amounts[r] *= []float64{1e-3, 1e12, 7, 1e6}[r]
		}
		return amounts
	}
	other := Problem{Resources: p.Resources}
	for _, shape := range slices.Backward(p.Shapes) {
		other.Shapes = append(other.Shapes, Shape{shape.Name, shape.Count, inUnits(shape.Capacity)})
	}
	for _, q := range slices.Backward(p.Queues) {
		q.Task, q.Weight = inUnits(q.Task), q.Weight*1e9
		other.Queues = append(other.Queues, q)
	}
	for i, got := range solve(t, other, a.Policy).Queues {
		if want := a.Queues[len(a.Queues)-1-i]; math.Abs(got.Tasks-want.Tasks) > 1e-6 {
			t.Errorf("%s runs %v tasks, or %v when reordered and rescaled", want.Name, want.Tasks, got.Tasks)
		}
	}
}

func TestMinimumsThatFitAreMet(t *testing.T) {
	f := everything()
	f.minimums = false
	forAll(t, f, Names(), func(t *testing.T, p Problem, a *Allocation) {
		// Whatever another policy gives is known to fit.
		for i, got := range solve(t, p, Asset).Queues {
			p.Queues[i].MinTasks = got.Tasks * float64(i%3) / 2
		}
		for i, got := range solve(t, p, a.Policy).Queues {
			if q := p.Queues[i]; q.Task != nil && got.Tasks < q.MinTasks-1e-6 {
				t.Errorf("%s runs %v tasks, below its minimum of %v", q.Name, got.Tasks, q.MinTasks)
			}
		}
	})
}

// Each number is drawn by itself from 1e-3 to 1e12.
func TestWildMagnitudes(t *testing.T) {
	for seed := range trials(1000) {
		p, random := randomProblem(seed, everything()), rand.New(rand.NewPCG(seed, 9))
		wild := func(v *float64) {
			if *v > 0 && *v < Unbounded {
				*v = math.Pow(10, 15*random.Float64()-3)
			}
		}
		for r := range p.Resources {
			for _, shape := range p.Shapes {
				wild(&shape.Capacity[r])
			}
		}
		for i := range p.Queues {
			q := &p.Queues[i]
			for r := range q.Task {
				wild(&q.Task[r])
			}
			wild(&q.Weight)
			wild(&q.MaxTasks)
		}
		for _, policy := range Names() {
			if err := checkFeasible(p, solve(t, p, policy), 1e-8); err != nil {
				t.Errorf("seed %d, %s: %v", seed, policy, err)
			}
		}
	}
}

// A queue of weight zero is held back by a price far below all others, which the market must still find.
func TestWeightlessQueuesCostOthersNothingInAMarket(t *testing.T) {
	forAll(t, features{zeroWeights: true}, []Name{PF}, func(t *testing.T, p Problem, a *Allocation) {
		weighted := p
		weighted.Queues = slices.DeleteFunc(slices.Clone(p.Queues), func(q Queue) bool { return q.Weight == 0 })
		for _, want := range solve(t, weighted, PF).Queues {
			got := a.Queues[slices.IndexFunc(a.Queues, func(s Share) bool { return s.Name == want.Name })]
			if math.Abs(got.Tasks-want.Tasks) > 1e-4 {
				t.Errorf("%s runs %v tasks, and %v without the queues of weight zero", got.Name, got.Tasks, want.Tasks)
			}
		}
	})
}
