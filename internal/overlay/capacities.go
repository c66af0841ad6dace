package overlay

import (
	"math"
	"slices"

	"fairlead/internal/amount"
	"fairlead/queues"
)

// slot is one queue's subtree in one partition. Its fractions are of the partition.
type slot struct {
	want   amount.Vector
	trades bool
	// steady is true for a queue that may not move, and for its ancestors, which would move it.
	steady         bool
	floor, ceiling float64
}

const (
	// masterHalf is the part of a guarantee that masters may take and still leave room for their tasks.
	masterHalf = 0.5
	// amHeadroom multiplies the AM demand under a new guarantee, so that each further AM does not need a write.
	amHeadroom = 1.25
	// sameCapacity is the relative difference below which the operator's value stands.
	sameCapacity = 2e-3
)

// gatherWants has a slot for each queue with a part in the partition.
func (w *builder) gatherWants(p int) map[*queues.Queue]*slot {
	part := w.Partitions[p]
	slots := map[*queues.Queue]*slot{}
	for _, q := range w.Baseline.Tree.All() {
		role := part.Roles[q]
		if len(q.Children) > 0 {
			continue
		}
		held := w.Held(q) != ""
		for at := q; at != nil; at = at.Parent {
			s := slots[at]
			if s == nil {
				s = &slot{ceiling: at.Ceiling(part.Label)}
				slots[at] = s
			}
			switch {
			case held:
				s.steady = s.steady || at == q || w.untouchable(q) != ""
			case role.Part != Idle:
				s.want = s.want.Add(role.Want)
				s.trades = s.trades || role.Part == Trader
			}
		}
	}
	return slots
}

func (w *builder) setCapacities(p int, slots map[*queues.Queue]*slot) error {
	root := w.Baseline.Tree.Root
	if slots[root] == nil || !w.wished && !slots[root].trades {
		return nil // with nothing to change, the operator's values stand, however odd they are
	}
	w.setFloors(p, root, slots)
	return w.divide(p, root, 1, slots)
}

// promised is the fraction of the partition that a leaf which does not trade must be guaranteed.
func (w *builder) promised(p int, q *queues.Queue) float64 {
	return max(w.Entitlement(q, w.Partitions[p].Label), w.containerFloor(p, q))
}

// containerFloor keeps a guarantee at one container, below which the limits on masters round to nothing.
func (w *builder) containerFloor(p int, q *queues.Queue) float64 {
	const roundedDown = 1.05
	region := w.Partitions[p].Label
	entitled := w.size(region).Times(w.reference(q, region))
	return min(roundedDown*w.oneContainer().ShareOf(w.sizes[p]), entitled.ShareOf(w.sizes[p]))
}

func (w *builder) leafFloor(p int, q *queues.Queue) float64 {
	part := w.Partitions[p]
	role := part.Roles[q]
	limits := w.limits[part.Label][q]
	amFloor := w.computeAMFloor(p, q, amHeadroom)
	switch {
	case role.Part != Trader || w.Held(q) != "":
		return w.promised(p, q)
	case limits.Fixed:
		// Its user limit cannot be raised, so it keeps enough for its AMs and their tasks.
		return max(amFloor, w.Entitlement(q, part.Label)*min(1, masterHalf/limits.AMFraction))
	}
	return max(amFloor, w.containerFloor(p, q))
}

// computeAMFloor is the guarantee, up to the entitlement, whose AM limit admits headroom times the leaf's AM demand.
// On a full cluster that limit is a percentage of the guarantee.
func (w *builder) computeAMFloor(p int, leaf *queues.Queue, headroom float64) float64 {
	part := w.Partitions[p]
	amShare := headroom * part.Roles[leaf].AMDemand.ShareOf(w.sizes[p])
	return min(ratio(amShare, w.limits[part.Label][leaf].AMFraction), w.Entitlement(leaf, part.Label))
}

// spread is the children's entitlements over their parent's. It is 1 unless they are absolute or auto-created.
func (w *builder) spread(p int, parent *queues.Queue) float64 {
	part := w.Partitions[p]
	sum := 0.0
	for _, child := range parent.Children {
		sum += w.Entitlement(child, part.Label)
	}
	if sum == 0 || w.Entitlement(parent, part.Label) == 0 {
		return 1
	}
	return sum / w.Entitlement(parent, part.Label)
}

func (w *builder) setFloors(p int, q *queues.Queue, slots map[*queues.Queue]*slot) {
	s := slots[q]
	if len(q.Children) == 0 {
		s.floor = w.leafFloor(p, q)
		return
	}
	var sum, underCeilings float64
	for _, child := range q.Children {
		if c := slots[child]; c != nil {
			w.setFloors(p, child, slots)
			sum += c.floor
			if !c.trades && w.capacityIsCapped() {
				underCeilings = max(underCeilings, ratio(c.floor*s.ceiling, c.ceiling))
			}
		}
	}
	s.floor = max(sum/w.spread(p, q), underCeilings)
	if s.steady {
		s.floor = w.Entitlement(q, w.Partitions[p].Label)
	}
}

// divide shares the parent's part of the partition among its children, and so on down.
func (w *builder) divide(p int, parent *queues.Queue, total float64, slots map[*queues.Queue]*slot) error {
	part := w.Partitions[p]
	children := slices.DeleteFunc(slices.Clone(parent.Children), func(child *queues.Queue) bool { return slots[child] == nil })
	entitled := func(child *queues.Queue) bool { return w.reference(child, part.Label) > 0 }
	if total == 0 || !slices.ContainsFunc(children, entitled) {
		return nil
	}
	pot := total * w.spread(p, parent)
	bids := make([]bid, len(children))
	for i, child := range children {
		bids[i] = w.bid(p, parent, child, total, slots)
	}
	amounts := settle(bids, pot)
	if w.From != nil {
		amounts = w.limitStep(part.Label, children, bids, amounts, total)
	}

	fractions := map[string]float64{}
	for i, child := range children {
		if child.Fixed() == "" && !near(amounts[i], child.Guarantee(part.Label)) {
			fractions[child.Path] = amounts[i] / total
		}
	}
	if len(fractions) > 0 {
		if err := w.Baseline.Tree.Divide(w.Overlay, parent, part.Label, fractions); err != nil {
			return err
		}
	}
	for i, child := range children {
		if err := w.divide(p, child, amounts[i], slots); err != nil {
			return err
		}
	}
	return nil
}

// bid measures a child's want as the scheduler will: siblings settle where use over guarantee is equal.
func (w *builder) bid(p int, parent, child *queues.Queue, total float64, slots map[*queues.Queue]*slot) bid {
	s := slots[child]
	if s.steady {
		return bid{floor: s.floor, ceiling: s.floor}
	}
	want := s.want
	if w.snap.Scheduler == queues.Fair && parent.SharesMemoryOnly() {
		want = want[:min(len(want), 1)]
	}
	b := bid{want: want.ShareOf(w.sizes[p]), floor: s.floor, ceiling: math.Inf(1), trades: s.trades}
	if w.snap.Scheduler == queues.Capacity {
		b.ceiling = max(s.floor, total*ratio(s.ceiling, slots[parent].ceiling))
	}
	return b
}

// limitStep keeps traders near their present capacities, unless restoring a guarantee needs more.
func (w *builder) limitStep(label string, children []*queues.Queue, bids []bid, amounts []float64, total float64) []float64 {
	limited := slices.Clone(bids)
	var pot, floors, ceilings float64
	exceeded := false
	for i, child := range children {
		b := &limited[i]
		if now := w.From.Get(child.Path); now != nil && b.trades {
			present, step := total*ratio(now.Guarantee(label), now.Parent.Guarantee(label)), total*w.MaxStep
			exceeded = exceeded || math.Abs(amounts[i]-present) > step
			b.floor = max(b.floor, min(present-step, b.ceiling))
			b.ceiling = max(b.floor, min(present+step, b.ceiling))
		} else {
			b.floor, b.ceiling = amounts[i], amounts[i]
		}
		pot, floors, ceilings = pot+amounts[i], floors+b.floor, ceilings+b.ceiling
	}
	if !exceeded || floors > pot || ceilings < pot {
		return amounts
	}
	w.Partial = true
	return settle(limited, pot)
}

// capacityIsCapped reports whether the scheduler refuses a capacity above maximum-capacity, as Hadoop 3.3 does.
// Both are relative to the parent.
func (b *Baseline) capacityIsCapped() bool {
	return b.snap.Scheduler == queues.Capacity && b.Tree.Before34()
}

func near(a, b float64) bool { return math.Abs(a-b) <= sameCapacity*max(a, b) }
