package main

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"fairlead/policy"
)

func TestTaskByTaskGivesTheExampleOfTheDRFPaper(t *testing.T) {
	got, err := taskByTask(policy.Problem{
		Shapes: []policy.Shape{{Count: 1, Capacity: []float64{9, 18}}},
		Queues: []policy.Queue{{Task: []float64{1, 4}}, {Task: []float64{3, 1}}},
	})
	if err != nil || got.Queues[0].Tasks != 3 || got.Queues[1].Tasks != 2 {
		t.Errorf("got %+v, %v", got, err)
	}
}

// The manual says that the plug-in shortens this wait, and that the forecast changes nothing.
func TestPluginShortensTheNightlyWaitWithOrWithoutTheForecast(t *testing.T) {
	if testing.Short() {
		t.Skip("simulates sixteen nights three times")
	}
	var waits, otherShares []float64
	for _, features := range []nightlyFeatures{{}, {plugin: true}, {plugin: true, forecast: true}} {
		r, err := nightlyCases()[1].run(t.Context(), features)
		if err != nil {
			t.Fatal(err)
		}
		waits, otherShares = append(waits, stat.Mean(r.waits, nil)), append(otherShares, r.otherShare)
	}
	if waits[1] > 0.8*waits[0] || math.Abs(waits[2]/waits[1]-1) > 0.02 || otherShares[2] < 0.98*otherShares[1] {
		t.Errorf("with weights, the plug-in, and the plug-in and forecast, waits are %.0f and the other queue's shares %.4f", waits, otherShares)
	}
}
