package study

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"fairlead/internal/simulator"
)

// Result is what one policy gave, over all seeds.
type Result struct {
	Policy string `json:"policy"`
	// LowestShare and ShareVariance look at the queues that have work at each moment, and average over time.
	LowestShare   Estimate `json:"lowest_share"`
	ShareVariance Estimate `json:"share_variance"`
	// Use is the fraction in use of each resource.
	Use map[string]Estimate `json:"use"`
	// Changes counts the plans that were carried out, and Writes their calls to the ResourceManager. Hints count in neither.
	Changes Estimate `json:"changes"`
	Writes  Estimate `json:"writes"`
	Seconds Estimate `json:"simulated_seconds"`
	// Completion covers the jobs of all queues.
	Completion *Times  `json:"completion_seconds,omitempty"`
	Queues     []Queue `json:"queues"`
	// Failures counts jobs by the reason for which they were refused or stuck, per run.
	Failures map[string]float64 `json:"failures,omitempty"`
	// Reason is from the last plan of the first run, and Series is from that run too.
	Reason string `json:"last_reason,omitempty"`
	Series Series `json:"series"`
}

// Estimate is a mean over seeds. Margin is half the width of its 95% confidence interval, or zero with one seed.
type Estimate struct {
	Mean   float64 `json:"mean"`
	Margin float64 `json:"ci95"`
}

// Queue is what one queue got: means over time, and then over seeds.
type Queue struct {
	Name          string  `json:"name"`
	Tasks         float64 `json:"tasks"`
	DominantShare float64 `json:"dominant_share"`
	ShareMargin   float64 `json:"dominant_share_ci95"`
	// Jobs counts those submitted in a run. Those that neither finished nor failed were stopped or cut off.
	Jobs     float64 `json:"jobs"`
	Finished float64 `json:"jobs_finished"`
	Failed   float64 `json:"jobs_failed"`
	// Wait runs from a job's submission to its first task, and Completion to its end.
	Wait       *Times `json:"wait_seconds,omitempty"`
	Completion *Times `json:"completion_seconds,omitempty"`
}

// Times describes the jobs of all seeds together, apart from Margin, which is that of each seed's mean.
type Times struct {
	Mean   float64 `json:"mean"`
	Margin float64 `json:"ci95"`
	P50    float64 `json:"p50"`
	P95    float64 `json:"p95"`
}

// Series holds means over successive steps of time.
type Series struct {
	StepSeconds float64              `json:"step_seconds"`
	Shares      map[string][]float64 `json:"shares"`
	Use         map[string][]float64 `json:"use"`
}

// NewEstimate summarises independent samples.
func NewEstimate(samples []float64) Estimate {
	mean, deviation := stat.MeanStdDev(samples, nil)
	n := float64(len(samples))
	if n < 2 {
		return Estimate{Mean: mean}
	}
	return Estimate{mean, distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n)}
}

func estimate(runs []*run, of func(*run) float64) Estimate {
	samples := make([]float64, len(runs))
	for i, r := range runs {
		samples[i] = of(r)
	}
	return NewEstimate(samples)
}

// fairness averages, over the time when any queue has work, the lowest share and the variance of the shares.
type fairness struct{ lowest, variance, seconds float64 }

func (f *fairness) add(shares []float64, lasting time.Duration) {
	if len(shares) > 0 {
		f.lowest += slices.Min(shares) * lasting.Seconds()
		f.variance += max(0, stat.PopVariance(shares, nil)) * lasting.Seconds()
		f.seconds += lasting.Seconds()
	}
}

type jobTimes struct {
	jobs               int
	waits, completions []float64
	failures           map[string]int
}

func timesOf(outcomes []simulator.Outcome, stuck bool) map[string]*jobTimes {
	byQueue := map[string]*jobTimes{}
	for _, job := range outcomes {
		if job.State == simulator.Unsubmitted {
			continue
		}
		times := byQueue[job.Queue]
		if times == nil {
			times = &jobTimes{failures: map[string]int{}}
			byQueue[job.Queue] = times
		}
		if times.jobs++; job.Ran {
			times.waits = append(times.waits, (job.Started - job.Submitted).Seconds())
		}
		switch {
		case job.State == simulator.Finished:
			times.completions = append(times.completions, (job.Ended - job.Submitted).Seconds())
		case job.State == simulator.Failed:
			times.failures[job.Failure]++
		case job.State != simulator.Stopped && stuck:
			times.failures["they could not run for an hour in which no task ran, because of limits, labels or masters that fill the nodes"]++
		}
	}
	return byQueue
}

func summarise(runs []*run) Result {
	first := runs[0]
	result := Result{
		Policy: first.policy, Use: map[string]Estimate{}, Failures: map[string]float64{}, Series: seriesOf(first),
		LowestShare:   estimate(runs, func(r *run) float64 { return r.fairness.lowest / max(r.fairness.seconds, 1e-9) }),
		ShareVariance: estimate(runs, func(r *run) float64 { return r.fairness.variance / max(r.fairness.seconds, 1e-9) }),
		Changes:       estimate(runs, func(r *run) float64 { return float64(r.pilot.changes) }),
		Writes:        estimate(runs, func(r *run) float64 { return float64(r.pilot.writes) }),
		Seconds:       estimate(runs, func(r *run) float64 { return r.end.Seconds() }),
	}
	if plan := first.pilot.last; plan != nil {
		result.Reason = plan.Reason
	}
	for _, resource := range slices.Sorted(maps.Keys(first.usage.Resources)) {
		result.Use[first.resourceName(resource)] = estimate(runs, func(r *run) float64 { return r.usage.Resources[resource] })
	}
	for _, path := range first.scenario.Reported() {
		result.Queues = append(result.Queues, summariseQueue(runs, path, result.Failures))
	}
	completions := make([][]float64, len(runs))
	for i, r := range runs {
		for _, path := range first.scenario.Leaves() {
			completions[i] = append(completions[i], cmp.Or(r.queues[path], &jobTimes{}).completions...)
		}
	}
	result.Completion = summariseTimes(completions)
	return result
}

func (r *run) nameOf(path string) string {
	if r.scenario.ShortNames {
		return strings.TrimPrefix(path, "root.")
	}
	return path
}

func (r *run) resourceName(name string) string { return cmp.Or(r.scenario.ResourceNames[name], name) }

func summariseQueue(runs []*run, path string, failures map[string]float64) Queue {
	share := estimate(runs, func(r *run) float64 { return r.usage.Of(path).Share })
	q := Queue{
		Name: runs[0].nameOf(path), DominantShare: share.Mean, ShareMargin: share.Margin,
		Tasks: estimate(runs, func(r *run) float64 { return r.usage.Of(path).Containers }).Mean,
	}
	var waits, completions [][]float64
	seeds := float64(len(runs))
	for _, r := range runs {
		times := r.queues[path]
		if times == nil {
			continue
		}
		q.Jobs += float64(times.jobs)
		q.Finished += float64(len(times.completions))
		for reason, count := range times.failures {
			q.Failed += float64(count)
			failures[reason] += float64(count) / seeds
		}
		waits, completions = append(waits, times.waits), append(completions, times.completions)
	}
	q.Jobs, q.Finished, q.Failed = q.Jobs/seeds, q.Finished/seeds, q.Failed/seeds
	q.Wait, q.Completion = summariseTimes(waits), summariseTimes(completions)
	return q
}

func summariseTimes(bySeed [][]float64) *Times {
	all := slices.Concat(bySeed...)
	if len(all) == 0 {
		return nil
	}
	slices.Sort(all)
	var means []float64
	for _, times := range bySeed {
		if len(times) > 0 {
			means = append(means, stat.Mean(times, nil))
		}
	}
	return &Times{
		Mean: stat.Mean(all, nil), Margin: NewEstimate(means).Margin,
		P50: stat.Quantile(0.5, stat.Empirical, all, nil), P95: stat.Quantile(0.95, stat.Empirical, all, nil),
	}
}

func seriesOf(r *run) Series {
	series := Series{StepSeconds: r.step.Seconds(), Shares: map[string][]float64{}, Use: map[string][]float64{}}
	round := func(share float64) float64 { return math.Round(share*1e5) / 1e5 }
	for _, usage := range r.series {
		for _, path := range r.scenario.Reported() {
			series.Shares[r.nameOf(path)] = append(series.Shares[r.nameOf(path)], round(usage.Of(path).Share))
		}
		for resource, use := range usage.Resources {
			series.Use[r.resourceName(resource)] = append(series.Use[r.resourceName(resource)], round(use))
		}
	}
	return series
}
