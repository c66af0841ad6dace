package policy

// ratio is a/b, or zero where there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func clamp(v, lowest, highest float64) float64 { return min(max(v, lowest), highest) }

// between is the point at the given fraction of the way from a to b. It is exact at both ends.
func between(a, b, fraction float64) float64 {
	if fraction >= 1 {
		return b
	}
	return a + (b-a)*fraction
}

func dot(a, b []float64) float64 {
	b = b[:len(a)]
	sum := 0.0
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

func sum(values []float64) float64 {
	total := 0.0
	for _, v := range values {
		total += v
	}
	return total
}

func addScaled(to []float64, factor float64, values []float64) {
	to = to[:len(values)]
	for i, v := range values {
		to[i] += factor * v
	}
}

// normalise scales values to add up to one, and returns what they added up to before.
func normalise(values []float64) float64 {
	total := sum(values)
	for i := range values {
		values[i] = ratio(values[i], total)
	}
	return total
}

func table(rows, columns int) [][]float64 {
	cells, t := make([]float64, rows*columns), make([][]float64, rows)
	for i := range t {
		t[i] = cells[i*columns : (i+1)*columns : (i+1)*columns]
	}
	return t
}

// arena hands out many small slices from a few large allocations.
type arena[T any] struct {
	block []T
	used  int
}

// take returns n elements. They are zero unless the arena has been reset.
func (a *arena[T]) take(n int) []T {
	if a.used+n > len(a.block) {
		a.block, a.used = make([]T, max(2*len(a.block), n, 64)), 0
	}
	a.used += n
	return a.block[a.used-n : a.used : a.used]
}

// reset lets the arena reuse what it has handed out.
func (a *arena[T]) reset() { a.used = 0 }
