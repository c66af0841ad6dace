package policy

import "slices"

// shapeIndex maps a problem's shapes onto those that differ in capacity. Solving costs more than
// linear time in the shapes, so a cluster that is listed node by node is merged first.
type shapeIndex struct {
	distinct []Shape
	of       []int // by the problem's shape: its place in distinct
}

func indexShapes(shapes []Shape) shapeIndex {
	index := shapeIndex{of: make([]int, len(shapes))}
	known := make(map[string]int, len(shapes))
	var signature []byte
	for s, shape := range shapes {
		signature = appendNumbers(signature[:0], shape.Capacity)
		at, seen := known[string(signature)]
		if !seen {
			at = len(index.distinct)
			known[string(signature)] = at
			index.distinct = append(index.distinct, Shape{Name: shape.Name, Capacity: shape.Capacity})
		}
		index.distinct[at].Count += shape.Count
		index.of[s] = at
	}
	return index
}

// DistinctShapes counts the shapes that differ in capacity.
func (p Problem) DistinctShapes() int { return len(indexShapes(p.Shapes).distinct) }

// expand restates an allocation over the distinct shapes in terms of the problem's own.
func (x shapeIndex) expand(a *Allocation, shapes []Shape) {
	if len(x.distinct) == len(shapes) {
		return
	}
	for i, tasks := range table(len(a.Queues), len(shapes)) {
		for s, at := range x.of {
			tasks[s] = a.Queues[i].TasksByShape[at] * ratio(float64(shapes[s].Count), float64(x.distinct[at].Count))
		}
		a.Queues[i].TasksByShape = tasks
	}
	if merged := a.Prices; merged != nil {
		a.Prices = make([][]float64, len(shapes))
		for s, at := range x.of {
			a.Prices[s] = slices.Clone(merged[at])
		}
	}
}
