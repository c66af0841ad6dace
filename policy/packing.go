package policy

import (
	"errors"
	"slices"
)

// overrun is the fraction by which a limit may be exceeded through rounding.
const overrun = 1e-10

// maxLimits ends a search that rounding keeps from settling.
const maxLimits = 5000

// limit is an inequality that every placeable allocation obeys. Put any prices on the resources
// of each shape: what the classes pay on their cheapest shapes cannot exceed what the cluster is
// worth. Prices are scaled so that it is worth one.
type limit struct {
	prices []float64 // by row
	cost   []float64 // by class, for a dominant share of one
}

// packing knows which allocations can be placed on the nodes. It describes them by limits, which
// it learns as they turn out to matter.
type packing struct {
	*model
	limits []limit
	// placer is nil where the resource totals are the only limits.
	placer *placer
	totals []float64
}

func newPacking(m *model) *packing {
	p := &packing{model: m, totals: make([]float64, len(m.classes))}
	if len(m.shapes) > 1 && len(m.classes) > 0 && m.problem.Policy != DRF {
		p.placer = newPlacer(m)
	}
	for r, total := range m.total {
		if total > 0 {
			l := limit{prices: make([]float64, len(m.room)), cost: make([]float64, len(m.classes))}
			for s := range m.shapes {
				l.prices[s*m.resources+r] = 1
			}
			for c, class := range m.classes {
				l.cost[c] = class.need[r]
			}
			p.limits = append(p.limits, l)
		}
	}
	return p
}

// settle calls share, which must respect the limits known so far, until its answer can be placed.
func (p *packing) settle(share func() []float64) ([]float64, error) {
	for len(p.limits) < maxLimits {
		shares := share()
		if p.placer == nil {
			return shares, nil
		}
		p.classTotals(shares, p.totals)
		broken, found := p.placer.brokenLimit(p.totals)
		if !found || dot(broken.cost, p.totals) <= p.highestLoad()+overrun/2 {
			return shares, nil
		}
		p.limits = append(p.limits, broken)
	}
	return nil, errors.New("the shares did not settle; check for amounts that differ by many orders of magnitude")
}

// highestLoad is one, or more where rounding has let the totals pass a known limit.
func (p *packing) highestLoad() float64 {
	highest := 1.0
	for _, l := range p.limits {
		highest = max(highest, dot(l.cost, p.totals))
	}
	return highest
}

// place says where the shares that were last settled run.
func (p *packing) place(shares []float64) outcome {
	byClass := table(len(p.classes), len(p.shapes))
	if p.placer != nil {
		p.placer.eachPart(func(c, row int, amount float64) { byClass[c][row/p.resources] += amount })
	}
	for c, spread := range byClass {
		if sum(spread) == 0 {
			for _, row := range p.classes[c].rows {
				spread[row/p.resources] = p.classes[c].alone(p.room, row)
			}
		}
		normalise(spread)
	}
	kept := p.trim(shares, byClass)
	o := outcome{shares: shares, spread: make([][]float64, len(p.leaves))}
	for i, l := range p.leaves {
		if l.class >= 0 {
			o.spread[i] = byClass[l.class]
			o.shares[i] *= kept[l.class]
		}
	}
	return o
}

// trim takes off whatever overfills a shape and returns the fraction of each class that is left.
// There is something to take only when amounts differ by more than floating point can resolve.
func (p *packing) trim(shares []float64, byClass [][]float64) (kept []float64) {
	kept = slices.Repeat([]float64{1}, len(p.classes))
	if p.placer == nil {
		return kept
	}
	p.classTotals(shares, p.totals)
	used := make([]float64, len(p.room))
	for c, class := range p.classes {
		for _, row := range class.rows {
			addScaled(used[row:], p.totals[c]*byClass[c][row/p.resources], class.need)
		}
	}
	for row, room := range p.room {
		if used[row] <= room*(1+10*overrun) {
			continue
		}
		for c, class := range p.classes {
			if spread := byClass[c]; class.need[row%p.resources] > 0 && spread[row/p.resources] > 0 {
				spread[row/p.resources] *= room / used[row]
				kept[c] = 0
			}
		}
	}
	for c := range kept {
		if kept[c] == 0 {
			kept[c] = normalise(byClass[c])
		}
	}
	return kept
}
