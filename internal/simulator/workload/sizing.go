package workload

import (
	"cmp"
	"math"
	"slices"
	"time"

	"fairlead/internal/amount"
	"fairlead/internal/simulator"
	"fairlead/yarnclient"
)

// sizing says how many nodes some jobs need, and the rule in words.
type sizing func(jobs []simulator.Job, node yarnclient.Resources) (nodes float64, rule string)

// sizeCluster makes up a cluster of one shape for a trace that has none.
func (s *Scenario) sizeCluster(node yarnclient.Resources, size sizing) {
	nodes, rule := size(s.Config(1).Jobs, node)
	count := int(math.Ceil(min(max(nodes, 2), simulator.MaxNodes)))
	s.Cluster.Nodes = []simulator.NodeGroup{{Name: "node", Count: count, Size: node}}
	s.assumef("The trace has no nodes: there are %d of %s, %s; --nodes gives others.", count, amount.Describe(node), rule)
}

// partOf is the largest fraction of a node that a container takes of any resource.
func partOf(node, size yarnclient.Resources) float64 {
	part := max(float64(size.MemoryMB)/float64(max(node.MemoryMB, 1)), float64(size.VCores)/float64(max(node.VCores, 1)))
	for name, amount := range node.Other {
		part = max(part, float64(size.Other[name])/float64(amount))
	}
	return part
}

func meanLoad(jobs []simulator.Job, node yarnclient.Resources) (nodes float64, rule string) {
	work, last := 0.0, time.Minute
	for _, job := range jobs {
		for _, tasks := range job.Tasks {
			work += float64(tasks.Count) * partOf(node, tasks.Size) * float64(tasks.MeanLength())
			last = max(last, job.Submit+tasks.MeanLength())
		}
	}
	return 2 * work / float64(last), "which it keeps half busy on average"
}

func peakLoad(jobs []simulator.Job, node yarnclient.Resources) (nodes float64, rule string) {
	type step struct {
		at time.Duration
		by float64
	}
	var steps []step
	for _, job := range jobs {
		for _, tasks := range job.Tasks {
			part := float64(tasks.Count) * partOf(node, tasks.Size)
			steps = append(steps, step{job.Submit, part}, step{job.Submit + tasks.MeanLength(), -part})
		}
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.by, b.by)) })
	load := 0.0
	for _, s := range steps {
		load += s.by
		nodes = max(nodes, load)
	}
	return nodes, "which just hold its busiest moment"
}
