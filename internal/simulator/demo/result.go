package demo

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"fairlead/internal/amount"
	"fairlead/internal/console"
	"fairlead/internal/planner"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/workload"
)

// Result is the times of the same jobs in both clusters, and the daemon's last plan.
type Result struct {
	Stock   Outcome       `json:"stock"`
	Steered Outcome       `json:"steered"`
	Plan    *planner.Plan `json:"plan"`
}

// Outcome covers all jobs of one cluster, and those of each queue.
type Outcome struct {
	JobTimes
	Queues map[string]JobTimes `json:"queues"`
}

// JobTimes run from submission to end.
type JobTimes struct {
	Jobs        int     `json:"jobs"`
	MeanSeconds float64 `json:"mean_job_seconds"`
	P95Seconds  float64 `json:"p95_job_seconds"`
}

func summariseJobs(jobs []simulator.Outcome) (outcome Outcome, complete bool) {
	var all []float64
	byQueue := map[string][]float64{}
	for _, job := range jobs {
		if job.State == simulator.Unsubmitted || job.Submitted < DaemonStart || job.Submitted >= MeasurementEnd {
			continue
		}
		if job.State != simulator.Finished {
			return outcome, false
		}
		seconds := (job.Ended - job.Submitted).Seconds()
		all, byQueue[job.Queue] = append(all, seconds), append(byQueue[job.Queue], seconds)
	}
	outcome = Outcome{JobTimes: summariseTimes(all), Queues: map[string]JobTimes{}}
	for path, seconds := range byQueue {
		outcome.Queues[path] = summariseTimes(seconds)
	}
	return outcome, true
}

func summariseTimes(seconds []float64) JobTimes {
	slices.Sort(seconds)
	return JobTimes{len(seconds), stat.Mean(seconds, nil), stat.Quantile(0.95, stat.Empirical, seconds, nil)}
}

// Print describes the cluster, and compares the job times.
func (r Result) Print(p *console.Printer, scenario *workload.Scenario) {
	p.Styledf(console.Strong, "A simulated YARN cluster, with limits on its queues and jobs that arrive at random")
	nodes := console.NewTable("NODES", "EACH HAS")
	for _, group := range scenario.Cluster.Nodes {
		nodes.Row(fmt.Sprintf("%d %s", group.Count, group.Name), amount.Describe(group.Size))
	}
	leaves, jobs := console.NewTable("QUEUE", ">CAPACITY", ">MAXIMUM", "MOST TASKS NEED"), scenario.Config(1).Jobs
	for _, path := range scenario.Leaves() {
		job, settings := jobs[slices.IndexFunc(jobs, func(job simulator.Job) bool { return job.Queue == path })], scenario.Cluster.Settings
		leaves.Row(path, settings[path+".capacity"]+"%", settings[path+".maximum-capacity"]+"%", amount.Describe(job.Tasks[0].Size))
	}
	for _, table := range []*console.Table{nodes, leaves} {
		p.Blank()
		p.Table(table)
	}
	p.Headingf("Mean job time over an hour: the stock Capacity Scheduler, and the same steered through the plug-in")
	p.Blank()
	p.Table(r.buildTimesTable(scenario.Leaves()))
	p.Blank()
	p.Linef("Jobs take %.0f s instead of %.0f s, and the slowest 5%% over %.0f s instead of %.0f s. The daemon sent only hints.",
		r.Steered.MeanSeconds, r.Stock.MeanSeconds, r.Steered.P95Seconds, r.Stock.P95Seconds)
	p.Styledf(console.Faint, "On a cluster of your own, this changes nothing: fairlead doctor --rm http://HOST:8088")
}

func (r Result) buildTimesTable(leaves []string) *console.Table {
	const barWidth = 20
	longest := 0.0
	for _, path := range leaves {
		longest = max(longest, r.Stock.Queues[path].MeanSeconds, r.Steered.Queues[path].MeanSeconds)
	}
	formatTime := func(times JobTimes) []string {
		return []string{fmt.Sprintf("%.0f s", times.MeanSeconds), strings.Repeat("█", int(math.Round(barWidth*times.MeanSeconds/longest)))}
	}
	table := console.NewTable("", ">JOBS", ">STOCK", "", ">STEERED", "", ">CHANGE")
	addRow := func(name string, stock, steered JobTimes) {
		change := fmt.Sprintf("%+.0f%%", 100*(steered.MeanSeconds/stock.MeanSeconds-1))
		table.Row(slices.Concat([]string{name, fmt.Sprint(stock.Jobs)}, formatTime(stock), formatTime(steered), []string{change})...)
	}
	for _, path := range leaves {
		addRow(path, r.Stock.Queues[path], r.Steered.Queues[path])
	}
	addRow("all", r.Stock.JobTimes, r.Steered.JobTimes)
	return table
}
