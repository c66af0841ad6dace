//go:build soak

package e2e

import (
	"flag"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"fairlead/internal/testbed"
)

var soakFor = flag.Duration("soak", 20*time.Minute, "how long TestSoak runs")

// TestSoak sends bursts of finite jobs to three queues, so that demand keeps waking, shifting and going.
func TestSoak(t *testing.T) {
	st := newStage(t, time.Second, testbed.Options{Queues: threeQueues()})
	st.addNodes(t, likeNodes(20))
	st.play(t, soakFor.String(), func(s *scene) {
		s.configure(needsWeights)
		d := s.daemon("--log-level", "info")
		random, next := rand.New(rand.NewPCG(1, 2)), map[string]time.Time{}
		var resident, goroutines []float64
		for end := time.Now().Add(*soakFor); time.Now().Before(end); time.Sleep(s.interval) {
			for _, queue := range []string{"a", "b", "c"} {
				if time.Now().After(next[queue]) {
					s.start(queue, testbed.Tasks{Size: taskSize(), Total: 50 + random.IntN(600)})
					next[queue] = time.Now().Add(time.Duration(10+random.IntN(40)) * s.interval)
				}
			}
			resident = append(resident, d.metric("process_resident_memory_bytes")/(1<<20))
			goroutines = append(goroutines, d.metric("go_goroutines"))
		}
		checkFlat(s.t, "resident MiB", resident)
		checkFlat(s.t, "goroutines", goroutines)
		for _, series := range []string{
			"fairlead_cycles_total", `fairlead_writes_total{kind="settings"}`,
			"fairlead_reverts_total", `fairlead_errors_total{phase="observe"}`, `fairlead_errors_total{phase="plan"}`, `fairlead_errors_total{phase="write"}`,
		} {
			s.t.Logf("%s: %.0f", series, d.metric(series))
		}
		checkJobsEnd(s)
		d.stop(syscall.SIGTERM)
	})
}

// checkFlat compares the median of the last quarter with that of the second, which leaves out warming up.
func checkFlat(t *testing.T, what string, samples []float64) {
	t.Helper()
	median := func(quarter int) float64 {
		part := slices.Sorted(slices.Values(samples[quarter*len(samples)/4 : (quarter+1)*len(samples)/4]))
		return part[len(part)/2]
	}
	t.Logf("%s by quarter: %.1f, %.1f, %.1f, %.1f", what, median(0), median(1), median(2), median(3))
	if median(3) > 1.15*median(1)+2 {
		t.Errorf("%s grew", what)
	}
}

// checkJobsEnd waits for as long as tasks keep finishing.
func checkJobsEnd(s *scene) {
	tally := func() (states map[string]int, tasks int) {
		states = map[string]int{}
		for _, app := range s.usage() {
			states[app.State]++
			tasks += app.Finished
		}
		return states, tasks
	}
	states, tasks := tally()
	for states["RUNNING"] > 0 {
		before := tasks
		until(s.t, "the remaining jobs get on", func() bool {
			states, tasks = tally()
			return tasks > before || states["RUNNING"] == 0
		})
		time.Sleep(s.interval)
	}
	s.t.Logf("jobs: %v; tasks: %d", states, tasks)
	if states["SUCCEEDED"] != len(s.apps) {
		s.t.Errorf("only %d of %d jobs succeeded", states["SUCCEEDED"], len(s.apps))
	}
}
