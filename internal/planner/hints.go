package planner

import (
	"cmp"
	"math"
	"slices"
	"time"

	"fairlead/internal/amount"
	"fairlead/internal/hints"
	"fairlead/queues"
)

// hintsMemory is what the hints of one partition take from earlier cycles.
type hintsMemory struct {
	Prices map[string]float64 `json:"prices,omitempty"`
	// ContendedSince is when demand began to exceed the partition, or zero if it does not.
	ContendedSince time.Time `json:"contended_since,omitzero"`
	Backlogged     bool      `json:"backlogged,omitempty"`
}

const (
	// deepBacklog is the pending resources, in partitions, that no passing burst reaches.
	deepBacklog = 6
	// A smaller excess is a backlog once it has lasted backlogLifetimes container lifetimes, or maxBacklogDelay if
	// that is less, and at least minBacklogIntervals.
	backlogLifetimes    = 20
	maxBacklogDelay     = time.Hour
	minBacklogIntervals = 3
	// priceExponent lowers the price of a resource that is only nearly as scarce as the scarcest.
	priceExponent = 1.5
	// priceHalfLifeIntervals is the half-life of a falling price on a full partition.
	priceHalfLifeIntervals = 4
	// maxPriceFall is the largest part of the way to a lower price that one observation covers.
	maxPriceFall = 0.5
)

// buildHints turns the targets into hints. factors are the multipliers of usage history, by queue path.
func (c *cluster) buildHints(factors map[string]float64, memory Memory) (*hints.Hints, map[string]hintsMemory) {
	result := &hints.Hints{
		Version: hints.Version, Owner: c.opts.Owner, TTLMillis: min(c.opts.HintsTTL.Milliseconds(), hints.MaxTTLMillis),
		Parameters: hints.DefaultParameters(), Partitions: []hints.Partition{},
	}
	next, queueBudget := map[string]hintsMemory{}, hints.MaxQueues
	elapsedIntervals := ratio(c.snap.Time.Sub(memory.Time).Seconds(), c.opts.Interval.Seconds())
	for _, r := range c.regions {
		previous := memory.Hints[r.name]
		current := hintsMemory{Prices: c.updatePrices(r, previous.Prices, elapsedIntervals)}
		current.ContendedSince, current.Backlogged = c.detectBacklog(r, previous)
		partition := hints.Partition{
			Name: r.name, Prices: current.Prices, Backlogged: current.Backlogged,
			Queues: keepLargestTargets(c.listQueueHints(r, factors), queueBudget),
		}
		next[r.name], result.Partitions = current, append(result.Partitions, partition)
		queueBudget -= len(partition.Queues)
	}
	return result, next
}

// detectBacklog tells a lasting backlog, in which exact shares matter, from a burst, whose jobs they would slow down.
func (c *cluster) detectBacklog(r *region, previous hintsMemory) (contendedSince time.Time, backlogged bool) {
	var pending amount.Vector
	for _, l := range r.loads {
		if l.contends() || l.demand >= 1 { // Demand is capped at the whole partition.
			pending = pending.Add(l.pending.Less(l.unservable))
		}
	}
	depth := pending.ShareOf(r.size)
	switch {
	case depth == 0:
		return time.Time{}, false
	case !c.opts.Following: // Without a cycle at every interval, one snapshot has to decide.
		return time.Time{}, depth >= 1
	}
	contendedSince = cmp.Or(previous.ContendedSince, c.snap.Time)
	lifetime := 2 * min(c.age, maxBacklogDelay) // Running containers are on average half way through.
	delay := max(min(backlogLifetimes*lifetime, maxBacklogDelay), minBacklogIntervals*c.opts.Interval)
	return contendedSince, previous.Backlogged || depth >= deepBacklog || c.snap.Time.Sub(contendedSince) >= delay
}

// listQueueHints gives a contended leaf its target, and every other leaf its weight times the contended leaves'
// mean level. An idle leaf that becomes busy is then due the fraction that its weight has among theirs.
func (c *cluster) listQueueHints(r *region, factors map[string]float64) []hints.Queue {
	if r != c.home() {
		factors = nil
	}
	weights := c.computeWeights(r, factors)
	var contendedTargets, contendedWeights float64
	for _, l := range r.loads {
		if l.contends() && weights[l.queue] > 0 {
			contendedTargets, contendedWeights = contendedTargets+l.target, contendedWeights+weights[l.queue]
		}
	}
	level := cmp.Or(ratio(contendedTargets, contendedWeights), 1)

	list, largest := []hints.Queue{}, 1.0
	for _, q := range c.base.Tree.All() {
		l := r.loadOf[q]
		if !q.Leaf || l == nil && !canAccessPartition(q, r.name) {
			continue
		}
		target := max(level*weights[q], c.opts.Queues[q.Path].Minimum, q.Minimum())
		switch {
		case l != nil && l.contends():
			target = l.target
		case l != nil && contendedTargets > 0:
			target = max(target, l.target)
		}
		largest = max(largest, target)
		list = append(list, hints.Queue{Path: q.Path, Target: target, ShortestFirst: c.getJobOrder(q) == ShortestFirst})
	}
	for i := range list {
		list[i].Target = roundHint(list[i].Target / largest) // Cutting a target off at 1 would change the ratios.
	}
	return list
}

// computeWeights returns each queue's fraction of the partition if all were backlogged with equal containers.
func (c *cluster) computeWeights(r *region, factors map[string]float64) map[*queues.Queue]float64 {
	getWeight := func(q *queues.Queue) float64 { return c.base.Entitlement(q, r.name) * cmp.Or(factors[q.Path], 1) }
	weights := map[*queues.Queue]float64{c.base.Tree.Root: 1}
	for _, parent := range c.base.Tree.All() {
		sum := 0.0
		for _, child := range parent.Children {
			sum += getWeight(child)
		}
		for _, child := range parent.Children {
			weights[child] = weights[parent] * ratio(getWeight(child), sum)
		}
	}
	return weights
}

// updatePrices moves each price towards the resource's use under the targets, relative to the scarcest resource.
// An observation counts in proportion to the load, so an idle partition keeps its prices. A price rises at once and
// falls slowly, because ignoring a scarce resource costs more than counting a spare one.
func (c *cluster) updatePrices(r *region, previous map[string]float64, elapsedIntervals float64) map[string]float64 {
	use := make([]float64, len(c.space))
	for _, l := range r.loads {
		for i, need := range l.task {
			use[i] += ratio(l.target, l.unit) * ratio(need, r.size[i])
		}
	}
	highestUse := slices.Max(use)
	fall := min(maxPriceFall, 1-math.Exp2(-max(0, elapsedIntervals)/priceHalfLifeIntervals))
	prices := make(map[string]float64, len(c.space))
	for i, resource := range c.space {
		price, known := previous[resource]
		if !known {
			price = 1
		}
		step := min(highestUse, 1) * (math.Pow(ratio(use[i], highestUse), priceExponent) - price)
		if step < 0 {
			step *= fall
		}
		prices[resource] = roundHint(min(max(price+step, 0), 1))
	}
	return prices
}

// removeExcludedLeaves leaves two kinds of queue to the scheduler: excluded ones, and preemptable ones unless the
// operator allows kills, since their placement changes what preemption takes back. A leaf stays
// while deadlines order its applications: the plug-in orders only the leaves that are listed. h may be nil.
func (c *cluster) removeExcludedLeaves(h *hints.Hints) {
	if h == nil {
		return
	}
	orderedApps, orderedLeaves := map[string]bool{}, map[*queues.Queue]bool{}
	for _, id := range h.Applications {
		orderedApps[id] = true
	}
	for i := range c.snap.Apps {
		if app := &c.snap.Apps[i]; orderedApps[app.ID] {
			orderedLeaves[c.base.Tree.Get(app.Queue)] = true
		}
	}
	preemptable := map[string]bool{}
	if c.riskOfKills() {
		for _, q := range c.snap.Queues {
			preemptable[q.Path] = q.Preemptable
		}
	}
	for i := range h.Partitions {
		h.Partitions[i].Queues = slices.DeleteFunc(h.Partitions[i].Queues, func(hint hints.Queue) bool {
			q := c.base.Tree.Get(hint.Path)
			return (c.isExcluded(q) || preemptable[hint.Path]) && !orderedLeaves[q]
		})
	}
}

func (c *cluster) isExcluded(q *queues.Queue) bool {
	return q != nil && (c.opts.Queues[q.Path].Exclude || c.isExcluded(q.Parent))
}

// getJobOrder returns the order of the nearest queue that sets one, or else the global one.
func (c *cluster) getJobOrder(q *queues.Queue) JobOrder {
	if q == nil {
		return c.opts.JobOrder
	}
	return cmp.Or(c.opts.Queues[q.Path].JobOrder, c.getJobOrder(q.Parent))
}

func canAccessPartition(q *queues.Queue, partition string) bool {
	labels := q.AccessibleLabels()
	return partition == unlabelled || slices.Contains(labels, "*") || slices.Contains(labels, partition)
}

// keepLargestTargets shortens a list to the plug-in's limit. The plug-in leaves the dropped queues to the scheduler.
func keepLargestTargets(list []hints.Queue, limit int) []hints.Queue {
	if len(list) > limit {
		slices.SortStableFunc(list, func(a, b hints.Queue) int { return cmp.Compare(b.Target, a.Target) })
	}
	return list[:min(len(list), limit)]
}

// roundHint keeps the JSON short, and the solver's rounding error out of it.
func roundHint(value float64) float64 { return math.Round(value*1e8) / 1e8 }
