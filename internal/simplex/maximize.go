package simplex

import (
	"errors"
	"fmt"
	"math"
)

// Maximize returns the x >= 0 that maximises c·x subject to a·x <= b. Every b must be at least
// zero; a row whose b is +Inf is no limit. The arguments are not changed.
func Maximize(c []float64, a [][]float64, b []float64) ([]float64, error) {
	if err := checkDense(c, a, b); err != nil {
		return nil, err
	}
	columns, limits, units := equilibrate(c, a, b)
	solver := New(limits, nil, columns, nil)
	if err := solver.Solve(nil); err != nil {
		return nil, err
	}
	x := solver.Columns()
	for j := range x {
		x[j] /= units[j]
	}
	return x, nil
}

func checkDense(c []float64, a [][]float64, b []float64) error {
	if len(a) != len(b) {
		return fmt.Errorf("simplex: %d rows but %d limits", len(a), len(b))
	}
	if !finite(largest(c)) {
		return errors.New("simplex: the objective is not finite")
	}
	for i, row := range a {
		switch {
		case len(row) != len(c):
			return fmt.Errorf("simplex: row %d has %d entries, want %d", i, len(row), len(c))
		case !finite(largest(row)):
			return fmt.Errorf("simplex: row %d is not finite", i)
		case b[i] < 0 || math.IsNaN(b[i]):
			return fmt.Errorf("simplex: limit %d is %v, want zero or more", i, b[i])
		}
	}
	return nil
}

// equilibrate scales rows, columns and gains to a largest entry of one, which the solver's
// tolerances assume. Dividing the scaled solution by units undoes it.
func equilibrate(c []float64, a [][]float64, b []float64) (columns []Column, limits, units []float64) {
	rows := len(a)
	limits, units = make([]float64, rows), make([]float64, len(c))
	entries := make([]float64, rows*len(c))
	for i, row := range a {
		size := largest(row)
		if size == 0 || !finite(b[i]) {
			continue
		}
		limits[i] = b[i] / size
		for j, v := range row {
			entries[j*rows+i] = v / size
		}
	}
	gains := make([]float64, len(c))
	columns = make([]Column, len(c))
	for j := range columns {
		columns[j].Values = entries[j*rows : (j+1)*rows]
		units[j] = normalise(columns[j].Values)
		gains[j] = c[j] / units[j]
	}
	normalise(gains)
	for j := range columns {
		columns[j].Gain = gains[j]
	}
	return columns, limits, units
}

// normalise divides values by their largest magnitude and returns the divisor.
func normalise(values []float64) float64 {
	size := largest(values)
	if size == 0 {
		return 1
	}
	for i := range values {
		values[i] /= size
	}
	return size
}

func largest(values []float64) float64 {
	size := 0.0
	for _, v := range values {
		size = max(size, math.Abs(v))
	}
	return size
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
