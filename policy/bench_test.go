package policy

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

// largeProblem has 12,000 nodes, some with GPUs, and queues whose tasks all differ in proportion.
// Nested, it has ten children to a parent, and one parent in four has a ceiling.
func largeProblem(queues, shapes int, nested bool) Problem {
	random := rand.New(rand.NewPCG(1, 2))
	p := Problem{Resources: []string{"vcores", "memory", "gpus"}}
	for s := range shapes {
		capacity := []float64{float64(16 + 4*random.IntN(29)), float64(64 + 16*random.IntN(61)), 0}
		if s%3 == 0 {
			capacity[2] = 8
		}
		p.Shapes = append(p.Shapes, Shape{fmt.Sprint("s", s), 1 + random.IntN(24000/shapes), capacity})
	}
	for i := range queues {
		q := task(fmt.Sprint("q", i), 1+7*random.Float64(), 1+47*random.Float64(), float64(random.IntN(5)/4))
		if q.Weight = float64(1 + random.IntN(5)); random.IntN(5) < 3 {
			q.MaxTasks = random.ExpFloat64() * 150_000 / float64(queues)
		}
		if nested {
			family := ""
			for size := 10; size < queues; size *= 10 {
				family = fmt.Sprint("p", i/size%10, ".", family)
			}
			if q.Name = family + q.Name; i%40 == 0 {
				p.Queues = append(p.Queues, parent(family[:len(family)-1]).cappedAt(10/float64(queues)))
			}
		}
		p.Queues = append(p.Queues, q)
	}
	return p
}

func TestLargeProblemsAreFeasible(t *testing.T) {
	p := largeProblem(300, 40, true)
	for _, policy := range Names() {
		if err := checkFeasible(p, solve(t, p, policy), 1e-8); err != nil {
			t.Errorf("%s: %v", policy, err)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, tree := range []string{"flat", "nested"} {
		for _, policy := range Names() {
			for _, queues := range []int{100, 1000, 10_000} {
				b.Run(fmt.Sprintf("%s/%s/%d", tree, policy, queues), func(b *testing.B) {
					p := largeProblem(queues, 10, tree == "nested")
					for b.Loop() {
						solve(b, p, policy)
					}
				})
			}
		}
	}
}
