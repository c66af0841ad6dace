package policy

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// ADRF is DRF as a trained model predicts it. It needs a Problem.Estimator, so Names leaves it out.
const ADRF Name = "adrf"

// Tolerance is the fraction of its exact DRF share by which a model may miss any queue and still be used.
const Tolerance = 0.05

// FeatureNames lists what an Estimator is told of one queue. All are dominant shares or ratios, so they mean the
// same on any cluster. The first two are the queue's own; the others sum up its competitors.
func FeatureNames() []string {
	return []string{"demand", "entitlement", "assured", "supply", "proportional", "spare", "claim"}
}

// Estimator predicts a queue's dominant share under DRF from its features.
type Estimator interface {
	Predict(features []float64) float64
}

// Check is how a model's allocation compared with exact DRF.
type Check struct {
	// Error is the largest miss, as a fraction of the exact share, and Queue is where it was.
	Error float64 `json:"error"`
	Queue string  `json:"queue,omitempty"`
	// Used is false where exact DRF took over.
	Used bool `json:"used"`
}

func (c Check) String() string {
	switch {
	case c.Used:
		return fmt.Sprintf("The learned model's shares are used: each is within %.1f%% of exact DRF.", 100*c.Error)
	case c.Error > Tolerance:
		return fmt.Sprintf("Exact DRF took over from the learned model, which missed the share of %s by %.1f%%; the limit is %.0f%%.",
			c.Queue, 100*c.Error, 100*Tolerance)
	}
	return fmt.Sprintf("Exact DRF took over from the learned model, which left %s below its minimum.", c.Queue)
}

var (
	errNoEstimator = errors.New("it needs a trained model; make one with fairlead learn, and name it with --model")
	// ErrNestedADRF is why a queue may not choose ADRF for its children.
	ErrNestedADRF = errors.New("adrf divides a whole cluster, and cannot be one queue's policy; use drf")
)

// Example is what an Estimator is told of one queue, and the answer that it should give.
type Example struct {
	Features []float64
	Share    float64
}

// Examples solves a problem by exact DRF, and describes each leaf that can run something.
func Examples(p Problem) ([]Example, error) {
	m, err := pooledModel(p)
	if err != nil {
		return nil, err
	}
	exact, err := m.solve()
	if err != nil {
		return nil, err
	}
	var examples []Example
	m.survey().eachLeaf(func(i int, features []float64) {
		examples = append(examples, Example{slices.Clone(features), exact.shares[i]})
	})
	return examples, nil
}

// Estimate returns the model's allocation, made feasible but not checked. It shows what the model alone costs.
func Estimate(p Problem) (*Allocation, error) {
	if p.Estimator == nil {
		return nil, errNoEstimator
	}
	m, err := pooledModel(p)
	if err != nil {
		return nil, err
	}
	return m.allocation(newPacking(m).place(m.estimate())), nil
}

func pooledModel(p Problem) (*model, error) {
	p.Policy = DRF
	if err := p.checkFields(); err != nil {
		return nil, err
	}
	root, err := buildTree(&p)
	if err != nil {
		return nil, err
	}
	return newModel(&p, root), nil
}

func solveLearned(p Problem) (*Allocation, error) {
	if p.Estimator == nil {
		return nil, fmt.Errorf("policy %s: %w", ADRF, errNoEstimator)
	}
	m, err := pooledModel(p)
	if err != nil {
		return nil, err
	}
	result, err := m.solve()
	if err != nil {
		return nil, fmt.Errorf("policy %s: %w", ADRF, err)
	}
	shares := m.estimate()
	check := m.compare(shares, result.shares)
	if check.Used {
		result = newPacking(m).place(shares)
	}
	allocation := m.allocation(result)
	allocation.Policy, allocation.Learned = ADRF, &check
	return allocation, nil
}

func (m *model) compare(shares, exact []float64) Check {
	var check Check
	starved := ""
	for i, l := range m.leaves {
		// Where the exact share is nothing, any share at all is a miss of the whole.
		if miss := ratio(math.Abs(shares[i]-exact[i]), max(exact[i], shares[i]-exact[i])); miss > check.Error {
			check.Error, check.Queue = miss, l.queue.Name
		}
		if shares[i] < min(l.minimum, exact[i])*(1-overrun) {
			starved = l.queue.Name
		}
	}
	if check.Used = check.Error <= Tolerance; check.Used && starved != "" {
		check.Used, check.Queue = false, starved
	}
	return check
}

// estimate holds each prediction between what the leaf is assured of and what it wants. Whatever lies above the
// assured part then shrinks by one factor until the cluster holds it.
func (m *model) estimate() []float64 {
	s := m.survey()
	shares := m.demands()
	if m.fullest(shares) > 1 {
		s.eachLeaf(func(i int, features []float64) {
			if shares[i] = s.assured[i]; s.assured[i] < m.leaves[i].demand {
				// This comparison also discards a prediction that is not a number.
				if predicted := m.problem.Estimator.Predict(features); predicted > shares[i] {
					shares[i] = min(predicted, m.leaves[i].demand, 1)
				}
			}
		})
		kept := 1.0
		for r, use := range m.useOf(shares) {
			if use > 1 {
				kept = min(kept, max(0, ratio(1-s.assuredUse[r], use-s.assuredUse[r])))
			}
		}
		for i := range shares {
			shares[i] = between(s.assured[i], shares[i], kept)
		}
	}
	m.fitUnderCeilings(m.root, make([]float64, len(shares)), shares)
	// Minimums can add up to more than the cluster.
	if fullest := m.fullest(shares); fullest > 1+overrun {
		for i := range shares {
			shares[i] /= fullest
		}
	}
	return shares
}

// useOf is the fraction of each resource that the leaves' shares take.
func (m *model) useOf(shares []float64) []float64 {
	use := make([]float64, m.resources)
	for i, l := range m.leaves {
		if l.class < 0 {
			continue
		}
		for r, amount := range m.classes[l.class].need {
			if amount > 0 { // an unbounded share of nothing is nothing
				use[r] += amount * shares[i]
			}
		}
	}
	return use
}

func (m *model) fullest(shares []float64) float64 { return slices.Max(append(m.useOf(shares), 0)) }
