// Package config reads fairlead.yaml and works out what it asks for at any moment.
package config

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fairlead/internal/connect"
	"fairlead/internal/forecast"
	"fairlead/internal/planner"
	"fairlead/internal/store"
	"fairlead/internal/strict"
	"fairlead/policy"
)

// Config is fairlead.yaml. Every key is optional.
type Config struct {
	Version    int             `yaml:"version"`
	Connection connect.Options `yaml:"connection"`
	Scheduler  store.Options   `yaml:"scheduler"`
	State      string          `yaml:"state"`

	Policy       policy.Name      `yaml:"policy"`
	Resource     string           `yaml:"resource"`
	JobOrder     planner.JobOrder `yaml:"job_order"`
	Queues       map[string]Queue `yaml:"queues"`
	UsageHistory UsageHistory     `yaml:"usage_history"`
	Guards       Guards           `yaml:"guards"`
	Deadlines    Deadlines        `yaml:"deadlines"`
	Forecast     forecast.Options `yaml:"forecast"`
	// Model is the file of the adrf policy's model, and Estimator that model once the caller has loaded it.
	Model     string           `yaml:"model"`
	Estimator policy.Estimator `yaml:"-"`

	Interval time.Duration `yaml:"interval"`
	Cron     Cron          `yaml:"cron"`
	Timezone Zone          `yaml:"timezone"`
	Windows  []Window      `yaml:"windows"`

	// DrainTimeout bounds the wait for applications to leave the node labels of an earlier version.
	DrainTimeout time.Duration `yaml:"drain_timeout"`
	JournalMiB   int           `yaml:"journal_mib"`
	// ApplyHintsTTL, if not zero, replaces planner.DefaultHintsTTL.
	ApplyHintsTTL time.Duration `yaml:"-"`
	// Resolution holds the scheduler settings of release --set, by key.
	Resolution map[string]string `yaml:"-"`

	// Retired lists the keys in the file that only an earlier version read.
	Retired []string `yaml:"-"`
}

// getRetiredKeys lists the keys that governed node labels. They are ignored, since config init wrote them to every file.
func getRetiredKeys() []string { return []string{"pools", "guards.max_moves"} }

// Queue overrides what the scheduler's configuration says of one queue.
type Queue struct {
	Entitlement *Fraction        `yaml:"entitlement"`
	Minimum     *Fraction        `yaml:"minimum"`
	Policy      policy.Name      `yaml:"policy"`
	Exclude     *bool            `yaml:"exclude"`
	JobOrder    planner.JobOrder `yaml:"job_order"`
}

// UsageHistory favours queues that have used less than their entitlement. It is off without a half-life.
type UsageHistory struct {
	HalfLife time.Duration `yaml:"half_life"`
	Bound    float64       `yaml:"bound"`
}

// Guards limits how often and how far fairlead moves. Durations left out are multiples of the interval.
type Guards struct {
	Smoothing       *time.Duration `yaml:"smoothing"`
	Cooldown        *time.Duration `yaml:"cooldown"`
	DeadBand        Fraction       `yaml:"dead_band"`
	MaxStep         Fraction       `yaml:"max_step"`
	AllowPreemption bool           `yaml:"allow_preemption"`
}

// MinInterval is the shortest time between cycles.
const MinInterval = 100 * time.Millisecond

const version = 1

// Default is what an empty file means.
func Default() *Config {
	d := planner.Defaults(planner.DefaultInterval)
	return &Config{
		Version:      version,
		Policy:       d.Policy,
		Interval:     d.Interval,
		UsageHistory: UsageHistory{HalfLife: d.HistoryHalfLife, Bound: d.HistoryBound},
		Guards:       Guards{DeadBand: Fraction(d.DeadBand), MaxStep: Fraction(d.MaxStep)},
		Forecast:     forecast.Defaults(),
		Deadlines:    Deadlines{Enabled: true},
		DrainTimeout: time.Minute,
		JournalMiB:   32,
	}
}

// Load reads a file. A relative state folder is taken from the file's own, so that it does not depend on
// where fairlead was started.
func Load(path string) (*Config, error) {
	data, err := strict.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c, err := Parse(path, data)
	if err == nil && c.State != "" && !filepath.IsAbs(c.State) && !strings.Contains(c.State, "://") {
		c.State = filepath.Join(filepath.Dir(path), c.State)
	}
	if err == nil && c.Model != "" && !filepath.IsAbs(c.Model) {
		c.Model = filepath.Join(filepath.Dir(path), c.Model)
	}
	return c, err
}

// Parse decodes and checks a file's content. If the YAML is well formed, any error is a strict.Faults.
func Parse(name string, data []byte) (*Config, error) {
	c := Default()
	d, err := strict.Decode(name, data, c, getRetiredKeys()...)
	if err != nil {
		return nil, err
	}
	c.Retired = slices.DeleteFunc(getRetiredKeys(), func(key string) bool { return d.Line(key) == 0 })
	c.validate(d)
	c.Deadlines.load(d, filepath.Dir(name))
	if err := d.Err(); err != nil {
		return nil, err
	}
	return c, nil
}
