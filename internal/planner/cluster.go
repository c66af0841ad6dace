package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"fairlead/internal/amount"
	"fairlead/internal/migration"
	"fairlead/internal/overlay"
	"fairlead/internal/placement"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const unlabelled = yarnclient.DefaultPartition

// exactShapes is the number of node shapes up to which targets are solved without averaging any.
const exactShapes = 100

// cluster is a snapshot arranged for planning.
type cluster struct {
	snap *snapshot.Snapshot
	opts Options
	// space has the resources that bind, and full all of them.
	space, full amount.Space
	base        *overlay.Baseline
	// entitlements holds the configured ones that base has, and blockers the options that cannot be honoured.
	entitlements map[string]float64
	blockers     []string
	// regions starts with the default partition.
	regions []*region
	// live is the cluster as it stands.
	live *proposal
	// migration removes the node labels of an earlier version.
	migration *migration.Plan
	// age is that of a typical container.
	age time.Duration
	// backfill is how much more the scheduler fits on its nodes than the model says.
	backfill float64
	// notes say what a learned model or a forecast did to the targets, and expecting is true if a forecast did.
	notes     []string
	expecting bool
}

// region is one of the operator's partitions, with the nodes that take containers.
type region struct {
	name       string
	size       amount.Vector
	nodes      []*yarnclient.Node
	capacities []amount.Vector
	// shapes are for targets. Placement uses coarse, which are few.
	shapes, coarse []placement.Shape
	// loads has the busy leaves, in the order of the tree.
	loads  []*load
	loadOf map[*queues.Queue]*load
}

func newCluster(snap *snapshot.Snapshot, opts Options) (*cluster, error) {
	// The Fair Scheduler may order queues by memory alone, but it never overfills a node's cores.
	memoryOnly := snap.Site.MemoryOnly && snap.Scheduler == queues.Capacity
	c := &cluster{snap: snap, opts: opts, space: amount.SpaceOf(snap.Nodes, memoryOnly), full: amount.SpaceOf(snap.Nodes, false)}
	c.age = containerAge(snap)
	c.findRegions()
	sizes := map[string]yarnclient.Resources{}
	for _, r := range c.regions {
		sizes[r.name] = c.sum(r.nodes)
	}
	if err := c.readBaseline(sizes); err != nil {
		return nil, err
	}
	c.measureDemand()
	return c, c.readLive()
}

func (c *cluster) home() *region { return c.regions[0] }

// region returns the region of a label, or nil if no node there takes containers.
func (c *cluster) region(label string) *region {
	name := queues.PartitionOf(label)
	for _, r := range c.regions {
		if r.name == name {
			return r
		}
	}
	return nil
}

func (c *cluster) findRegions() {
	byName := map[string]*region{unlabelled: {}}
	for i := range c.snap.Nodes {
		node := &c.snap.Nodes[i]
		if !takesContainers(node) {
			continue
		}
		name := queues.PartitionOf(c.labelOf(node))
		if byName[name] == nil {
			byName[name] = &region{name: name}
		}
		byName[name].nodes = append(byName[name].nodes, node)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		r := byName[name]
		slices.SortFunc(r.nodes, func(a, b *yarnclient.Node) int { return strings.Compare(a.ID, b.ID) })
		r.size, r.loadOf = make(amount.Vector, len(c.space)), map[*queues.Queue]*load{}
		for _, node := range r.nodes {
			r.capacities = append(r.capacities, c.space.Vector(node.Total))
			c.space.AddTo(r.size, 1, node.Total)
		}
		r.shapes, _ = placement.Shapes(r.capacities, exactShapes)
		r.coarse, _ = placement.Shapes(r.capacities, placement.MaxShapes)
		c.regions = append(c.regions, r)
	}
}

func takesContainers(node *yarnclient.Node) bool {
	return node.State == yarnclient.Running && node.Total.MemoryMB > 0
}

// labelOf is the node's partition. The Fair Scheduler ignores labels.
func (c *cluster) labelOf(node *yarnclient.Node) string {
	if c.snap.Scheduler == queues.Fair {
		return unlabelled
	}
	return node.Label
}

func (c *cluster) sum(nodes []*yarnclient.Node) yarnclient.Resources {
	sum := make(amount.Vector, len(c.full))
	for _, node := range nodes {
		c.full.AddTo(sum, 1, node.Total)
	}
	return c.full.Resources(sum)
}

// fits reports whether some node of the region could hold the container.
func (r *region) fits(size amount.Vector) bool {
	return slices.ContainsFunc(r.shapes, func(shape placement.Shape) bool { return size.FitsIn(shape.Capacity) })
}

// riskOfKills reports whether a change of guarantees could set off preemption that the operator has not allowed.
func (c *cluster) riskOfKills() bool {
	return c.snap.Site.Preemption && !c.opts.AllowPreemption &&
		slices.ContainsFunc(c.snap.Queues, func(q yarnclient.Queue) bool { return q.Leaf && q.Preemptable })
}

// readLive reads the queues as they are now.
func (c *cluster) readLive() (err error) {
	c.live = &proposal{}
	if c.live.Tree, err = c.base.TreeOf(c.snap.Settings, c.base.Sizes); err != nil {
		return fmt.Errorf("reading the scheduler's queues: %w", err)
	}
	c.live.Overlay = migration.OmitLabels(queues.Steered(c.snap.Settings))
	c.migration, err = migration.Make(c.snap, c.space, c.base.Tree, c.live.Tree)
	return err
}

// containerAge is the typical age of running containers. Without a sample, the applications' ages bound it.
func containerAge(snap *snapshot.Snapshot) time.Duration {
	var seconds, containers [2]float64
	for i := range snap.Apps {
		app := &snap.Apps[i]
		source, age := 0, app.ContainerAge
		if age == 0 {
			source, age = 1, snap.Time.Sub(app.Started)
		}
		seconds[source] += age.Seconds() * float64(app.Containers)
		containers[source] += float64(app.Containers)
	}
	source := 1
	if containers[0] > 0 {
		source = 0
	}
	const longest = 365 * 24 * time.Hour
	return time.Duration(min(ratio(seconds[source], containers[source]), longest.Seconds()) * float64(time.Second))
}
