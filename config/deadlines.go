package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"fairlead/internal/deadline"
	"fairlead/internal/strict"
	"fairlead/internal/workflow"
)

// Deadlines governs what applications' tags can do.
type Deadlines struct {
	Enabled bool                `yaml:"enabled"`
	Users   []string            `yaml:"users"`
	Groups  map[string][]string `yaml:"groups"`
	// Patience has no effect. It is accepted so that earlier files load.
	Patience time.Duration `yaml:"patience"`
	// Workflows names files, relative to the configuration's own.
	Workflows []string `yaml:"workflows"`

	loaded []*workflow.Workflow
}

// Options is this part of the planner's options.
func (c Deadlines) Options() deadline.Options {
	return deadline.Options{Off: !c.Enabled, Users: c.Users, Groups: c.Groups, Workflows: c.loaded}
}

func (c *Deadlines) load(d *strict.Decoder, dir string) {
	d.Check(!d.Given("deadlines.patience") || c.Patience > 0, "deadlines.patience", "must be above 0")
	d.Check(!d.Given("deadlines.users") || len(c.Users) > 0, "deadlines.users", "lists nobody; to ignore all tags, set deadlines.enabled to false")
	for i, path := range c.Workflows {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		key := fmt.Sprintf("deadlines.workflows[%d]", i)
		flow, err := workflow.Load(path)
		if d.Check(err == nil, key, "%v", err); err == nil {
			taken := slices.ContainsFunc(c.loaded, func(other *workflow.Workflow) bool { return other.Name == flow.Name })
			d.Check(!taken, key, "another workflow is named %q", flow.Name)
			c.loaded = append(c.loaded, flow)
		}
	}
}
