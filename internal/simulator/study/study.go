// Package study runs a scenario under several policies and seeds, and summarises what each gave.
package study

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"fairlead/config"
	"fairlead/internal/amount"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/workload"
	"fairlead/policy"
	"fairlead/queues"
)

// Stock is the name under which the scheduler is left to itself.
const Stock = "none"

// Options says what to run.
type Options struct {
	// Policies holds Stock or the names of sharing policies. By default it is Stock and the one that is configured.
	Policies []string
	// Config is the daemon's configuration. Each policy in turn replaces its default one.
	Config *config.Config
	// Seeds is the number of runs of each policy, with seeds counting up from FirstSeed.
	Seeds     int
	FirstSeed uint64
	// Progress, if set, is told from several goroutines of each further fraction of the whole that is done.
	Progress func(fraction float64)
	// Inspect, if set, is shown the jobs at the end of each run, from that run's goroutine.
	Inspect func([]simulator.Outcome)
}

// Study is the outcome of all runs.
type Study struct {
	Input       string   `json:"input"`
	Kind        string   `json:"kind"`
	Scheduler   string   `json:"scheduler"`
	Nodes       []Nodes  `json:"nodes"`
	Assumptions []string `json:"assumptions"`
	Seeds       int      `json:"seeds"`
	// Plugin is true if the policies acted through the plug-in, and false if through weights.
	Plugin bool `json:"plugin"`
	// WarmupSeconds is the time at the start of each run that the means leave out.
	WarmupSeconds float64 `json:"warmup_seconds"`
	// Policy and Queues repeat those of the last result, in the form that solve prints.
	Policy  string   `json:"policy"`
	Queues  []Queue  `json:"queues"`
	Results []Result `json:"results"`
	// Events counts the starts and ends of containers in all runs, and WallSeconds is how long those took.
	Events      int64   `json:"container_events"`
	WallSeconds float64 `json:"wall_seconds"`
}

// Nodes is a group of like nodes.
type Nodes struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
	Size  string `json:"size"`
	Label string `json:"label,omitempty"`
}

// ParsePolicies reads a list of names that are separated by commas.
func ParsePolicies(list string) (names []string, err error) {
	for text := range strings.SplitSeq(list, ",") {
		if text = strings.TrimSpace(text); strings.EqualFold(text, Stock) {
			names = append(names, Stock)
			continue
		}
		name, err := policy.ParseName(text)
		if err != nil {
			return nil, fmt.Errorf("%w; %s is the stock scheduler", err, Stock)
		}
		names = append(names, string(name))
	}
	return names, nil
}

// Run simulates every policy with every seed, as many at once as there are cores.
func Run(ctx context.Context, scenario *workload.Scenario, options Options) (*Study, error) {
	began := time.Now()
	options.Config = cmp.Or(options.Config, config.Default())
	if len(options.Policies) == 0 {
		options.Policies = []string{Stock, string(cmp.Or(scenario.Policy, options.Config.Policy))}
	}
	runs := make([]*run, len(options.Policies)*options.Seeds)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range runs {
		r := &run{scenario: scenario, policy: options.Policies[i/options.Seeds], daemon: *options.Config, inspect: options.Inspect}
		if r.progress = func(float64) {}; options.Progress != nil {
			r.progress = func(fraction float64) { options.Progress(fraction / float64(len(runs))) }
		}
		runs[i] = r
		group.Go(func() error { return r.simulate(ctx, options.FirstSeed+uint64(i%options.Seeds)) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	s := describe(scenario, options)
	for i := 0; i < len(runs); i += options.Seeds {
		s.Results = append(s.Results, summarise(runs[i:i+options.Seeds]))
	}
	for _, r := range runs {
		s.Events += r.events
	}
	last := s.Results[len(s.Results)-1]
	s.Policy, s.Queues, s.WallSeconds = last.Policy, last.Queues, time.Since(began).Seconds()
	return s, nil
}

func describe(scenario *workload.Scenario, options Options) *Study {
	s := &Study{
		Input: scenario.Name, Kind: scenario.Kind, Scheduler: string(scenario.Cluster.Scheduler),
		Plugin:      scenario.Cluster.Plugin && scenario.Cluster.Scheduler != queues.Fair,
		Assumptions: append([]string{}, scenario.Assumptions...), Seeds: options.Seeds, WarmupSeconds: scenario.Warmup.Seconds(),
	}
	for _, g := range scenario.Cluster.Nodes {
		if g.Count > 0 {
			s.Nodes = append(s.Nodes, Nodes{Name: g.Name, Count: g.Count, Size: amount.Describe(g.Size), Label: g.Label})
		}
	}
	return s
}
