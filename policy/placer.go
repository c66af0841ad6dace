package policy

import (
	"errors"
	"math"
	"slices"

	"fairlead/internal/simplex"
)

// negligible is the size, beside a class's roomiest shape, below which another shape is not worth
// the precision that it would cost.
const negligible = 1e-8

// placer is the linear program that puts classes on shapes. Its unit for each class is the most
// that the class could have of any one shape.
type placer struct {
	room    []float64
	groups  []simplex.Group
	units   []float64
	amounts []float64
	program *simplex.Solver
}

func newPlacer(m *model) *placer {
	n := len(m.classes)
	p := &placer{room: m.room, groups: make([]simplex.Group, n), units: make([]float64, n), amounts: make([]float64, n)}
	values := table(n, m.resources)
	for c := range m.classes {
		class, smallest := &m.classes[c], math.Inf(1)
		for _, row := range class.rows {
			alone := class.alone(m.room, row)
			p.units[c], smallest = max(p.units[c], alone), min(smallest, alone)
		}
		addScaled(values[c], p.units[c], class.need)
		p.groups[c] = simplex.Group{Values: values[c], Offsets: class.rows}
		if cutoff := negligible * p.units[c]; smallest < cutoff {
			p.groups[c].Offsets = slices.DeleteFunc(slices.Clone(class.rows), func(row int) bool { return class.alone(m.room, row) < cutoff })
		}
	}
	return p
}

// brokenLimit places the classes' totals. If they do not fit, the prices that prove it make a limit.
func (p *placer) brokenLimit(totals []float64) (broken limit, found bool) {
	for c, total := range totals {
		p.amounts[c] = total / p.units[c]
	}
	if p.program == nil {
		p.start()
	}
	// If rounding stalls the search from the last basis, a fresh start usually gets through.
	// Failing that, any prices still make a true limit.
	err := p.program.Solve(p.amounts)
	if err != nil && !errors.Is(err, simplex.ErrInfeasible) {
		p.start()
		err = p.program.Solve(p.amounts)
	}
	if err == nil {
		return limit{}, false
	}
	return p.limitAt(p.program.Prices())
}

func (p *placer) limitAt(prices []float64) (l limit, ok bool) {
	l = limit{prices: make([]float64, len(prices)), cost: make([]float64, len(p.groups))}
	for row, price := range prices {
		l.prices[row] = max(price, 0)
	}
	worth := dot(l.prices, p.room)
	if !(worth > 0 && worth < math.Inf(1)) {
		return l, false
	}
	for row := range l.prices {
		l.prices[row] /= worth
	}
	for c, group := range p.groups {
		cheapest := math.Inf(1)
		for _, row := range group.Offsets {
			if cost := dot(group.Values, l.prices[row:]); cost < cheapest {
				cheapest = cost
			}
		}
		// A queue stops at a limit that costs it anything, so rounding noise must count as zero.
		if cheapest > overrun/10 {
			l.cost[c] = cheapest / p.units[c]
		}
	}
	return l, true
}

// start puts each class on the shape that it leaves least full.
func (p *placer) start() {
	used := make([]float64, len(p.room))
	for c := range p.groups {
		group, lowest := &p.groups[c], math.Inf(1)
		for _, row := range group.Offsets {
			fullness := 0.0
			for r, amount := range group.Values {
				if after := used[row+r] + amount*p.amounts[c]; amount > 0 && after > fullness*p.room[row+r] {
					fullness = after / p.room[row+r]
				}
			}
			if fullness < lowest {
				group.Start, lowest = row, fullness
			}
		}
		addScaled(used[group.Start:], p.amounts[c], group.Values)
	}
	limits := make([]float64, len(p.room))
	addScaled(limits, 1+overrun, p.room)
	p.program = simplex.New(limits, p.room, nil, p.groups)
}

// eachPart visits the latest placement, if there is one.
func (p *placer) eachPart(visit func(class, row int, amount float64)) {
	if p.program != nil {
		p.program.EachMember(visit)
	}
}
