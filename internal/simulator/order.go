package simulator

import (
	"cmp"
	"slices"
)

// seat is a queue's place among its siblings in one partition. They are served by class, then load, then tie.
type seat struct {
	load       float64
	class, tie int32
	queue      *queue
}

func (s *seat) before(other *seat) bool {
	switch {
	case s.class != other.class:
		return s.class < other.class
	case s.load != other.load:
		return s.load < other.load
	}
	return s.tie < other.tie
}

// seatChildren orders a queue's children afresh. Ties go to the larger capacity.
func (q *queue) seatChildren(p int) {
	children := slices.Clone(q.children)
	slices.SortStableFunc(children, func(a, b *queue) int { return cmp.Compare(b.parts[p].capacity, a.parts[p].capacity) })
	order := make([]seat, len(children))
	for i, child := range children {
		own := &child.parts[p].seat
		own.tie, own.queue = int32(i), child
		order[i] = *own
	}
	slices.SortFunc(order, func(a, b seat) int {
		if a.before(&b) {
			return -1
		}
		return 1
	})
	q.parts[p].order = order
}

// reseat gives a queue a new load and moves it to its place.
func (q *queue) reseat(p int, load float64) {
	order, own := q.parent.parts[p].order, &q.parts[p].seat
	from := seatsBefore(order, own)
	own.load = load
	to := seatsBefore(order, own)
	if to > from {
		to--
		copy(order[from:], order[from+1:to+1])
	} else {
		copy(order[to+1:], order[to:from])
	}
	order[to] = *own
}

// seatsBefore is a binary search, written out because a comparison through a function value doubles its time.
func seatsBefore(order []seat, s *seat) int {
	low, high := 0, len(order)
	for low < high {
		if middle := (low + high) / 2; order[middle].before(s) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
