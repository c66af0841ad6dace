package simulator

import (
	"slices"
	"time"
)

// sortedNodes is the order of ResourceUsageMultiNodeLookupPolicy, which is stale between two sorts.
// They are a heartbeat apart, as with Hadoop's defaults.
type sortedNodes struct {
	byPartition map[*partition][]*node
	expiry      time.Duration
}

// listByUsage returns a partition's nodes in order of allocated memory, and then of the other resources.
func (s *capacityScheduler) listByUsage(p *partition) []*node {
	if s.now >= s.sorted.expiry {
		nodes := slices.Clone(s.nodes)
		slices.SortStableFunc(nodes, func(a, b *node) int {
			usedA, usedB := a.total, b.total
			usedA.sub(&a.free)
			usedB.sub(&b.free)
			return slices.Compare(usedA[:], usedB[:])
		})
		s.sorted = sortedNodes{map[*partition][]*node{}, s.now + s.config.Heartbeat}
		for _, n := range nodes {
			s.sorted.byPartition[n.partition] = append(s.sorted.byPartition[n.partition], n)
		}
	}
	return s.sorted.byPartition[p]
}

func (s *capacityScheduler) serveReservations() {
	for _, n := range s.candidates {
		if n.reserved != nil {
			s.serveReservation(n)
		}
	}
}
