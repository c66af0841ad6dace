package bench

import (
	stdcmp "cmp"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"fairlead/internal/simulator"
	"fairlead/internal/testbed"
	"fairlead/queues"
)

func planRuns(t *testing.T, suite Suite, workload string) []Run {
	t.Helper()
	runs, err := PlanRuns(suite, workload)
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func TestEveryVariantGetsTheSameJobs(t *testing.T) {
	for suite, workload := range map[Suite]string{Days: "gpu", Locality: "large", Backlogs: "cloud"} {
		var expected []testbed.EmbeddedJob
		for i, run := range planRuns(t, suite, workload) {
			jobs, err := run.buildJobs(run.Config.Jobs)
			if i == 0 {
				expected = jobs
			}
			if err != nil || len(jobs[0].Tasks[0].Durations) == 0 || !cmp.Equal(expected, jobs) {
				t.Errorf("%s: the jobs differ from those under stock Capacity, or have no durations; error: %v", run.Key, err)
			}
		}
	}
}

func TestUnfinishedJobsCountWithTheirAge(t *testing.T) {
	jobs := []simulator.Job{{Queue: "a", Submit: time.Second}, {Queue: "a", Submit: 2 * time.Second}, {Queue: "b", Submit: 10 * time.Second}}
	last := sample{elapsed: 100 * time.Second, jobs: []testbed.JobState{{Ended: 5 * time.Second, Kills: 2}, {Ended: 10 * time.Second}, {}}}
	expected := &JobStats{Count: 3, Unfinished: 1, Mean: 34, Longest: 90, QueueMeans: map[string]float64{"a": 6, "b": 90}, Kills: 2}
	if diff := cmp.Diff(expected, summarizeJobs(jobs, last), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
}

func newDayRow(bestStock, oneNode, plugin float64) row {
	r := row{results: map[Variant]Result{}}
	for variant, mean := range map[Variant]float64{Capacity: bestStock + 2, Fair: bestStock + 1, MultiNode: bestStock, OneNode: oneNode, Plugin: plugin} {
		r.results[variant] = Result{Jobs: &JobStats{Mean: mean}}
	}
	return r
}

func TestDelayRatios(t *testing.T) {
	ordinary, negative, tinyDenominator, incomplete := newDayRow(30, 20, 24), newDayRow(30, 20, 19), newDayRow(20.1, 20, 21), newDayRow(30, 20, 29)
	delete(incomplete.results, Fair)
	rows := []row{ordinary, negative, tinyDenominator, incomplete}
	var figures []float64
	for _, r := range rows {
		figures = append(figures, r.computeDelayRatio(Plugin))
	}
	mean, ratioOfSums, dayCount := summarizeDelayRatios(rows, Plugin)
	expected := []float64{0.4, -0.1, math.NaN(), math.NaN(), math.Sqrt(0.4 * minDelayRatio), 3.0 / 20, 2}
	if diff := cmp.Diff(expected, append(figures, mean, ratioOfSums, float64(dayCount)), cmpopts.EquateApprox(0, 1e-9), cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
}

func TestWakeTimeIsInterpolated(t *testing.T) {
	stats := BacklogStats{WakeShares: [][2]float64{{1, 0}, {2, 0.4}, {3, 0.5}}}
	for share, expected := range map[float64]float64{0.5: 2.5, 0.6: math.Inf(1)} {
		if seconds := stats.computeWakeSeconds(share); !cmp.Equal(expected, seconds, cmpopts.EquateApprox(0, 1e-9)) {
			t.Errorf("share %v: got %v seconds, expected %v", share, seconds, expected)
		}
	}
}

func TestReplicasAreOnThreeHostsOfTwoRacks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		r := drawReplicas(30, random)
		if len(r) != 3 || r[1] == r[2] || r[1]%testbed.RackCount != r[2]%testbed.RackCount || r[0]%testbed.RackCount == r[1]%testbed.RackCount {
			t.Fatal(r)
		}
	}
}

func TestALaterResultReplacesAnEarlierOne(t *testing.T) {
	const line = `{"suite":"days","workload":"gpu","variant":"fair","backend":"Simulator","jobs":{"mean":1}}` + "\n"
	path := filepath.Join(t.TempDir(), "runs.jsonl")
	readText := func(text string) ([]Result, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return ReadResults(path)
	}
	results, err := readText(line + strings.Replace(line, "Simulator", "Hadoop 3.4.2", 1) + strings.Replace(line, ":1", ":2", 1))
	if err != nil || len(results) != 2 || results[0].Jobs.Mean != 2 || results[1].Jobs.Mean != 1 {
		t.Errorf("got %+v, %v", results, err)
	}
	if _, err := readText(`{"scenario":"cloud"}`); err == nil {
		t.Error("a line without figures was accepted")
	}
}

// The job takes under three seconds if the AM has no container of its own, or if its stages overlap.
func TestOneJVMRunsManagedJobsUnderEachScheduler(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a ResourceManager")
	}
	// Beside its AM, the node fits two tasks, so the stages take two waves and one.
	newTasks := func(stage, count int) simulator.Tasks {
		return simulator.Tasks{Stage: stage, Count: count, Size: simulator.Size(2, 2), Shortest: time.Second}
	}
	jobs := []simulator.Job{{Queue: "root.a", Master: simulator.Size(2, 2), Tasks: []simulator.Tasks{newTasks(0, 3), newTasks(1, 1)}}}
	var runs []Run
	for _, variant := range []Variant{Capacity, Fair, Plugin} {
		config := simulator.Config{
			Scheduler: queues.Capacity, Heartbeat: 50 * time.Millisecond, FairFill: 1, Jobs: slices.Clone(jobs),
			Nodes: []simulator.NodeGroup{{Count: 1, Size: simulator.Size(6, 6)}},
		}
		if variant == Fair {
			config.Scheduler, config.Jobs[0].Releases = queues.Fair, true
		}
		config.Settings = simulator.Elastic(config.Scheduler, simulator.Weighted{Path: "root.a", Weight: 1})
		runs = append(runs, newRun(Key{Days, "waves", variant}, config, time.Second, func(c cluster) (Result, error) { return measureJobs(c, jobs) }))
	}
	pool := Pool{Hadoop: stdcmp.Or(os.Getenv("FAIRLEAD_HADOOP"), testbed.DefaultVersion), Parallel: 1, Progress: t.Output()}
	resultCount := 0
	err := pool.Measure(t.Context(), runs, func(r Result) error {
		if resultCount++; r.Jobs.Unfinished > 0 || r.Jobs.Mean < 3 || r.Jobs.Kills > 0 || r.Load.HeartbeatsKept == 0 {
			t.Errorf("%s: got %+v and %+v, expected three waves of one second", r.Key, r.Jobs, r.Load)
		}
		return nil
	})
	if err != nil || resultCount != len(runs) {
		t.Errorf("got %d results and error %v", resultCount, err)
	}
}
