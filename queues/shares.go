package queues

import (
	"maps"
	"math"
	"slices"

	"fairlead/yarnclient"
)

// vector holds one number for each of a tree's resources.
type vector []float64

// boundless stands in for the size of a partition that is unknown and cannot be inferred.
const boundless = 1e18

func (t *Tree) filled(value float64) vector { return slices.Repeat(vector{value}, len(t.resources)) }

// measure works out every queue's guarantee and ceiling in every partition that its settings mention.
func (t *Tree) measure() {
	others := map[string]int64{}
	for _, size := range t.cluster.Partitions {
		maps.Copy(others, size.Other)
	}
	t.resources = append([]string{yarnclient.Memory, yarnclient.VCores}, slices.Sorted(maps.Keys(others))...)
	t.sizes = map[string]vector{}
	none := t.filled(0)
	for _, q := range t.all {
		for p, a := range q.partitions {
			if t.sizes[p] == nil {
				t.sizes[p] = t.sizeOf(p)
			}
			if _, known := t.cluster.Partitions[p]; !known && len(a.capacity.by)+len(a.maximum.by)+len(q.minimum.by) > 0 &&
				len(total([]amount{a.capacity, a.maximum, q.minimum}).by) > 0 {
				t.unsized = true
			}
			a.relative, a.guarantee, a.ceiling = none, t.filled(0), t.filled(1)
			if q.Parent == nil {
				a.relative, a.guarantee = t.filled(1), t.filled(1)
			} else {
				q.measureCeiling(p, a)
			}
		}
	}
	for _, q := range t.all {
		for p, a := range q.partitions {
			q.measureChildren(p, a.guarantee)
		}
	}
}

func (t *Tree) toVector(size yarnclient.Resources) vector {
	v := vector{float64(size.MemoryMB), float64(size.VCores)}
	for _, name := range t.resources[2:] {
		v = append(v, float64(size.Other[name]))
	}
	return v
}

// sizeOf is a partition's size. See Unsized for what it assumes of an unknown or empty one.
func (t *Tree) sizeOf(partition string) vector {
	if size := t.cluster.Partitions[partition]; size.MemoryMB > 0 {
		return t.toVector(size)
	}
	top := t.Root.capacitiesOfChildren(partition)
	if slices.ContainsFunc(top, func(a amount) bool { return a.mode() == Vector || a.all.value > 0 }) {
		return t.filled(boundless)
	}
	size, all := t.filled(0), total(top)
	for r, name := range t.resources {
		size[r] = all.of(name).value
	}
	return size
}

func (q *Queue) measureCeiling(partition string, a *allotment) {
	t, isAbsolute := q.tree, q.in("").capacity.mode() == Absolute
	for r, name := range t.resources {
		above, size := q.Parent.CeilingOf(partition, name), t.sizes[partition][r]
		if top := q.Parent.in(partition).maximum.all; q.Parent == t.Root && top.unit == Percent && t.legacy && !isAbsolute {
			above = min(1, top.value/100)
		}
		switch limit := a.maximum.of(name); {
		case t.legacy && (limit.unit == Absolute) != isAbsolute:
			// In legacy mode, only a maximum in the capacity's own mode counts.
			a.ceiling[r] = above
		case t.Scheduler == Capacity && !t.legacy && partition == "" && a.capacity.mode() == "":
			a.ceiling[r] = 0
		case limit.unit == Percent && t.Scheduler == Fair:
			a.ceiling[r] = limit.value / 100
		case limit.unit == Percent:
			a.ceiling[r] = above * max(0, limit.value) / 100
		// To the Capacity Scheduler, a maximum of zero resources means no maximum.
		case limit.unit == Absolute && size > 0 && (size < boundless || limit.value == 0) && (limit.value > 0 || t.Scheduler == Fair):
			a.ceiling[r] = limit.value / size
		}
		a.ceiling[r] = min(above, max(a.ceiling[r], q.minimumOf(r)))
	}
}

func (q *Queue) minimumOf(r int) float64 {
	if size := q.tree.sizes[""][r]; size < boundless {
		return min(1, ratio(q.minimum.of(q.tree.resources[r]).value, size))
	}
	return 0
}

func (q *Queue) measureChildren(partition string, guarantee vector) {
	if len(q.Children) == 0 {
		return
	}
	for i, relative := range q.split(partition, q.capacitiesOfChildren(partition), guarantee, q.tree.sizes[partition]) {
		if a := q.Children[i].partitions[partition]; a != nil {
			a.relative = relative
			for r := range relative {
				a.guarantee[r] = relative[r] * guarantee[r]
			}
		}
	}
}

// ratio is a/b, or 0 when there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}

// split gives each child's fraction of q, were the children to have some capacities and q some guarantee.
func (q *Queue) split(partition string, children []amount, guarantee, size vector) []vector {
	t := q.tree
	parts := make([]vector, len(children))
	for i := range parts {
		parts[i] = t.filled(0)
	}
	asked, overfull := total(children), false
	for r, name := range t.resources {
		overfull = overfull || t.counts(r, size) && asked.of(name).value > guarantee[r]*size[r]*(1+1e-9)
	}
	for r, name := range t.resources {
		sums := sumByUnit(children, name)
		// wholes is the value that stands for everything on offer, in each unit.
		wholes := map[Mode]float64{Absolute: max(guarantee[r]*size[r], sums[Absolute]), Percent: 100, Weight: sums[Weight]}
		if overfull && t.legacy {
			// One resource that does not fit rescales them all, upwards too.
			wholes[Absolute] = sums[Absolute]
		}
		if first := q.Children[0]; first.Dynamic && first.fixed != "" {
			// Leaves made from one template take turns when they do not all fit.
			wholes[Percent] = max(100, sums[Percent])
		}
		for i, part := range q.serve(partition, r, children, wholes, guarantee[r]) {
			parts[i][r] = part
		}
	}
	return parts
}

// serve divides one resource. Outside legacy mode, each unit in turn divides what those before it have left.
func (q *Queue) serve(partition string, r int, children []amount, wholes map[Mode]float64, guarantee float64) []float64 {
	t, parts, left := q.tree, make([]float64, len(children)), 1.0
	for _, unit := range []Mode{Absolute, Percent, Weight} {
		offer := left
		for i, child := range children {
			c := child.of(t.resources[r])
			if c.unit != unit {
				continue
			}
			if parts[i] = offer * ratio(c.value, wholes[unit]); !t.legacy && t.Scheduler == Capacity {
				parts[i] = min(parts[i], left, q.Children[i].mostOf(partition, r, guarantee))
				left = max(0, left-parts[i])
			}
		}
	}
	return parts
}

// mostOf is the fraction of its parent's guarantee at which a queue reaches its own maximum.
func (q *Queue) mostOf(partition string, r int, parent float64) float64 {
	if a := q.in(partition); a.maximum.mode() != "" && parent > 0 {
		return a.ceiling[r] / parent
	}
	return 1
}

func sumByUnit(amounts []amount, resource string) map[Mode]float64 {
	sums := map[Mode]float64{}
	for _, a := range amounts {
		t := a.of(resource)
		sums[t.unit] += t.value
	}
	return sums
}

// counts reports whether the scheduler looks at a resource in a partition of some size.
func (t *Tree) counts(r int, size vector) bool { return r == 0 || !t.memoryOnly && size[r] > 0 }

func (q *Queue) dominant(partition string, fraction func(partition, resource string) float64) (largest float64) {
	t := q.tree
	for r, name := range t.resources {
		if size := t.sizes[partition]; r == 0 || size != nil && t.counts(r, size) {
			largest = max(largest, fraction(partition, name))
		}
	}
	return largest
}

// Guarantee is the fraction of a partition that the settings give the queue, in its dominant resource.
func (q *Queue) Guarantee(partition string) float64 { return q.dominant(partition, q.GuaranteeOf) }

// Ceiling is the largest fraction of a partition that the queue may use of any resource; 1 if it has no limit.
func (q *Queue) Ceiling(partition string) float64 { return q.dominant(partition, q.CeilingOf) }

// Minimum is the Fair Scheduler's minResources as a fraction of the cluster, in its dominant resource.
func (q *Queue) Minimum() float64 {
	return q.dominant("", func(_, resource string) float64 { return q.minimumOf(q.tree.index(resource)) })
}

// index finds a resource in a vector. One that no node has follows memory.
func (t *Tree) index(resource string) int { return max(0, slices.Index(t.resources, resource)) }

// GuaranteeOf is Guarantee for one resource.
func (q *Queue) GuaranteeOf(partition, resource string) float64 {
	if q.Parent == nil {
		return 1
	}
	if a := q.partitions[partition]; a != nil {
		return a.guarantee[q.tree.index(resource)]
	}
	return 0
}

// CeilingOf is Ceiling for one resource.
func (q *Queue) CeilingOf(partition, resource string) float64 {
	if q.Parent == nil {
		return 1
	}
	if a := q.partitions[partition]; a != nil {
		return a.ceiling[q.tree.index(resource)]
	}
	return q.Parent.CeilingOf(partition, resource)
}

// HasCapacity reports whether a capacity that the scheduler reports is the queue's own, but for rounding.
func (q *Queue) HasCapacity(partition, reported string) bool {
	a, err := parseAmount(reported)
	got, want := a.of(yarnclient.Memory), q.in(partition).capacity.of(yarnclient.Memory)
	return err == nil && math.Abs(got.value-want.value) <= 1e-5*(1+want.value) && (got.unit == want.unit || want.value == 0)
}

// Weight is the queue's weight in the default partition, or 0 if it is in another mode.
func (q *Queue) Weight() float64 {
	if t := q.in("").capacity.all; t.unit == Weight {
		return t.value
	}
	return 0
}
