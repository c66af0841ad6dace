// Package simplex solves linear programs by the revised primal simplex method.
//
// Maximize takes a small dense program. Solver also takes groups: variables that must add up to
// a given total. Groups add no rows to the basis (generalised upper bounding), so a pivot costs
// the same for ten groups as for ten thousand.
package simplex

import (
	"errors"
	"math/rand/v2"
	"slices"
)

// The ways in which a program can have no answer.
var (
	ErrUnbounded  = errors.New("simplex: the objective has no upper bound")
	ErrInfeasible = errors.New("simplex: no point meets every limit")
	ErrStalled    = errors.New("simplex: no optimum within the pivot limit")
)

// Tolerances, for programs whose entries are scaled to at most one.
const (
	valueTolerance = 1e-13
	gainTolerance  = 1e-11
	pivotTolerance = 1e-11
)

// Column is a variable with one entry for each row.
type Column struct {
	Gain   float64
	Values []float64
}

// Group is a set of variables that add up to a total and gain nothing. There is one for each
// offset, and its entries are Values, starting at that row.
type Group struct {
	Values  []float64
	Offsets []int
	// Start is the offset of the variable that holds the whole total at first.
	Start int
}

// family is the common form of groups, columns and slacks.
type family struct {
	gain    float64
	values  []float64
	offsets []int
}

type variable struct{ family, offset int }

// key is the basic variable of a group that is kept out of the basis matrix. It holds whatever
// the group's other variables leave of the total.
type key struct {
	offset      int
	value, rate float64
}

// Solver maximises the gain of its columns while no row exceeds its limit. It keeps its basis, so
// solving again with other totals takes few pivots.
type Solver struct {
	limits   []float64
	scales   []float64 // what each row is multiplied by, so that tolerances are relative to its size
	families []family  // groups, then columns, then the slacks
	keys     []key
	totals   []float64

	basis   []variable
	values  []float64
	inverse inverse

	repairing bool // some basic variable is negative, and the objective is to undo that
	tolerance float64
	prices    []float64
	direction []float64
	moves     []move
	cursor    int
	idle      int // pivots since the objective last rose
	random    rand.PCG
}

// New returns a solver for the given rows and variables. It keeps the slices. Variables should be
// in units that make their values about one. Rows are measured against sizes, where those are
// given and above zero.
func New(limits, sizes []float64, columns []Column, groups []Group) *Solver {
	rows := len(limits)
	s := &Solver{
		limits:    limits,
		scales:    slices.Repeat([]float64{1}, rows),
		families:  make([]family, 0, len(groups)+len(columns)+1),
		keys:      make([]key, len(groups)),
		basis:     make([]variable, rows),
		values:    make([]float64, rows),
		prices:    make([]float64, rows),
		direction: make([]float64, rows),
	}
	for row, size := range sizes {
		if size > 0 {
			s.scales[row] = 1 / size
		}
	}
	for g, group := range groups {
		s.families = append(s.families, family{values: group.Values, offsets: group.Offsets})
		s.keys[g].offset = group.Start
	}
	top := []int{0}
	for _, column := range columns {
		s.families = append(s.families, family{column.Gain, column.Values, top})
	}
	s.families = append(s.families, family{values: []float64{1}})
	for row := range s.basis {
		s.basis[row] = s.slack(row)
	}
	return s
}

// Solve optimises for the given group totals. After ErrInfeasible, Prices holds the proof: at
// those prices the totals cost more than the limits are worth.
func (s *Solver) Solve(totals []float64) error {
	s.totals, s.repairing, s.idle = totals, true, 0
	s.computeValues()
	s.tolerance = gainTolerance
	patience := 200 + 30*(len(s.basis)+len(s.families))
	for pivots := 1; pivots < 6*patience; pivots++ {
		if pivots%patience == 0 {
			s.tolerance *= 10 // a solve that drags on is chasing rounding errors
		}
		if s.inverse.stale(len(s.basis)) {
			s.refactor()
		}
		s.repairing = s.repairing && s.anyNegative()
		s.computePrices()
		entering, gain := s.chooseEntering()
		switch {
		case gain > 0 && slices.Contains(s.basis, entering):
			s.distrustPrices()
		case gain > 0:
			if !s.pivot(entering, gain) {
				return ErrUnbounded
			}
		case s.repairing:
			return ErrInfeasible
		default:
			return nil
		}
	}
	return ErrStalled
}

// distrustPrices is for when rounding makes a basic variable seem worth bringing in. It asks for
// fresh factors, and if they were fresh already, for a larger gain.
func (s *Solver) distrustPrices() {
	if len(s.inverse.updates.etas) == 0 {
		s.tolerance *= 10
	}
	s.inverse.shaky = true
}

// Prices returns the dual value of each row. The next Solve overwrites it.
func (s *Solver) Prices() []float64 { return s.prices }

// Columns returns the value of each column.
func (s *Solver) Columns() []float64 {
	x := make([]float64, len(s.families)-len(s.keys)-1)
	for row, v := range s.basis {
		if !s.grouped(v) && !s.isSlack(v) {
			x[v.family-len(s.keys)] = max(s.values[row], 0)
		}
	}
	return x
}

// EachMember visits the group variables that are above zero.
func (s *Solver) EachMember(visit func(group, offset int, value float64)) {
	for g, k := range s.keys {
		if k.value > 0 {
			visit(g, k.offset, k.value)
		}
	}
	for row, v := range s.basis {
		if s.grouped(v) && s.values[row] > 0 {
			visit(v.family, v.offset, s.values[row])
		}
	}
}

func (s *Solver) slack(row int) variable  { return variable{len(s.families) - 1, row} }
func (s *Solver) isSlack(v variable) bool { return v.family == len(s.families)-1 }
func (s *Solver) grouped(v variable) bool { return v.family < len(s.keys) }

func negative(value float64) bool { return value < -10*valueTolerance }

func (s *Solver) anyNegative() bool {
	for row, v := range s.basis {
		if negative(s.values[row]) || s.grouped(v) && negative(s.keys[v.family].value) {
			return true
		}
	}
	return false
}

// computeValues derives every basic variable from the limits and totals, shedding rounding drift.
func (s *Solver) computeValues() {
	copy(s.values, s.limits)
	for g := range s.keys {
		s.keys[g].value = s.totals[g]
		addScaled(s.values[s.keys[g].offset:], -s.totals[g], s.families[g].values)
	}
	multiply(s.values, s.scales)
	s.inverse.solve(s.values)
	for row, v := range s.basis {
		if s.grouped(v) {
			s.keys[v.family].value -= s.values[row]
		}
	}
}

// refactor rebuilds the inverse. A variable that rounding has made dependent gives way to a slack.
func (s *Solver) refactor() {
	matrix := s.inverse.reset(len(s.basis))
	for column, v := range s.basis {
		values := s.families[v.family].values
		if s.isSlack(v) {
			matrix.insert(column, entry{v.offset, 1})
			continue
		}
		matrix.add(column, v.offset, 1, values, s.scales)
		if s.grouped(v) {
			matrix.add(column, s.keys[v.family].offset, -1, values, s.scales)
		}
	}
	previous := append([]variable(nil), s.basis...)
	changed := false
	for row, column := range s.inverse.factor() {
		if column >= 0 {
			s.basis[row] = previous[column]
		} else {
			s.basis[row], s.repairing, changed = s.slack(row), true, true
		}
	}
	// Recomputing visits every group, so with many groups it waits until pivots have paid for it.
	if s.inverse.factored++; changed || s.inverse.factored%(1+len(s.keys)/500) == 0 {
		s.computeValues()
		return
	}
	s.reorderValues()
}

// reorderValues moves each value to the row that the latest factoring gave its variable.
func (s *Solver) reorderValues() {
	copy(s.direction, s.values)
	for row, column := range s.inverse.columnAt {
		s.values[row] = s.direction[column]
	}
}

func addScaled(to []float64, factor float64, values []float64) {
	to = to[:len(values)]
	for i, v := range values {
		to[i] += factor * v
	}
}

func multiply(values, factors []float64) {
	for i, factor := range factors {
		values[i] *= factor
	}
}

func dot(prices, values []float64) float64 {
	prices = prices[:len(values)]
	sum := 0.0
	for i, v := range values {
		sum += prices[i] * v
	}
	return sum
}
