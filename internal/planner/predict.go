package planner

import (
	"fmt"

	"fairlead/internal/placement"
	"fairlead/policy"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// outcome is a share for every load, measured or predicted.
type outcome struct {
	shares map[*load]float64
	// lowest is the worst ratio of share to target.
	lowest float64
	// scores rates each region, mostly by its worst-off queue.
	scores []float64
}

// meanWeight lets a gain for most queues count even where the worst-off one cannot be helped.
const meanWeight = 0.2

// judge rates shares against the targets. met says which loads have all they can use, whatever their share.
func (c *cluster) judge(shares map[*load]float64, met func(*load) bool) outcome {
	o := outcome{shares: shares, lowest: 1}
	for _, r := range c.regions {
		lowest, reached, targets := 1.0, 0.0, 0.0
		for _, l := range r.loads {
			if l.target == 0 || c.base.Entitlement(l.queue, r.name) == 0 {
				continue
			}
			attained := min(1, shares[l]/l.target)
			if met(l) {
				attained = 1
			}
			lowest, reached, targets = min(lowest, attained), reached+attained*l.target, targets+l.target
		}
		mean := 1.0
		if targets > 0 {
			mean = reached / targets
		}
		o.lowest, o.scores = min(o.lowest, lowest), append(o.scores, (1-meanWeight)*lowest+meanWeight*mean)
	}
	return o
}

// measured judges observed shares. A queue within one container of its target is as close as it can be.
func (c *cluster) measured(share func(*load) float64) outcome {
	shares := map[*load]float64{}
	for l := range c.loads() {
		shares[l] = share(l)
	}
	return c.judge(shares, func(l *load) bool { return !l.backlogged() || shares[l]+l.unit > l.target*1.001 })
}

// beats reports whether o is better than other by the margin in some region, and hardly worse in any.
func (o outcome) beats(other outcome, margin float64) bool {
	better := false
	for r, score := range o.scores {
		if score < 0.98*other.scores[r] {
			return false
		}
		better = better || score > other.scores[r]*(1+margin)+1e-9
	}
	return better
}

// halves reports whether some queue falls to half of what it has in other, counted up to its target. A score would
// allow that for a small gain to a queue that is far worse off.
func (o outcome) halves(other outcome) bool {
	for l, share := range other.shares {
		if o.shares[l]+l.unit < min(share, l.target)/2 {
			return true
		}
	}
	return false
}

// predict models the shares at which the scheduler settles, given its settings.
func (c *cluster) predict(tree *queues.Tree) (outcome, error) {
	shares := map[*load]float64{}
	for _, r := range c.regions {
		if err := c.predictPartition(shares, r.name, r.loads, r.coarse, tree); err != nil {
			return outcome{}, fmt.Errorf("predicting shares: %w", err)
		}
	}
	return c.judge(shares, func(*load) bool { return false }), nil
}

// predictPartition first shares the partition as one pool by the scheduler's own rule, which fixes the mix of
// containers, and then asks how many of that mix the nodes hold.
func (c *cluster) predictPartition(shares map[*load]float64, label string, loads []*load, shapes []placement.Shape, tree *queues.Tree) error {
	problem := c.problem(loads, shapes, func(q *queues.Queue) policy.Queue {
		now := tree.Get(q.Path)
		if now == nil {
			return policy.Queue{}
		}
		terms := policy.Queue{Weight: now.Guarantee(label), MaxShare: now.Ceiling(label), Policy: policy.DRF}
		if c.snap.Scheduler == queues.Fair && now.SharesMemoryOnly() {
			terms.Policy = policy.MaxMin
		}
		if l := c.home().loadOf[q]; l != nil {
			terms.MinTasks = ratio(now.Minimum(), l.unit)
		}
		return terms
	})
	if len(loads) == 0 || len(problem.Shapes) == 0 {
		return nil
	}
	problem.Resource = yarnclient.Memory
	pooled, err := policy.Solve(problem)
	if err != nil {
		return err
	}
	fluid, weights := make([]float64, len(loads)), make([]float64, len(loads))
	for i, l := range loads {
		fluid[i], weights[i] = pooled.Queues[i].Tasks*l.unit, problem.Queues[i].Weight
	}
	packing := placement.Problem{Shapes: shapes}
	for i, slack := range slacks(loads, fluid, weights) {
		packing.Claims = append(packing.Claims, placement.Claim{Sizes: loads[i].sizes, Target: pooled.Queues[i].Tasks, Slack: slack})
	}
	for i, containers := range placement.Predict(packing) {
		l := loads[i]
		shares[l] = min(max(containers*l.unit, min(containers*l.unit*c.backfill, fluid[i]))*l.bias, l.demand)
	}
	return nil
}

// calibrate allows for the Fair Scheduler, which fills gaps that the model of reservations leaves empty.
func (c *cluster) calibrate(now outcome) error {
	c.backfill = 1
	modelled, err := c.predict(c.live.Tree)
	if err != nil || c.snap.Scheduler != queues.Fair {
		c.live.outcome = modelled
		return err
	}
	var measured, predicted float64
	for l := range c.loads() {
		measured, predicted = measured+now.shares[l], predicted+modelled.shares[l]
	}
	c.backfill = max(1, ratio(measured, predicted))
	c.live.outcome, err = c.predict(c.live.Tree)
	return err
}
