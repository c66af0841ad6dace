package migration

import (
	"cmp"
	"slices"
	"strings"

	"fairlead/internal/amount"
	"fairlead/internal/change"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// node is a running node of the default partition or of one of the labels.
type node struct {
	*yarnclient.Node
	capacity, available amount.Vector
	nextLabel           string
	// pinned is true once some container depends on the node having nextLabel.
	pinned bool
}

// assignNodes returns to the default partition every node that no label needs. A label with pending requests keeps
// its nodes, so that their limits stay as they were, and one with only AMs keeps a node that fits them.
func (p *Plan) assignNodes(snap *snapshot.Snapshot, space amount.Space, retained []*labelUsage) {
	if len(retained)+len(p.removed) == 0 {
		return
	}
	var nodes []*node
	for i := range snap.Nodes {
		n := &snap.Nodes[i]
		if n.State == yarnclient.Running && queues.PartitionOf(n.Label) == yarnclient.DefaultPartition {
			capacity := space.Vector(n.Total)
			nodes = append(nodes, &node{Node: n, capacity: capacity, available: capacity.Less(space.Vector(n.Used))})
		}
	}
	slices.SortFunc(nodes, func(a, b *node) int {
		return cmp.Or(slices.Compare(a.capacity, b.capacity), strings.Compare(a.ID, b.ID))
	})
	for _, usage := range retained {
		for _, n := range nodes {
			if usage.hasRequests && n.Label == usage.label {
				n.nextLabel = usage.label
			}
		}
	}
	// Pending requests come first, so that an AM never holds the only node that its tasks fit.
	unlabelled := &labelUsage{label: yarnclient.DefaultPartition, hasRequests: true}
	for i := range snap.Apps {
		unlabelled.addSizes(snap.Time, space, &snap.Apps[i])
	}
	for _, hasRequests := range []bool{true, false} {
		for _, usage := range append(slices.Clip(retained), unlabelled) {
			if usage.hasRequests == hasRequests {
				usage.pinNodes(nodes)
			}
		}
	}

	nodeCounts := map[string]int{}
	for _, n := range nodes {
		nodeCounts[n.nextLabel]++
		if n.nextLabel != n.Label {
			p.moves = append(p.moves, change.Move{Node: n.ID, From: n.Label, To: n.nextLabel})
		}
	}
	for _, usage := range retained {
		p.Draining = append(p.Draining, usage.describe(nodeCounts[usage.label]))
	}
}

// pinNodes gives the label a node for each of its container sizes. It takes one that the label does not have only
// where a request would otherwise never be allocated: no node of the label fits it, or all are full of containers
// that do not finish.
func (u *labelUsage) pinNodes(nodes []*node) {
	for _, size := range u.sizes {
		u.pinNode(nodes, func(n *node) bool { return size.FitsIn(n.capacity) })
	}
	if u.label == yarnclient.DefaultPartition {
		return
	}
	for _, size := range u.stalled {
		u.pinNode(nodes, func(n *node) bool {
			return size.FitsIn(n.available) && (n.nextLabel == u.label || n.nextLabel == yarnclient.DefaultPartition)
		})
	}
}

// pinNode picks the smallest suitable node, preferring one that needs no move. The default partition keeps a node.
func (u *labelUsage) pinNode(nodes []*node, isSuitable func(*node) bool) {
	unlabelledCount := 0
	for _, n := range nodes {
		if n.nextLabel == yarnclient.DefaultPartition {
			unlabelledCount++
		}
	}
	for _, isCandidate := range []func(*node) bool{
		func(n *node) bool { return n.nextLabel == u.label },
		func(n *node) bool { return !n.pinned && n.Label == u.label && (u.hasRequests || unlabelledCount > 1) },
		func(n *node) bool {
			return !n.pinned && (n.nextLabel != yarnclient.DefaultPartition || unlabelledCount > 1)
		},
	} {
		if i := slices.IndexFunc(nodes, func(n *node) bool { return isCandidate(n) && isSuitable(n) }); i >= 0 {
			nodes[i].nextLabel, nodes[i].pinned = u.label, true
			return
		}
	}
}
