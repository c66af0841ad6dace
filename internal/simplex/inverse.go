package simplex

import "math"

// dropTolerance is the size below which a computed entry is taken for a zero.
const dropTolerance = 1e-15

type entry struct {
	index int
	value float64
}

// eta is an identity matrix with one column, or one row if transposed, replaced.
type eta struct {
	pivot      int
	reciprocal float64 // of the diagonal entry
	start, end int
	transposed bool
}

// etaFile is a product of inverted eta matrices.
type etaFile struct {
	etas    []eta
	entries []entry
	open    int
}

func (f *etaFile) reset() { f.etas, f.entries, f.open = f.etas[:0], f.entries[:0], 0 }

// push adds an off-diagonal entry to the eta that finish will close.
func (f *etaFile) push(index int, value float64) { f.entries = append(f.entries, entry{index, value}) }

func (f *etaFile) finish(pivot int, diagonal float64, transposed bool) {
	if diagonal != 1 || f.open < len(f.entries) {
		f.etas = append(f.etas, eta{pivot, 1 / diagonal, f.open, len(f.entries), transposed})
		f.open = len(f.entries)
	}
}

func (f *etaFile) apply(e *eta, x []float64, transpose bool) {
	v := x[e.pivot]
	if e.transposed != transpose {
		for _, n := range f.entries[e.start:e.end] {
			v -= n.value * x[n.index]
		}
		x[e.pivot] = v * e.reciprocal
		return
	}
	if v == 0 {
		return
	}
	v *= e.reciprocal
	x[e.pivot] = v
	for _, n := range f.entries[e.start:e.end] {
		x[n.index] -= n.value * v
	}
}

func (f *etaFile) forward(x []float64, transpose bool) {
	for i := range f.etas {
		f.apply(&f.etas[i], x, transpose)
	}
}

func (f *etaFile) backward(x []float64, transpose bool) {
	for i := len(f.etas) - 1; i >= 0; i-- {
		f.apply(&f.etas[i], x, transpose)
	}
}

// inverse is the inverse of the basis matrix: sparse LU factors, then one update for each pivot.
// Its zero value is the identity.
type inverse struct {
	lower, upper, updates etaFile

	matrix   sparse
	columnAt []int // the column that the latest factoring pivoted on in each row, or -1
	factored int
	shaky    bool // an update had a pivot so small that it magnifies rounding errors
}

func (v *inverse) solve(x []float64) {
	v.lower.forward(x, false)
	v.upper.backward(x, false)
	v.updates.forward(x, false)
}

func (v *inverse) solveTransposed(x []float64) {
	v.updates.backward(x, true)
	v.upper.forward(x, true)
	v.lower.backward(x, true)
}

// replaceColumn puts a new column, already multiplied by the inverse, at the given row.
func (v *inverse) replaceColumn(row int, column []float64) {
	for i, value := range column {
		if i != row && math.Abs(value) > dropTolerance {
			v.updates.push(i, value)
			v.shaky = v.shaky || math.Abs(value) > 1e5*math.Abs(column[row])
		}
	}
	v.updates.finish(row, column[row], false)
}

// stale reports whether the updates are unsafe, or have grown to cost more than factoring again.
func (v *inverse) stale(rows int) bool {
	return v.shaky || len(v.updates.etas) > 100 ||
		len(v.updates.entries) > 200+4*(rows+len(v.lower.entries)+len(v.upper.entries))
}

// reset forgets the factors and returns an empty matrix for the caller to fill before factor.
func (v *inverse) reset(rows int) *sparse {
	v.shaky = false
	v.lower.reset()
	v.upper.reset()
	v.updates.reset()
	v.matrix.reset(rows)
	v.columnAt = v.columnAt[:0]
	for range rows {
		v.columnAt = append(v.columnAt, -1)
	}
	return &v.matrix
}

// factor eliminates the shortest column first, which keeps the factors sparse, and returns columnAt.
func (v *inverse) factor() []int {
	m := &v.matrix
	for len(m.waiting) > 0 {
		column := m.takeShortest()
		pivot, ok := m.choosePivot(column)
		if !ok {
			m.columns[column] = m.columns[column][:0]
			continue
		}
		v.columnAt[pivot.index] = column
		for _, n := range m.eliminated[column] {
			v.upper.push(n.index, n.value)
		}
		v.upper.finish(pivot.index, pivot.value, false)
		for _, n := range m.eliminate(column, pivot) {
			v.lower.push(n.index, n.value)
		}
		v.lower.finish(pivot.index, 1, false)
	}
	return v.columnAt
}
