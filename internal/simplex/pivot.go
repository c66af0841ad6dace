package simplex

import "math"

// move is a basic variable that changes as the entering one rises: it falls at rate.
type move struct {
	row, group  int // a row of the basis, or -1 for the key of group
	value, rate float64
}

// penalty is the gain of a basic variable while repairing: only raising a negative one counts.
func penalty(value float64) float64 {
	if negative(value) {
		return 1
	}
	return 0
}

func (s *Solver) computePrices() {
	for row, v := range s.basis {
		switch {
		case !s.repairing:
			s.prices[row] = s.families[v.family].gain
		case s.grouped(v):
			s.prices[row] = penalty(s.values[row]) - penalty(s.keys[v.family].value)
		default:
			s.prices[row] = penalty(s.values[row])
		}
	}
	s.inverse.solveTransposed(s.prices)
}

// chooseEntering returns a variable that improves the objective and its gain per unit, or zero
// gain at the optimum. It looks at about a pivot's worth of variables, resuming where it stopped.
func (s *Solver) chooseEntering() (best variable, bestGain float64) {
	highest, bestScore := 1.0, 0.0
	for _, price := range s.prices {
		if size := math.Abs(price); size > highest {
			highest = size
		}
	}
	tolerance := s.tolerance * highest
	consider := func(v variable, gain float64) {
		if score := gain / s.handicap(v) * s.jitter(); score > bestScore {
			best, bestGain, bestScore = v, gain, score
		}
	}
	for row, price := range s.prices {
		if -price > tolerance {
			consider(s.slack(row), -price)
		}
	}
	multiply(s.prices, s.scales)
	budget := 64 + 2*len(s.basis)
	for range len(s.families) - 1 {
		s.cursor++
		if s.cursor >= len(s.families)-1 {
			s.cursor = 0
		}
		if v, gain := s.bestOf(s.cursor); gain > tolerance {
			consider(v, gain)
		}
		if budget -= len(s.families[s.cursor].offsets); budget <= 0 && bestGain > 0 {
			break
		}
	}
	return best, bestGain
}

// handicap grows with the length of a group variable's column, and is one for any other. Going by gain alone favours
// small rows, which soon block a variable. Going by the whole length is slower with hundreds of rows.
func (s *Solver) handicap(v variable) float64 {
	if !s.grouped(v) {
		return 1
	}
	squares, key := 0.0, s.keys[v.family].offset
	for i, value := range s.families[v.family].values {
		to, from := value*s.scales[v.offset+i], value*s.scales[key+i]
		squares += to*to + from*from
	}
	return math.Sqrt(math.Sqrt(squares)) / 2
}

// bestOf returns the cheapest variable of a family and what a unit of it would gain.
func (s *Solver) bestOf(index int) (variable, float64) {
	f := &s.families[index]
	best, lowest := variable{family: index}, math.Inf(1)
	for _, offset := range f.offsets {
		if cost := dot(s.prices[offset:], f.values); cost < lowest {
			best.offset, lowest = offset, cost
		}
	}
	switch {
	case s.grouped(best):
		saved := dot(s.prices[s.keys[index].offset:], f.values)
		if s.repairing {
			saved -= penalty(s.keys[index].value)
		}
		return best, saved - lowest - s.tolerance*math.Abs(saved)
	case s.repairing:
		return best, -lowest
	default:
		return best, f.gain - lowest
	}
}

// jitter is one until the solver may be cycling. Then it makes choices random, which ends any cycle.
func (s *Solver) jitter() float64 {
	if s.idle < 20+len(s.basis) {
		return 1
	}
	u := float64(1+s.random.Uint64()>>11) / (1 << 53)
	return u * u * u
}

// pivot brings a variable into the basis. It reports false if nothing stops it from rising.
func (s *Solver) pivot(entering variable, gain float64) bool {
	s.computeMoves(entering)
	leaving, found := s.firstToBlock()
	if s.repairing {
		leaving, found = s.lastWorthPassing(gain, leaving, found)
	}
	if !found {
		return false
	}
	step := max(leaving.value/leaving.rate, 0)
	if s.idle++; step > valueTolerance {
		s.idle = 0
	}
	for _, m := range s.moves {
		if m.row >= 0 {
			s.values[m.row] -= step * m.rate
		} else {
			s.keys[m.group].value -= step * m.rate
		}
	}
	row := leaving.row
	if row < 0 {
		if leaving.group == entering.family {
			s.replaceKey(entering, step, leaving.rate)
			return true
		}
		row = s.demoteKey(leaving.group)
	}
	s.basis[row], s.values[row] = entering, step
	s.inverse.replaceColumn(row, s.direction)
	return true
}

// replaceKey makes the entering variable the key of its own group.
func (s *Solver) replaceKey(entering variable, value, keyRate float64) {
	g := entering.family
	if row := s.memberRow(g); row >= 0 {
		s.demoteKey(g)
		s.direction[row] = keyRate
		s.basis[row], s.values[row] = entering, value
		s.inverse.replaceColumn(row, s.direction)
		return
	}
	s.keys[g] = key{offset: entering.offset, value: s.totals[g]}
}

func (s *Solver) memberRow(group int) int {
	for row, v := range s.basis {
		if v.family == group {
			return row
		}
	}
	return -1
}

// demoteKey swaps a group's key with one of its basic variables and returns the old key's row.
func (s *Solver) demoteKey(group int) int {
	row := s.memberRow(group)
	k := &s.keys[group]
	k.offset, s.basis[row].offset = s.basis[row].offset, k.offset
	k.value, s.values[row] = s.values[row], k.value
	rate := -s.direction[row]
	for other := row + 1; other < len(s.basis); other++ {
		if s.basis[other].family == group {
			s.inverse.updates.push(other, -1)
			rate -= s.direction[other]
		}
	}
	s.inverse.updates.finish(row, -1, true)
	s.direction[row] = rate
	return row
}

// computeMoves finds how fast each basic variable falls as the entering one rises.
func (s *Solver) computeMoves(entering variable) {
	clear(s.direction)
	values := s.families[entering.family].values
	addScaled(s.direction[entering.offset:], 1, values)
	if s.grouped(entering) {
		addScaled(s.direction[s.keys[entering.family].offset:], -1, values)
		s.keys[entering.family].rate = 1
	}
	if !s.isSlack(entering) {
		multiply(s.direction, s.scales)
	}
	s.inverse.solve(s.direction)
	s.moves = s.moves[:0]
	for row, rate := range s.direction {
		if math.Abs(rate) > dropTolerance {
			s.moves = append(s.moves, move{row: row, value: s.values[row], rate: rate})
			if v := s.basis[row]; s.grouped(v) {
				s.keys[v.family].rate -= rate
			}
		}
	}
	for _, m := range s.moves {
		s.addKeyMove(s.basis[m.row])
	}
	s.addKeyMove(entering)
}

func (s *Solver) addKeyMove(member variable) {
	if !s.grouped(member) {
		return
	}
	if k := &s.keys[member.family]; k.rate != 0 {
		s.moves = append(s.moves, move{-1, member.family, k.value, k.rate})
		k.rate = 0
	}
}

// blocks reports whether a variable must stop at zero. While repairing, slacks may pass through
// it, and so may a variable that is already below.
func (s *Solver) blocks(m move) bool {
	if m.rate <= pivotTolerance {
		return false
	}
	return !s.repairing || !negative(m.value) && (m.row < 0 || !s.isSlack(s.basis[m.row]))
}

// firstToBlock is Harris's ratio test: of the variables that reach zero first, within tolerance,
// it takes the one with the largest and therefore safest pivot.
func (s *Solver) firstToBlock() (leaving move, found bool) {
	limit := math.Inf(1)
	for _, m := range s.moves {
		if m.value+valueTolerance < limit*m.rate && s.blocks(m) {
			limit = (max(m.value, 0) + valueTolerance) / m.rate * (1 + 1e-15)
		}
	}
	best := 0.0
	for _, m := range s.moves {
		if m.value <= limit*m.rate && s.blocks(m) {
			if score := m.rate * s.jitter(); score > best {
				leaving, best = m, score
			}
		}
	}
	return leaving, best > 0
}

// lastWorthPassing lets variables cross zero, in order, for as long as the sum of the negative
// ones still shrinks and the blocking variable has not been reached.
func (s *Solver) lastWorthPassing(gain float64, blocker move, blocked bool) (move, bool) {
	var room [32]move
	crossing := room[:0]
	for _, m := range s.moves {
		if math.Abs(m.rate) > pivotTolerance && negative(m.value) == (m.rate < 0) && !s.blocks(m) &&
			(!blocked || m.value/m.rate < blocker.value/blocker.rate) {
			crossing = append(crossing, m)
		}
	}
	for len(crossing) > 0 {
		first := 0
		for i, m := range crossing {
			if m.value/m.rate < crossing[first].value/crossing[first].rate {
				first = i
			}
		}
		m := crossing[first]
		crossing[first] = crossing[len(crossing)-1]
		crossing = crossing[:len(crossing)-1]
		if gain -= math.Abs(m.rate); gain <= pivotTolerance || !blocked && len(crossing) == 0 {
			return m, true
		}
	}
	return blocker, blocked
}
