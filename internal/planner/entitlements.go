package planner

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"fairlead/internal/overlay"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// guaranteeTolerance is the relative difference below which two guarantees count as equal.
const guaranteeTolerance = 0.005

// FindBlockers lists what the options ask for that the cluster cannot be given, and any conflict in its settings.
func FindBlockers(snap *snapshot.Snapshot, opts Options) ([]string, error) {
	c, err := newCluster(snap, opts)
	if err != nil {
		return nil, err
	}
	if c.base.Conflict != nil {
		c.blockers = append(c.blockers, c.base.Conflict.Error())
	}
	return c.blockers, nil
}

// readBaseline applies the configured entitlements that can be honoured, and lists the others in c.blockers.
func (c *cluster) readBaseline(sizes map[string]yarnclient.Resources) (err error) {
	wishes := overlay.Wishes{Entitlements: map[string]float64{}, Excluded: map[string]bool{}}
	for path, options := range c.opts.Queues {
		wishes.Excluded[path] = options.Exclude
		if options.Entitlement != nil {
			wishes.Entitlements[path] = *options.Entitlement
		}
	}
	if c.base, err = overlay.NewBaseline(c.snap, c.space, sizes, wishes); err != nil {
		return err
	}
	c.entitlements = wishes.Entitlements
	c.checkQueueOptions()
	if configuredCount := len(c.entitlements); c.dropInfeasibleEntitlements() < configuredCount {
		c.base, err = overlay.NewBaseline(c.snap, c.space, sizes, wishes)
	}
	return err
}

// checkQueueOptions finds options that could have no effect.
func (c *cluster) checkQueueOptions() {
	for _, path := range slices.Sorted(maps.Keys(c.opts.Queues)) {
		options, q, parent := c.opts.Queues[path], c.base.Tree.Get(path), c.base.Tree.Get(queues.ParentPath(path))
		switch {
		case q == nil && (options.Entitlement != nil || parent == nil || !parent.CreatesQueues()):
			c.blockers = append(c.blockers, "the scheduler has no queue "+path)
		case q != nil && q.Leaf && options.Policy != "":
			c.blockers = append(c.blockers, fmt.Sprintf("%s is a leaf, and policy %s can only divide a parent among its children", path, options.Policy))
		}
	}
}

// dropInfeasibleEntitlements removes from c.entitlements those that cannot be written, and counts the rest.
func (c *cluster) dropInfeasibleEntitlements() int {
	rejectedParents := map[string]bool{}
	for _, q := range c.base.Tree.All()[1:] {
		entitlement, maximum := c.base.Entitlement(q, unlabelled), q.Ceiling(unlabelled)
		if len(c.entitlements) == 0 || isSameGuarantee(entitlement, q.Guarantee(unlabelled)) {
			continue
		}
		_, isConfigured := c.entitlements[q.Path]
		// Hadoop 3.3 also refuses a sibling that the remainder takes past its maximum.
		isCapped := isConfigured || c.snap.Scheduler == queues.Capacity && c.base.Tree.Before34()
		switch {
		case isConfigured && c.riskOfKills():
			c.blockers = append(c.blockers, fmt.Sprintf("preemption is on, so changing the guarantee of %s could kill containers "+
				"(guards.allow_preemption permits that)", q.Path))
		case isCapped && entitlement > max(maximum, q.Guarantee(unlabelled))*(1+guaranteeTolerance):
			c.blockers = append(c.blockers, fmt.Sprintf("%s would be entitled to %.1f%% of the cluster, above its maximum capacity of %.1f%%",
				q.Path, 100*entitlement, 100*maximum))
		default:
			continue
		}
		rejectedParents[q.Parent.Path] = true
	}
	maps.DeleteFunc(c.entitlements, func(path string, _ float64) bool { return rejectedParents[queues.ParentPath(path)] })
	return len(c.entitlements)
}

func isSameGuarantee(a, b float64) bool { return math.Abs(a-b) <= guaranteeTolerance*max(a, b) }

// findBlocker says why no setting may be written, or is empty. A daemon that follows demand goes on without the
// options that it cannot honour, because it has to give idle queues their guarantees back.
func (c *cluster) findBlocker() string {
	switch {
	case c.base.Conflict != nil:
		return "No setting is written, because " + c.base.Conflict.Error()
	case c.opts.Following || c.opts.Freeze != "":
		return ""
	}
	return c.describeBlockers()
}

func (c *cluster) describeBlockers() string {
	if len(c.blockers) == 0 {
		return ""
	}
	return "fairlead's configuration cannot be honoured: " + listSome(c.blockers, "; ") + "."
}

// reportBlockers stops the plan if findBlocker gave a cause, and otherwise names the options that it leaves out.
func (c *cluster) reportBlockers(plan *Plan, blocker string) {
	switch cause := c.describeBlockers(); {
	case blocker != "":
		plan.Verdict, plan.Reason, plan.Steps = Blocked, blocker, nil
	case cause == "":
	case plan.Verdict == Settled || plan.Verdict == Hinting:
		plan.Verdict, plan.Reason = Blocked, cause
	default:
		plan.Alerts = append(plan.Alerts, cause)
	}
}

// listEntitlementChanges lists the guarantees that must move because the configured entitlements are not those of
// the last write.
func (c *cluster) listEntitlementChanges(entitled *proposal, memory Memory) []string {
	if maps.Equal(c.entitlements, memory.Entitlements) && len(c.live.Overlay) > 0 || len(c.entitlements)+len(memory.Entitlements) == 0 {
		return nil
	}
	return c.listGuaranteeChanges(entitled)
}

func (c *cluster) listGuaranteeChanges(p *proposal) []string {
	var changes []string
	for _, q := range p.Tree.All() {
		for _, r := range c.regions {
			if live := c.live.Tree.Get(q.Path); live != nil && !isSameGuarantee(live.Guarantee(r.name), q.Guarantee(r.name)) {
				changes = append(changes, fmt.Sprintf("%s is entitled to %.1f%% and guaranteed %.1f%%", q.Path, 100*q.Guarantee(r.name), 100*live.Guarantee(r.name)))
			}
		}
	}
	return changes
}
