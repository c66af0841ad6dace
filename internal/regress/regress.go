// Package regress fits six kinds of regressor. Each follows scikit-learn's method,
// and the same data always gives the same model.
package regress

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Kind names a regressor.
type Kind string

// The regressors.
const (
	Linear     Kind = "linear"
	Polynomial Kind = "polynomial"
	KNN        Kind = "knn"
	SVR        Kind = "svr"
	Bayesian   Kind = "bayesian"
	MLP        Kind = "mlp"
)

// Kinds lists every regressor.
func Kinds() []Kind { return []Kind{Linear, Polynomial, KNN, SVR, Bayesian, MLP} }

// ParseKind returns the regressor with the given name, in any letter case.
func ParseKind(text string) (Kind, error) {
	kind := Kind(strings.ToLower(strings.TrimSpace(text)))
	if !slices.Contains(Kinds(), kind) {
		return "", fmt.Errorf("unknown regressor %q: choose linear, polynomial, knn, svr, bayesian or mlp", text)
	}
	return kind, nil
}

// Model is a fitted regressor. It can be stored as JSON, and is safe for concurrent use.
type Model struct {
	Kind Kind `json:"kind"`
	// Inputs and Output standardise the data, so that no regressor depends on its units.
	Inputs []scale `json:"inputs"`
	Output scale   `json:"output"`

	// Exactly one of these is set.
	Plane      *plane      `json:"plane,omitempty"`
	Neighbours *neighbours `json:"neighbours,omitempty"`
	Machine    *machine    `json:"machine,omitempty"`
	Network    *network    `json:"network,omitempty"`
}

// Fit trains a regressor.
func Fit(kind Kind, data Data) (*Model, error) {
	if err := data.check(); err != nil {
		return nil, err
	}
	m := &Model{Kind: kind}
	standard := m.standardise(data)
	var err error
	switch kind {
	case Linear:
		m.Plane, err = fitPlane(standard, false, leastSquares)
	case Polynomial:
		m.Plane, err = fitPlane(standard, true, leastSquares)
	case Bayesian:
		m.Plane, err = fitPlane(standard, false, bayesianRidge)
	case KNN:
		m.Neighbours = fitNeighbours(standard, bestK(standard))
	case SVR:
		m.Machine = fitMachine(standard.Thinned(maxKernelRecords))
	case MLP:
		m.Network = fitNetwork(standard)
	default:
		err = errors.New("there is no such regressor")
	}
	if err != nil {
		return nil, fmt.Errorf("fitting %s: %w", kind, err)
	}
	return m, nil
}

// Predict estimates the target for a row of as many features as the model was fitted to.
func (m *Model) Predict(features []float64) float64 {
	x := make([]float64, len(m.Inputs))
	for i, s := range m.Inputs {
		x[i] = s.apply(features[i])
	}
	return m.Output.Mean + m.Output.Spread*m.fitted().predict(x)
}

// predictor works on standardised data.
type predictor interface {
	predict(x []float64) float64
	// takes reports whether the parameters are complete for that number of features.
	takes(width int) bool
}

func (m *Model) fitted() predictor {
	switch {
	case m.Plane != nil && (m.Kind == Linear || m.Kind == Polynomial || m.Kind == Bayesian):
		return m.Plane
	case m.Neighbours != nil && m.Kind == KNN:
		return m.Neighbours
	case m.Machine != nil && m.Kind == SVR:
		return m.Machine
	case m.Network != nil && m.Kind == MLP:
		return m.Network
	}
	return nil
}

// Check reports whether a model that was decoded can predict from that number of features.
func (m *Model) Check(width int) error {
	if _, err := ParseKind(string(m.Kind)); err != nil {
		return err
	}
	if len(m.Inputs) != width {
		return fmt.Errorf("the model takes %d features, not %d", len(m.Inputs), width)
	}
	flat := func(s scale) bool { return s.Spread <= 0 }
	if p := m.fitted(); p == nil || !p.takes(width) || slices.ContainsFunc(m.Inputs, flat) {
		return fmt.Errorf("the parameters of the %s model are incomplete", m.Kind)
	}
	return nil
}
