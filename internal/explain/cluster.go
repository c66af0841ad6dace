// Package explain says in plain words why a queue gets what it gets, and why an application waits.
package explain

import (
	"cmp"
	"slices"
	"sync"

	"fairlead/internal/amount"
	"fairlead/internal/doctor"
	"fairlead/internal/planner"
	"fairlead/internal/snapshot"
	"fairlead/queues"
)

// Cluster is a plan with the facts behind it. It is safe for concurrent use.
type Cluster struct {
	// Rows has the tree of each partition in turn, every parent before its children.
	Rows []Row

	snap     *snapshot.Snapshot
	plan     *planner.Plan
	facts    *planner.Inspection
	findings func() []doctor.Finding
}

// Row is one queue in one partition. A parent's figures are dominant shares of all that its leaves have or want.
type Row struct {
	planner.QueuePlan
	Leaf bool `json:"leaf"`
	// Depth is zero for root.
	Depth int `json:"depth"`

	queue     *queues.Queue
	partition *planner.Partition
}

func (r Row) busy() planner.Busy { return r.partition.Busy[r.Name] }

// New looks into a plan, given what it was made from.
func New(snap *snapshot.Snapshot, opts planner.Options, plan *planner.Plan) (*Cluster, error) {
	facts, err := planner.Inspect(snap, opts)
	if err != nil {
		return nil, err
	}
	c := &Cluster{Rows: []Row{}, snap: snap, plan: plan, facts: facts}
	c.findings = sync.OnceValue(func() []doctor.Finding { return doctor.Examine(snap, nil).Findings })
	for i := range facts.Partitions {
		leaves := map[string]planner.QueuePlan{}
		for _, q := range plan.Queues {
			if q.Partition == facts.Partitions[i].Name {
				leaves[q.Name] = q
			}
		}
		c.addRows(facts.Tree.Root, 0, &facts.Partitions[i], leaves)
	}
	return c, nil
}

// totals are a subtree's figures as amounts, since dominant shares of different resources do not add up.
type totals struct {
	entitlement                     float64
	demand, used, target, predicted amount.Vector
}

func (t totals) plus(other totals) totals {
	return totals{t.entitlement + other.entitlement, t.demand.Add(other.demand), t.used.Add(other.used), t.target.Add(other.target), t.predicted.Add(other.predicted)}
}

// addRows leaves out a parent that has no leaf in the partition.
func (c *Cluster) addRows(q *queues.Queue, depth int, p *planner.Partition, leaves map[string]planner.QueuePlan) (sum totals) {
	row := Row{Leaf: q.Leaf, Depth: depth, queue: q, partition: p}
	if leaf, planned := leaves[q.Path]; planned {
		row.QueuePlan = leaf
		c.Rows = append(c.Rows, row)
		var whole amount.Vector
		if container := row.busy().Container; !container.IsZero() {
			whole = container.Times(1 / cmp.Or(container.ShareOf(p.Size), 1))
		}
		return totals{leaf.Entitlement, whole.Times(leaf.Demand), row.busy().Used, whole.Times(leaf.Target), whole.Times(leaf.Predicted)}
	}
	at := len(c.Rows)
	c.Rows = append(c.Rows, row)
	for _, child := range q.Children {
		sum = sum.plus(c.addRows(child, depth+1, p, leaves))
	}
	if len(c.Rows) == at+1 {
		c.Rows = c.Rows[:at]
		return sum
	}
	share := func(v amount.Vector) float64 { return min(v.ShareOf(p.Size), 1) }
	c.Rows[at].QueuePlan = planner.QueuePlan{
		Name: q.Path, Partition: p.Name, Entitlement: sum.entitlement,
		Demand: share(sum.demand), Share: share(sum.used), Target: share(sum.target), Predicted: share(sum.predicted),
	}
	return sum
}

func (c *Cluster) row(path, partition string) (Row, bool) {
	i := slices.IndexFunc(c.Rows, func(r Row) bool { return r.Name == path && r.Partition == partition })
	if i < 0 {
		return Row{}, false
	}
	return c.Rows[i], true
}

// Hint tells a queue's submitters which nodes suit its containers.
type Hint struct {
	Queue     string `json:"queue"`
	Partition string `json:"partition,omitempty"`
	// Container is the queue's mean container.
	Container map[string]float64 `json:"container"`
	// Shapes lists the preferred ones first.
	Shapes []PreferredShape `json:"shapes"`
}

// PreferredShape is a kind of node, and the fraction of the queue's containers that would ideally run there.
type PreferredShape struct {
	Shape    string             `json:"shape"`
	Capacity map[string]float64 `json:"capacity"`
	Nodes    int                `json:"nodes"`
	Fraction float64            `json:"fraction"`
}

// Hints has one for each busy leaf whose containers can be placed.
func (c *Cluster) Hints() []Hint {
	hints := []Hint{}
	for _, row := range c.Rows {
		if hint := c.hint(row); len(hint.Shapes) > 0 {
			hints = append(hints, hint)
		}
	}
	return hints
}

func (c *Cluster) hint(row Row) Hint {
	const negligible = 0.005
	busy, total := row.busy(), 0.0
	hint := Hint{Queue: row.Name, Partition: row.Partition, Container: c.named(busy.Container)}
	for _, containers := range busy.ByShape {
		total += containers
	}
	for s, containers := range busy.ByShape {
		if shape := row.partition.Shapes[s]; containers > negligible*total {
			hint.Shapes = append(hint.Shapes, PreferredShape{c.facts.Space.Describe(shape.Capacity), c.named(shape.Capacity), shape.Count, containers / total})
		}
	}
	slices.SortStableFunc(hint.Shapes, func(a, b PreferredShape) int { return cmp.Compare(b.Fraction, a.Fraction) })
	return hint
}

func (c *Cluster) named(v amount.Vector) map[string]float64 {
	named := map[string]float64{}
	for r, x := range v {
		named[c.facts.Space[r]] = x
	}
	return named
}
