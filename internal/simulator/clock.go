package simulator

import (
	"container/heap"
	"math"
	"time"
)

const never = time.Duration(math.MaxInt64)

// clock merges three streams of events: timers, containers that end, and heartbeats, which come round in a fixed order.
type clock struct {
	now    time.Duration
	timers timers
	set    int

	ring     []*node
	turn     int
	gap      time.Duration
	nextBeat time.Duration
	// quiet counts the heartbeats since anything changed. After a full round of them, the rest can be skipped.
	quiet int
	// refused lists nodes for which the Fair Scheduler has found no use since anything changed.
	refused []*node

	finishing finishing
}

type timer struct {
	at     time.Duration
	order  int
	action func()
}

type timers []timer

func (t timers) Len() int      { return len(t) }
func (t timers) Swap(i, j int) { t[i], t[j] = t[j], t[i] }
func (t timers) Less(i, j int) bool {
	return t[i].at < t[j].at || t[i].at == t[j].at && t[i].order < t[j].order
}
func (t *timers) Push(x any) { *t = append(*t, x.(timer)) }
func (t *timers) Pop() any {
	last := (*t)[len(*t)-1]
	*t = (*t)[:len(*t)-1]
	return last
}

// Now is the time since the simulation began.
func (c *clock) Now() time.Duration { return c.now }

// At runs action at the given time, after any that were set earlier for the same time.
func (c *clock) At(at time.Duration, action func()) {
	c.set++
	heap.Push(&c.timers, timer{max(at, c.now), c.set, action})
}

// stir notes that the next heartbeats may turn out differently from the last.
func (c *clock) stir() { c.quiet, c.refused = 0, c.refused[:0] }

func (c *clock) nextTimer() time.Duration {
	if len(c.timers) == 0 {
		return never
	}
	return c.timers[0].at
}

func (c *clock) nextWake() time.Duration { return min(c.nextTimer(), c.finishing[0].nextFinish) }

// Advance runs the simulation for the given time. At equal times, containers end first and nodes report last.
func (c *Cluster) Advance(d time.Duration) {
	end := c.now + d
	for {
		wake := c.nextWake()
		c.beatUntil(min(wake-1, end))
		switch n := c.finishing[0]; {
		case c.nextWake() < wake:
			// A heartbeat has started something that is due sooner.
		case wake > end:
			c.now = end
			return
		case n.nextFinish == wake:
			c.now = wake
			c.reap(n)
		default:
			c.now = wake
			heap.Pop(&c.timers).(timer).action()
		}
	}
}

// beatUntil runs the heartbeats up to the limit, stopping early if one of them makes something due before it.
func (c *Cluster) beatUntil(limit time.Duration) {
	for c.nextBeat <= limit {
		if c.quiet >= len(c.ring) {
			beats := int((limit-c.nextBeat)/c.gap) + 1
			c.nextBeat += time.Duration(beats) * c.gap
			c.turn = (c.turn + beats) % len(c.ring)
			return
		}
		n := c.ring[c.turn]
		c.now = c.nextBeat
		c.nextBeat += c.gap
		if c.turn++; c.turn == len(c.ring) {
			c.turn = 0
		}
		c.quiet++
		if c.scheduler.offer(n); c.quiet == 0 && c.nextWake() <= limit {
			return
		}
	}
}

// finishing is a heap of all nodes by the end of their next container. It is written out because it is the
// engine's hottest path.
type finishing []*node

// set changes the time at which a node's next container ends.
func (h finishing) set(n *node, next time.Duration) {
	n.nextFinish = next
	i := n.heapIndex
	for ; i > 0 && next < h[(i-1)/2].nextFinish; i = (i - 1) / 2 {
		h[i] = h[(i-1)/2]
		h[i].heapIndex = i
	}
	for child := 2*i + 1; child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && h[child+1].nextFinish < h[child].nextFinish {
			child++
		}
		if next <= h[child].nextFinish {
			break
		}
		h[i] = h[child]
		h[i].heapIndex, i = i, child
	}
	h[i], n.heapIndex = n, i
}
