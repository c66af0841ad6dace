package simulator

import (
	"math"
	"slices"
	"time"

	"fairlead/yarnclient"
)

// ask is an application's request for containers of one size.
type ask struct {
	app *app
	// tasks is nil for a master.
	tasks     *Tasks
	size      vector
	partition *partition

	pending, running, started int
	// backlog is the number that endless tasks of unbounded parallelism keep asking for.
	backlog  int
	startSum float64

	reservations   []*node
	reReservations int
	// missed counts offers since the last grant in the default partition; it must reach the number of nodes
	// before the request may borrow a labelled one.
	missed int
}

func (k *ask) master() bool { return k.tasks == nil }

func (k *ask) nextDuration() time.Duration {
	t := k.tasks
	switch {
	case len(t.Durations) > 0:
		return t.Durations[k.started%len(t.Durations)]
	case t.Longest > t.Shortest:
		return t.Shortest + time.Duration(k.app.random.Int64N(int64(t.Longest-t.Shortest)))
	default:
		return t.Shortest
	}
}

// wanted is the number of containers that the application would ask for now.
func (k *ask) wanted() int {
	wanted := k.backlog
	if k.tasks.Count != Endless {
		wanted = k.tasks.Count - k.started
	} else if k.tasks.Parallel > 0 {
		wanted = math.MaxInt
	}
	if k.tasks.Parallel > 0 {
		wanted = min(wanted, k.tasks.Parallel-k.running)
	}
	return wanted
}

func (c *Cluster) newAsk(a *app, tasks *Tasks) *ask {
	size := a.job.Master
	if tasks != nil {
		size = tasks.Size
	}
	k := &ask{app: a, tasks: tasks, partition: c.partitions[0]}
	k.size, _ = c.normalize(size)
	// A backlog as large as the cluster always outnumbers its own reservations and is never demand-limited.
	k.backlog = int(math.Ceil(1/max(c.calc.share(&k.size, &c.total), 1e-7))) + len(c.nodes)
	return k
}

// resend brings a request up to date. Only now does it take on the queue's current default label.
func (c *Cluster) resend(k *ask) {
	a, p, wanted := k.app, k.partition, k.wanted()
	if a.gone {
		return
	}
	if wanted > 0 && (!p.exists || p.name != a.label() || !a.leaf.parts[p.index].accessible) {
		if p, a.outcome.Failure = c.partitionFor(a); p == nil {
			c.leave(a, Failed)
			return
		}
	}
	c.setPending(k, p, wanted)
}

func (c *Cluster) setPending(k *ask, p *partition, count int) {
	if p == k.partition && count == k.pending {
		return
	}
	a := k.app
	for q := a.leaf; q != nil; q = q.parent {
		q.parts[k.partition.index].pending -= k.pending
		q.parts[p.index].pending += count
	}
	a.pending += count - k.pending
	c.requests++
	k.partition, k.pending = p, count
	a.leaf.setAsking(a, a.admitted && a.pending > 0)
	c.stir()
}

func (k *ask) complete() bool { return k.running == 0 && k.started == k.tasks.Count }

// normalize rounds a request as the scheduler does. It reports false for a resource that no node has.
func (c *Cluster) normalize(size yarnclient.Resources) (v vector, known bool) {
	v, known = c.names.vector(size)
	for i, least := range c.minAllocation {
		v[i] = max(v[i], least)
	}
	v.roundUp(&c.minAllocation)
	return v, known
}

func (c *Cluster) fitsANode(size yarnclient.Resources) bool {
	v, known := c.normalize(size)
	return known && slices.ContainsFunc(c.shapes, func(shape vector) bool { return c.calc.fits(&v, &shape) })
}
