package planner

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"fairlead/queues"
)

// capDemand holds used plus pending to the queue's ceiling and to what its users may hold.
func (c *cluster) capDemand(l *load) {
	r := l.region
	wanted := l.used.Add(l.pending.Less(l.unservable))
	l.demand = wanted.ShareOf(r.size)
	l.addQueued(c.base.Entitlement(l.queue, r.name))
	if len(l.sizes) == 0 {
		// The applications are hidden or have only just come. Assume small containers of the right proportions.
		smallest := c.space.Vector(c.snap.Site.MinAllocation).ShareOf(r.size)
		l.sizes = l.sizes.with(wanted.Times(ratio(cmp.Or(smallest, 1e-4), l.demand)), 1)
	}
	l.settleSizes()

	if allowed := c.allowedToUsers(l); allowed < l.demand {
		l.demand, l.limit = allowed, LimitUsers
	}
	for i, resource := range c.space {
		ceiling := l.queue.CeilingOf(r.name, resource)
		if ceiling >= 1 || l.unit == 0 || l.task[i] == 0 {
			continue
		}
		// The Fair Scheduler reports no demand above the maximum.
		if allowed := ceiling * r.size[i] / l.task[i] * l.unit; allowed < l.demand || c.snap.Scheduler == queues.Fair && allowed < l.demand+l.unit {
			l.demand, l.limit = min(allowed, l.demand), LimitCeiling
		}
	}
	l.demand = min(l.demand, 1)
}

func (c *cluster) allowedToUsers(l *load) float64 {
	userCap := c.base.UserCap(l.queue, l.region.name)
	if userCap >= 1 {
		return math.Inf(1)
	}
	var shares []float64
	capped := false
	for user, wanted := range l.users {
		allowed := userCap * userWeight(l.queue, user)
		share := wanted.ShareOf(l.region.size)
		// Access control lists hide an application's size, and not its user.
		if share > allowed || l.hidden {
			share, capped = allowed, true
		}
		shares = append(shares, share)
	}
	if !capped {
		return math.Inf(1)
	}
	slices.Sort(shares) // the sum must not depend on the order of a map
	sum := 0.0
	for _, share := range shares {
		sum += share
	}
	return sum
}

// userWeight scales one user's limit. The nearest queue that sets it decides.
func userWeight(leaf *queues.Queue, user string) float64 {
	for q := leaf; q != nil; q = q.Parent {
		if weight, err := strconv.ParseFloat(q.Value("user-settings."+user+".weight"), 64); err == nil && weight > 0 {
			return weight
		}
	}
	return 1
}
