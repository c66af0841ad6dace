package web

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"fairlead/internal/amount"
	"fairlead/internal/placement"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// maxShapes keeps the map readable. Beyond it, similar shapes are averaged.
const maxShapes = 24

// nodeMap is the running nodes by label and shape. Every list of amounts is indexed like Resources.
type nodeMap struct {
	Time      time.Time    `json:"time"`
	Resources amount.Space `json:"resources"`
	Groups    []*nodeGroup `json:"groups"`
	// Unavailable counts the nodes that take no containers.
	Unavailable int `json:"unavailable"`
}

type nodeGroup struct {
	Label    string        `json:"label"`
	Shape    string        `json:"shape"`
	Total    amount.Vector `json:"total"`
	Used     amount.Vector `json:"used"`
	Stranded amount.Vector `json:"stranded"`
	Nodes    []nodeCell    `json:"nodes"`

	shape int
}

type nodeCell struct {
	ID    string        `json:"id"`
	Total amount.Vector `json:"total"`
	Used  amount.Vector `json:"used"`
	// Stranded is true if the node's free resources are of no use to any container that waits for it.
	Stranded bool `json:"stranded,omitempty"`
}

func mapNodes(snap *snapshot.Snapshot) nodeMap {
	running := slices.DeleteFunc(slices.Clone(snap.Nodes), func(n yarnclient.Node) bool { return n.State != yarnclient.Running })
	space := amount.SpaceOf(running, false)
	capacities := make([]amount.Vector, len(running))
	for i, node := range running {
		capacities[i] = space.Vector(node.Total)
	}
	shapes, shapeOf := placement.Shapes(capacities, maxShapes)
	type key struct {
		label string
		shape int
	}
	groups, waiting := map[key]*nodeGroup{}, newBacklog(snap)
	for i, node := range running {
		k := key{node.Label, shapeOf[i]}
		if groups[k] == nil {
			groups[k] = &nodeGroup{Label: k.label, shape: k.shape, Shape: space.Describe(shapes[k.shape].Capacity), Stranded: make(amount.Vector, len(space))}
		}
		groups[k].add(nodeCell{ID: node.ID, Total: capacities[i], Used: space.Vector(node.Used), Stranded: waiting.strands(node)})
	}
	sorted := slices.AppendSeq([]*nodeGroup{}, maps.Values(groups))
	slices.SortFunc(sorted, func(a, b *nodeGroup) int { return cmp.Or(cmp.Compare(a.Label, b.Label), a.shape-b.shape) })
	return nodeMap{Time: snap.Time, Resources: space, Groups: sorted, Unavailable: len(snap.Nodes) - len(running)}
}

func (g *nodeGroup) add(cell nodeCell) {
	free := cell.Total.Less(cell.Used)
	if cell.Stranded = cell.Stranded && !free.IsZero(); cell.Stranded {
		g.Stranded = g.Stranded.Add(free)
	}
	g.Total, g.Used, g.Nodes = g.Total.Add(cell.Total), g.Used.Add(cell.Used), append(g.Nodes, cell)
}

// backlog has, for each label, the smallest of the containers that wait for its nodes.
type backlog struct {
	snap *snapshot.Snapshot
	// space has the resources that the scheduler checks on a node.
	space    amount.Space
	smallest map[string][]amount.Vector
}

func newBacklog(snap *snapshot.Snapshot) backlog {
	b := backlog{snap, amount.SpaceOf(snap.Nodes, snap.Site.MemoryOnly && snap.Scheduler == queues.Capacity), map[string][]amount.Vector{}}
	for i := range snap.Apps {
		for _, request := range snap.Apps[i].Requests {
			if request.Count > 0 && !snap.Apps[i].MasterLimited {
				b.add(request.Partition, b.space.Vector(request.Size))
			}
		}
	}
	for _, label := range snap.Labels {
		for _, size := range b.smallest[yarnclient.DefaultPartition] {
			if !label.Exclusive || snap.Scheduler == queues.Fair {
				b.add(label.Name, size)
			}
		}
	}
	return b
}

func (b backlog) add(label string, size amount.Vector) {
	if sizes := b.smallest[label]; !slices.ContainsFunc(sizes, func(other amount.Vector) bool { return other.FitsIn(size) }) {
		b.smallest[label] = append(slices.DeleteFunc(sizes, size.FitsIn), size)
	}
}

// strands reports whether no container would fit on the node at all, or none of those that wait and could run there.
func (b backlog) strands(node yarnclient.Node) bool {
	total := b.space.Vector(node.Total)
	free := total.Less(b.space.Vector(node.Used))
	fit := func(room amount.Vector) bool {
		return slices.ContainsFunc(b.smallest[node.Label], func(size amount.Vector) bool { return size.FitsIn(room) })
	}
	return !b.space.Vector(b.snap.Site.MinAllocation).FitsIn(free) || fit(total) && !fit(free)
}
