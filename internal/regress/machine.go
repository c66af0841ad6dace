package regress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// maxKernelRecords bounds the sample that SVR learns from, since its kernel matrix grows as the square.
	maxKernelRecords = 2000
	// cost, tube and slack are scikit-learn's defaults for C, epsilon and tol.
	cost, tube, slack = 1.0, 0.1, 1e-3
	// stepsPerRecord ends a fit that does not converge; the usual need is under five.
	stepsPerRecord = 200
)

// machine is epsilon-insensitive support vector regression with a Gaussian kernel.
type machine struct {
	Vectors   [][]float64 `json:"vectors"`
	Weights   []float64   `json:"weights"`
	Intercept float64     `json:"intercept"`
}

// kernel has the width that suits standardised features.
func kernel(a, b []float64) float64 { return math.Exp(-squaredDistance(a, b) / float64(len(a))) }

func (m *machine) predict(x []float64) float64 {
	sum := m.Intercept
	for i, vector := range m.Vectors {
		sum += m.Weights[i] * kernel(vector, x)
	}
	return sum
}

func (m *machine) takes(width int) bool {
	return len(m.Vectors) == len(m.Weights) && !slices.ContainsFunc(m.Vectors, func(v []float64) bool { return len(v) != width })
}

// dual is the state of sequential minimal optimisation. Each step moves weight from one record to another, so the
// weights always sum to zero.
type dual struct {
	data Data
	// weights lie within the cost either way. residuals are the targets less the fit without its intercept.
	weights, residuals []float64
	kernelRows         [][]float64
}

func fitMachine(d Data) *machine {
	s := dual{d, make([]float64, d.Len()), slices.Clone(d.Targets), make([][]float64, d.Len())}
	m := &machine{}
	for range stepsPerRecord * d.Len() {
		up, highest, lowest := s.extremes()
		if m.Intercept = (highest + lowest) / 2; highest-lowest < slack {
			break
		}
		s.shift(up, s.partner(up))
	}
	for i, weight := range s.weights {
		if weight != 0 {
			m.Vectors, m.Weights = append(m.Vectors, slices.Clone(d.Row(i))), append(m.Weights, weight)
		}
	}
	return m
}

// gain is the rate at which the objective improves as a weight rises.
func (s *dual) gain(i int) float64 {
	switch w := s.weights[i]; {
	case w >= cost:
		return math.Inf(-1)
	case w < 0:
		return s.residuals[i] + tube
	}
	return s.residuals[i] - tube
}

// loss is the rate at which the objective worsens as a weight falls.
func (s *dual) loss(i int) float64 {
	switch w := s.weights[i]; {
	case w <= -cost:
		return math.Inf(1)
	case w > 0:
		return s.residuals[i] - tube
	}
	return s.residuals[i] + tube
}

// extremes returns the record with the highest gain, that gain, and the lowest loss. At the optimum they meet.
func (s *dual) extremes() (up int, highest, lowest float64) {
	highest, lowest = math.Inf(-1), math.Inf(1)
	for i := range s.weights {
		if gain := s.gain(i); gain > highest {
			up, highest = i, gain
		}
		if loss := s.loss(i); loss < lowest {
			lowest = loss
		}
	}
	return up, highest, lowest
}

// partner is the record from which taking weight would improve the objective most, judged to second order.
func (s *dual) partner(up int) (down int) {
	gain, best := s.gain(up), 0.0
	for i, similarity := range s.kernelRow(up) {
		if gap := gain - s.loss(i); gap > 0 {
			if improvement := gap * gap / curvature(similarity); improvement > best {
				down, best = i, improvement
			}
		}
	}
	return down
}

func curvature(similarity float64) float64 { return max(2-2*similarity, 1e-12) }

// shift moves weight up to the optimum, a bound, or zero, where the objective has a kink.
func (s *dual) shift(up, down int) {
	room := func(weight float64) float64 {
		if weight < 0 {
			return -weight
		}
		return cost - weight
	}
	step := min((s.gain(up)-s.loss(down))/curvature(s.kernelRow(up)[down]), room(s.weights[up]), room(-s.weights[down]))
	s.weights[up] += step
	s.weights[down] -= step
	floats.AddScaled(s.residuals, -step, s.kernelRow(up))
	floats.AddScaled(s.residuals, step, s.kernelRow(down))
}

func (s *dual) kernelRow(i int) []float64 {
	if s.kernelRows[i] == nil {
		s.kernelRows[i] = make([]float64, s.data.Len())
		for j := range s.kernelRows[i] {
			s.kernelRows[i][j] = kernel(s.data.Row(i), s.data.Row(j))
		}
	}
	return s.kernelRows[i]
}
