// Package bench compares the stock schedulers with the plug-in, on real ResourceManagers or in the simulator.
package bench

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/testbed/day"
	"fairlead/internal/testbed/scenario"
	"fairlead/policy"
)

// Suite is a kind of workload, with its own variants and table.
type Suite string

// The suites. MemoryOnly, Preemption and Locality run days under that setting.
const (
	Days       Suite = "days"
	MemoryOnly Suite = "memory-only"
	Preemption Suite = "preemption"
	Locality   Suite = "locality"
	Backlogs   Suite = "backlogs"
	Throughput Suite = "throughput"
)

// Variant is a scheduler, and whether and how fairlead steers it.
type Variant string

// The variants. The last three are the Capacity Scheduler with the plug-in and the daemon.
const (
	Capacity  Variant = "capacity"
	Fair      Variant = "fair"
	MultiNode Variant = "multi-node"
	OneNode   Variant = "one-node"
	Plugin    Variant = "plugin"
	Shortest  Variant = "shortest"
	PluginPF  Variant = "plugin-pf"
)

// Suites lists those that PlanRuns takes, the longest first.
func Suites() []Suite { return []Suite{Days, MemoryOnly, Preemption, Locality, Backlogs} }

// Variants lists the suite's variants.
func (s Suite) Variants() []Variant {
	switch s {
	case Days:
		return []Variant{Capacity, Fair, MultiNode, OneNode, Plugin, Shortest}
	case Backlogs:
		return []Variant{Capacity, Plugin, PluginPF}
	default:
		return []Variant{Capacity, Plugin}
	}
}

// DefaultWorkloads lists the days or scenarios that the suite runs when none is named.
func (s Suite) DefaultWorkloads() []string {
	switch s {
	case Days:
		return append(day.Names(), "random-1", "random-2", "random-3")
	case Backlogs:
		return append(scenario.BacklogNames(), "random-1", "random-2", "random-3")
	case Preemption:
		// Hadoop preempts only once a resource is nearly all in use, which the stock scheduler seldom reaches on unlike nodes.
		return []string{"unlike85", "spare"}
	default:
		return []string{"unlike85", "large"}
	}
}

// Key identifies a run.
type Key struct {
	Suite    Suite   `json:"suite"`
	Workload string  `json:"workload"`
	Variant  Variant `json:"variant"`
}

func (k Key) String() string { return fmt.Sprintf("%s:%s under %s", k.Suite, k.Workload, k.Variant) }

// Run is one workload under one variant.
type Run struct {
	Key
	Config simulator.Config

	// daemonConfig is the text of fairlead.yaml, for a Config with Plugin.
	daemonConfig string
	measure      func(cluster) (Result, error)
}

// PlanRuns returns a run of the workload for each of the suite's variants.
func PlanRuns(suite Suite, workload string) ([]Run, error) {
	if !slices.Contains(Suites(), suite) {
		return nil, fmt.Errorf("suite %q is not one of %v", suite, Suites())
	}
	if suite == Backlogs {
		return planBacklogRuns(workload)
	}
	d, err := day.Load(workload)
	if err != nil {
		return nil, err
	}
	d.Config.MemoryOnly = suite == MemoryOnly
	// The plug-in's settings raise this limit, so the stock Capacity Scheduler has it too.
	d.Config.Settings[simulator.OffSwitchKey] = "100"
	baselines := map[Variant]func() simulator.Config{Fair: d.Fair, MultiNode: d.MultiNode, OneNode: d.OneNode}
	var runs []Run
	for _, variant := range suite.Variants() {
		config := d.Config
		if build, found := baselines[variant]; found {
			config = build()
		}
		measure := func(c cluster) (Result, error) { return measureJobs(c, config.Jobs) }
		runs = append(runs, newRun(Key{suite, workload, variant}, config, time.Second, measure))
	}
	return runs, nil
}

func planBacklogRuns(workload string) ([]Run, error) {
	s, err := scenario.Open(workload)
	if err != nil {
		return nil, err
	}
	backlog, err := s.BuildBacklog()
	if err != nil {
		return nil, err
	}
	bounds := map[policy.Name]float64{}
	for name := range backlog.Optima {
		s.Policy = name
		bounds[name], _ = s.WholeBound() // Zero where there are too many packings to try.
	}
	var runs []Run
	for _, variant := range Backlogs.Variants() {
		measure := func(c cluster) (Result, error) { return measureBacklog(c, backlog, bounds) }
		runs = append(runs, newRun(Key{Backlogs, workload, variant}, backlog.Config, time.Second, measure))
	}
	return runs, nil
}

func newRun(key Key, config simulator.Config, interval time.Duration, measure func(cluster) (Result, error)) Run {
	options, isSteered := map[Variant]string{Plugin: "", Shortest: "job_order: shortest\n", PluginPF: "policy: pf\n"}[key.Variant]
	config.Plugin, config.Settings, config.Jobs = isSteered, maps.Clone(config.Settings), drawDurations(config.Jobs, config.Seed)
	return Run{Key: key, Config: config, daemonConfig: fmt.Sprintf("version: 1\ninterval: %v\nguards: {allow_preemption: true}\n%s", interval, options), measure: measure}
}

// endlessDurationCount is the number of durations that endless tasks cycle through.
const endlessDurationCount = 997

// drawDurations lists every task's duration, so that it is the same under each variant and in the simulator.
func drawDurations(jobs []simulator.Job, seed uint64) []simulator.Job {
	random := rand.New(rand.NewPCG(seed, 3))
	jobs = slices.Clone(jobs)
	for i := range jobs {
		jobs[i].Tasks = slices.Clone(jobs[i].Tasks)
		for j := range jobs[i].Tasks {
			t := &jobs[i].Tasks[j]
			if len(t.Durations) > 0 {
				continue
			}
			for range cmp.Or(max(t.Count, 0), endlessDurationCount) {
				t.Durations = append(t.Durations, t.Shortest+time.Duration(random.Float64()*float64(max(0, t.Longest-t.Shortest))))
			}
		}
	}
	return jobs
}
