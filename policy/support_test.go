package policy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fairlead/internal/simplex"
)

func task(name string, needs ...float64) Queue {
	return Queue{Name: name, Weight: 1, Task: needs, MaxTasks: Unbounded}
}

func (q Queue) weighing(weight float64) Queue { q.Weight = weight; return q }
func (q Queue) upTo(tasks float64) Queue      { q.MaxTasks = tasks; return q }
func (q Queue) atLeast(tasks float64) Queue   { q.MinTasks = tasks; return q }
func (q Queue) cappedAt(share float64) Queue  { q.MaxShare = share; return q }
func (q Queue) under(policy Name) Queue       { q.Policy = policy; return q }

func parent(name string) Queue { return Queue{Name: name, Weight: 1} }

// cluster has one node of each capacity.
func cluster(capacities [][]float64, queues ...Queue) Problem {
	p := Problem{Queues: queues}
	for r := range capacities[0] {
		p.Resources = append(p.Resources, fmt.Sprint("r", r))
	}
	for s, capacity := range capacities {
		p.Shapes = append(p.Shapes, Shape{fmt.Sprint("s", s), 1, capacity})
	}
	return p
}

func pool(capacity ...float64) [][]float64 { return [][]float64{capacity} }

func solve(t testing.TB, p Problem, policy Name) *Allocation {
	t.Helper()
	p.Policy = policy
	a, err := Solve(p)
	if err != nil {
		t.Fatalf("%s: %v\n%+v", policy, err, p)
	}
	return a
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*math.Abs(want)+1e-11
}

// features says what a random problem may contain besides weights and bounded demand.
type features struct{ nesting, subtreePolicies, minimums, ceilings, zeroWeights, oneShape bool }

// randomProblem draws from few values, so that ties, zeros and tasks too big for a node are common.
func randomProblem(seed uint64, f features) Problem {
	random := rand.New(rand.NewPCG(seed, 4))
	resources := 1 + random.IntN(4)
	vector := func(most int) []float64 { return randomAmounts(random, resources, most) }
	p := cluster(pool(vector(24)...))
	for s := 1; !f.oneShape && s < 6 && random.IntN(5) > 0; s++ {
		p.Shapes = append(p.Shapes, Shape{fmt.Sprint("s", s), random.IntN(9), vector(24)})
	}
	sometimes := func(enabled bool) bool { return enabled && random.IntN(4) == 0 }
	prefixes := []string{""}
	for i := range 1 + random.IntN(14) {
		q := task(fmt.Sprint(prefixes[random.IntN(len(prefixes))], "q", i), vector(6)...).weighing(float64(1 + random.IntN(4)))
		if sometimes(f.zeroWeights) {
			q.Weight = 0
		}
		if sometimes(f.ceilings) {
			q.MaxShare = float64(1+random.IntN(10)) / 20
		}
		if sometimes(f.minimums) {
			q.MinTasks = float64(random.IntN(12)) / 2
		}
		if random.IntN(2) == 0 {
			q.MaxTasks = float64(random.IntN(20)) / 2
		}
		if sometimes(f.nesting) {
			q.Task, prefixes = nil, append(prefixes, q.Name+".", q.Name+".")
			if f.subtreePolicies && random.IntN(2) == 0 {
				q.Policy = Names()[random.IntN(len(Names()))]
			}
		}
		p.Queues = append(p.Queues, q)
	}
	return p
}

func randomAmounts(random *rand.Rand, resources, most int) []float64 {
	amounts := make([]float64, resources)
	for r := range amounts {
		if r == 0 && random.IntN(8) > 0 || r > 0 && random.IntN(4) > 0 {
			amounts[r] = float64(1 + random.IntN(most))
		}
	}
	return amounts
}

func trials(full uint64) uint64 {
	if testing.Short() {
		return full / 5
	}
	return full
}

// checkFeasible verifies an allocation from its placement alone.
func checkFeasible(p Problem, a *Allocation, tolerance float64) error {
	used := make([]float64, len(p.Shapes)*len(p.Resources))
	for i, q := range p.Queues {
		got := a.Queues[i]
		switch {
		case !(got.Tasks >= 0 && got.Tasks < Unbounded && got.DominantShare >= 0 && got.DominantShare <= 1):
			return fmt.Errorf("%s has %v tasks and a share of %v", q.Name, got.Tasks, got.DominantShare)
		case q.MaxShare > 0 && got.DominantShare > q.MaxShare*(1+tolerance):
			return fmt.Errorf("%s has %v, over its ceiling", q.Name, got.DominantShare)
		case !near(sum(got.TasksByShape), got.Tasks, tolerance):
			return fmt.Errorf("%s places %v of %v tasks", q.Name, got.TasksByShape, got.Tasks)
		case q.Task == nil:
			continue
		case got.Tasks > q.MaxTasks:
			return fmt.Errorf("%s has %v tasks, over its demand", q.Name, got.Tasks)
		}
		for s, tasks := range got.TasksByShape {
			if tasks < 0 || tasks > 0 && !fits(q.Task, p.Shapes[s].Capacity) {
				return fmt.Errorf("%s has %v tasks on shape %d", q.Name, tasks, s)
			}
			addScaled(used[s*len(p.Resources):], tasks, q.Task)
		}
	}
	for row, use := range used {
		shape, r := p.Shapes[row/len(p.Resources)], row%len(p.Resources)
		if a.Use[r] > a.Capacity[r]*(1+tolerance) || a.Policy != DRF && use > float64(shape.Count)*shape.Capacity[r]*(1+tolerance) {
			return fmt.Errorf("%v of %s in use on %+v, %v in all", use, p.Resources[r], shape, a.Use[r])
		}
	}
	return nil
}

// couldGain solves the full queues-by-shapes program for the most tasks that one leaf could add
// while every leaf that keep selects loses none.
func couldGain(t *testing.T, p Problem, a *Allocation, gainer int, keep func(leaf int) bool) float64 {
	t.Helper()
	shapes := len(p.Shapes)
	var rows [][]float64
	var limits []float64
	// The variables are tasks by queue and shape, then the fraction of their tasks that the kept
	// leaves retain. A high gain on that fraction stands in for "at least", which Maximize lacks.
	retained := len(p.Queues) * shapes
	row := func(limit float64, entry func(queue, shape int) float64) []float64 {
		entries := make([]float64, retained+1)
		for j := range retained {
			if q, shape := p.Queues[j/shapes], p.Shapes[j%shapes]; q.Task != nil && fits(q.Task, shape.Capacity) {
				entries[j] = entry(j/shapes, j%shapes)
			}
		}
		rows, limits = append(rows, entries), append(limits, limit)
		return entries
	}
	only := func(chosen bool, value float64) float64 {
		if chosen {
			return value
		}
		return 0
	}
	for r := range p.Resources {
		for s, shape := range p.Shapes {
			row(float64(shape.Count)*shape.Capacity[r], func(i, on int) float64 { return only(on == s, p.Queues[i].Task[r]) })
		}
		for _, q := range p.Queues {
			if q.MaxShare > 0 {
				row(q.MaxShare*a.Capacity[r], func(i, _ int) float64 {
					return only(strings.HasPrefix(p.Queues[i].Name+".", q.Name+"."), p.Queues[i].Task[r])
				})
			}
		}
	}
	for k, q := range p.Queues {
		row(q.MaxTasks, func(i, _ int) float64 { return only(i == k, 1) })
		if q.Task != nil && k != gainer && keep(k) {
			row(0, func(i, _ int) float64 { return only(i == k, -1) })[retained] = a.Queues[k].Tasks
		}
	}
	row(1, func(int, int) float64 { return 0 })[retained] = 1
	tasks := row(Unbounded, func(i, _ int) float64 { return only(i == gainer && sum(p.Queues[i].Task) > 0, 1) })
	gains := slices.Clone(tasks)
	gains[retained] = 1e6
	x, err := simplex.Maximize(gains, rows, limits)
	if err != nil {
		t.Fatal(err)
	}
	return dot(tasks, x) - a.Queues[gainer].Tasks
}

// runs is how many tasks of a queue fit in a bundle of resources on each shape, up to its demand.
func runs(p Problem, q Queue, bundle func(shape, resource int) float64) float64 {
	total := 0.0
	for s, shape := range p.Shapes {
		tasks := Unbounded
		for r, need := range q.Task {
			if need > 0 {
				tasks = min(tasks, bundle(s, r)/need)
			}
		}
		if tasks < Unbounded && fits(q.Task, shape.Capacity) {
			total += tasks
		}
	}
	return min(total, q.MaxTasks)
}
