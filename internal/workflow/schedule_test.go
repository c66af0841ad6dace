package workflow

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"fairlead/yarnclient"
)

const minute = time.Minute

func vcores(n int64) yarnclient.Resources { return yarnclient.Resources{VCores: n} }

func schedule(t testing.TB, w *Workflow, capacity yarnclient.Resources, history History) *Schedule {
	t.Helper()
	tables := Timetables{}
	for _, queue := range w.Queues() {
		tables[queue] = NewTimetable(capacity)
	}
	s, err := w.Schedule(tables, history.Estimator(w))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func names(w *Workflow, indexes []int) string {
	var list []string
	for _, i := range indexes {
		list = append(list, w.Jobs[i].Name)
	}
	return strings.Join(list, " ")
}

const diamond = `queues: q
bandwidth: 1GiB/s
jobs:
  a: {runtime: 9m, input: 60GiB}
  short: {after: a, runtime: 5m}
  middle: {after: a, runtime: 8m}
  long: {after: a, runtime: 20m}
  z: {after: [short, middle, long], runtime: 10m}
`

func TestAnalysisOfADiamond(t *testing.T) {
	w := parse(t, diamond+"stringency: 0.5")
	s := schedule(t, w, vcores(10), History{})
	if got := names(w, s.CriticalPath); got != "a long z" || s.Length != 40*minute || s.Ratio != 39 {
		t.Errorf("critical path %q of %s, ratio %g", got, s.Length, s.Ratio)
	}
	want := Timing{
		Rank: Rank{Due: 20 * minute, Ratio: 39, Upward: 15 * minute},
		Cost: 5 * minute, EarliestStart: 10 * minute, LatestStart: 25 * minute, LatestFinish: 30 * minute,
	}
	if got := s.Jobs[w.Find("short")]; got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := names(w, s.Order); got != "a long middle short z" {
		t.Errorf("order %q", got)
	}
	if got := s.Slack(w); !slices.Equal(got, []time.Duration{0, 15 * minute, 12 * minute, 0, 0}) {
		t.Errorf("slack %v", got)
	}
}

func TestADeadlineOutranksTheCriticalPath(t *testing.T) {
	w := parse(t, strings.Replace(diamond, "runtime: 5m", "runtime: 5m, deadline: 14m", 1)+"deadline: 1h")
	s := schedule(t, w, vcores(1), History{})
	if got := names(w, s.Order); got != "a short long middle z" {
		t.Errorf("order %q", got)
	}
	if slack := s.Slack(w); slack[0] != -minute || slack[w.Find("z")] != 7*minute || s.Jobs[0].LatestFinish != 9*minute {
		t.Errorf("slack %v, latest finish of a %s", slack, s.Jobs[0].LatestFinish)
	}
}

func TestEachConditionDecidesOnlyTiesOfThoseBefore(t *testing.T) {
	ranks := []Rank{
		{Reserved: true, Due: 9},
		{Firm: true, Due: 8},
		{Due: 1},
		{Due: 2, Critical: true},
		{Due: 2, Ratio: math.Inf(1)},
		{Due: 2, Ratio: 1, Upward: 5},
		{Due: 2, Ratio: 1, Upward: 4},
	}
	for i, first := range ranks {
		for _, second := range ranks[i+1:] {
			if first.Compare(second) >= 0 || second.Compare(first) <= 0 {
				t.Errorf("%+v should go before %+v", first, second)
			}
		}
	}
}

func TestBestEffortJobsGoRoundAReservation(t *testing.T) {
	w := parse(t, `queues: q
jobs:
  big: {runtime: 30m}
  small: {runtime: 5m}
  booked: {after: small, reserve: 10m, runtime: 10m}`)
	s := schedule(t, w, vcores(1), History{})
	for name, want := range map[string]time.Duration{"small": 0, "booked": 10 * minute, "big": 20 * minute} {
		if got := s.Slots[w.Find(name)].Start; got != want {
			t.Errorf("%s starts at %s, want %s", name, got, want)
		}
	}
}

func TestFeedbackTurnsJobsAwayFromASlowQueue(t *testing.T) {
	w := parse(t, "queues: [slow, other]\njobs: {a: {runtime: 10m, runtimes: {other: 12m}}}")
	if got := schedule(t, w, vcores(1), History{}).Slots[0].Queue; got != "root.slow" {
		t.Errorf("without history: %s", got)
	}
	run := Run{Key: "another/job", Queue: "root.slow", Declared: 10 * minute, Actual: 20 * minute, Finished: time.Unix(1, 0)}
	history := History{}.With([]Run{run}).With([]Run{run})
	if got := schedule(t, w, vcores(1), history).Slots[0].Queue; got != "root.other" || history.Feedback["root.slow"] != 0.5 {
		t.Errorf("with feedback %v: %s", history.Feedback, got)
	}
	if estimate, runs := history.Estimate(run.Key, run.Queue, run.Declared); estimate != 15*minute || runs != 1 {
		t.Errorf("a run seen twice gave %s after %d runs", estimate, runs)
	}
}

func TestHistoryForgetsTheLeastRecent(t *testing.T) {
	var runs []Run
	for i := range maxRuntimes + 1 {
		runs = append(runs, Run{Key: fmt.Sprint(i), Actual: minute, Finished: time.Unix(int64(i), 0)})
	}
	history := History{}.With(runs)
	if _, seen := history.Estimate("0", "", 0); seen != 0 || len(history.Runtimes) != maxRuntimes {
		t.Errorf("%d entries, the oldest with %d runs", len(history.Runtimes), seen)
	}
}

func TestAJobLargerThanItsQueueRunsLonger(t *testing.T) {
	w := parse(t, "queues: q\njobs: {a: {runtime: 10m, vcores: 30}}")
	if got := schedule(t, w, vcores(10), History{}).Finish; got != 30*minute {
		t.Errorf("finish %s", got)
	}
	if _, err := w.Schedule(Timetables{}, History{}.Estimator(w)); err == nil || !strings.Contains(err.Error(), "job a has nowhere") {
		t.Errorf("with no queue: %v", err)
	}
}

// checkSchedule holds that jobs follow their inputs, and that no queue is ever overfull.
func checkSchedule(t testing.TB, w *Workflow, capacity yarnclient.Resources) {
	t.Helper()
	s := schedule(t, w, capacity, History{})
	for i, slot := range s.Slots {
		job := w.Jobs[i]
		if slot.Start < job.ReservedAt || slot.Finish <= slot.Start || slices.ContainsFunc(job.After, func(b int) bool { return s.Slots[b].Finish > slot.Start }) {
			t.Fatalf("%s is out of turn: %+v", job.Name, slot)
		}
		var held yarnclient.Resources
		for _, other := range s.Slots {
			if other.Queue == slot.Queue && other.Start <= slot.Start && slot.Start < other.Finish {
				held = held.Plus(other.Size)
			}
		}
		if !held.Fits(capacity) {
			t.Fatalf("%s holds %+v at %s", slot.Queue, held, slot.Start)
		}
	}
}

func randomFile(random *rand.Rand, jobs int) string {
	var text strings.Builder
	text.WriteString("queues: [a, b, c]\njobs:\n")
	for i := range jobs {
		fmt.Fprintf(&text, "  j%d:\n    runtime: %dm\n    vcores: %d\n", i, 1+random.IntN(60), 1+random.IntN(20))
		if i > 0 && random.IntN(4) > 0 {
			fmt.Fprintf(&text, "    after: [j%d, j%d]\n", random.IntN(i), random.IntN(i))
		}
		if random.IntN(8) == 0 {
			fmt.Fprintf(&text, "    reserve: %dm\n", random.IntN(200))
		}
	}
	return text.String()
}

func TestRandomWorkflowsAreScheduledFeasibly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		checkSchedule(t, parse(t, randomFile(random, 1+random.IntN(40))), vcores(16))
	}
}

func BenchmarkLargestWorkflow(b *testing.B) {
	text := randomFile(rand.New(rand.NewPCG(1, 2)), maxJobs)
	for b.Loop() {
		schedule(b, parse(b, text), vcores(16), History{})
	}
}
