package policy

import (
	"encoding/binary"
	"math"
	"slices"
)

// model is a problem in the solver's units. Amounts are fractions of the cluster's total of each
// resource, and a leaf's allocation is one number, its dominant share.
type model struct {
	problem   *Problem
	root      *node
	shapes    []Shape
	resources int
	total     []float64 // the cluster's capacity, in the problem's units
	room      []float64 // the capacity of each shape; row shape*resources+resource
	leaves    []leaf
	classes   []class
	// scarce is the resource that MaxMin shares.
	scarce int
}

type leaf struct {
	*node
	class   int     // -1 if the leaf can run nothing
	perTask float64 // the dominant share of one task
	// minimum and demand are dominant shares, within the leaf's own ceiling.
	minimum, demand float64
}

// class stands for all leaves whose tasks have the same proportions and fit the same nodes. They
// are interchangeable for placement.
type class struct {
	need []float64 // of each resource, for a dominant share of one
	rows []int     // the first row of each shape that can hold the task
}

// outcome is an allocation in the model's units.
type outcome struct {
	shares []float64 // by leaf
	// spread gives, for each leaf, the fraction of its tasks on each shape.
	spread [][]float64
	prices []float64 // by row, or nil
}

func newModel(p *Problem, root *node) *model {
	shapes := p.Shapes
	m := &model{problem: p, root: root, shapes: shapes, resources: len(p.Resources)}
	m.total = make([]float64, m.resources)
	for _, shape := range shapes {
		addScaled(m.total, float64(shape.Count), shape.Capacity)
	}
	m.room = make([]float64, len(shapes)*m.resources)
	for s, shape := range shapes {
		for r, amount := range shape.Capacity {
			m.room[s*m.resources+r] = ratio(float64(shape.Count)*amount, m.total[r])
		}
	}
	m.addLeaves()
	m.scarce = m.scarcest()
	return m
}

func (m *model) addLeaves() {
	m.leaves = make([]leaf, 0, m.root.end)
	known := make(map[string]int, min(m.root.end, 1024))
	candidate := class{need: make([]float64, m.resources)}
	var signature []byte
	m.root.walk(func(n *node) {
		if !n.isLeaf() {
			return
		}
		l := leaf{node: n, class: -1, perTask: m.describe(n.queue.Task, &candidate)}
		if l.perTask > 0 && len(candidate.rows) > 0 && n.queue.MaxTasks > 0 {
			signature = candidate.appendSignature(signature[:0])
			index, seen := known[string(signature)]
			if !seen {
				index = len(m.classes)
				known[string(signature)] = index
				m.classes = append(m.classes, class{slices.Clone(candidate.need), slices.Clone(candidate.rows)})
			}
			l.class, l.demand = index, n.queue.MaxTasks*l.perTask
			if n.capped() {
				l.demand = min(l.demand, n.ceiling)
			}
			l.minimum = min(n.queue.MinTasks*l.perTask, l.demand)
		}
		m.leaves = append(m.leaves, l)
	})
}

// describe fills c for a task and returns the task's dominant share.
func (m *model) describe(task []float64, c *class) float64 {
	dominant := 0
	for r, amount := range task {
		if ratio(amount, m.total[r]) > ratio(task[dominant], m.total[dominant]) {
			dominant = r
		}
	}
	c.rows = c.rows[:0]
	if len(task) == 0 || task[dominant] == 0 {
		return 0
	}
	for r, amount := range task {
		// Dividing the amounts first gives tasks of the same proportions the very same numbers.
		c.need[r] = amount / task[dominant] * ratio(m.total[dominant], m.total[r])
	}
	for s := range m.shapes {
		if m.shapes[s].Count > 0 && fits(task, m.shapes[s].Capacity) {
			c.rows = append(c.rows, s*m.resources)
		}
	}
	return ratio(task[dominant], m.total[dominant])
}

// fits allows for rounding, since a task may be a computed mean of containers that each fit.
func fits(task, capacity []float64) bool {
	for r, amount := range task {
		if amount > capacity[r]*(1+1e-12) {
			return false
		}
	}
	return true
}

// appendNumbers makes a map key of some numbers.
func appendNumbers(key []byte, numbers []float64) []byte {
	for _, number := range numbers {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(number))
	}
	return key
}

func (c *class) appendSignature(signature []byte) []byte {
	signature = appendNumbers(signature, c.need)
	for _, row := range c.rows {
		signature = binary.AppendUvarint(signature, uint64(row))
	}
	return signature
}

// scarcest returns the named resource, or else the one most in demand. No leaf counts for more
// than the whole cluster, and a tie goes to the first name in the alphabet.
func (m *model) scarcest() int {
	names := m.problem.Resources
	if named := slices.Index(names, m.problem.Resource); named >= 0 {
		return named
	}
	wanted := make([]float64, m.resources)
	for _, l := range m.leaves {
		if l.class >= 0 {
			addScaled(wanted, min(l.demand, 1), m.classes[l.class].need)
		}
	}
	best := 0
	for r, amount := range wanted {
		if amount > wanted[best]*(1+1e-12) || amount >= wanted[best]*(1-1e-12) && names[r] < names[best] {
			best = r
		}
	}
	return best
}

// classTotals adds up the leaves' shares by class.
func (m *model) classTotals(shares, totals []float64) {
	clear(totals)
	for i := range m.leaves {
		if c := m.leaves[i].class; c >= 0 {
			totals[c] += shares[i]
		}
	}
}

// alone is the largest share that a class could have of the shape that starts at row.
func (c *class) alone(room []float64, row int) float64 {
	share := math.Inf(1)
	for r, amount := range c.need {
		if amount > 0 {
			share = min(share, room[row+r]/amount)
		}
	}
	return share
}
