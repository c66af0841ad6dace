package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fairlead/internal/console"
	"fairlead/internal/planner"
	"fairlead/internal/report"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// near is the fraction of a target or a limit that counts as having reached it.
const near = 0.95

func (c *Cluster) explainQueue(row Row) Part {
	part := Part{Queue: row, Resource: row.busy().Dominant, Shapes: c.hint(row).Shapes}
	var why string
	switch {
	case row.Demand == 0 && row.Share == 0 && row.busy().Pending.IsZero():
		part.Binding, part.Headline = Idle, fmt.Sprintf("%s is idle in %s.", row.Name, where(row))
		part.becausef("Nothing runs or waits in it. It is entitled to %s as soon as it has work.", report.Share(row.Entitlement))
	case row.Leaf:
		why = c.explainLeaf(&part)
	default:
		why = c.explainParent(&part)
	}
	if why != "" {
		part.Headline = fmt.Sprintf("%s holds %s of %s: %s.", row.Name, report.Share(row.Share), where(row), why)
	}
	if slices.ContainsFunc(c.snap.Queues, func(q yarnclient.Queue) bool { return q.Path == row.Name && q.Stopped }) {
		part.becausef("It is stopped, so it takes no new applications.")
	}
	return part
}

func where(row Row) string {
	if row.Partition == yarnclient.DefaultPartition {
		return "the cluster"
	}
	return "partition " + row.Partition
}

func (p *Part) figures() {
	row := p.Queue
	p.becausef("%s is entitled to %s, can use %s, and has a target of %s.", row.Name, report.Share(row.Entitlement), report.Share(row.Demand), report.Share(row.Target))
}

func (c *Cluster) explainParent(part *Part) string {
	row := part.Queue
	part.Binding = Children
	part.figures()
	var neediest Row
	for _, leaf := range c.Rows {
		below := leaf.Leaf && leaf.Partition == row.Partition && strings.HasPrefix(leaf.Name, row.Name+".")
		if below && leaf.Demand-leaf.Share > neediest.Demand-neediest.Share {
			neediest = leaf
		}
	}
	if neediest.Leaf {
		part.becausef("%s has the most unmet demand under it; explain that queue to see why.", neediest.Name)
	}
	if capped, found := c.cappedAncestor(row, row.queue); found {
		return c.atCeiling(part, capped)
	}
	return "that is what the queues under it hold together"
}

// explainLeaf finds what sets the target, and then whether the queue gets that far.
func (c *Cluster) explainLeaf(part *Part) string {
	row, busy := part.Queue, part.Queue.busy()
	part.figures()
	if !busy.Container.IsZero() {
		part.becausef("Its containers average %s, so its share is measured in %s.", c.facts.Space.Describe(busy.Container), resourceName(busy.Dominant))
	}
	why := c.explainTarget(part)
	if busy.Misfits > 0 {
		part.becausef("No node is large enough for %s that it asks for. Those do not count as demand.", console.Count(busy.Misfits, "container"))
		c.prescribe(part, "oversized-containers", row.Name, "Ask for smaller containers, or add larger nodes.")
		if part.Binding == Demand {
			part.Binding, why = NodeSize, "the rest of what it asks for fits no node"
		}
	}
	if busy.HeldMasters > 0 {
		part.becausef("The limit on masters keeps %s from starting, which no share can lift.", console.Count(busy.HeldMasters, "application"))
		c.prescribeMasters(part)
		if part.Binding == Demand {
			part.Binding, why = MasterLimit, "its limit on masters holds applications back"
		}
	}
	unit := busy.Container.ShareOf(row.partition.Size)
	switch {
	case !busy.Pending.IsZero() && row.Share < near*row.Target && row.Share+unit <= row.Target*1.001:
		return c.explainShortfall(part)
	case row.Share > row.Target/near+unit && row.Target > 0:
		part.becausef("It holds more than its target for now. fairlead kills nothing, so any excess goes only as containers finish.")
	}
	return why
}

func (c *Cluster) explainTarget(part *Part) string {
	row := part.Queue
	// Demand stops at the whole partition, so a queue that has it all may still be waiting.
	contended := strings.HasPrefix(row.Limit, planner.LimitFairShare) || row.Demand >= 1 && !row.busy().Pending.IsZero()
	capped, underCeiling := c.cappedAncestor(row, row.queue.Parent)
	switch {
	case c.plan.Verdict == planner.Recovering:
		part.Binding = Guard
		part.becausef("%s", c.plan.Reason)
		return "fairlead sets no targets until the cluster has recovered"
	case row.Limit == planner.LimitUsers:
		c.atUserLimit(part)
		return "its users are at their limit"
	case underCeiling && (contended || row.Limit == planner.LimitCeiling):
		return c.atCeiling(part, capped)
	case row.Limit == planner.LimitCeiling:
		return c.atCeiling(part, row)
	case contended:
		return c.atFairShare(part)
	case row.Limit == planner.LimitApps:
		part.Binding = MasterLimit
		part.remedyf("Raise max-parallel-apps, or maxRunningApps on the Fair Scheduler, for the queue, its parents or the user.")
		return "a limit on running applications holds some back"
	case row.Limit == planner.LimitForecast:
		part.becausef("Its target is raised for demand that the forecast expects soon.")
	}
	part.Binding = Demand
	return "it gets all that it asks for"
}

// cappedAncestor finds the highest queue, from a given one up, whose subtree's target has reached its ceiling.
func (c *Cluster) cappedAncestor(row Row, from *queues.Queue) (capped Row, found bool) {
	for q := from; q != nil; q = q.Parent {
		ceiling := q.Ceiling(row.Partition)
		if above, ok := c.row(q.Path, row.Partition); ok && ceiling < 1 && above.Target >= 0.99*ceiling {
			capped, found = above, true
		}
	}
	return capped, found
}

func (c *Cluster) atCeiling(part *Part, capped Row) string {
	part.Binding = Ceiling
	part.becausef("%s may hold at most %s, however idle the other queues are.", capped.Name, report.Share(capped.queue.Ceiling(capped.Partition)))
	if c.snap.Scheduler == queues.Fair {
		part.remedyf("Raise maxResources of %s in the allocation file.", capped.Name)
	} else {
		part.remedyf("Raise %s%s.%s.", queues.CapacityPrefix, capped.Name, queues.InPartition(capped.Partition, "maximum-capacity"))
	}
	return "the maximum capacity of " + capped.Name + " allows no more"
}

func (c *Cluster) atUserLimit(part *Part) {
	part.Binding = UserLimit
	part.becausef("One user may hold at most %s in %s, even beside idle nodes.", report.Share(part.Queue.busy().UserCap), part.Queue.Name)
	c.prescribe(part, "user-limit", part.Queue.Name, "Raise the "+queues.PropUserFactor+" of "+part.Queue.Name+".")
}

func (c *Cluster) prescribeMasters(part *Part) {
	setting := queues.PropAMPercent
	if c.snap.Scheduler == queues.Fair {
		setting = "maxAMShare"
	}
	c.prescribe(part, "master-limit", part.Queue.Name, "Raise the "+setting+" of "+part.Queue.Name+", or wait for an application there to end.")
}

func (c *Cluster) atFairShare(part *Part) string {
	const named = 3
	row := part.Queue
	part.Binding = FairShare
	rivals := slices.DeleteFunc(slices.Clone(c.Rows), func(r Row) bool {
		return !r.Leaf || r.Partition != row.Partition || r.Name == row.Name || r.Target == 0
	})
	slices.SortStableFunc(rivals, func(a, b Row) int { return cmp.Compare(b.Target, a.Target) })
	var largest []string
	for _, r := range rivals[:min(named, len(rivals))] {
		largest = append(largest, r.Name+" "+report.Share(r.Target))
	}
	if len(rivals) == 0 {
		part.becausef("No other queue competes with it.")
		part.remedyf("Add nodes, or size the containers to fill the nodes more evenly.")
		return "the nodes hold no more of its containers"
	}
	part.becausef("The %s policy divides the nodes between it and %s. The largest targets: %s.",
		c.plan.Policy, console.Count(len(rivals), "other busy queue"), strings.Join(largest, ", "))
	part.remedyf("A larger entitlement would raise its target, at the other queues' cost.")
	part.remedyf("Trimming the %s of its containers would let more of them run in the same share.", resourceName(part.Resource))
	return "other queues want the rest, and its fair share is " + report.Share(row.Target)
}

// explainShortfall says what stands between a waiting queue and its target.
func (c *Cluster) explainShortfall(part *Part) string {
	row := part.Queue
	part.Binding = Scheduler
	why := "the scheduler gives it less than its target of " + report.Share(row.Target)
	var first string
	switch helped := row.Predicted > row.Share/near; {
	case slices.Contains([]planner.Verdict{planner.Cooldown, planner.BackOff, planner.Frozen}, c.plan.Verdict):
		part.Binding, why = Guard, why+", and a guard holds fairlead's change back"
		first = "Wait for the guard to lift."
	case c.plan.Plugin.IsActive():
		first = "The plug-in steers towards the targets as containers finish. It kills none, and holds a request back only briefly."
	case c.plan.Plugin.IsUsable():
		first = "The plug-in has no hints in force. fairlead apply or run --apply sends them."
	case c.snap.Site.ReadOnly != "":
		first = "Let fairlead write: " + c.snap.Site.ReadOnly
	case helped && len(c.plan.Steps) > 0:
		first = fmt.Sprintf("The plan should take it to %s (predicted), once fairlead apply or run --apply has written it.", report.Share(row.Predicted))
	case helped:
		first = fmt.Sprintf("The present settings should take it to %s (predicted) as containers finish.", report.Share(row.Predicted))
	default:
		first = "Containers that divide the nodes more evenly would leave less of them stranded."
		if c.snap.Scheduler == queues.Capacity && c.plan.Plugin == nil {
			part.Remedies = slices.Insert(part.Remedies, 0, "Weights cannot choose nodes, but the plug-in can; fairlead doctor says what it would gain here.")
		}
	}
	part.becausef("fairlead's verdict is %q. %s", c.plan.Verdict, c.plan.Reason)
	if held := row.busy().Held; held != "" && !c.plan.Plugin.IsUsable() {
		part.becausef("Its guarantee is left as it is: %s.", held)
	}
	part.Remedies = slices.Insert(part.Remedies, 0, first)
	return why
}

// prescribe gives the doctor's exact fix for a queue or application if it has one, and otherwise the general one.
func (c *Cluster) prescribe(part *Part, check, subject, general string) {
	for _, finding := range c.findings() {
		i := slices.IndexFunc(finding.Fixes, func(fix string) bool {
			return strings.Contains(fix, queues.CapacityPrefix+subject+".") || strings.Contains(fix, " "+subject+" ")
		})
		if finding.Check == check && i >= 0 {
			fix := finding.Fixes[i]
			general = strings.ToUpper(fix[:1]) + fix[1:] + "."
			break
		}
	}
	part.remedyf("%s", general)
}

func resourceName(resource string) string {
	if resource == yarnclient.Memory {
		return "memory"
	}
	return resource
}
