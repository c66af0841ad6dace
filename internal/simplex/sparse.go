package simplex

import (
	"math"
	"slices"
)

// sparse is a square matrix in the course of Gaussian elimination.
type sparse struct {
	columns    [][]entry // entries in rows that have no pivot yet
	eliminated [][]entry // entries in rows that have one
	rows       [][]int   // the columns that have had an entry in each row
	rowLength  []int
	waiting    []int // columns that have no pivot yet
	shortest   int
	next       int
}

func (m *sparse) reset(size int) {
	if m.columns == nil {
		m.columns, m.eliminated = carve[entry](size), carve[entry](size)
		m.rows, m.rowLength = carve[int](size), make([]int, size)
	}
	m.waiting, m.shortest, m.next = m.waiting[:0], 1, 0
	clear(m.rowLength)
	for i := range size {
		m.columns[i], m.eliminated[i], m.rows[i] = m.columns[i][:0], m.eliminated[i][:0], m.rows[i][:0]
		m.waiting = append(m.waiting, i)
	}
}

// carve returns empty lists that share one allocation until they outgrow it.
func carve[T any](count int) [][]T {
	const room = 8
	block, lists := make([]T, count*room), make([][]T, count)
	for i := range lists {
		lists[i] = block[i*room : i*room : (i+1)*room]
	}
	return lists
}

// add writes factor times values into a column, from the given row down, scaling each row.
func (m *sparse) add(column, row int, factor float64, values, scales []float64) {
	for i, v := range values {
		if v != 0 {
			m.insert(column, entry{row + i, factor * v * scales[row+i]})
		}
	}
}

func (m *sparse) insert(column int, n entry) {
	m.columns[column] = append(m.columns[column], n)
	m.rows[n.index] = append(m.rows[n.index], column)
	m.rowLength[n.index]++
}

// takeShortest removes and returns a waiting column that is no longer than the last one taken,
// or else the shortest.
func (m *sparse) takeShortest() int {
	best, length := 0, math.MaxInt
	for range m.waiting {
		if m.next >= len(m.waiting) {
			m.next = 0
		}
		if n := len(m.columns[m.waiting[m.next]]); n < length {
			if best, length = m.next, n; n <= m.shortest {
				break
			}
		}
		m.next++
	}
	column, last := m.waiting[best], len(m.waiting)-1
	m.waiting[best], m.waiting, m.shortest = m.waiting[last], m.waiting[:last], length
	return column
}

// choosePivot takes the shortest row among those whose entry is large enough to be stable.
func (m *sparse) choosePivot(column int) (pivot entry, ok bool) {
	size := 0.0
	for _, n := range m.columns[column] {
		size = max(size, math.Abs(n.value))
	}
	if size <= dropTolerance {
		return pivot, false
	}
	for _, n := range m.columns[column] {
		if math.Abs(n.value) >= size/10 && (!ok || m.rowLength[n.index] < m.rowLength[pivot.index]) {
			pivot, ok = n, true
		}
	}
	return pivot, ok
}

// eliminate clears the pivot's row from the waiting columns and returns the multipliers it used.
func (m *sparse) eliminate(column int, pivot entry) []entry {
	multipliers := m.columns[column][:0]
	for _, n := range m.columns[column] {
		m.rowLength[n.index]--
		if n.index != pivot.index {
			multipliers = append(multipliers, entry{n.index, n.value / pivot.value})
		}
	}
	m.columns[column] = m.columns[column][:0]
	for _, other := range m.rows[pivot.index] {
		at := m.find(other, pivot.index)
		if at < 0 {
			continue
		}
		top := m.remove(other, at)
		m.eliminated[other] = append(m.eliminated[other], top)
		for _, n := range multipliers {
			m.subtract(other, n.index, n.value*top.value)
		}
	}
	return multipliers
}

func (m *sparse) find(column, row int) int {
	return slices.IndexFunc(m.columns[column], func(n entry) bool { return n.index == row })
}

func (m *sparse) remove(column, at int) entry {
	entries := m.columns[column]
	n, last := entries[at], len(entries)-1
	entries[at], m.columns[column] = entries[last], entries[:last]
	m.rowLength[n.index]--
	return n
}

func (m *sparse) subtract(column, row int, amount float64) {
	at := m.find(column, row)
	if at < 0 {
		m.insert(column, entry{row, -amount})
		return
	}
	n := &m.columns[column][at]
	if n.value -= amount; math.Abs(n.value) <= 4*dropTolerance*math.Abs(amount) {
		m.remove(column, at)
	}
}
