package learn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"fairlead/internal/regress"
	"fairlead/internal/simulator/workload"
	"fairlead/policy"
)

const (
	// timedRecords bounds the test records, and so the problems, on which decisions are timed and checked.
	timedRecords = 4000
	// timings is the number of passes over them.
	timings = 3
)

// Report compares regressors with exact DRF. Errors are in squared percentage points of dominant share.
type Report struct {
	Input        string `json:"input"`
	Problems     int    `json:"problems"`
	TrainRecords int    `json:"train_records"`
	TestRecords  int    `json:"test_records"`
	// ExactSeconds is the time that exact DRF takes for one decision, which allocates to every busy queue.
	ExactSeconds float64  `json:"exact_seconds_per_decision"`
	Results      []Result `json:"regressors"`
}

// Result is how one regressor did.
type Result struct {
	Regressor regress.Kind   `json:"regressor"`
	Errors    regress.Errors `json:"mean_squared_error"`
	// TrainSeconds includes cross-validation.
	TrainSeconds float64 `json:"train_seconds"`
	// Seconds is the time for one decision by the model alone, made feasible but not checked.
	Seconds float64 `json:"seconds_per_decision"`
	// Accepted is the fraction of test decisions in which exact DRF would not have taken over.
	Accepted float64 `json:"accepted"`
	Model    *Model  `json:"-"`
}

// Best is the result with the lowest cross-validation error. The test records play no part in the choice.
func (r *Report) Best() Result {
	return slices.MinFunc(r.Results, func(a, b Result) int { return cmp.Compare(a.Errors.Validation, b.Errors.Validation) })
}

// Split holds the earlier four fifths of some problems as training records, and the rest for testing.
type Split struct {
	Train, Test regress.Data
	input       string
	problems    int
	timed       []policy.Problem
}

// NewSplit draws about so many records from a workload, and solves them by exact DRF. Shares are in per cent.
func NewSplit(scenario *workload.Scenario, records int) (Split, error) {
	problems, err := drawProblems(scenario.Config(1), records)
	if err != nil {
		return Split{}, fmt.Errorf("%s: %w", scenario.Name, err)
	}
	s := Split{input: scenario.Name, problems: len(problems)}
	firstTest := len(problems) * 4 / 5
	for i, p := range problems {
		examples, err := policy.Examples(p)
		if err != nil {
			return s, err
		}
		data := &s.Train
		if i >= firstTest {
			data = &s.Test
		}
		for _, e := range examples {
			*data = data.With(e.Features, 100*e.Share)
		}
	}
	for i := firstTest; i < len(problems); i += 1 + s.Test.Len()/timedRecords {
		s.timed = append(s.timed, problems[i])
	}
	return s, nil
}

// Train fits and measures each regressor in turn, telling progress before each.
func Train(ctx context.Context, s Split, progress func(regress.Kind)) (*Report, error) {
	r := &Report{Input: s.input, Problems: s.problems, TrainRecords: s.Train.Len(), TestRecords: s.Test.Len()}
	for _, kind := range regress.Kinds() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		progress(kind)
		result, err := s.measure(kind)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.input, err)
		}
		r.Results = append(r.Results, result)
	}
	var err error
	r.ExactSeconds, err = TimeDecisions(s.timed, nil, policy.Solve)
	return r, err
}

func (s Split) measure(kind regress.Kind) (Result, error) {
	began := time.Now()
	fitted, errs, err := regress.Evaluate(kind, s.Train, s.Test)
	if err != nil {
		return Result{}, err
	}
	model := &Model{Version: version, Input: s.input, Records: s.Train.Len(), Errors: errs, Features: policy.FeatureNames(), Regressor: fitted}
	result := Result{Regressor: kind, Errors: errs, TrainSeconds: time.Since(began).Seconds(), Model: model}
	accepted := 0
	for _, p := range s.timed {
		p.Policy, p.Estimator = policy.ADRF, model
		allocation, err := policy.Solve(p)
		if err != nil {
			return Result{}, err
		}
		if allocation.Learned.Used {
			accepted++
		}
	}
	result.Accepted = float64(accepted) / float64(len(s.timed))
	result.Seconds, err = TimeDecisions(s.timed, model, policy.Estimate)
	return result, err
}

// TimeDecisions returns the mean seconds for one problem. Each counts at its quickest, since noise only adds time.
func TimeDecisions(problems []policy.Problem, model policy.Estimator, decide func(policy.Problem) (*policy.Allocation, error)) (float64, error) {
	quickest := slices.Repeat([]float64{math.Inf(1)}, len(problems))
	for range timings {
		for i, p := range problems {
			p.Estimator = model
			began := time.Now()
			if _, err := decide(p); err != nil {
				return 0, err
			}
			quickest[i] = min(quickest[i], time.Since(began).Seconds())
		}
	}
	return stat.Mean(quickest, nil), nil
}
