package workload

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/strict"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// scenarioFile is fairlead's own format, which docs/simulation.md describes.
type scenarioFile struct {
	Version       int               `yaml:"version"`
	Scheduler     string            `yaml:"scheduler"`
	Duration      time.Duration     `yaml:"duration"`
	Warmup        time.Duration     `yaml:"warmup"`
	Interval      time.Duration     `yaml:"interval"`
	Heartbeat     time.Duration     `yaml:"heartbeat"`
	MinAllocation amounts           `yaml:"min_allocation" max:"16"`
	MemoryOnly    bool              `yaml:"memory_only"`
	Nodes         []fileNodes       `yaml:"nodes" max:"200000"`
	Labels        []fileLabel       `yaml:"labels" max:"1000"`
	Queues        []fileQueue       `yaml:"queues" max:"50000"`
	Settings      map[string]string `yaml:"settings"`
	Jobs          []fileJob         `yaml:"jobs" max:"1000000"`
}

type fileNodes struct {
	Name     string  `yaml:"name" max:"1024"`
	Count    *int    `yaml:"count" strict:"nonnull"`
	Capacity amounts `yaml:"capacity" max:"16"`
	Label    string  `yaml:"label"`
}

type fileLabel struct {
	Name      string `yaml:"name"`
	Exclusive bool   `yaml:"exclusive"`
}

type fileQueue struct {
	Name   string   `yaml:"name"`
	Weight *float64 `yaml:"weight"`
}

type fileJob struct {
	Queue string        `yaml:"queue" max:"1024"`
	User  string        `yaml:"user"`
	Label *string       `yaml:"label"`
	Start time.Duration `yaml:"start"`
	Stop  time.Duration `yaml:"stop"`
	// Every repeats the job at fixed gaps, and MeanGap at random ones. Each copy is killed after Lifetime.
	Every    time.Duration `yaml:"every"`
	MeanGap  time.Duration `yaml:"mean_gap"`
	Lifetime time.Duration `yaml:"lifetime"`
	Master   amounts       `yaml:"master" max:"16"`
	Tasks    []fileTasks   `yaml:"tasks"`
}

type fileTasks struct {
	Size     amounts `yaml:"size" max:"16"`
	Stage    int     `yaml:"stage"`
	Count    *int    `yaml:"count" strict:"nonnull"`
	Parallel int     `yaml:"parallel"`
	// Duration is one time, or the shortest and the longest.
	Duration []time.Duration `yaml:"duration"`
}

// amounts are resources as people write them, with memory in GiB.
type amounts map[string]float64

func (a amounts) resources() (size yarnclient.Resources, err error) {
	for written, amount := range a {
		name := strings.ToLower(strings.TrimSpace(written))
		if name == "memory" {
			name, amount = yarnclient.Memory, math.Round(amount*1024)
		}
		if !(amount >= 0 && amount <= maxAmount) || amount != math.Trunc(amount) {
			return size, fmt.Errorf("%s is %v; YARN counts it in whole numbers from 0 to %d", written, a[written], maxAmount)
		}
		size = withAmount(size, name, int64(amount))
	}
	if size.MemoryMB == 0 || size.VCores == 0 {
		return size, errors.New("it needs both vcores and memory (in GiB)")
	}
	return size, nil
}

func (s *Scenario) readScenario(in input) error {
	var file scenarioFile
	d, err := strict.Format{MaxBytes: maxHeadSize, MaxEntries: maxScenarioEntries}.Decode("", in.head, &file)
	if err != nil {
		return err
	}
	if file.Version > 1 {
		return fmt.Errorf("the scenario has version %d and this fairlead reads version 1; upgrade it", file.Version)
	}
	if err := d.Err(); err != nil {
		return err
	}
	if err := checkTimes(file.Duration, file.Warmup, file.Interval, file.Heartbeat); err != nil {
		return err
	}
	s.Duration, s.Warmup, s.Interval = file.Duration, file.Warmup, file.Interval
	if err := s.readFileCluster(file); err != nil {
		return err
	}
	if err := s.readFileJobs(file); err != nil {
		return err
	}
	return s.readFileQueues(file)
}

func checkTimes(times ...time.Duration) error {
	for _, t := range times {
		if t != 0 && (t < time.Millisecond || t > MaxTime) {
			return fmt.Errorf("the time %v is not between a millisecond and five years", t)
		}
	}
	return nil
}

func (s *Scenario) readFileCluster(file scenarioFile) error {
	s.Cluster.Heartbeat, s.Cluster.MemoryOnly = file.Heartbeat, file.MemoryOnly
	for _, label := range file.Labels {
		s.Cluster.Labels = append(s.Cluster.Labels, yarnclient.Label{Name: label.Name, Exclusive: label.Exclusive})
	}
	scheduler := queues.Scheduler(strings.ToLower(strings.TrimSpace(file.Scheduler)))
	if scheduler != "" && scheduler != queues.Capacity && scheduler != queues.Fair {
		return fmt.Errorf("scheduler is %.60q; it must be capacity or fair", file.Scheduler)
	}
	s.Cluster.Scheduler = cmp.Or(s.Cluster.Scheduler, scheduler)
	if file.MinAllocation != nil {
		least, err := file.MinAllocation.resources()
		if err != nil {
			return fmt.Errorf("min_allocation: %w", err)
		}
		s.Cluster.MinAllocation = &least
	}
	for i, nodes := range file.Nodes {
		size, err := nodes.Capacity.resources()
		if err != nil {
			return fmt.Errorf("nodes[%d].capacity: %w", i, err)
		}
		s.Cluster.Nodes = append(s.Cluster.Nodes, simulator.NodeGroup{
			Name: cmp.Or(nodes.Name, fmt.Sprint("shape", i+1)), Count: *cmp.Or(nodes.Count, new(1)), Size: size, Label: nodes.Label,
		})
	}
	return nil
}

func (s *Scenario) readFileQueues(file scenarioFile) error {
	var list []simulator.Weighted
	listed := map[string]bool{}
	for i, q := range file.Queues {
		weight := *cmp.Or(q.Weight, new(1.0))
		if strings.TrimSpace(q.Name) == "" || !(weight > 0 && weight <= maxAmount) {
			return fmt.Errorf("queues[%d] needs a name, and a weight above zero", i)
		}
		list = append(list, simulator.Weighted{Path: fullPath(q.Name), Weight: weight})
		listed[fullPath(q.Name)] = true
	}
	for _, path := range s.leaves {
		if len(file.Queues) == 0 {
			list = append(list, simulator.Weighted{Path: path, Weight: 1})
		} else if !listed[path] {
			return fmt.Errorf("a job is sent to %s, which queues does not list", path)
		}
	}
	if err := s.setQueues(list); err != nil {
		return err
	}
	for key, value := range file.Settings {
		s.Cluster.Settings[strings.TrimPrefix(key, queues.CapacityPrefix)] = value
	}
	return nil
}

func (s *Scenario) readFileJobs(file scenarioFile) error {
	templates, expected := make([]simulator.Job, len(file.Jobs)), 0.0
	for i := range file.Jobs {
		spec := &file.Jobs[i]
		var err error
		if templates[i], err = spec.template(); err != nil {
			return fmt.Errorf("jobs[%d]: %w", i, err)
		}
		if gap := cmp.Or(spec.Every, spec.MeanGap); gap > 0 {
			if spec.Stop = cmp.Or(spec.Stop, file.Duration); spec.Stop == 0 {
				return fmt.Errorf("jobs[%d] repeats for ever; give it a stop, or the scenario a duration", i)
			}
			expected += max(0, float64(spec.Stop-spec.Start)/float64(gap))
		} else {
			expected++
		}
	}
	if expected > maxJobs {
		return fmt.Errorf("the scenario has %.0f jobs, and the limit is %d", expected, maxJobs)
	}
	s.setJobs(templates)
	s.jobs = func(random *rand.Rand) (jobs []simulator.Job) {
		for i, spec := range file.Jobs {
			jobs = spec.appendCopies(jobs, templates[i], random)
		}
		return jobs
	}
	return nil
}

// checkJobLabels refuses a label that the cluster lacks, for which every copy of the job would fail.
func checkJobLabels(cluster simulator.Config) error {
	known := map[string]bool{yarnclient.DefaultPartition: true}
	for _, label := range cluster.Labels {
		known[label.Name] = true
	}
	for _, job := range cluster.Jobs {
		if job.Label != nil && !known[*job.Label] {
			return fmt.Errorf("a job in %s has the label %.60q, which labels does not list", job.Queue, *job.Label)
		}
	}
	return nil
}

func (spec *fileJob) template() (job simulator.Job, err error) {
	job = simulator.Job{Queue: fullPath(spec.Queue), User: spec.User, Label: spec.Label, Releases: spec.Master == nil}
	switch {
	case len(spec.Tasks) == 0:
		return job, errors.New("tasks is empty")
	case spec.Every > 0 && spec.MeanGap > 0:
		return job, errors.New("give every or mean_gap, not both")
	case spec.Stop != 0 && spec.Stop <= spec.Start:
		return job, errors.New("stop is not after start")
	case spec.Master != nil:
		if job.Master, err = spec.Master.resources(); err != nil {
			return job, fmt.Errorf("master: %w", err)
		}
	}
	for i, written := range spec.Tasks {
		tasks, err := written.tasks()
		if err != nil {
			return job, fmt.Errorf("tasks[%d]: %w", i, err)
		}
		job.Tasks = append(job.Tasks, tasks)
	}
	return job, checkTimes(spec.Start, spec.Stop, spec.Every, spec.MeanGap, spec.Lifetime)
}

func (t fileTasks) tasks() (tasks simulator.Tasks, err error) {
	if tasks.Size, err = t.Size.resources(); err != nil {
		return tasks, fmt.Errorf("size: %w", err)
	}
	if t.Count != nil && (*t.Count < 1 || *t.Count > maxTasks) {
		return tasks, fmt.Errorf("count is %d; it must be from 1 to %d, or left out for endless tasks", *t.Count, maxTasks)
	}
	if min(t.Parallel, t.Stage) < 0 || max(t.Parallel, t.Stage) > maxTasks {
		return tasks, fmt.Errorf("parallel is %d and stage is %d; both must be from 0 to %d", t.Parallel, t.Stage, maxTasks)
	}
	if len(t.Duration) < 1 || len(t.Duration) > 2 || slices.Max(t.Duration) <= 0 {
		return tasks, errors.New("duration must be a time such as 30s, or a range such as [10s, 1m]")
	}
	tasks.Stage, tasks.Count, tasks.Parallel = t.Stage, *cmp.Or(t.Count, new(simulator.Endless)), t.Parallel
	tasks.Shortest, tasks.Longest = slices.Min(t.Duration), slices.Max(t.Duration)
	return tasks, checkTimes(t.Duration...)
}

func (spec *fileJob) appendCopies(jobs []simulator.Job, job simulator.Job, random *rand.Rand) []simulator.Job {
	randomGap := func() time.Duration {
		return time.Duration(min(random.ExpFloat64()*float64(spec.MeanGap), float64(MaxTime)))
	}
	if spec.Every == 0 && spec.MeanGap == 0 {
		if job.Submit, job.Stop = spec.Start, spec.Stop; spec.Lifetime > 0 {
			job.Stop = min(spec.Start+spec.Lifetime, cmp.Or(spec.Stop, 2*MaxTime))
		}
		return append(jobs, job)
	}
	for job.Submit = spec.Start + randomGap(); job.Submit < spec.Stop; job.Submit += spec.Every + randomGap() {
		if spec.Lifetime > 0 {
			job.Stop = job.Submit + spec.Lifetime
		}
		jobs = append(jobs, job)
	}
	return jobs
}
