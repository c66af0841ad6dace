package overlay

import (
	"fmt"

	"fairlead/queues"
	"fairlead/yarnclient"
)

// drift is how far a limit may stray before it is worth a write.
const drift = 0.02

// Audit lists the ways in which a tree fails the operator's guarantees and limits under the arrangement.
func (b *Baseline) Audit(a Arrangement, tree *queues.Tree) []string {
	w := b.newBuilder(a)
	var faults []string
	for _, q := range b.Tree.All() {
		now := tree.Get(q.Path)
		if now == nil {
			continue
		}
		if fault := b.auditLimits(q, tree); fault != "" {
			faults = append(faults, q.Path+" "+fault)
		}
		for p, part := range a.Partitions {
			if fault := w.auditLeaf(p, q, tree); fault != "" {
				faults = append(faults, q.Path+" "+fault+where(part.Label))
			}
		}
	}
	return faults
}

func where(label string) string {
	if label == yarnclient.DefaultPartition {
		return ""
	}
	return " in " + label
}

func (w *builder) auditLeaf(p int, leaf *queues.Queue, tree *queues.Tree) string {
	part, now := w.Partitions[p], tree.Get(leaf.Path)
	role, guarantee := part.Roles[leaf], now.Guarantee(part.Label)
	switch {
	case len(leaf.Children) > 0:
		return ""
	case role.Part == Idle || w.Held(leaf) != "" || role.Part == Satisfied && w.Unattended:
		promised := w.promised(p, leaf)
		if guarantee < 0.98*promised || role.Part == Idle && guarantee > 1.02*promised {
			return fmt.Sprintf("is guaranteed %.1f%% and entitled to %.1f%%", 100*guarantee, 100*promised)
		}
	}
	if amFloor := w.computeAMFloor(p, leaf, 1); guarantee < (1-drift)*amFloor {
		return fmt.Sprintf("is guaranteed %.1f%% and needs %.1f%% for its AMs", 100*guarantee, 100*amFloor)
	}
	if leaf.Leaf && w.limits[part.Label][leaf].Fixed && w.userCapBinds(leaf, part.Label) && w.stretch(leaf, part.Label, tree) > 1+drift {
		return "has a user limit from a template, which rises with its guarantee"
	}
	return ""
}

// auditLimits names a limit that is tighter or looser than the operator's.
func (b *Baseline) auditLimits(leaf *queues.Queue, tree *queues.Tree) string {
	if !leaf.Leaf {
		return ""
	}
	var limits []limitValue
	if b.hasOwnLimits(leaf) {
		limits = b.compareLimits(leaf, tree)
	}
	// The first version of fairlead raised this one.
	amProperty := queues.PropAMPercent
	if b.snap.Scheduler == queues.Fair {
		amProperty = queues.PropAMShare
	}
	const home = yarnclient.DefaultPartition
	limits = append(limits, limitValue{amProperty, tree.Get(leaf.Path).Limits(home).AMFraction, b.limits[home][leaf].AMFraction})
	for _, limit := range limits {
		if limit.differs(drift) {
			return fmt.Sprintf("has %s %g where %g keeps the operator's limit", limit.property, limit.actual, limit.expected)
		}
	}
	return ""
}
