package policy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

type estimatorFunc func([]float64) float64

func (f estimatorFunc) Predict(features []float64) float64 { return f(features) }

func alwaysPredicts(share float64) Estimator {
	return estimatorFunc(func([]float64) float64 { return share })
}

// learnedProblem is the example of the DRF paper, where both queues get a dominant share of two thirds.
func learnedProblem(estimator Estimator) Problem {
	return Problem{
		Policy: ADRF, Estimator: estimator, Resources: []string{"cpu", "memory"},
		Shapes: []Shape{{Count: 1, Capacity: []float64{9, 18}}},
		Queues: []Queue{
			{Name: "a", Weight: 1, Task: []float64{1, 4}, MaxTasks: Unbounded},
			{Name: "b", Weight: 1, Task: []float64{3, 1}, MaxTasks: Unbounded},
		},
	}
}

func TestADRFIsCheckedAgainstExactDRF(t *testing.T) {
	for name, c := range map[string]struct {
		predicted, minTasks, want float64
		says                      string
	}{
		"near":            {0.65, 0, 0.65, "within 2.5%"},
		"too much":        {0.9, 0, 2.0 / 3, "within 0.0%"},
		"too little":      {0.6, 0, 2.0 / 3, "took over from the learned model, which missed the share of a by 10.0%"},
		"not a number":    {math.NaN(), 0, 2.0 / 3, "took over"},
		"under a minimum": {0.64, 2.97, 0.66, "are used"},
	} {
		p := learnedProblem(alwaysPredicts(c.predicted))
		p.Queues[0].MinTasks = c.minTasks
		got, err := Solve(p)
		if err != nil {
			t.Fatal(err)
		}
		if share := got.Queues[0].DominantShare; math.Abs(share-c.want) > 1e-9 || got.Policy != ADRF || !strings.Contains(got.Learned.String(), c.says) {
			t.Errorf("%s: share %g under %s, want %g. %s", name, share, got.Policy, c.want, got.Learned)
		}
	}
}

func TestADRFRefusals(t *testing.T) {
	if _, err := Solve(learnedProblem(nil)); err == nil || !strings.Contains(err.Error(), "fairlead learn") {
		t.Errorf("without a model: %v", err)
	}
	p := learnedProblem(alwaysPredicts(0))
	p.Queues = append(p.Queues, Queue{Name: "parent", Policy: ADRF})
	if _, err := Solve(p); err == nil || !strings.Contains(err.Error(), "queues[2].policy: adrf divides a whole cluster") {
		t.Errorf("for one queue: %v", err)
	}
}

func TestExamplesDescribeTheBusyLeaves(t *testing.T) {
	p := learnedProblem(nil)
	p.Queues[1].MaxTasks = 1
	p.Queues = append(p.Queues, Queue{Name: "idle", Weight: 8, Task: []float64{1, 1}})
	got, err := Examples(p)
	want := []Example{
		{[]float64{1, 0.5, 0.5, 18.0 / 19, 18.0 / 19, 5.0 / 12, 1}, 17.0 / 18},
		{[]float64{1.0 / 3, 0.5, 1.0 / 3, 18.0 / 19, 6.0 / 19, 5.0 / 12, 0}, 1.0 / 3},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-9, 0)); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestAnyEstimateIsMadeFeasible(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(values ...float64) float64 { return values[random.IntN(len(values))] }
	wild := estimatorFunc(func([]float64) float64 { return pick(math.NaN(), math.Inf(1), -1, random.Float64(), 7) })
	for range 2000 {
		p := learnedProblem(wild)
		p.Queues = []Queue{{Name: "g0", Weight: 1, MaxShare: pick(0, 0.3)}}
		for i := range 1 + random.IntN(6) {
			p.Queues = append(p.Queues, Queue{
				Name: fmt.Sprintf("g%d.q%d", i%2, i), Weight: pick(0, 1, 3), Task: []float64{pick(0, 1, 3, 20), pick(0, 1, 4)},
				MinTasks: pick(0, 0, 3), MaxTasks: pick(0, 1, 4, Unbounded), MaxShare: pick(0, 0, 0.2),
			})
		}
		for _, solve := range []func(Problem) (*Allocation, error){Estimate, Solve} {
			got, err := solve(p)
			if err != nil {
				t.Fatal(err)
			}
			feasible := got.Use[0] <= 9+1e-6 && got.Use[1] <= 18+1e-6
			for i, q := range p.Queues {
				share := got.Queues[i]
				feasible = feasible && share.Tasks >= 0 && (i == 0 || share.Tasks <= q.MaxTasks) && (q.MaxShare == 0 || share.DominantShare <= q.MaxShare+1e-9)
			}
			if !feasible {
				t.Fatalf("%+v\nis not feasible in %+v", got, p.Queues)
			}
		}
	}
}
