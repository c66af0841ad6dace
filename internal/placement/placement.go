// Package placement predicts how the stock scheduler packs containers on nodes.
//
// The Capacity Scheduler offers each node to the neediest queue, and reserves the node if that queue's container
// does not fit yet. Every node of a partition therefore runs about the same mix of containers as the whole
// partition, and strands whatever that mix cannot use.
package placement

import "fairlead/internal/amount"

// Shape is a number of like nodes.
type Shape struct {
	Capacity amount.Vector
	Count    int
}

// Size is one container size of a claim, and its fraction of the claim's containers.
type Size struct {
	Amount   amount.Vector
	Fraction float64
}

// Claim is what one queue should run, counted in containers.
type Claim struct {
	Sizes  []Size
	Target float64
	// Slack is zero for a queue that would take more than its target. Otherwise it is at least 1: how many times
	// its target the queue could ask for and still be served first.
	Slack float64
}

// Problem is a set of claims on a set of nodes.
type Problem struct {
	Shapes []Shape
	Claims []Claim
}

// Mean is the size of the claim's average container.
func (c Claim) Mean() amount.Vector {
	var mean amount.Vector
	for _, size := range c.Sizes {
		mean = mean.Plus(size.Fraction, size.Amount)
	}
	return mean
}

func (p Problem) total() amount.Vector {
	var total amount.Vector
	for _, shape := range p.Shapes {
		total = total.Plus(float64(shape.Count), shape.Capacity)
	}
	return total
}

func (p Problem) counts() []int {
	counts := make([]int, len(p.Shapes))
	for s, shape := range p.Shapes {
		counts[s] = shape.Count
	}
	return counts
}
