package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"fairlead/internal/amount"
	"fairlead/internal/console"
	"fairlead/internal/deadline"
	"fairlead/internal/hints"
	"fairlead/internal/report"
	"fairlead/queues"
	"fairlead/yarnclient"
)

func (c *Cluster) explainApp(app *yarnclient.App) Part {
	row, planned := c.row(app.Queue, partitionOf(app))
	if !planned {
		row, planned = c.row(app.Queue, yarnclient.DefaultPartition)
	}
	if !planned {
		return Part{Binding: Unknown, Headline: app.ID + " is in " + app.Queue + ", which the plan does not cover.", Reasons: []string{c.plan.Reason}}
	}
	part := Part{Queue: row, Resource: row.busy().Dominant}
	part.becausef("It was submitted to %s by %s.", app.Queue, app.User)
	if app.Containers > 0 {
		part.becausef("It holds %s: %s in all.", console.Count(app.Containers, "container"), amount.Describe(app.Used))
	}
	for _, request := range app.Requests[:min(len(app.Requests), 3)] {
		part.becausef("It asks for %s of %s.", console.Count(request.Count, "more container"), amount.Describe(request.Size))
	}
	part.Headline = app.ID + " " + c.whyItWaits(&part, app) + "."
	c.addDeadline(&part, app)
	return part
}

// partitionOf is the operator's partition in which the application waits, or else runs.
func partitionOf(app *yarnclient.App) string {
	label := app.MasterLabel
	if len(app.Requests) > 0 {
		label = app.Requests[0].Partition
	} else if app.Label != nil {
		label = *app.Label
	}
	return queues.PartitionOf(label)
}

// whyItWaits goes from the causes that are the application's own to those of its queue.
func (c *Cluster) whyItWaits(part *Part, app *yarnclient.App) string {
	oversized := slices.IndexFunc(app.Requests, func(r yarnclient.Request) bool { return !c.fitsSomeNode(r) })
	switch {
	case app.Hidden:
		part.Binding = Unknown
		part.remedyf("Let fairlead's user view it (yarn.admin.acl), or explain %s instead.", app.Queue)
		return "is hidden by access control lists, so its requests cannot be seen"
	case oversized >= 0:
		part.Binding = NodeSize
		c.prescribe(part, "oversized-containers", app.ID, "Resubmit it with smaller containers, or add a node that large.")
		return "waits for a container of " + amount.Describe(app.Requests[oversized].Size) + ", and no node that it may use is that large"
	case app.MasterLimited:
		part.Binding = MasterLimit
		c.prescribeMasters(part)
		return "cannot start, because " + app.Queue + " has reached its limit on masters"
	case len(app.Requests) == 0 && app.Waiting:
		part.Binding = Unknown
		part.remedyf("If this lasts, look at the limits on running applications, and at the diagnostics in yarn application -status.")
		return "has not started, and has yet to ask for a container"
	case len(app.Requests) == 0:
		part.Binding = Demand
		return "is not waiting: it has all that it asks for"
	case c.userIsAtLimit(part.Queue, app):
		c.atUserLimit(part)
		return "waits because its user, " + app.User + ", has reached the queue's limit for one user"
	case slices.ContainsFunc(app.Requests, func(r yarnclient.Request) bool { return r.Strict }):
		part.Binding = Locality
		part.remedyf("Let it relax locality, or free room on the hosts that it names.")
		return "waits for room on certain hosts, and accepts no others"
	}
	return c.waitsWithQueue(part, app)
}

func (c *Cluster) waitsWithQueue(part *Part, app *yarnclient.App) string {
	queue := Part{Queue: part.Queue, Resource: part.Resource}
	why := c.explainLeaf(&queue)
	if !slices.Contains([]Binding{FairShare, Ceiling, Scheduler, Guard}, queue.Binding) {
		part.Binding = Scheduler
		part.becausef("The queue's target of %s has room for what it asks.", report.Share(part.Queue.Target))
		return "waits only for the scheduler to find it a node"
	}
	part.Binding, part.Reasons, part.Remedies = queue.Binding, append(part.Reasons, queue.Reasons...), queue.Remedies
	ahead := 0
	for i := range c.snap.Apps {
		other := &c.snap.Apps[i]
		before := other.Priority > app.Priority || other.Priority == app.Priority && other.Started.Before(app.Started)
		if before && other.Queue == app.Queue && len(other.Requests) > 0 {
			ahead++
		}
	}
	if c.plan.Plugin.IsActive() && c.hasHintedOrder(app.Queue) {
		part.becausef("The plug-in orders the queue's applications by deadline or by size, not by their start.")
	} else if ahead > 0 {
		part.becausef("The queue also has %s waiting with an earlier start or a higher priority.", console.Count(ahead, "application"))
	}
	return fmt.Sprintf("waits with its queue. %s holds %s of %s: %s", app.Queue, report.Share(part.Queue.Share), where(part.Queue), why)
}

func (c *Cluster) hasHintedOrder(path string) bool {
	h := c.plan.Hints
	if h == nil {
		return false
	}
	isShortestFirst := func(q hints.Queue) bool { return q.Path == path && q.ShortestFirst }
	return slices.ContainsFunc(h.Partitions, func(p hints.Partition) bool { return slices.ContainsFunc(p.Queues, isShortestFirst) }) ||
		slices.ContainsFunc(c.snap.Apps, func(app yarnclient.App) bool {
			return app.Queue == path && app.Tagged != nil && slices.Contains(h.Applications, app.ID)
		})
}

func (c *Cluster) fitsSomeNode(request yarnclient.Request) bool {
	size := c.facts.Space.Vector(request.Size)
	for name := range request.Size.Other {
		if len(c.facts.Space) > 1 && !slices.Contains(c.facts.Space, name) {
			return false
		}
	}
	return slices.ContainsFunc(c.snap.Nodes, func(node yarnclient.Node) bool {
		open := c.snap.Scheduler == queues.Fair || queues.PartitionOf(node.Label) == queues.PartitionOf(request.Partition) ||
			request.Partition == yarnclient.DefaultPartition && slices.Contains(c.snap.Labels, yarnclient.Label{Name: node.Label})
		return open && node.State == yarnclient.Running && size.FitsIn(c.facts.Space.Vector(node.Total))
	})
}

func (c *Cluster) userIsAtLimit(row Row, app *yarnclient.App) bool {
	held := c.facts.Space.Vector(app.Requests[0].Size)
	for i := range c.snap.Apps {
		if other := &c.snap.Apps[i]; other.User == app.User && other.Queue == app.Queue && partitionOf(other) == row.Partition {
			c.facts.Space.AddTo(held, 1, other.Used)
		}
	}
	limit := row.busy().UserCap
	return limit > 0 && limit < 1 && held.ShareOf(row.partition.Size) > limit
}

func (c *Cluster) addDeadline(part *Part, app *yarnclient.App) {
	i := slices.IndexFunc(c.plan.Deadlines, func(s deadline.Status) bool { return s.App == app.ID })
	if i < 0 {
		return
	}
	status := c.plan.Deadlines[i]
	if !status.Due.IsZero() {
		part.becausef("It is due at %s, and its outlook is %s.", status.Due.Format(time.RFC3339), status.Outlook)
	}
	if status.Note != "" {
		part.becausef("On its tags: %s.", strings.TrimSuffix(status.Note, "."))
	}
}
