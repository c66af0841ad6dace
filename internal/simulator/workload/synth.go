package workload

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/limit"
	"fairlead/internal/simulator"
	"fairlead/yarnclient"
)

// synthTrace is SLS's description of a random workload.
type synthTrace struct {
	Nodes     synthNumber `json:"num_nodes"`
	Jobs      synthNumber `json:"num_jobs"`
	Workloads []synthWorkload
}

type synthWorkload struct {
	Weight  synthNumber  `json:"workload_weight"`
	Queue   string       `json:"queue_name"`
	Classes []synthClass `json:"job_classes"`
	Times   []synthTime  `json:"time_distribution"`
}

type synthTime struct{ Time, Weight synthNumber }

type synthClass struct {
	User     string      `json:"user_name"`
	Weight   synthNumber `json:"class_weight"`
	Type     string
	Duration sample
	Tasks    []synthTasks
}

type synthTasks struct {
	Type        string
	Count, Time sample
	Memory      sample `json:"max_memory"`
	VCores      sample `json:"max_vcores"`
}

// sample is a constant, a choice among values, or a log-normal or normal distribution with this mean and deviation.
type sample struct {
	Val, Std synthNumber
	Dist     string
	Discrete []synthNumber
	Weights  []synthNumber
}

// synthNumber may be quoted, as Hadoop's reader allows.
type synthNumber float64

func (n *synthNumber) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	value, err := strconv.ParseFloat(strings.Trim(string(data), `" `), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return fmt.Errorf("%.40s is not a number such as 2 or 0.5", data)
	}
	*n = synthNumber(value)
	return nil
}

// UnmarshalJSON also reads the older form, which has flat keys for maps and reduces.
func (c *synthClass) UnmarshalJSON(data []byte) error {
	type plain synthClass
	var flat map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(data, (*plain)(c)), json.Unmarshal(data, &flat)); err != nil || len(c.Tasks) > 0 {
		return err
	}
	var faults []error
	read := func(prefix string) (s sample) {
		for key, into := range map[string]*synthNumber{prefix + "_avg": &s.Val, prefix + "_stddev": &s.Std} {
			if text, given := flat[key]; given {
				faults = append(faults, into.UnmarshalJSON(text))
			}
		}
		return s
	}
	for _, kind := range []string{"map", "reduce"} {
		c.Tasks = append(c.Tasks, synthTasks{
			Type: kind, Count: read(kind[:1] + "tasks"), Time: read(kind[:1] + "time"),
			Memory: read(kind + "_max_memory"), VCores: read(kind + "_max_vcores"),
		})
	}
	return errors.Join(faults...)
}

// draw returns a whole number from 1 to most.
func (s sample) draw(random *rand.Rand, most float64) int64 {
	mean, deviation := float64(s.Val), float64(s.Std)
	value := mean
	switch {
	case len(s.Discrete) > 0 && len(s.Weights) == len(s.Discrete):
		value = float64(s.Discrete[pick(random, s.Weights, func(w synthNumber) synthNumber { return w })])
	case len(s.Discrete) > 0:
		value = float64(s.Discrete[random.IntN(len(s.Discrete))])
	case strings.EqualFold(s.Dist, "norm"):
		value += deviation * random.NormFloat64()
	case s.Std > 0 && s.Val > 0:
		variance := math.Log1p(deviation * deviation / (mean * mean))
		value *= math.Exp(math.Sqrt(variance)*random.NormFloat64() - variance/2)
	}
	if !(value >= 1) {
		return 1
	}
	return int64(math.Round(min(value, most)))
}

// pick chooses an index with a chance in proportion to its weight.
func pick[T any](random *rand.Rand, items []T, weight func(T) synthNumber) int {
	var sum synthNumber
	for _, item := range items {
		sum += weight(item)
	}
	left := sum * synthNumber(random.Float64())
	return max(0, slices.IndexFunc(items, func(item T) bool { left -= weight(item); return left < 0 }))
}

func (s *Scenario) readSynth(in input) error {
	data, err := limit.JSON{MaxBytes: maxHeadSize, MaxValues: maxSynthValues, MaxItems: maxSynthValues}.ReadAll(in)
	if err != nil {
		return err
	}
	var trace synthTrace
	if err := json.Unmarshal(data, &trace); err != nil {
		return err
	}
	for _, count := range []float64{float64(trace.Jobs), float64(trace.Nodes)} {
		if count != math.Trunc(count) {
			return fmt.Errorf("num_jobs and num_nodes must be whole numbers, not %v", count)
		}
	}
	if trace.Jobs < 1 || len(trace.Workloads) == 0 {
		return errors.New("num_jobs must be at least 1, and workloads must not be empty")
	}
	if err := trace.checkSize(); err != nil {
		return fmt.Errorf("num_jobs is %.0f: %w", trace.Jobs, err)
	}
	for _, w := range trace.Workloads {
		if len(w.Classes) == 0 || len(w.Times) == 0 {
			return fmt.Errorf("the workload of queue %q needs job_classes and a time_distribution", w.Queue)
		}
		for _, t := range w.Times {
			if _, err := span(float64(t.Time), time.Second); err != nil {
				return fmt.Errorf("time_distribution: %w", err)
			}
		}
		if path := fullPath(w.Queue); !slices.Contains(s.leaves, path) {
			s.leaves = append(s.leaves, path)
		}
	}
	s.jobs = func(random *rand.Rand) []simulator.Job {
		jobs, pools := make([]simulator.Job, int(trace.Jobs)), durationPools{}
		for i := range jobs {
			jobs[i] = trace.Workloads[pick(random, trace.Workloads, func(w synthWorkload) synthNumber { return w.Weight })].draw(random, pools)
		}
		return jobs
	}
	s.assumef("Jobs are drawn anew for each seed, so rand_seed is not used; nor are deadlines and advance reservations. Masters take 1 vcore and 1 GiB.")
	s.assumef("As SLS runs them, the times of tasks are in milliseconds and the other times in seconds.")
	s.slsNodes(int(min(max(trace.Nodes, 0), simulator.MaxNodes+1)))
	return nil
}

// checkSize charges every job as one of the largest class.
func (t synthTrace) checkSize() error {
	jobCount, mostKinds, kindCount := int(min(t.Jobs, maxJobs+1)), 0, 0
	for _, w := range t.Workloads {
		for _, class := range w.Classes {
			mostKinds, kindCount = max(mostKinds, len(class.Tasks)), kindCount+len(class.Tasks)
		}
	}
	durationCount := min(kindCount*durationPoolSize, jobCount*mostKinds*durationsPerKind)
	return new(jobBudget).charge(jobCount, jobCount*(jobMemory+mostKinds*tasksMemory)+durationCount*durationMemory)
}

const (
	// The engine goes round a job's list of durations, so durationsPerKind serve any number of tasks.
	durationsPerKind = 100
	durationPoolSize = 20_000
)

// durationPools holds the durations drawn for each kind of task. Once a pool is full, jobs share random runs of it.
type durationPools map[*synthTasks][]time.Duration

func (p durationPools) drawDurations(random *rand.Rand, kind *synthTasks, count int) []time.Duration {
	pool := p[kind]
	start := len(pool)
	if start+count > durationPoolSize {
		start = random.IntN(len(pool) - count + 1)
	}
	for len(pool) < start+count {
		pool = append(pool, kind.Time.drawDuration(random, time.Millisecond))
	}
	p[kind] = pool
	return pool[start : start+count : start+count]
}

func (s sample) drawDuration(random *rand.Rand, unit time.Duration) time.Duration {
	return time.Duration(s.draw(random, float64(MaxTime/unit)) * int64(unit))
}

func (w synthWorkload) draw(random *rand.Rand, pools durationPools) simulator.Job {
	class := w.Classes[pick(random, w.Classes, func(c synthClass) synthNumber { return c.Weight })]
	slot := pick(random, w.Times, func(t synthTime) synthNumber { return t.Weight })
	from, to := float64(w.Times[slot].Time), float64(w.Times[min(slot+1, len(w.Times)-1)].Time)
	job := simulator.Job{
		Queue: fullPath(w.Queue), User: class.User, Master: slsContainer(),
		Submit: time.Duration((from + (to-from)*random.Float64()) * float64(time.Second)),
	}
	job.Tasks = slices.Grow(job.Tasks, len(class.Tasks))
	for i := range class.Tasks {
		kind := &class.Tasks[i]
		tasks := simulator.Tasks{
			Count: int(kind.Count.draw(random, maxTasks)),
			Size:  yarnclient.Resources{MemoryMB: kind.Memory.draw(random, maxAmount), VCores: kind.VCores.draw(random, maxAmount)},
		}
		tasks.Durations = pools.drawDurations(random, kind, min(tasks.Count, durationsPerKind))
		if kind.Type == "reduce" {
			tasks.Stage = 1
		}
		job.Tasks = append(job.Tasks, tasks)
	}
	if class.Type == "stream" {
		job.Stop = job.Submit + class.Duration.drawDuration(random, time.Second)
	}
	return job
}
