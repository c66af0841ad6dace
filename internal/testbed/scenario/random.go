package scenario

import (
	"fmt"
	"math/rand/v2"

	"fairlead/policy"
)

// randomProblem draws two to four node shapes from the usual instance families, and two
// to six backlogged queues, a quarter of them with double weight. Every task fits every node.
func randomProblem(seed uint64) policy.Problem {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	p := policy.Problem{Resources: []string{"vcores", "memory"}}
	for i := range 2 + random.IntN(3) {
		cores := pick(16, 24, 32, 48, 64)
		p.Shapes = append(p.Shapes, policy.Shape{
			Name: fmt.Sprintf("shape%d", i+1), Count: 4 + random.IntN(9), Capacity: []float64{cores, cores * pick(2, 3, 4, 6, 8)},
		})
	}
	for i := range 2 + random.IntN(5) {
		p.Queues = append(p.Queues, policy.Queue{
			Name: fmt.Sprintf("q%d", i+1), Weight: pick(1, 1, 1, 2), MaxTasks: policy.Unbounded,
			Task: []float64{pick(1, 1, 2, 2, 4, 6), pick(2, 4, 6, 8, 12, 16)},
		})
	}
	return p
}
