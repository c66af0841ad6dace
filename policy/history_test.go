package policy

import (
	"encoding/json"
	"math"
	"os"
	"reflect"
	"testing"
	"time"
)

const day = 24 * time.Hour

// observe feeds a history the same shares for a while, with a half-life of a day.
func observe(h History, span, step time.Duration, shares map[string]float64) History {
	if h.At.IsZero() {
		h = h.Observe(time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC), shares, day)
	}
	for range span / step {
		h = h.Observe(h.At.Add(step), shares, day)
	}
	return h
}

func TestUsageHalvesEachHalfLifeAtAnyInterval(t *testing.T) {
	for _, step := range []time.Duration{time.Minute, time.Hour} {
		h := observe(History{}, day, step, map[string]float64{"a": 0.8})
		if later := observe(h, day, step, nil); !near(h.Usage["a"], 0.4, 1e-9) || !near(later.Usage["a"], 0.2, 1e-9) {
			t.Errorf("step %v: usage %v, then %v", step, h.Usage, later.Usage)
		}
	}
}

func TestHeavyQueueYields(t *testing.T) {
	entitlements := map[string]float64{"heavy": 0.4, "fair": 0.4, "idle": 0.2, "weightless": 0}
	h := observe(History{}, 21*day, time.Hour, map[string]float64{"heavy": 1, "fair": 0.4, "weightless": math.NaN()})
	f := h.Factors(entitlements, 2)
	if f["heavy"] < 0.5 || f["heavy"] > 0.6 || f["fair"] < 1 || !near(f["idle"], 2, 1e-4) || f["weightless"] != 1 {
		t.Errorf("factors %v", f)
	}
	young := observe(History{}, time.Minute, time.Minute, map[string]float64{"heavy": 1})
	for name, factor := range young.Factors(entitlements, 2) {
		if !near(factor, 1, 1e-3) {
			t.Errorf("one minute moved %s to %v", name, factor)
		}
	}
}

func TestGapsAndClockSteps(t *testing.T) {
	h := observe(History{}, day, time.Hour, map[string]float64{"old": 1})
	busy := map[string]float64{"a": 1}
	after := h.Observe(h.At.Add(60*day), busy, day)
	if _, kept := after.Usage["old"]; kept || after.Usage["a"] > 0.07 {
		t.Errorf("after a long gap: %v", after.Usage)
	}
	if back := h.Observe(h.At.Add(-time.Hour), busy, day); !reflect.DeepEqual(back.Usage, h.Usage) {
		t.Errorf("a step back changed %v to %v", h.Usage, back.Usage)
	}
}

func TestHistoryAsJSON(t *testing.T) {
	sample, err := os.ReadFile("testdata/history-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	var h History
	if err := json.Unmarshal(sample, &h); err != nil {
		t.Fatal(err)
	}
	if f := h.Factors(map[string]float64{"root.etl": 0.5, "root.web": 0.5}, 4); !near(f["root.etl"], 0.5, 1e-9) || !near(f["root.web"], 2, 1e-9) {
		t.Errorf("factors %v", f)
	}
	if again, err := json.Marshal(h); err != nil || string(again)+"\n" != string(sample) {
		t.Errorf("written as %s, %v", again, err)
	}
	for _, bad := range []string{`{"version":2}`, `{"version":1,"usage":{"a":-1}}`, `[]`} {
		if json.Unmarshal([]byte(bad), &h) == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}
