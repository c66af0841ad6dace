package queues

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"fairlead/yarnclient"
)

const (
	// Rounding a parent's capacity may leave its unlisted children this much short of room.
	roundingSlack = 0.02
	leastPercent  = 0.0001
	leastWeight   = 0.0001
	// newWeightTotal dwarfs the 1w that Hadoop gives every dynamic queue in every partition.
	newWeightTotal = 1000
)

// division is one parent's share of one partition being divided among its children.
type division struct {
	overlay   Overlay
	parent    *Queue
	partition string
	size      vector
	// isNew is true when the operator gives the parent nothing in this partition.
	isNew bool
	// guarantee and capacity are the parent's, with the overlay in place.
	guarantee vector
	capacity  amount
	// The rest has an item for each child. Fractions are negative for the unlisted ones.
	fractions []float64
	before    []amount
}

// Divide adds to an overlay the values that give each listed child, by path, a fraction of its parent, in
// the child's own mode. Call it for parents before their children.
//
// Unlisted children keep their fraction of the whole partition, even if the overlay resizes the parent.
// Listed ones are scaled to the room that is left if they overfill it or if their mode must fill it.
func (t *Tree) Divide(o Overlay, parent *Queue, partition string, fractions map[string]float64) error {
	if t.Scheduler == Fair && partition != "" {
		return fmt.Errorf("the Fair Scheduler has no partitions, so %q cannot be divided", partition)
	}
	if err := parent.checkFractions(fractions); err != nil || len(fractions) == 0 {
		return err
	}
	d := t.newDivision(o, parent, partition, fractions)
	if d.isNew && !slices.ContainsFunc(d.fractions, func(f float64) bool { return f > 0 }) {
		return nil
	}
	after := make([]map[string]term, len(d.before))
	for i, a := range d.before {
		after[i] = map[string]term{}
		maps.Copy(after[i], a.by)
	}
	for r, name := range t.resources {
		terms, err := d.divideResource(r)
		if err != nil {
			return err
		}
		for i, term := range terms {
			if term.unit != "" {
				after[i][name] = term
			}
		}
	}
	for i, child := range parent.Children {
		if len(after[i]) > 0 && child.fixed == "" {
			d.write(child, simplify(after[i], d.before[i]))
		}
	}
	if rootKey := InPartition(partition, PropCapacity); partition != "" && d.isNew && t.Root.Value(rootKey) == "" {
		o.Set(RootPath, rootKey, "100")
	}
	return nil
}

func (q *Queue) checkFractions(fractions map[string]float64) error {
	for _, path := range slices.Sorted(maps.Keys(fractions)) {
		switch child, f := q.tree.Get(path), fractions[path]; {
		case child == nil || child.Parent != q:
			return fmt.Errorf("%s is not a child of %s", path, q.Path)
		case child.fixed != "":
			return fmt.Errorf("%s cannot be steered: %s", path, child.fixed)
		case !(f >= 0) || math.IsInf(f, 0):
			return fmt.Errorf("%s cannot have %v of its parent", path, f)
		}
	}
	return nil
}

func (t *Tree) newDivision(o Overlay, parent *Queue, partition string, fractions map[string]float64) *division {
	d := &division{overlay: o, parent: parent, partition: partition, size: t.sizes[partition]}
	d.before = parent.capacitiesOfChildren(partition)
	d.isNew = !slices.ContainsFunc(d.before, func(a amount) bool { return a.mode() != "" })
	if !slices.ContainsFunc(t.Root.capacitiesOfChildren(partition), func(a amount) bool { return a.mode() != "" }) {
		// Nodes come and go from a new partition. Hadoop shrinks absolute amounts to fit, in proportion,
		// so amounts that would fill the whole cluster keep their meaning at every size.
		d.size = t.clusterSize()
	}
	d.guarantee, d.capacity = d.guaranteeOf(parent), d.capacityOf(parent)
	for i, child := range parent.Children {
		f, listed := fractions[child.Path]
		if !listed || f == 0 && d.before[i].mode() == "" {
			f = -1
		} else if d.before[i].mode() == "" {
			d.before[i] = d.blank(child)
		}
		d.fractions = append(d.fractions, f)
	}
	return d
}

func (t *Tree) clusterSize() vector {
	if len(t.cluster.Partitions) == 0 {
		return t.sizes[""]
	}
	size := t.filled(0)
	for _, partition := range t.cluster.Partitions {
		for r, value := range t.toVector(partition) {
			size[r] += value
		}
	}
	return size
}

// blank is a capacity of zero in the mode that a child without one must use.
func (d *division) blank(child *Queue) amount {
	t := child.tree
	switch mode := child.Mode(d.partition); {
	case mode == Absolute && t.legacy:
		a := amount{by: map[string]term{}}
		for _, name := range t.resources {
			a.by[name] = term{0, Absolute}
		}
		return a
	case mode == Weight && (t.legacy || !slices.ContainsFunc(d.parent.Children, isNotWeighted)):
		return uniform(0, Weight)
	}
	return uniform(0, Percent)
}

func isNotWeighted(q *Queue) bool { return q.Mode("") != Weight }

func (d *division) property() string {
	if d.parent.tree.Scheduler == Fair {
		return PropWeight
	}
	return InPartition(d.partition, PropCapacity)
}

// capacityOf is a queue's capacity with the overlay in place.
func (d *division) capacityOf(q *Queue) amount {
	text, ok := d.overlay[q.Path][d.property()]
	if q.tree.Scheduler == Fair {
		text += "w"
	}
	if a, err := parseAmount(text); ok && err == nil {
		return a
	}
	return q.in(d.partition).capacity
}

// guaranteeOf is a queue's fraction of the partition with the overlay in place.
func (d *division) guaranteeOf(q *Queue) vector {
	if q.Parent == nil {
		return q.tree.filled(1)
	}
	siblings := make([]amount, len(q.Parent.Children))
	for i, sibling := range q.Parent.Children {
		siblings[i] = d.capacityOf(sibling)
	}
	above := d.guaranteeOf(q.Parent)
	own := q.Parent.split(d.partition, siblings, above, d.size)[slices.Index(q.Parent.Children, q)]
	for r := range own {
		own[r] *= above[r]
	}
	return own
}

// simplify writes one number for all resources where the queue had one and still can.
func simplify(terms map[string]term, before amount) amount {
	first := terms[yarnclient.Memory]
	for _, t := range terms {
		if before.by != nil || t != first {
			return amount{by: terms}
		}
	}
	return amount{all: first}
}

func (d *division) write(child *Queue, a amount) {
	switch t := child.tree; {
	case a.equal(child.in(d.partition).capacity):
		d.overlay.Unset(child.Path, d.property())
	case t.Scheduler == Fair:
		d.overlay.Set(child.Path, PropWeight, strings.TrimSuffix(a.String(), "w"))
		d.overlay.declare(child)
	default:
		d.overlay.Set(child.Path, d.property(), a.String())
	}
	if child.tree.legacy && a.mode() == Absolute {
		d.shrinkChildren(child, a)
	}
}

// declare keeps what a dynamic Fair Scheduler queue, and those above it, would lose by being declared.
func (o Overlay) declare(q *Queue) {
	for ; q.Dynamic; q = q.Parent {
		if !q.Leaf {
			o.Set(q.Path, PropType, "parent")
		}
		if limit := q.inheritedMaximum(); limit != "" {
			o.Set(q.Path, PropMaxResources, limit)
			if !q.Leaf {
				o.Set(q.Path, PropChildResources, limit)
			}
		}
	}
}

// shrinkChildren keeps the absolute amounts below a queue within its new capacity.
func (d *division) shrinkChildren(q *Queue, capacity amount) {
	children := q.capacitiesOfChildren(d.partition)
	asked, had := total(children), q.in(d.partition).capacity
	for i, child := range q.Children {
		if !children[i].isResources() || child.fixed != "" {
			continue
		}
		d.write(child, children[i].scaled(func(name string) float64 {
			if capacity.of(name).value >= had.of(name).value {
				return 1
			}
			return ratio(capacity.of(name).value, cmp.Or(asked.of(name).value, 1))
		}))
	}
}

// scaled shrinks each resource of an absolute amount by a factor, leaving it some memory.
func (a amount) scaled(factor func(resource string) float64) amount {
	smaller := amount{by: map[string]term{}}
	for name, t := range a.by {
		smaller.by[name] = term{math.Floor(t.value * min(1, factor(name))), Absolute}
	}
	smaller.by[yarnclient.Memory] = term{max(1, smaller.by[yarnclient.Memory].value), Absolute}
	return smaller
}
