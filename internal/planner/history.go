package planner

import "fairlead/internal/amount"

// historyFactors records this cycle's use of the default partition, and returns what past use does to each weight.
func (c *cluster) historyFactors(memory *Memory) map[string]float64 {
	if c.opts.HistoryHalfLife <= 0 {
		return nil
	}
	used := map[string]amount.Vector{}
	for _, l := range c.home().loads {
		for q := l.queue; q.Parent != nil; q = q.Parent {
			used[q.Path] = used[q.Path].Add(l.used)
		}
	}
	shares, entitlements := map[string]float64{}, map[string]float64{}
	for _, q := range c.base.Tree.All()[1:] {
		shares[q.Path], entitlements[q.Path] = used[q.Path].ShareOf(c.home().size), c.base.Entitlement(q, unlabelled)
	}
	memory.History = memory.History.Observe(c.snap.Time, shares, c.opts.HistoryHalfLife)
	return memory.History.Factors(entitlements, c.opts.HistoryBound)
}
