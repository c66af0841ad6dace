package simulator

import (
	"maps"
	"math"
	"time"

	"fairlead/internal/hints"
	"fairlead/queues"
)

// plugin models fairlead's plug-in in the Capacity Scheduler.
type plugin struct {
	hints  *hints.Hints
	expiry time.Duration
	// changed is true until the surveys have adopted the hints.
	changed   bool
	ranks     map[string]int
	surveys   map[*partition]*survey
	offer     offer
	decisions map[string]int64
}

// getRank returns an application's index in the hints' list, or math.MaxInt.
func (p *plugin) getRank(a *app) int {
	if rank, listed := p.ranks[a.id]; listed {
		return rank
	}
	return math.MaxInt
}

// SetHints gives the plug-in new hints, which expire after their TTL. Nil clears them.
func (c *Cluster) SetHints(h *hints.Hints) {
	p := &c.plugin
	if p.hints = h; h != nil {
		p.expiry, p.changed, p.ranks = c.now+time.Duration(h.TTLMillis)*time.Millisecond, true, map[string]int{}
		for rank, id := range h.Applications {
			p.ranks[id] = rank
		}
	}
	c.stir()
}

// PluginStatus is nil unless Config.Plugin is set.
func (c *Cluster) PluginStatus() *hints.Status {
	if !c.config.Plugin {
		return nil
	}
	status := &hints.Status{Version: hints.Version, Decisions: maps.Clone(c.plugin.decisions)}
	switch p := &c.plugin; {
	case c.config.Scheduler != queues.Capacity:
		status.State, status.Cause = hints.Misconfigured, "the scheduler is not the Capacity Scheduler"
	case p.hints == nil:
		status.State = hints.NoHints
	case c.now >= p.expiry:
		status.State = hints.Expired
	default:
		status.State, status.Owner, status.ExpiresInMillis = hints.Active, p.hints.Owner, (p.expiry - c.now).Milliseconds()
	}
	return status
}
