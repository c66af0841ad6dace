package regress

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Data is a table of records, each of Width features and a target.
type Data struct {
	Width int
	// Features holds the rows one after another.
	Features []float64
	Targets  []float64
}

// Len is the number of records.
func (d Data) Len() int { return len(d.Targets) }

// Row returns the features of one record, without copying them.
func (d Data) Row(i int) []float64 { return d.Features[i*d.Width : (i+1)*d.Width] }

// With appends a record, as append would.
func (d Data) With(features []float64, target float64) Data {
	return Data{len(features), append(d.Features, features...), append(d.Targets, target)}
}

// Slice returns the records from start up to end, without copying them.
func (d Data) Slice(start, end int) Data {
	return Data{d.Width, slices.Clip(d.Features[start*d.Width : end*d.Width]), slices.Clip(d.Targets[start:end])}
}

func (d Data) without(start, end int) Data {
	before, after := d.Slice(0, start), d.Slice(end, d.Len())
	return Data{d.Width, slices.Concat(before.Features, after.Features), slices.Concat(before.Targets, after.Targets)}
}

// Thinned returns at most limit records, in order. They are drawn at random, since a fixed stride could fall into
// step with the data.
func (d Data) Thinned(limit int) Data {
	if d.Len() <= limit {
		return d
	}
	var thin Data
	random := newRandom()
	for i, target := range d.Targets {
		if random.IntN(d.Len()-i) < limit-thin.Len() {
			thin = thin.With(d.Row(i), target)
		}
	}
	return thin
}

func newRandom() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// unusable reports whether a number is missing, or so large that its square could overflow.
func unusable(v float64) bool { return !(math.Abs(v) < 1e100) }

func (d Data) check() error {
	switch {
	case d.Len() == 0 || d.Width == 0:
		return errors.New("there are no records to learn from")
	case len(d.Features) != d.Width*d.Len():
		return errors.New("the records differ in their number of features")
	case slices.ContainsFunc(d.Features, unusable) || slices.ContainsFunc(d.Targets, unusable):
		return errors.New("a record holds something that is not a finite number")
	}
	return nil
}

// scale maps a column to a mean of zero and a standard deviation of one.
type scale struct {
	Mean   float64 `json:"mean"`
	Spread float64 `json:"spread"`
}

func scaleOf(column []float64) scale {
	mean, variance := stat.PopMeanVariance(column, nil)
	// Dividing a constant column by its rounding error would turn it into noise.
	if spread := math.Sqrt(variance); spread > 1e-10*math.Abs(mean) {
		return scale{mean, spread}
	}
	return scale{column[0], 1}
}

func (s scale) apply(v float64) float64 { return (v - s.Mean) / s.Spread }

// standardise sets the model's scales from the data, and returns a copy of the data on those scales.
func (m *Model) standardise(d Data) Data {
	standard := Data{d.Width, make([]float64, len(d.Features)), make([]float64, d.Len())}
	column := make([]float64, d.Len())
	for j := range d.Width {
		for i := range column {
			column[i] = d.Features[i*d.Width+j]
		}
		m.Inputs = append(m.Inputs, scaleOf(column))
		for i, v := range column {
			standard.Features[i*d.Width+j] = m.Inputs[j].apply(v)
		}
	}
	m.Output = scaleOf(d.Targets)
	for i, target := range d.Targets {
		standard.Targets[i] = m.Output.apply(target)
	}
	return standard
}

func squaredDistance(a, b []float64) float64 {
	sum := 0.0
	for i, v := range a {
		sum += (v - b[i]) * (v - b[i])
	}
	return sum
}
