package controller

import (
	"bytes"
	"compress/gzip"
	"errors"
	"testing"

	"fairlead/internal/must"
	"fairlead/internal/state"
)

const (
	forecastFile = "forecast.json.gz"
	// slotCycles is a little over one slot of the forecast.
	slotCycles = 42
)

func TestTheHistoryOfDemandOutlivesTheDaemon(t *testing.T) {
	r := newRig(t)
	if err := r.Replace(forecastFile, []byte("damaged")); err != nil {
		t.Fatal(err)
	}
	first := r.start(entitled)
	r.cycles(first, slotCycles)
	if err := first.steering.State.Close(); err != nil {
		t.Fatal(err)
	}
	second := r.start(entitled)
	second.expected(r.sim.Snapshot().Time, parse("").ForecastOptions())
	if saved, held := must.Get(state.RecallForecast(r)).BackTests(), second.outlook.BackTests(); len(saved) != 2 || len(held) != 2 {
		t.Errorf("saved %+v, and the next daemon starts from %+v", saved, held)
	}
}

func TestANewerHistoryIsLeftAloneAndSteeringGoesOn(t *testing.T) {
	var newer bytes.Buffer
	zipped := gzip.NewWriter(&newer)
	must.Get(zipped.Write([]byte(`{"version":2}`)))
	r := newRig(t)
	if err := errors.Join(zipped.Close(), r.Replace(forecastFile, newer.Bytes())); err != nil {
		t.Fatal(err)
	}
	r.cycles(r.start(entitled), slotCycles)
	if !bytes.Equal(must.Get(r.Read(forecastFile)), newer.Bytes()) || !r.isSteered() {
		t.Error("the file was replaced, or nothing is steered")
	}
}
