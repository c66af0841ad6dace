// Package policy divides a cluster of unlike nodes among a tree of queues. It is pure
// mathematics: it knows nothing of YARN and does no I/O. Tasks are divisible, but run only on
// nodes that could hold a whole one.
//
// Every policy sees the cluster as a short list of linear limits, at first one for each resource.
// The policy shares those out, a linear program tries to place the result on the nodes, and if it
// cannot, its prices become one more limit. A handful of rounds gives the exact answer.
package policy

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Name identifies a policy.
type Name string

// The policies. docs/policies.md defines them.
const (
	DRF        Name = "drf"
	DRFPerNode Name = "drf-per-node"
	DRFH       Name = "drfh"
	PF         Name = "pf"
	MaxMin     Name = "maxmin"
	Residual   Name = "residual"
	Asset      Name = "asset"
)

// Names lists every policy that needs no trained model.
func Names() []Name { return []Name{DRF, DRFPerNode, DRFH, PF, MaxMin, Residual, Asset} }

// ParseName returns the policy with the given name, in any letter case.
func ParseName(text string) (Name, error) {
	name := Name(strings.ToLower(strings.TrimSpace(text)))
	names := append(Names(), ADRF)
	if slices.Contains(names, name) {
		return name, nil
	}
	var known []string
	for _, n := range names {
		known = append(known, string(n))
	}
	return "", fmt.Errorf("unknown policy %q: choose one of %s", text, strings.Join(known, ", "))
}

// Unbounded is the MaxTasks of a queue that would use any amount. Go has no infinite constant;
// never assign to it.
var Unbounded = math.Inf(1)

// Shape is a set of identical nodes.
type Shape struct {
	Name  string
	Count int
	// Capacity is that of one node, indexed like Problem.Resources.
	Capacity []float64
}

// Queue is a leaf, which runs tasks, or a parent of other queues.
type Queue struct {
	// Name is a dotted path. A parent that is not listed is implied, with weight 1.
	Name string
	// Weight counts among siblings. A queue of weight 0 gets only what its siblings cannot use.
	Weight float64
	// Task is what one task needs, indexed like Problem.Resources. It is nil for a parent.
	Task []float64
	// MinTasks is served before any sharing, as far as MaxTasks and the ceilings allow. Minimums
	// that do not fit together are each met to the same fraction.
	MinTasks float64
	// MaxTasks is the demand: Unbounded for no bound, 0 for none. A parent's is ignored.
	MaxTasks float64
	// MaxShare is a ceiling on the dominant share of a leaf or a whole subtree. 0 means none.
	MaxShare float64
	// Policy divides this subtree's share among its children. Empty inherits the parent's.
	Policy Name
}

// Problem is a cluster and the queues that compete for it.
type Problem struct {
	Resources []string
	Shapes    []Shape
	Queues    []Queue
	// Policy is DRFH if empty.
	Policy Name
	// Resource is the one that MaxMin shares. Empty means the scarcest.
	Resource string
	// Estimator is the model that ADRF uses.
	Estimator Estimator
}

// Allocation is what a policy gives each queue.
type Allocation struct {
	Policy Name
	// Resource is the one that MaxMin shared, if any part of the tree uses that policy.
	Resource string
	// Queues is indexed like Problem.Queues.
	Queues []Share
	// Capacity and Use are the cluster's totals, indexed like Problem.Resources.
	Capacity, Use []float64
	// Prices is set under PF: the price of one unit of each resource, by shape and then resource,
	// as a fraction of what the whole cluster is worth. All are zero if every demand is met.
	Prices [][]float64
	// Learned is set under ADRF.
	Learned *Check
}

// Share is one queue's part of an allocation. A parent's covers its whole subtree.
type Share struct {
	Name  string
	Tasks float64
	// DominantShare is the largest fraction of the cluster that the queue holds of any resource.
	DominantShare float64
	// Use is indexed like Problem.Resources.
	Use []float64
	// TasksByShape is indexed like Problem.Shapes. It is one of the placements that achieve the
	// allocation. DRF ignores nodes, so there it is only a spread by size, and may not fit.
	TasksByShape []float64
	// Unfit is set for a leaf that has demand, but a task that no node can hold.
	Unfit bool
}

// Solve divides the cluster. The result is deterministic. An error names the field at fault.
func Solve(p Problem) (*Allocation, error) {
	if p.Policy == ADRF {
		return solveLearned(p)
	}
	if p.Policy == "" {
		p.Policy = DRFH
	}
	if err := p.checkFields(); err != nil {
		return nil, err
	}
	root, err := buildTree(&p)
	if err != nil {
		return nil, err
	}
	listed, index := p.Shapes, indexShapes(p.Shapes)
	p.Shapes = index.distinct
	m := newModel(&p, root)
	result, err := m.solve()
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", p.Policy, err)
	}
	a := m.allocation(result)
	index.expand(a, listed)
	return a, nil
}
