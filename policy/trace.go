package policy

import "slices"

// tracer draws one queue's curve, in the levels of its parent.
type tracer struct {
	*filler
	rule  rule
	curve curve
}

func (t *tracer) traceLeaf(leaf int) {
	from, to := t.shares[leaf], t.shares[leaf]
	if t.rising(leaf) {
		to = min(t.demand[leaf], farthest)
	}
	points := 2
	if t.rule.residual {
		points = 4
	}
	t.curve = curve{leaf: leaf, shares: t.numbers.take(points)[:0]}
	t.curve.path = path{t.levels.take(points)[:0], t.numbers.take(points * t.width)[:0]}
	add := func(share float64, beyond bool) {
		t.curve.shares = append(t.curve.shares, share)
		load := t.grow()
		clear(load)
		if class := t.leaves[leaf].class; class >= 0 {
			addScaled(load, share, t.unit(class))
		}
		if t.costs != nil {
			load[t.resources+spendingMeasure] = share * t.costs[leaf]
		}
		t.mark(load, beyond)
	}
	equal := t.rule.equalShare
	if t.rule.residual && to > 0 {
		equal = ratio(equal, t.measure(Residual, t.unit(t.leaves[leaf].class)))
	}
	add(from, from > equal)
	if t.rule.residual && from <= equal && equal < to {
		add(equal, false)
		add(equal, true)
	}
	add(to, to > equal)
}

// grow makes room for the load of one more point.
func (t *tracer) grow() []float64 {
	end := len(t.curve.loads) + t.width
	t.curve.loads = slices.Grow(t.curve.loads, t.width)[:end]
	return t.curve.loads[end-t.width:]
}

// mark gives the newest load its level.
func (t *tracer) mark(load []float64, beyondEqualShare bool) {
	at := t.rule.level(t.measure(t.rule.policy, load), beyondEqualShare)
	if n := len(t.curve.levels); n > 0 && !t.curve.levels[n-1].before(at) {
		at = t.curve.levels[n-1]
		grown := sum(load[:t.resources]) - sum(t.curve.load(n-1, t.width)[:t.resources])
		at.tie += max(grown, 0) / t.rule.weight
	}
	t.curve.levels = append(t.curve.levels, at)
}

// traceParent follows the sum of n's children. Where that meets n's ceiling, the leaves that use
// the resource stop, and the curve goes on with the others.
func (t *tracer) traceParent(n *node) {
	var shares []float64
	var stopped []bool
	for {
		full := t.follow(n, t.childCurves(n, false))
		if full < 0 {
			break
		}
		if shares == nil {
			shares, stopped = slices.Clone(t.shares[n.first:n.end]), slices.Clone(t.stopped[n.first:n.end])
		}
		t.curve.spans[len(t.curve.spans)-1].assign(1, t.shares)
		for i := n.first; i < n.end; i++ {
			t.stopped[i] = t.stopped[i] || t.unit(t.leaves[i].class)[full] > 0
		}
		if !t.anyRising(n) {
			break
		}
	}
	copy(t.shares[n.first:], shares)
	copy(t.stopped[n.first:], stopped)
}

// follow extends the curve along the children's sum. It returns the resource that reached n's
// ceiling, or -1.
func (t *tracer) follow(n *node, children []curve) int {
	t.sumLevels.reset()
	t.sumLoads.reset()
	all := t.total(children)
	last := len(all.levels) - 1
	if t.curve.levels == nil {
		points := last + 4
		t.curve.path = path{t.levels.take(points)[:0], t.numbers.take(points * t.width)[:0]}
		t.curve.spans = t.spans.take(points)[:0]
		load := t.grow()
		copy(load, all.loads)
		t.mark(load, t.measure(t.rule.policy, load) > t.rule.equalShare)
	}
	for k := range max(last, 1) {
		next := min(k+1, last)
		from, to := all.load(k, t.width), all.load(next, t.width)
		end, full := 1.0, -1
		if !t.noCeilings {
			end, full = n.firstOverCeiling(from[:t.resources], to)
		}
		t.extend(span{children: children, lo: all.levels[k], hi: all.levels[next]}, from, to, end)
		if full >= 0 {
			return full
		}
	}
	return -1
}

// extend adds the straight stretch between two loads, up to the fraction end, with a point
// wherever the level changes pace.
func (t *tracer) extend(s span, from, to []float64, end float64) {
	add := func(fraction float64, beyond bool) {
		s.from, s.to = s.to, fraction
		t.curve.spans = append(t.curve.spans, s)
		load := t.grow()
		for d := range load {
			load[d] = between(from[d], to[d], fraction)
		}
		t.mark(load, beyond)
	}
	lead := t.leading(from)
	for {
		next, overtaker := end, -1
		if byDominantShare(t.rule.policy) {
			next, overtaker = overtaking(from[:t.resources], to, lead, s.to, end)
		}
		beyond := t.curve.levels[len(t.curve.levels)-1].tier == tierShortfall
		if t.rule.residual && !beyond && between(from[lead], to[lead], next) > t.rule.equalShare {
			add(clamp(ratio(t.rule.equalShare-from[lead], to[lead]-from[lead]), s.to, next), false)
			add(s.to, true)
			beyond = true
		}
		add(next, beyond)
		if lead = overtaker; lead < 0 {
			return
		}
	}
}

func (t *tracer) leading(load []float64) int {
	return slices.Index(load, slices.Max(load[:t.resources]))
}

// overtaking finds where, between the fractions start and end, another resource passes the
// dominant one. It returns end and -1 if none does.
func overtaking(from, to []float64, lead int, start, end float64) (fraction float64, resource int) {
	fraction, resource = end, -1
	for r := range from {
		if faster := (to[r] - from[r]) - (to[lead] - from[lead]); faster > 0 {
			if at := max((from[lead]-from[r])/faster, start); at < fraction {
				fraction, resource = at, r
			}
		}
	}
	return fraction, resource
}
