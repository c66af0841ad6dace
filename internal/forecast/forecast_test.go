package forecast

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/planner"
	"fairlead/internal/regress"
	"fairlead/yarnclient"
)

const (
	aDay = 24 * time.Hour
	etl  = "root.etl"
)

func nightTask() yarnclient.Resources { return yarnclient.Resources{MemoryMB: 8192, VCores: 1} }

// nightly has a large load from two to four, and a small one of other containers in the afternoon.
func nightly(at time.Time) planner.Demand {
	switch at.Hour() {
	case 2, 3:
		return planner.Demand{Share: 0.6, Task: nightTask()}
	case 15:
		return planner.Demand{Share: 0.1, Task: yarnclient.Resources{MemoryMB: 1024, VCores: 4}}
	}
	return planner.Demand{}
}

func idle(time.Time) planner.Demand { return planner.Demand{} }

// daemon shows one queue to a forecaster once a minute, starting on a Monday.
type daemon struct {
	*Forecaster
	opts Options
	now  time.Time
}

func newDaemon() *daemon {
	return &daemon{&Forecaster{}, Defaults(), time.Date(2027, 3, 15, 0, 0, 0, 0, time.UTC)}
}

// run returns the times at which load was expected and not there, and what was expected at the first of them.
func (d *daemon) run(length time.Duration, load func(time.Time) planner.Demand) (early []string, first planner.Expectation) {
	for end := d.now.Add(length); d.now.Before(end); d.now = d.now.Add(time.Minute) {
		demand := load(d.now)
		if expected, ok := d.Expected(d.now, d.opts)[etl]; ok && demand.Share == 0 {
			if early = append(early, d.now.Format("15:04")); len(early) == 1 {
				first = expected
			}
		}
		d.Observe(&planner.Plan{Time: d.now, Seen: map[string]planner.Demand{etl: demand}}, d.opts)
	}
	return early, first
}

func (d *daemon) wantNightExpected(t *testing.T) {
	t.Helper()
	early, first := d.run(6*time.Hour, nightly)
	if strings.Join(early, " ") != "01:56 01:57 01:58 01:59" || first.In != 4*time.Minute || first.Share < 0.4 || !first.Task.Equal(nightTask()) {
		t.Errorf("%s: expected %+v at %v", d.opts.Regressor, first, early)
	}
}

func TestEveryRegressorExpectsTheNightlyLoad(t *testing.T) {
	for _, kind := range regress.Kinds() {
		d := newDaemon()
		d.opts.Regressor = kind
		if early, _ := d.run(2*aDay, nightly); len(early) > 0 {
			t.Errorf("%s: trusted with less than a day's back-test, at %v", kind, early)
		}
		d.run(2*aDay, nightly)
		d.wantNightExpected(t)
	}
}

func TestWeekendsAreLearned(t *testing.T) {
	weekdays := func(at time.Time) planner.Demand {
		if at.Weekday() == time.Saturday || at.Weekday() == time.Sunday {
			return planner.Demand{}
		}
		return nightly(at)
	}
	d := newDaemon()
	d.run(19*aDay, weekdays)
	if early, _ := d.run(2*aDay, weekdays); len(early) > 0 {
		t.Errorf("expected load at the weekend, at %v", early)
	}
	d.wantNightExpected(t)
}

func TestLoadThatStopsIsAwaitedOnceAndBriefly(t *testing.T) {
	d := newDaemon()
	d.run(8*aDay, nightly)
	if early, _ := d.run(9*aDay, idle); len(early) == 0 || time.Duration(len(early))*time.Minute > Lead+Slot {
		t.Errorf("awaited at %v", early)
	}
	if d.run(6*aDay, idle); len(d.queues[etl].History) == int(kept) {
		t.Error("a queue that was idle for two weeks is not forgotten")
	}
}

func TestTrustReturnsAfterAMissedNight(t *testing.T) {
	d := newDaemon()
	d.run(9*aDay, nightly)
	d.run(aDay, idle)
	if early, _ := d.run(6*time.Hour, nightly); len(early) > 0 {
		t.Errorf("trusted straight after a miss, at %v", early)
	}
	d.run(3*aDay-6*time.Hour, nightly)
	d.wantNightExpected(t)
}

func TestLoadWithoutAPatternIsNeverExpected(t *testing.T) {
	random, busy := rand.New(rand.NewPCG(1, 2)), false
	d := newDaemon()
	early, _ := d.run(21*aDay, func(time.Time) planner.Demand {
		if busy = busy != (random.IntN(120) == 0); busy {
			return planner.Demand{Share: 0.5, Task: nightTask()}
		}
		return planner.Demand{}
	})
	if test := d.BackTests()[0]; len(early) > 0 || test.InUse || test.Days < 14 {
		t.Errorf("expected load at %v, with %+v", early, test)
	}
}

func TestLoadFollowsTheLocalClock(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	d := newDaemon()
	d.opts.Zone, d.now = berlin, time.Date(2027, 10, 26, 0, 0, 0, 0, berlin)
	d.run(6*aDay+time.Hour, nightly) // the clocks go back on the last of these days
	d.wantNightExpected(t)
}

func TestDisabledExpectsAndLearnsNothing(t *testing.T) {
	d := newDaemon()
	d.run(4*aDay, nightly)
	before := d.BackTests()
	d.opts.Enabled = false
	if early, _ := d.run(aDay, nightly); len(early) > 0 || !cmp.Equal(before, d.BackTests()) {
		t.Errorf("expected load at %v, with %+v", early, d.BackTests())
	}
}

func TestSurvivesARestartAndDowntime(t *testing.T) {
	d := newDaemon()
	d.run(5*aDay, nightly)
	data, err := d.Encode()
	if err != nil {
		t.Fatal(err)
	}
	if d.Forecaster, err = Decode(data); err != nil {
		t.Fatal(err)
	}
	d.now = d.now.Add(aDay)
	d.wantNightExpected(t)
}

func zip(t testing.TB, text []byte) []byte {
	t.Helper()
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	if _, err := w.Write(text); errors.Join(err, w.Close()) != nil {
		t.Fatal("cannot compress")
	}
	return buffer.Bytes()
}

func sample(t testing.TB) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/version-1.json")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// The sample is four days of the nightly load.
func TestVersion1Sample(t *testing.T) {
	d := newDaemon()
	var err error
	if d.Forecaster, err = Decode(zip(t, sample(t))); err != nil {
		t.Fatal(err)
	}
	d.now = d.now.Add(4 * aDay)
	d.wantNightExpected(t)
}

func TestDamageIsToldFromANewerVersion(t *testing.T) {
	whole := zip(t, sample(t))
	for _, data := range [][]byte{nil, whole[:len(whole)-4], zip(t, []byte(`{}`)), zip(t, []byte(`{"version":1,"queues":{"a":null}}`))} {
		if _, err := Decode(data); !errors.Is(err, ErrDamaged) {
			t.Errorf("got %v for %d bytes", err, len(data))
		}
	}
	if _, err := Decode(zip(t, []byte(`{"version":2,"queues":[]}`))); err == nil || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v for a newer version", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, text []byte) {
		d := newDaemon()
		var err error
		if d.Forecaster, err = Decode(zip(t, text)); err == nil {
			d.now = d.now.Add(4 * aDay)
			d.run(2*Slot, nightly)
		}
	})
}

// BenchmarkCycle has a thousand queues, always busy, with a full history of noise. It includes fitting and saving.
func BenchmarkCycle(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	d := newDaemon()
	plan := &planner.Plan{Time: d.now, Seen: map[string]planner.Demand{}}
	for i := range 1000 {
		plan.Seen[fmt.Sprint("root.q", i)] = planner.Demand{Share: 0.01, Task: nightTask()}
	}
	for range day {
		plan.Time = plan.Time.Add(Slot)
		d.Observe(plan, d.opts)
	}
	for _, q := range d.queues {
		for range kept {
			q.History = q.History.add(random.Float64() / 50)
		}
	}
	var slowest time.Duration
	for b.Loop() {
		began := time.Now()
		plan.Time = plan.Time.Add(planner.DefaultInterval)
		if d.Expected(plan.Time, d.opts); d.Observe(plan, d.opts) {
			data, err := d.Encode()
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(len(data)), "stored-bytes")
		}
		slowest = max(slowest, time.Since(began))
	}
	b.ReportMetric(float64(slowest), "slowest-ns")
}
