package policy

import (
	"errors"
	"fmt"
	"strings"
)

// node is a queue in the tree, listed or implied.
type node struct {
	queue    *Queue // nil for the root and for implied parents
	index    int    // in Problem.Queues, if listed
	weight   float64
	ceiling  float64 // 0 for none
	policy   Name    // how the children share
	children []*node
	// Leaves are numbered depth first, so those below a node are first to end-1.
	first, end int
	// entitlement is the fraction of the cluster that the weights alone give the node.
	entitlement float64
}

func (n *node) isLeaf() bool { return n.queue != nil && n.queue.Task != nil }

func (n *node) capped() bool { return n.ceiling > 0 && n.ceiling < 1 }

// firstOverCeiling finds the resource that first passes n's ceiling as its use grows from one
// amount to another, and the fraction of the way at which it does. It returns 1 and -1 for none.
func (n *node) firstOverCeiling(from, to []float64) (fraction float64, resource int) {
	fraction, resource = 1, -1
	for r := 0; n.capped() && r < len(from); r++ {
		if to[r] > n.ceiling && to[r] > from[r] {
			if at := max(n.ceiling-from[r], 0) / (to[r] - from[r]); resource < 0 || at < fraction {
				fraction, resource = at, r
			}
		}
	}
	return fraction, resource
}

// walk visits n and everything below it, parents first.
func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walk(visit)
	}
}

func buildTree(p *Problem) (*node, error) {
	root := &node{weight: 1, entitlement: 1}
	listed := make([]node, len(p.Queues))
	byName := make(map[string]*node, len(p.Queues))
	for i := range p.Queues {
		q := &p.Queues[i]
		if err := checkName(q.Name); err != nil {
			return nil, fmt.Errorf("queues[%d].name: %w", i, err)
		}
		if other, taken := byName[q.Name]; taken {
			return nil, fmt.Errorf("queues[%d].name: %q is also the name of queues[%d]", i, q.Name, other.index)
		}
		listed[i] = node{queue: q, index: i, weight: q.Weight, ceiling: q.MaxShare, policy: q.Policy}
		byName[q.Name] = &listed[i]
	}
	for i := range listed {
		if err := attach(&listed[i], p.Queues[i].Name, root, byName); err != nil {
			return nil, err
		}
	}
	root.inherit(p.Policy, 0)
	return root, nil
}

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("a queue needs a name")
	case name[0] == '.' || name[len(name)-1] == '.' || strings.Contains(name, ".."):
		return fmt.Errorf("%q has an empty part", name)
	case strings.Count(name, ".") >= MaxDepth:
		return fmt.Errorf("nested more than %d deep", MaxDepth)
	}
	return nil
}

// attach hangs n under its parent, first making any ancestors that are only implied.
func attach(n *node, name string, root *node, byName map[string]*node) error {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		root.children = append(root.children, n)
		return nil
	}
	parent, known := byName[name[:dot]]
	if !known {
		parent = &node{weight: 1}
		byName[name[:dot]] = parent
		if err := attach(parent, name[:dot], root, byName); err != nil {
			return err
		}
	}
	if parent.isLeaf() {
		return fmt.Errorf("queues[%d].task: %q is the parent of %q, and only leaves run tasks", parent.index, name[:dot], name)
	}
	parent.children = append(parent.children, n)
	return nil
}

// inherit hands policies and entitlements down the tree and numbers the leaves from first.
func (n *node) inherit(policy Name, first int) {
	if n.policy == "" {
		n.policy = policy
	}
	n.first, n.end = first, first
	if n.isLeaf() {
		n.end++
	}
	total := 0.0
	for _, child := range n.children {
		total += child.weight
	}
	for _, child := range n.children {
		if total > 0 {
			child.entitlement = n.entitlement * child.weight / total
		}
		child.inherit(n.policy, n.end)
		n.end = child.end
	}
}

// clone copies the tree below n, multiplying its ceilings by a factor.
func (n *node) clone(factor float64) *node {
	c := &node{queue: n.queue, weight: n.weight, ceiling: n.ceiling * factor}
	for _, child := range n.children {
		c.children = append(c.children, child.clone(factor))
	}
	return c
}

// uses reports whether any parent at or below n shares by the given policy.
func (n *node) uses(policy Name) bool {
	found := false
	n.walk(func(n *node) { found = found || len(n.children) > 0 && n.policy == policy })
	return found
}
