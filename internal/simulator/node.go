package simulator

import (
	"slices"
	"time"
)

type partition struct {
	name      string
	index     int
	exists    bool
	exclusive bool
	total     vector
}

// partition returns nil for a label that does not exist.
func (c *Cluster) partition(name string) *partition {
	for _, p := range c.partitions {
		if p.exists && p.name == name {
			return p
		}
	}
	return nil
}

type node struct {
	nextFinish time.Duration
	heapIndex  int
	// reserved is the request that has first call on the node. Nothing else starts there meanwhile.
	reserved   *ask
	partition  *partition
	free       vector
	containers []container
	total      vector
	id         string
	// refusal runs while the plug-in keeps the node for a request that has not taken it.
	refusal stopwatch
}

type container struct {
	ask           *ask
	start, finish time.Duration
}

// start gives a request one container on a node.
func (c *Cluster) start(k *ask, n *node) {
	finish := never
	if !k.master() {
		finish = c.noticed(k.app, k.nextDuration())
	}
	n.containers = append(n.containers, container{k, c.now, finish})
	if finish < n.nextFinish {
		c.finishing.set(n, finish)
	}
	n.free.sub(&k.size)
	c.charge(k.app, n.partition, &k.size)
	k.app.used.add(&k.size)
	k.app.leaf.meter.begin(&k.size, c.now)
	c.events++
	c.recordAllocation(k, n)
	c.granted(k, n)
}

// noticed is when the scheduler hears that a task which is granted now has ended. The application learns of the
// grant at its next heartbeat. The end is reported at a heartbeat of the application, or of the node.
func (c *Cluster) noticed(a *app, length time.Duration) time.Duration {
	inBeats := func(d, period time.Duration) time.Duration { return max(period, (d + period - 1).Truncate(period)) }
	pickup := a.period - (c.now-a.job.Submit)%a.period
	if a.job.Releases {
		return c.now + pickup + inBeats(length, a.period)
	}
	if a.master != nil {
		length += pickup
	}
	return c.now + inBeats(length, c.gap*time.Duration(len(c.ring)))
}

func (c *Cluster) end(ended container, n *node) {
	k := ended.ask
	n.free.add(&k.size)
	c.refund(k.app, n.partition, &k.size)
	k.app.used.sub(&k.size)
	k.app.leaf.meter.end(&k.size, c.now)
	k.running--
	c.lastBusy = max(c.lastBusy, c.now)
	k.startSum -= ended.start.Seconds()
	c.events++
}

// reap ends a node's containers that are due.
func (c *Cluster) reap(n *node) {
	var buffer [8]*ask
	finished := buffer[:0]
	next := never
	for i := 0; i < len(n.containers); {
		if held := n.containers[i]; held.finish <= c.now {
			last := len(n.containers) - 1
			n.containers[i], n.containers = n.containers[last], n.containers[:last]
			c.end(held, n)
			finished = append(finished, held.ask)
		} else {
			next = min(next, held.finish)
			i++
		}
	}
	c.finishing.set(n, next)
	for _, k := range finished {
		c.taskFinished(k)
	}
}

// evict ends all of an application's containers on a node.
func (c *Cluster) evict(a *app, n *node) {
	next := never
	n.containers = slices.DeleteFunc(n.containers, func(held container) bool {
		if held.ask.app == a {
			c.end(held, n)
			return true
		}
		next = min(next, held.finish)
		return false
	})
	c.finishing.set(n, next)
}

// reserve holds a node for a request that does not fit there yet. The Capacity Scheduler counts that as use.
func (c *Cluster) reserve(k *ask, n *node) {
	n.reserved, k.reservations, k.reReservations = k, append(k.reservations, n), 0
	if c.reservationsAreUse() {
		c.charge(k.app, n.partition, &k.size)
	}
	for q := k.app.leaf; q != nil; q = q.parent {
		q.parts[n.partition.index].reserved.add(&k.size)
	}
	c.stir()
}

func (c *Cluster) unreserve(n *node) {
	k := n.reserved
	n.reserved = nil
	i := slices.Index(k.reservations, n)
	k.reservations = slices.Delete(k.reservations, i, i+1)
	if c.reservationsAreUse() {
		c.refund(k.app, n.partition, &k.size)
	}
	for q := k.app.leaf; q != nil; q = q.parent {
		q.parts[n.partition.index].reserved.sub(&k.size)
	}
	c.stir()
}

func (c *Cluster) reservationsAreUse() bool {
	_, capacity := c.scheduler.(*capacityScheduler)
	return capacity
}

// relabel moves a node, with all that runs on it, to another partition. A reservation there is dropped.
func (c *Cluster) relabel(n *node, to *partition) {
	if n.reserved != nil {
		c.unreserve(n)
	}
	from := n.partition
	for _, held := range n.containers {
		a := held.ask.app
		c.refund(a, from, &held.ask.size)
		c.charge(a, to, &held.ask.size)
		if held.ask.master() {
			a.countMaster(-1)
			a.masterCharge = to
			a.countMaster(1)
		}
	}
	from.total.sub(&n.total)
	to.total.add(&n.total)
	n.partition = to
}
