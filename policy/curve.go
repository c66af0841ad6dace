package policy

import "sort"

// level is how far the filling of a parent has come. Siblings rise together through the same
// levels, and each policy is a rule that turns a queue's load into a level.
type level struct {
	tier   int
	height float64
	// tie orders a stretch over which a queue grows but its height does not, as when a parent
	// whose dominant resource is GPUs takes more memory.
	tie float64
}

// The tiers, in the order in which they are served.
const (
	tierWeighted = iota
	tierShortfall
	tierWeightless
)

func (a level) before(b level) bool {
	if a.tier != b.tier {
		return a.tier < b.tier
	}
	if a.height != b.height {
		return a.height < b.height
	}
	return a.tie < b.tie
}

// along is how far a lies on the way from lo to hi, from 0 to 1.
func (a level) along(lo, hi level) float64 {
	switch {
	case !lo.before(a):
		return 0
	case !a.before(hi) || lo.tier != hi.tier:
		return 1
	case lo.height != hi.height:
		return (a.height - lo.height) / (hi.height - lo.height)
	default:
		return (a.tie - lo.tie) / (hi.tie - lo.tie)
	}
}

// path is a load that grows piecewise linearly with the level, and is constant beyond its ends.
// A load is the use of each resource, followed by the additive measures.
type path struct {
	levels []level
	loads  []float64
}

func (p *path) load(point, width int) []float64 { return p.loads[point*width : (point+1)*width] }

// curve is the path of one queue, with what is needed to hand any point of it down to the leaves.
type curve struct {
	path
	leaf   int
	shares []float64 // of a leaf, at each point
	spans  []span    // of a parent, from each point to the next
}

// span is a stretch over which every leaf below a parent grows linearly: the part from one
// fraction to another of the way between two levels of the children.
type span struct {
	children []curve
	lo, hi   level
	from, to float64
}

// assign writes the leaves' shares at a fraction of the way along the span.
func (s *span) assign(fraction float64, shares []float64) {
	fraction = between(s.from, s.to, fraction)
	for i := range s.children {
		c := &s.children[i]
		k := 0
		if len(c.levels) > 2 {
			k = sort.Search(len(c.levels)-2, func(k int) bool { return s.lo.before(c.levels[k+1]) })
		}
		lo, hi := c.levels[k], c.levels[k+1]
		part := s.lo.along(lo, hi)
		if fraction > 0 {
			part = between(part, s.hi.along(lo, hi), fraction)
		}
		if c.spans == nil {
			shares[c.leaf] = between(c.shares[k], c.shares[k+1], part)
		} else {
			c.spans[k].assign(part, shares)
		}
	}
}

// total adds curves by halves. Unlike a running sum of slopes it never subtracts, so a tiny queue
// keeps its precision beside a huge one.
func (f *filler) total(curves []curve) path {
	if len(curves) == 1 {
		return curves[0].path
	}
	a, b := f.total(curves[:len(curves)/2]), f.total(curves[len(curves)/2:])
	most := len(a.levels) + len(b.levels)
	out := path{f.sumLevels.take(most)[:0], f.sumLoads.take(most * f.width)}
	for i, j := 0, 0; i < len(a.levels) || j < len(b.levels); {
		takeA := j == len(b.levels) || i < len(a.levels) && !b.levels[j].before(a.levels[i])
		takeB := i == len(a.levels) || j < len(b.levels) && !a.levels[i].before(b.levels[j])
		var at level
		if takeA {
			at = a.levels[i]
		} else {
			at = b.levels[j]
		}
		load := out.load(len(out.levels), f.width)
		clear(load)
		a.addAt(at, i, load)
		b.addAt(at, j, load)
		out.levels = append(out.levels, at)
		if takeA {
			i++
		}
		if takeB {
			j++
		}
	}
	return out
}

// addAt adds the path's load at a level that lies just before, or at, the point next.
func (p *path) addAt(at level, next int, load []float64) {
	lo, hi := max(next-1, 0), min(next, len(p.levels)-1)
	fraction := at.along(p.levels[lo], p.levels[hi])
	from, to := p.load(lo, len(load)), p.load(hi, len(load))
	for d := range load {
		load[d] += between(from[d], to[d], fraction)
	}
}
