package planner

import (
	"slices"

	"fairlead/internal/amount"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// load is one busy leaf in one region. Its shares are dominant shares of the region.
type load struct {
	queue  *queues.Queue
	region *region

	// used and pending come from the scheduler, and unservable is the part of pending that no share would meet.
	used, pending, unservable amount.Vector
	// amDemand is the sum of the running and pending AMs.
	amDemand amount.Vector
	// sizes are the containers that the queue is to run. queued has all tasks that wait, and queuedMasters the masters.
	sizes, queued, queuedMasters sizes
	users                        map[string]amount.Vector
	// apps counts the applications.
	apps int
	// heldMasters wait for the limit on masters, and misfits for a node large enough.
	heldMasters, misfits int
	// hasHeldApps is true if a limit on running applications holds one back.
	hasHeldApps bool
	// hidden is true if an application's requests cannot be seen.
	hidden bool
	// expected is true if a forecast has raised the demand.
	expected bool

	// demand is what the queue could use, within the operator's limits, and limit names the one that binds.
	demand float64
	limit  string
	// task is the mean container, and unit its share.
	task amount.Vector
	unit float64

	target float64
	// bias is measured share over predicted share, where they were seen to differ.
	bias float64
}

func (l *load) key() string {
	if l.region.name == unlabelled {
		return l.queue.Path
	}
	return l.queue.Path + " in " + l.region.name
}

func (l *load) share() float64 { return l.used.ShareOf(l.region.size) }

// backlogged reports whether the queue would take another container now.
func (l *load) backlogged() bool { return !l.pending.Less(l.unservable).IsZero() }

// contends reports whether the queue's target leaves some of its demand unmet.
func (l *load) contends() bool { return l.target < 0.99*l.demand }

func (r *region) load(leaf *queues.Queue) *load {
	if r.loadOf[leaf] == nil {
		r.loadOf[leaf] = &load{queue: leaf, region: r, users: map[string]amount.Vector{}, bias: 1}
	}
	return r.loadOf[leaf]
}

// measureDemand takes amounts from the scheduler, which sees everything, and their make-up from the applications.
func (c *cluster) measureDemand() {
	for _, q := range c.snap.Queues {
		leaf := c.base.Tree.Get(q.Path)
		if leaf == nil || !leaf.Leaf {
			continue
		}
		for _, usage := range q.Partitions {
			used, pending := c.space.Vector(usage.Used), c.space.Vector(usage.Pending)
			r := c.region(usage.Partition)
			if r == nil || used.IsZero() && pending.IsZero() {
				continue
			}
			l := r.load(leaf)
			l.used, l.pending = l.used.Add(used), l.pending.Add(pending)
			l.amDemand = l.amDemand.Add(c.space.Vector(usage.AMUsed))
		}
	}
	heldApps := c.findHeldApps()
	for i := range c.snap.Apps {
		if leaf := c.base.Tree.Get(c.snap.Apps[i].Queue); leaf != nil && leaf.Leaf {
			c.addApp(leaf, &c.snap.Apps[i], heldApps[&c.snap.Apps[i]])
		}
	}
	for _, r := range c.regions {
		for _, l := range r.loadOf {
			c.capDemand(l)
		}
	}
}

func (c *cluster) addApp(leaf *queues.Queue, app *yarnclient.App, isHeld bool) {
	label := leaf.DefaultLabel()
	if app.Label != nil {
		label = *app.Label
	}
	r := c.region(label)
	if r == nil {
		r = c.home()
	}
	l := r.load(leaf)
	l.apps++
	l.hidden = l.hidden || app.Hidden
	c.addForUser(l, app.User, 1, app.Used)

	asked := 0
	for _, request := range app.Requests {
		asked += request.Count
	}
	if asked == 0 && app.Containers > 0 {
		l.sizes = l.sizes.with(c.space.Vector(app.Used).Times(1/float64(app.Containers)), float64(app.Containers))
	}
	for _, request := range app.Requests {
		r := c.region(request.Partition)
		switch {
		case r == nil || request.Count == 0:
		case isHeld:
			l := r.load(leaf)
			l.unservable, l.hasHeldApps = l.unservable.Plus(float64(request.Count), c.space.Vector(request.Size)), true
		default:
			c.addRequest(r.load(leaf), app, request, float64(app.Containers)/float64(asked))
		}
	}
}

// addRequest takes the application's running containers, so many for each that waits, to be like those that wait.
func (c *cluster) addRequest(l *load, app *yarnclient.App, request yarnclient.Request, running float64) {
	size, count := c.space.Vector(request.Size), float64(request.Count)
	if !l.region.fits(size) || c.lacks(request.Size) {
		l.unservable, l.misfits = l.unservable.Plus(count, size), l.misfits+request.Count
		return
	}
	// The Capacity Scheduler counts an AM in AMUsed from its activation, and the Fair Scheduler from its allocation.
	if app.Waiting && !app.Unmanaged && (app.MasterLimited || c.snap.Scheduler == queues.Fair) {
		l.amDemand = l.amDemand.Add(size)
	}
	if app.Waiting && !app.Unmanaged && app.MasterLimited {
		l.unservable, l.heldMasters = l.unservable.Add(size), l.heldMasters+1
		return
	}
	if app.Waiting && !app.Unmanaged {
		l.queuedMasters = l.queuedMasters.with(size, count)
	} else {
		l.sizes, l.queued = l.sizes.with(size, running*count), l.queued.with(size, count)
	}
	c.addForUser(l, app.User, count, request.Size)
}

// lacks reports whether the container needs a resource that no node has, where such resources bind.
func (c *cluster) lacks(size yarnclient.Resources) bool {
	for name := range size.Other {
		if len(c.space) > 1 && !slices.Contains(c.space, name) {
			return true
		}
	}
	return false
}

func (c *cluster) addForUser(l *load, user string, count float64, size yarnclient.Resources) {
	if l.users[user] == nil {
		l.users[user] = make(amount.Vector, len(c.space))
	}
	c.space.AddTo(l.users[user], count, size)
}

// ratio is a/b, or zero where b is.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
