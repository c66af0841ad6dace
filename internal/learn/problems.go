package learn

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"fairlead/internal/amount"
	"fairlead/internal/simulator"
	"fairlead/policy"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// The size of a data set. A record is one queue at one moment.
const (
	MinRecords     = 100
	DefaultRecords = 200_000
	MaxRecords     = 1_000_000
)

const (
	// leastMoments is the fewest different states of demand that leave something to test on.
	leastMoments = 20
	// mostPressure is the greatest multiple of the cluster to which demand is raised.
	mostPressure = 4
)

// drawProblems turns a workload into allocation problems in order of time, with about so many busy queues in all.
//
// Only moments at which queues compete are worth learning, so it takes those with two or more busy, and multiplies
// demand that would have fitted until it is from one to mostPressure times the cluster. A workload with too few
// moments has each used several times, at different pressures.
func drawProblems(setup simulator.Config, records int) ([]policy.Problem, error) {
	c, err := newCluster(setup)
	if err != nil {
		return nil, err
	}
	shifts := timeline(setup.Jobs)
	var moments, available int
	eachMoment(shifts, func(busy map[string]wanted) {
		if len(busy) > 1 {
			moments, available = moments+1, available+len(busy)
		}
	})
	if moments < leastMoments {
		return nil, fmt.Errorf("it has %d moments at which two or more queues are busy, and learning needs %d; "+
			"give a trace, or a longer recording from fairlead run --record", moments, leastMoments)
	}
	var problems []policy.Problem
	random, owed := rand.New(rand.NewPCG(1, 2)), 0.5
	eachMoment(shifts, func(busy map[string]wanted) {
		if len(busy) < 2 {
			return
		}
		for owed += float64(records) / float64(available); owed >= 1; owed-- {
			problems = append(problems, c.problem(busy, 1+(mostPressure-1)*random.Float64()))
		}
	})
	return problems, nil
}

// cluster is all nodes as one, which is how DRF sees them.
type cluster struct {
	space amount.Space
	size  amount.Vector
	tree  *queues.Tree
}

func newCluster(setup simulator.Config) (c cluster, err error) {
	total := setup.Capacity()
	c.space = amount.SpaceOf([]yarnclient.Node{{Total: total}}, setup.MemoryOnly)
	c.size = c.space.Vector(total)
	sizes := map[string]yarnclient.Resources{yarnclient.DefaultPartition: total}
	c.tree, err = queues.NewTree(setup.Scheduler, setup.Settings, queues.Cluster{Version: setup.Version, Live: setup.Dynamic, Partitions: sizes})
	return c, err
}

func (c cluster) problem(busy map[string]wanted, pressure float64) policy.Problem {
	p := policy.Problem{Policy: policy.DRF, Resources: c.space, Shapes: []policy.Shape{{Count: 1, Capacity: c.size}}}
	var all amount.Vector
	listed := map[*queues.Queue]bool{c.tree.Root: true}
	for _, path := range slices.Sorted(maps.Keys(busy)) {
		leaf := c.tree.Get(path)
		if leaf == nil || !leaf.Leaf {
			continue // the scheduler would refuse the job
		}
		total, count := c.space.Vector(busy[path].total), float64(busy[path].count)
		all = all.Add(total)
		for q := leaf; !listed[q]; q = q.Parent {
			entry := policy.Queue{Name: strings.TrimPrefix(q.Path, "root."), Weight: q.Guarantee(""), MaxShare: q.Ceiling("")}
			if q == leaf {
				entry.Task, entry.MaxTasks = total.Times(1/count), count
			}
			p.Queues, listed[q] = append(p.Queues, entry), true
		}
	}
	if actual := all.ShareOf(c.size); actual > 0 && actual <= 1 {
		for i := range p.Queues {
			p.Queues[i].MaxTasks *= pressure / actual
		}
	}
	return p
}
