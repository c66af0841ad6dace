package planner

import (
	"slices"
)

// faults lists the operator's guarantees and limits that a state breaks.
func (c *cluster) faults(p *proposal) []string { return c.base.Audit(c.arrange(true), p.Tree) }

// repairs lists what is wrong with the cluster as it stands that the proposal would put right.
func (c *cluster) repairs(p *proposal) []string {
	remaining := map[string]bool{}
	for _, fault := range c.faults(p) {
		remaining[fault] = true
	}
	faults := c.faults(c.live)
	if len(faults) <= len(remaining) {
		faults = nil // no better, as where nothing can meet every promise
	}
	repairs := slices.DeleteFunc(faults, func(fault string) bool { return remaining[fault] })
	if len(c.live.Overlay) > 0 && len(p.Overlay) == 0 && c.riskOfKills() {
		repairs = append(repairs, "preemption has been turned on")
	}
	return repairs
}
