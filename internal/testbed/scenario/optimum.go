package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fairlead/internal/simulator"
	"fairlead/policy"
	"fairlead/yarnclient"
)

// demand is the tasks that one application runs or waits for, and the sum of their sizes.
type demand struct {
	queue string
	tasks int
	total yarnclient.Resources
}

// backlog is more tasks than any scenario's cluster can run.
const backlog = 1_000_000

func (s *Scenario) steadyDemand() (wanted []demand) {
	for _, job := range s.jobs {
		for _, t := range job.Tasks {
			count := cmp.Or(t.Parallel, backlog)
			wanted = append(wanted, demand{queue: job.Queue, tasks: count, total: t.Size.Times(float64(count))})
		}
	}
	return wanted
}

// resources lists vcores, memory, and then the others that the nodes have.
func (s *Scenario) resources() []string {
	total := simulator.Config{Nodes: s.groups}.Capacity()
	return append([]string{yarnclient.VCores, yarnclient.Memory}, slices.Sorted(maps.Keys(total.Other))...)
}

func meanSize(resources []string, total yarnclient.Resources, count int) []float64 {
	size := []float64{float64(total.VCores) / float64(count), float64(total.MemoryMB) / float64(count)}
	for _, name := range resources[2:] {
		size = append(size, float64(total.Other[name])/float64(count))
	}
	return size
}

// problem has the scenario's queues, in their order, and then each application as a child of its queue.
func (s *Scenario) problem(wanted []demand) policy.Problem {
	p := policy.Problem{Policy: s.Policy, Resources: s.resources()}
	for i, group := range s.groups {
		p.Shapes = append(p.Shapes, policy.Shape{Name: fmt.Sprint(i), Count: group.Count, Capacity: meanSize(p.Resources, group.Size, 1)})
	}
	for _, queue := range s.queues {
		p.Queues = append(p.Queues, policy.Queue{Name: shortName(queue.Path), Weight: queue.Weight})
	}
	for i, d := range wanted {
		if d.tasks > 0 {
			p.Queues = append(p.Queues, policy.Queue{
				Name: fmt.Sprint(shortName(d.queue), ".app", i), Weight: 1, Task: meanSize(p.Resources, d.total, d.tasks), MaxTasks: float64(d.tasks),
			})
		}
	}
	// A queue without work is still a leaf, and a leaf needs a task.
	for i, queue := range s.queues {
		if s.isLeaf(i) && !slices.ContainsFunc(wanted, func(d demand) bool { return d.queue == queue.Path && d.tasks > 0 }) {
			p.Queues[i].Task = p.Shapes[0].Capacity
		}
	}
	return p
}

func (s *Scenario) isLeaf(i int) bool {
	return i == len(s.queues)-1 || !strings.HasPrefix(s.queues[i+1].Path, s.queues[i].Path+".")
}

// solveOptimum returns the dominant share of each leaf that has work, by full path, where tasks are divisible.
func (s *Scenario) solveOptimum(name policy.Name) (map[string]float64, error) {
	p := s.problem(s.steadyDemand())
	p.Policy = name
	best, err := policy.Solve(p)
	if err != nil {
		return nil, err
	}
	optimum := map[string]float64{}
	for i, queue := range s.queues {
		if share := best.Queues[i].DominantShare; s.isLeaf(i) && share > 0 {
			optimum[queue.Path] = share
		}
	}
	if len(optimum) == 0 {
		return nil, fmt.Errorf("%s: no queue has a task to run", s.Name)
	}
	return optimum, nil
}
