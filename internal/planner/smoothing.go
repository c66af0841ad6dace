package planner

import (
	"math"
	"time"

	"fairlead/internal/amount"
)

// recentLoad is what is remembered of a busy queue.
type recentLoad struct {
	Demand   float64      `json:"demand"`
	Sizes    []recentSize `json:"sizes"`
	LastBusy time.Time    `json:"last_busy"`
	Bias     float64      `json:"bias,omitempty"`
}

type recentSize struct {
	Amount   amount.Vector `json:"amount"`
	Fraction float64       `json:"fraction"`
}

const (
	// idleAfter is the number of half-lives without an application after which a queue is idle.
	idleAfter = 1.5
	// rememberedTargets bounds remembered demand, or a huge backlog would take ages to be forgotten.
	rememberedTargets = 2
	// rareSize is the fraction below which a remembered container size is dropped.
	rareSize = 0.02
)

// smooth lists each region's busy leaves. It believes new demand at once, so that a waking queue is served, and
// forgets old demand slowly, so that the gap between two stages of a job moves nothing.
func (c *cluster) smooth(memory Memory) {
	kept := 0.0
	if c.opts.Following && c.opts.Smoothing > 0 {
		kept = math.Exp2(-max(0, c.snap.Time.Sub(memory.Time).Seconds()) / c.opts.Smoothing.Seconds())
	}
	for _, r := range c.regions {
		for _, leaf := range c.base.Tree.All() {
			recent, known := memory.Loads[(&load{queue: leaf, region: r}).key()]
			known = known && kept > 0 && leaf.Leaf && c.snap.Time.Sub(recent.LastBusy).Seconds() < idleAfter*c.opts.Smoothing.Seconds()
			if known {
				r.load(leaf).blend(recent, kept)
			}
			if l := r.loadOf[leaf]; l != nil {
				r.loads = append(r.loads, l)
			}
		}
	}
}

func (l *load) blend(recent recentLoad, kept float64) {
	if recent.Bias > 0 {
		l.bias = recent.Bias
	}
	// Sizes count by the demand behind them, so a job's tasks soon outweigh the lone master that preceded them.
	present, past := (1-kept)*min(l.demand, rememberedTargets*recent.Demand), kept*recent.Demand
	if l.demand > rememberedTargets*recent.Demand {
		present, past = 1, 0
	}
	now := l.sizes
	l.sizes = nil
	for _, size := range now {
		l.sizes = l.sizes.with(size.Amount, present*size.Fraction*ratio(1, l.unit))
	}
	pastUnit := 0.0
	for _, size := range recent.Sizes {
		pastUnit += size.Fraction * size.Amount.ShareOf(l.region.size)
	}
	for _, size := range recent.Sizes {
		if size.Fraction > rareSize && len(size.Amount) == len(l.region.size) {
			l.sizes = l.sizes.with(size.Amount, past*size.Fraction*ratio(1, pastUnit))
		}
	}
	l.settleSizes()
	l.demand += kept * max(0, recent.Demand-l.demand)
}

func (c *cluster) rememberLoads(previous map[string]recentLoad) map[string]recentLoad {
	loads := map[string]recentLoad{}
	for l := range c.loads() {
		recent := recentLoad{Demand: min(l.demand, rememberedTargets*l.target), LastBusy: c.snap.Time, Bias: l.bias}
		if l.apps == 0 && l.used.IsZero() && l.pending.IsZero() {
			recent.LastBusy = previous[l.key()].LastBusy
		}
		for _, size := range l.sizes {
			recent.Sizes = append(recent.Sizes, recentSize(size))
		}
		loads[l.key()] = recent
	}
	return loads
}
