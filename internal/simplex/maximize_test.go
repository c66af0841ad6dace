package simplex

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

func TestMaximize(t *testing.T) {
	tests := map[string]struct {
		c, b []float64
		a    [][]float64
		want float64
	}{
		"textbook":      {c: []float64{3, 5}, a: [][]float64{{1, 0}, {0, 2}, {3, 2}}, b: []float64{4, 12, 18}, want: 36},
		"no variables":  {a: [][]float64{{}}, b: []float64{1}},
		"nothing gains": {c: []float64{-1, 0}},
		"infinite row":  {c: []float64{1}, a: [][]float64{{1}, {2}}, b: []float64{math.Inf(1), 6}, want: 3},
		"unlike units":  {c: []float64{1, 1}, a: [][]float64{{1e9, 4e9}, {3e-3, 1e-3}}, b: []float64{9e9, 5e-3}, want: 3},
		"Beale's cycle": {
			c: []float64{0.75, -150, 0.02, -6},
			a: [][]float64{{0.25, -60, -0.04, 9}, {0.5, -90, -0.02, 3}, {0, 0, 1, 0}},
			b: []float64{0, 0, 1}, want: 0.05,
		},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			x, err := Maximize(tt.c, tt.a, tt.b)
			if err != nil {
				t.Fatal(err)
			}
			if got := dot(tt.c, x); math.Abs(got-tt.want) > 1e-9 {
				t.Errorf("objective %v at %v, want %v", got, x, tt.want)
			}
		})
	}
}

func TestMaximizeRefuses(t *testing.T) {
	if _, err := Maximize([]float64{1, 1}, [][]float64{{1, -1}}, []float64{1}); !errors.Is(err, ErrUnbounded) {
		t.Errorf("got %v, want ErrUnbounded", err)
	}
	one := []float64{1}
	for name, bad := range map[string][3][]float64{
		"negative limit": {one, one, {-1}},
		"short row":      {one, {}, one},
		"no limit":       {one, one, {}},
		"NaN entry":      {one, {math.NaN()}, one},
		"infinite gain":  {{math.Inf(1)}, one, one},
	} {
		if _, err := Maximize(bad[0], [][]float64{bad[1]}, bad[2]); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

// degenerate draws a bounded program from a few small integers, with many limits at zero.
func degenerate(random *rand.Rand, rows, columns int) (c []float64, a [][]float64, b []float64) {
	draw := func(n, lo, hi int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(lo + random.IntN(hi-lo+1))
		}
		return values
	}
	a = [][]float64{draw(columns, 1, 3)}
	for range rows - 1 {
		a = append(a, draw(columns, -2, 2))
	}
	b = draw(rows, 0, 1)
	b[0] = 10
	return draw(columns, -1, 3), a, b
}

// A feasible point and feasible prices of equal value prove each other optimal.
func TestOptimumHasDualCertificate(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 2000 {
		columns, limits, _ := equilibrate(degenerate(random, 1+random.IntN(30), 1+random.IntN(60)))
		s := New(limits, nil, columns, nil)
		if err := s.Solve(nil); err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
		used, value := make([]float64, len(limits)), 0.0
		for j, x := range s.Columns() {
			addScaled(used, x, columns[j].Values)
			value += x * columns[j].Gain
			if gain := columns[j].Gain - dot(s.Prices(), columns[j].Values); gain > 1e-8 {
				t.Fatalf("trial %d: column %d would gain %v", trial, j, gain)
			}
		}
		for i, limit := range limits {
			if used[i] > limit+1e-8 || s.Prices()[i] < -1e-8 {
				t.Fatalf("trial %d: row %d uses %v of %v at price %v", trial, i, used[i], limit, s.Prices()[i])
			}
		}
		if bound := dot(s.Prices(), limits); math.Abs(bound-value) > 1e-8 {
			t.Fatalf("trial %d: value %v, dual bound %v", trial, value, bound)
		}
	}
}

func BenchmarkMaximize(b *testing.B) {
	c, a, limits := degenerate(rand.New(rand.NewPCG(2, 2)), 15, 50)
	for b.Loop() {
		if _, err := Maximize(c, a, limits); err != nil {
			b.Fatal(err)
		}
	}
}

func TestHugeLimitsStillBlock(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		entry, limit := 0.1+random.Float64(), 1e12*random.Float64()
		x, err := Maximize([]float64{1, 0}, [][]float64{{entry, 2}, {-1, 0}}, []float64{limit, 0})
		if err != nil || math.Abs(x[0]*entry-limit) > 1e-12*limit {
			t.Fatalf("%v x <= %v: got %v, %v", entry, limit, x, err)
		}
	}
}
