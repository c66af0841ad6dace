package placement

import (
	"slices"

	"fairlead/internal/amount"
)

// model predicts what groups of claims get from nodes.
type model struct {
	Problem
	classes []class
	classOf []int
}

// blend is a set of claims, as one mix per class.
type blend [maxClasses]mix

// yield is the containers of each class that one node runs.
type yield [maxClasses]float64

// group is a blend with the ways in which it can fill a node of each shape.
type group struct {
	blend
	classes []int
	yields  [][]yield
}

func newModel(p Problem) *model {
	classes, classOf := classify(p)
	return &model{p, classes, classOf}
}

func (b blend) with(other blend) blend {
	for c := range b {
		b[c] = b[c].with(other[c])
	}
	return b
}

func (m *model) blendOf(claim int) blend {
	var b blend
	if c := m.classOf[claim]; c >= 0 {
		b[c] = mixOf(m.Claims[claim])
	}
	return b
}

func (m *model) newGroup(b blend) *group {
	g := &group{blend: b, yields: make([][]yield, len(m.Shapes))}
	for c := range m.classes {
		if b[c].count > 0 {
			g.classes = append(g.classes, c)
		}
	}
	for s, shape := range m.Shapes {
		fitting := slices.DeleteFunc(slices.Clone(g.classes), func(c int) bool { return !m.classes[c].fits(s) })
		for first := range fitting {
			g.yields[s] = append(g.yields[s], b.fillInOrder(fitting[first:], shape.Capacity))
		}
		if len(fitting) > 1 {
			g.yields[s] = append(g.yields[s], b.fillTogether(fitting, shape.Capacity))
		}
	}
	return g
}

// fillInOrder lets each class take what the narrower ones before it leave, as CPU work does on a GPU node.
func (b blend) fillInOrder(classes []int, room amount.Vector) yield {
	var y yield
	for _, c := range classes {
		y[c] = b[c].fill(room)
		room = room.Less(b[c].sum.Times(y[c] / b[c].count))
	}
	return y
}

func (b blend) fillTogether(classes []int, room amount.Vector) yield {
	var all mix
	for _, c := range classes {
		all = all.with(b[c])
	}
	var y yield
	containers := all.fill(room)
	for _, c := range classes {
		y[c] = containers * b[c].count / all.count
	}
	return y
}

// supply is the containers of each class that the group runs on whole nodes.
func (g *group) supply(nodes []int) yield {
	if len(g.classes) > 1 {
		return g.divideNodes(nodes)
	}
	var supply yield
	for s, count := range nodes {
		for _, y := range g.yields[s] {
			supply[g.classes[0]] += float64(count) * y[g.classes[0]]
		}
	}
	return supply
}
