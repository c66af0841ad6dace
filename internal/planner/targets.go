package planner

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"fairlead/internal/placement"
	"fairlead/policy"
	"fairlead/queues"
)

// loads yields every busy leaf of every region.
func (c *cluster) loads() iter.Seq[*load] {
	return func(yield func(*load) bool) {
		for _, r := range c.regions {
			for _, l := range r.loads {
				if !yield(l) {
					return
				}
			}
		}
	}
}

// problem puts the loads first among the queues, followed by their ancestors. terms gives each its weight,
// ceiling and policy.
func (c *cluster) problem(loads []*load, shapes []placement.Shape, terms func(*queues.Queue) policy.Queue) policy.Problem {
	problem := policy.Problem{Resources: c.space, Policy: terms(c.base.Tree.Root).Policy}
	for s, shape := range shapes {
		if shape.Count > 0 {
			name := fmt.Sprintf("shape %d", s+1)
			problem.Shapes = append(problem.Shapes, policy.Shape{Name: name, Count: shape.Count, Capacity: shape.Capacity})
		}
	}
	entry := func(q *queues.Queue) policy.Queue {
		queue := terms(q)
		queue.Name = strings.TrimPrefix(q.Path, "root.")
		if queue.MaxShare >= 1 {
			queue.MaxShare = 0
		} else {
			queue.MaxShare = max(queue.MaxShare, 1e-12) // zero would mean no ceiling
		}
		return queue
	}
	var parents []policy.Queue
	listed := map[*queues.Queue]bool{c.base.Tree.Root: true}
	for _, l := range loads {
		queue := entry(l.queue)
		queue.Policy, queue.Task, queue.MaxTasks = "", l.task, ratio(l.demand, l.unit)
		if l.unit == 0 {
			queue.Task = slices.Repeat([]float64{1}, len(c.space)) // any task will do for no demand
		}
		queue.MinTasks = min(queue.MinTasks, queue.MaxTasks)
		problem.Queues = append(problem.Queues, queue)
		for q := l.queue.Parent; !listed[q]; q = q.Parent {
			parents, listed[q] = append(parents, entry(q)), true
		}
	}
	problem.Queues = append(problem.Queues, parents...)
	return problem
}

// targetProblem asks what the operator's policy gives each busy leaf of the region.
func (c *cluster) targetProblem(r *region, factors map[string]float64) policy.Problem {
	problem := c.problem(r.loads, r.shapes, func(q *queues.Queue) policy.Queue {
		wish := c.opts.Queues[q.Path]
		terms := policy.Queue{Weight: c.base.Entitlement(q, r.name), MaxShare: q.Ceiling(r.name), Policy: wish.Policy}
		if r == c.home() {
			terms.Weight *= cmp.Or(factors[q.Path], 1)
		}
		if l := r.loadOf[q]; l != nil {
			terms.MinTasks = ratio(max(wish.Minimum, q.Minimum()), l.unit)
		}
		return terms
	})
	problem.Policy, problem.Resource = cmp.Or(problem.Policy, c.opts.Policy), c.opts.Resource
	problem.Estimator = c.opts.Estimator
	return problem
}

func (c *cluster) setTargets(factors map[string]float64) error {
	for _, r := range c.regions {
		if len(r.loads) == 0 || len(r.nodes) == 0 {
			continue
		}
		allocation, err := policy.Solve(c.targetProblem(r, factors))
		if err != nil {
			return fmt.Errorf("solving for targets: %w", err)
		}
		if allocation.Learned != nil {
			c.notes = append(c.notes, allocation.Learned.String())
		}
		for i, l := range r.loads {
			l.target = allocation.Queues[i].Tasks * l.unit
		}
	}
	return nil
}

// slacks says how many times its share each load could have had, judging by those that got less than they asked.
// Those have none.
func slacks(loads []*load, shares, weights []float64) []float64 {
	const mostSlack = 100
	short := func(i int) bool { return shares[i] < 0.99*loads[i].demand }
	contended, highest := math.Inf(1), 0.0
	for i := range loads {
		level := ratio(shares[i], weights[i])
		highest = max(highest, level)
		if short(i) && level > 0 {
			contended = min(contended, level)
		}
	}
	slack := make([]float64, len(loads))
	for i := range loads {
		if !short(i) {
			slack[i] = max(1, min(min(contended, highest)*weights[i]/max(shares[i], 1e-12), mostSlack))
		}
	}
	return slack
}
