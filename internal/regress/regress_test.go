package regress

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// reference is what testdata/sklearn_answers.py printed.
type reference struct {
	Features, Targets []float64
	Predictions       map[Kind][]float64
	Validation        map[Kind]float64
	NetworkErrors     []float64 `json:"mlp_test_errors"`
}

func sklearn(t *testing.T) (ref reference, train, test Data) {
	t.Helper()
	text, err := os.ReadFile("testdata/sklearn.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &ref); err != nil {
		t.Fatal(err)
	}
	all := Data{3, ref.Features, ref.Targets}
	return ref, all.Slice(0, 250), all.Slice(250, all.Len())
}

func fit(t *testing.T, kind Kind, d Data) *Model {
	t.Helper()
	m, err := Fit(kind, d)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// furthest is the largest difference between the model's predictions and those wanted.
func furthest(m *Model, d Data, want []float64) (gap float64) {
	for i := range d.Len() {
		gap = max(gap, math.Abs(m.Predict(d.Row(i))-want[i]))
	}
	return gap
}

func TestAgreesWithScikitLearn(t *testing.T) {
	ref, train, test := sklearn(t)
	// SVR stops within a tolerance of its optimum. The targets range over about ten.
	for kind, tolerance := range map[Kind]float64{Linear: 1e-8, Polynomial: 1e-8, KNN: 1e-8, Bayesian: 1e-8, SVR: 5e-3} {
		m, errs, err := Evaluate(kind, train, test)
		if err != nil {
			t.Fatal(err)
		}
		gap := furthest(m, test, ref.Predictions[kind])
		t.Logf("%s: predictions differ by %.1e", kind, gap)
		if !(gap <= tolerance) || !(math.Abs(errs.Validation-ref.Validation[kind]) <= tolerance) {
			t.Errorf("%s: predictions differ by %g; validation error %g, want %g", kind, gap, errs.Validation, ref.Validation[kind])
		}
	}
}

func TestNetworkFollowsScikitLearnFromTheSameStart(t *testing.T) {
	ref, train, test := sklearn(t)
	m := &Model{Kind: MLP, Network: &network{}}
	for i := range parameterCount(train.Width) {
		m.Network.Parameters = append(m.Network.Parameters, math.Sin(float64(i+1))/3)
	}
	var inOrder []int
	for i := range train.Len() {
		inOrder = append(inOrder, i)
	}
	m.Network.train(m.standardise(train), 40, func() []int { return inOrder })
	if gap := furthest(m, test, ref.Predictions[MLP]); !(gap <= 1e-8) {
		t.Errorf("predictions differ by %g", gap)
	}
}

func TestNetworkIsAsGoodAsScikitLearnFromItsOwnStart(t *testing.T) {
	ref, train, test := sklearn(t)
	if got, worst := fit(t, MLP, train).meanSquaredError(test), slices.Max(ref.NetworkErrors); !(got <= worst) {
		t.Errorf("test error %g, and the worst of ten seeds of scikit-learn is %g", got, worst)
	}
}

func TestFitsAreRepeatableAndSurviveJSON(t *testing.T) {
	_, train, test := sklearn(t)
	for _, kind := range Kinds() {
		text, err := json.Marshal(fit(t, kind, train))
		if err != nil {
			t.Fatal(err)
		}
		var stored Model
		if err := json.Unmarshal(text, &stored); err != nil {
			t.Fatal(err)
		}
		if err := stored.Check(3); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
		if stored.Check(4) == nil {
			t.Errorf("%s accepts the wrong number of features", kind)
		}
		if got, want := stored.meanSquaredError(test), fit(t, kind, train).meanSquaredError(test); got != want {
			t.Errorf("%s: error %g once stored, %g when fitted again", kind, got, want)
		}
	}
}

func TestDegenerateData(t *testing.T) {
	var constant, repeated Data
	for i := range 300 {
		x := float64(i % 3)
		constant, repeated = constant.With([]float64{0.1, x}, 0.7), repeated.With([]float64{x, 2 * x, 0.1}, x)
	}
	cases := map[string]Data{"one record": constant.Slice(0, 1), "constant target": constant, "repeated rows and columns": repeated}
	for name, d := range cases {
		for _, kind := range Kinds() {
			if gap := furthest(fit(t, kind, d), d, d.Targets); !(gap < 0.1) {
				t.Errorf("%s, %s: off by %g", name, kind, gap)
			}
		}
	}
}

func TestTreeFindsTheNearestAmongTiedCoordinates(t *testing.T) {
	random := newRandom()
	draw := func() []float64 { return []float64{float64(random.IntN(3)), 0, random.Float64()} }
	var d Data
	for range 500 {
		d = d.With(draw(), 0)
	}
	n := fitNeighbours(d, 1)
	for range 500 {
		x, distances := draw(), make([]float64, d.Len())
		for i := range distances {
			distances[i] = math.Sqrt(squaredDistance(x, d.Row(i)))
		}
		if got, want := n.nearest(x)[0].Dist, floats.Min(distances); got != want {
			t.Fatalf("nearest to %v is at %g, want %g", x, got, want)
		}
	}
}

func TestRefusesUnusableData(t *testing.T) {
	for want, d := range map[string]Data{
		"no records": {},
		"differ":     {2, []float64{1, 2, 3}, []float64{1, 2}},
		"finite":     {1, []float64{math.NaN()}, []float64{1}},
	} {
		if _, err := Fit(Linear, d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// BenchmarkEvaluate fits each regressor six times to most of 200,000 distinct records.
func BenchmarkEvaluate(b *testing.B) {
	var d Data
	random, x := newRandom(), make([]float64, 7)
	for range 200_000 {
		for j := range x {
			x[j] = random.Float64()
		}
		d = d.With(x, min(x[0], x[1]+x[2]*x[3])+random.NormFloat64()/20)
	}
	for _, kind := range Kinds() {
		b.Run(string(kind), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := Evaluate(kind, d.Slice(0, 160_000), d.Slice(160_000, d.Len())); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
