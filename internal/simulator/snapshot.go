package simulator

import (
	"fmt"
	"maps"
	"math"
	"time"

	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// modelledVersion is the Hadoop release whose schedulers the engine follows.
const modelledVersion = "3.4.2"

// Snapshot is what an observer of the ResourceManager would see now. It shares nothing with the cluster.
func (c *Cluster) Snapshot() *snapshot.Snapshot {
	snap := &snapshot.Snapshot{
		Time:      c.config.Start.Add(c.now),
		Info:      yarnclient.Info{ID: c.config.Start.UnixMilli(), Version: c.config.Version, StartedOn: c.config.Start},
		Scheduler: c.config.Scheduler,
		Site:      snapshot.Site{Store: "memory", MemoryOnly: c.config.MemoryOnly, MinAllocation: *c.config.MinAllocation},
		Settings:  maps.Clone(c.settings),
		Nodes:     make([]yarnclient.Node, len(c.nodes)),
		Apps:      make([]yarnclient.App, 0, c.liveApps),
		Plugin:    c.PluginStatus(),
	}
	if c.config.Scheduler == queues.Fair {
		snap.Site.Store, snap.Site.NoLabels = "file", "the Fair Scheduler ignores node labels"
	}
	for i, n := range c.nodes {
		used := n.total
		used.sub(&n.free)
		snap.Nodes[i] = yarnclient.Node{
			ID: n.id, Rack: "/default-rack", State: yarnclient.Running, Label: n.partition.name,
			Total: c.names.resources(&n.total), Used: c.names.resources(&used),
		}
	}
	for _, p := range c.partitions[1:] {
		if p.exists {
			snap.Labels = append(snap.Labels, yarnclient.Label{Name: p.name, Exclusive: p.exclusive})
		}
	}
	c.describeQueue(snap, c.queues[0])
	return snap
}

// describeQueue adds a subtree and its applications, and returns what it has pending in each partition.
func (c *Cluster) describeQueue(snap *snapshot.Snapshot, q *queue) []vector {
	at := len(snap.Queues)
	snap.Queues = append(snap.Queues, yarnclient.Queue{Path: q.path, Leaf: q.leaf, Stopped: q.rules.stopped, Dynamic: q.dynamic})
	if q.leaf && c.config.Scheduler == queues.Capacity {
		if snap.Queues[at].UserLimitFactor = q.rules.userFactor; math.IsInf(q.rules.userFactor, 1) {
			snap.Queues[at].UserLimitFactor = -1
		}
	}
	pending := make([]vector, len(q.parts))
	for _, child := range q.children {
		for p, amount := range c.describeQueue(snap, child) {
			pending[p].add(&amount)
		}
	}
	for _, a := range q.apps {
		snap.Apps = append(snap.Apps, c.describeApp(a))
		for _, k := range a.asks {
			pending[k.partition.index].addTimes(&k.size, k.pending)
		}
	}
	for _, p := range c.partitions {
		if p.exists {
			snap.Queues[at].Partitions = append(snap.Queues[at].Partitions, c.describeUsage(q, p, &pending[p.index]))
		}
	}
	return pending
}

func (c *Cluster) describeUsage(q *queue, p *partition, pending *vector) yarnclient.QueueUsage {
	part, resources := &q.parts[p.index], c.names.resources
	used := part.used
	if c.reservationsAreUse() {
		used.sub(&part.reserved)
	}
	usage := yarnclient.QueueUsage{
		Partition: p.name, Used: resources(&used), Pending: resources(pending), Reserved: resources(&part.reserved),
		AMUsed: resources(&part.masters), Guaranteed: resources(&part.guaranteed), Ceiling: resources(&part.ceiling),
	}
	if q.leaf {
		limit := c.scheduler.masterLimit(q, p)
		usage.AMLimit = resources(&limit)
	}
	return usage
}

func (c *Cluster) describeApp(a *app) yarnclient.App {
	if a.id == "" {
		a.id = fmt.Sprintf("application_%d_%04d", c.config.Start.UnixMilli(), a.number)
	}
	app := yarnclient.App{
		ID: a.id, User: a.user.name, Queue: a.leaf.path, Started: c.config.Start.Add(a.job.Submit),
		Unmanaged: a.master == nil, Waiting: !a.admitted || a.master != nil && a.masterNode == nil,
		Used: c.names.resources(&a.used),
	}
	if a.job.Label != nil {
		app.Label = new(*a.job.Label)
	}
	if a.master != nil {
		app.MasterLabel, app.MasterLimited = a.masterLabel.name, app.Waiting && c.scheduler.masterLimited(a)
	}
	startSum := 0.0
	for _, k := range a.asks {
		if k.pending > 0 {
			request := yarnclient.Request{Size: c.names.resources(&k.size), Count: k.pending, Partition: k.partition.name}
			app.Requests = append(app.Requests, request)
		}
		if !k.master() {
			app.Containers += k.running
			startSum += k.startSum
		}
	}
	if app.Containers > 0 {
		// The mean age stands in for the median, which would take a pass over every container.
		app.ContainerAge = max(0, c.now-time.Duration(startSum/float64(app.Containers)*float64(time.Second)))
	}
	if a.masterNode != nil {
		app.Containers++
	}
	return app
}
