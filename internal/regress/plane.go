package regress

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// plane is a weighted sum of terms: the features and, if Quadratic, the product of each pair.
type plane struct {
	Quadratic bool      `json:"quadratic,omitempty"`
	Weights   []float64 `json:"weights"`
	Intercept float64   `json:"intercept"`
}

func (p *plane) appendTerms(terms, x []float64) []float64 {
	terms = append(terms, x...)
	for i := 0; p.Quadratic && i < len(x); i++ {
		for _, other := range x[i:] {
			terms = append(terms, x[i]*other)
		}
	}
	return terms
}

func (p *plane) predict(x []float64) float64 {
	return p.Intercept + floats.Dot(p.Weights, p.appendTerms(make([]float64, 0, len(p.Weights)), x))
}

func (p *plane) takes(width int) bool {
	return len(p.Weights) == len(p.appendTerms(nil, make([]float64, width)))
}

// spectrum is a least-squares problem along the principal axes of its terms, where each weight stands alone.
type spectrum struct {
	records float64
	// energy is the sum of squares of the terms along each axis, and overlap their product with the targets.
	energy, overlap []float64
	targetEnergy    float64
}

// fitPlane takes standardised data, and a solver that returns the weight along each axis.
func fitPlane(d Data, quadratic bool, solve func(spectrum) []float64) (*plane, error) {
	p := &plane{Quadratic: quadratic}
	gram, means, overlap := p.moments(d)
	var eigen mat.EigenSym
	if !eigen.Factorize(gram, true) {
		return nil, errors.New("the features have no eigendecomposition")
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	var along, weights mat.VecDense
	along.MulVec(axes.T(), mat.NewVecDense(len(overlap), overlap))
	s := spectrum{float64(d.Len()), eigen.Values(nil), along.RawVector().Data, floats.Dot(d.Targets, d.Targets)}
	// An axis with next to no energy is rounding error: some term repeats others.
	noise := 1e-11 * max(floats.Max(s.energy), s.records)
	for i, energy := range s.energy {
		if energy < noise {
			s.energy[i], s.overlap[i] = 0, 0
		}
	}
	weights.MulVec(&axes, mat.NewVecDense(len(overlap), solve(s)))
	p.Weights = weights.RawVector().Data
	p.Intercept = -floats.Dot(p.Weights, means)
	return p, nil
}

// moments returns the Gram matrix of the centred terms, their means, and their products with the targets. It goes
// a record at a time, so the terms of all records are never held at once.
func (p *plane) moments(d Data) (gram *mat.SymDense, means, overlap []float64) {
	terms := p.appendTerms(nil, d.Row(0))
	n := len(terms)
	means, overlap = make([]float64, n), make([]float64, n)
	upper := make([]float64, n*n)
	for i, target := range d.Targets {
		terms = p.appendTerms(terms[:0], d.Row(i))
		floats.Add(means, terms)
		floats.AddScaled(overlap, target, terms)
		for j, term := range terms {
			floats.AddScaled(upper[j*n+j:(j+1)*n], term, terms[j:])
		}
	}
	floats.Scale(1/float64(d.Len()), means)
	gram = mat.NewSymDense(n, upper)
	gram.SymRankOne(gram, -float64(d.Len()), mat.NewVecDense(n, means))
	return gram, means, overlap
}

func leastSquares(s spectrum) []float64 { return s.ridge(0) }

func (s spectrum) ridge(penalty float64) []float64 {
	weights := make([]float64, len(s.energy))
	for i, energy := range s.energy {
		if energy > 0 {
			weights[i] = s.overlap[i] / (energy + penalty)
		}
	}
	return weights
}

// bayesianRidge chooses the penalty that maximises the evidence, by MacKay's updates under a vague gamma prior.
func bayesianRidge(s spectrum) []float64 {
	const prior, rounds, tolerance = 1e-6, 300, 1e-9
	penalty := 1.0
	for range rounds {
		weights := s.ridge(penalty)
		residual, determined := s.targetEnergy, 0.0
		for i, w := range weights {
			residual += w * (w*s.energy[i] - 2*s.overlap[i])
			determined += s.energy[i] / (s.energy[i] + penalty)
		}
		weightPrecision := (determined + 2*prior) / (floats.Dot(weights, weights) + 2*prior)
		noisePrecision := (s.records - determined + 2*prior) / (max(residual, 0) + 2*prior)
		before := penalty
		if penalty = weightPrecision / noisePrecision; math.Abs(penalty-before) < tolerance*before {
			break
		}
	}
	return s.ridge(penalty)
}
