package placement

import (
	"math"
	"math/rand/v2"
	"testing"

	"fairlead/internal/amount"
)

func claim(target float64, size ...float64) Claim {
	return Claim{Sizes: []Size{{size, 1}}, Target: target}
}

func shape(count int, capacity ...float64) Shape { return Shape{capacity, count} }

func TestOneSizeFillsWholeContainers(t *testing.T) {
	got := Predict(Problem{[]Shape{shape(3, 8, 48)}, []Claim{claim(100, 3, 5)}})
	if math.Abs(got[0]-6) > 1e-3 {
		t.Errorf("three 8-core nodes run %.3f 3-core containers, want 6", got[0])
	}
}

// The formula is checked against the process that it stands for: containers drawn in turn until one does not fit.
func TestFillMatchesRandomPacking(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		room := amount.Vector{float64(32 + 8*rng.IntN(8)), float64(64 + 32*rng.IntN(8))}
		var sizes []Size
		for range 3 {
			sizes = append(sizes, Size{amount.Vector{float64(1 + rng.IntN(6)), float64(2 + rng.IntN(14))}, 1.0 / 3})
		}
		const nodes = 2000
		placed := 0.0
		for range nodes {
			for used := sizes[rng.IntN(3)].Amount; used.FitsIn(room); used = used.Add(sizes[rng.IntN(3)].Amount) {
				placed++
			}
		}
		if got, want := mixOf(Claim{Sizes: sizes, Target: 1}).fill(room), placed/nodes; math.Abs(got/want-1) > 0.06 {
			t.Errorf("%v on %v: predicted %.2f, packed %.2f", sizes, room, got, want)
		}
	}
}

func TestShortfallSparesClaimsWithSlack(t *testing.T) {
	small := claim(2, 1, 1)
	small.Slack = 10
	got := Predict(Problem{[]Shape{shape(1, 10, 10)}, []Claim{claim(18, 1, 1), small}})
	if math.Abs(got[0]-8) > 1e-3 || got[1] != 2 {
		t.Errorf("got %v, want [8 2]", got)
	}
}

func TestGPUWorkLeavesTheRestOfItsNodes(t *testing.T) {
	got := Predict(Problem{
		[]Shape{shape(2, 32, 128, 4), shape(2, 32, 128, 0)},
		[]Claim{claim(8, 2, 8, 1), claim(56, 2, 8, 0)},
	})
	if math.Abs(got[0]-8) > 0.01 || math.Abs(got[1]-56) > 0.01 {
		t.Errorf("got %v, want [8 56]", got)
	}
}
