// Package scenario describes backlogged clusters for a real ResourceManager or the simulator, and scores what the
// queues get against the optimum.
package scenario

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/simulator/workload"
	"fairlead/internal/testbed"
	"fairlead/policy"
	"fairlead/queues"
)

//go:embed builtin
var builtin embed.FS

// Scenario is a cluster of fully elastic queues, each with endless work.
type Scenario struct {
	Name string
	// Policy is what the daemon steers to, and what the optimum is taken under.
	Policy policy.Name
	Nodes  []testbed.Nodes

	groups []simulator.NodeGroup
	// queues lists parents before their children.
	queues []simulator.Weighted
	jobs   []simulator.Job
}

// Names lists the built-in scenarios.
func Names() []string {
	return append(BacklogNames(), "fog", "families", "gpu", "nested", "thirty", "sizes", "google")
}

// Open returns the built-in scenario with this name, draws "random-SEED", or else reads a problem or scenario file.
func Open(nameOrPath string) (*Scenario, error) {
	if digits, ok := strings.CutPrefix(nameOrPath, "random-"); ok {
		if seed, err := strconv.ParseUint(digits, 10, 64); err == nil {
			return New(nameOrPath, randomProblem(seed))
		}
	}
	text, err := builtin.ReadFile("builtin/" + nameOrPath + ".yaml")
	if err != nil {
		text, err = os.ReadFile(nameOrPath)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%q is neither a file, random-SEED, nor one of %s", nameOrPath, strings.Join(Names(), ", "))
	}
	if err != nil {
		return nil, err
	}
	return Read(strings.TrimSuffix(filepath.Base(nameOrPath), filepath.Ext(nameOrPath)), text)
}

// New is the backlogged cluster that a problem's nodes, weights, tasks and demands describe.
func New(name string, p policy.Problem) (*Scenario, error) {
	type object = map[string]any
	named := func(amounts []float64) object {
		byName := object{}
		for r, amount := range amounts {
			byName[p.Resources[r]] = amount
		}
		return byName
	}
	var nodes, list []object
	for _, shape := range p.Shapes {
		nodes = append(nodes, object{"name": shape.Name, "count": shape.Count, "capacity": named(shape.Capacity)})
	}
	for _, q := range p.Queues {
		queue := object{"name": q.Name, "weight": q.Weight}
		if q.Task != nil {
			if queue["task"] = named(q.Task); !math.IsInf(q.MaxTasks, 1) {
				queue["max_tasks"] = q.MaxTasks
			}
		}
		list = append(list, queue)
	}
	text, err := json.Marshal(object{"policy": cmp.Or(p.Policy, policy.DRFH), "nodes": nodes, "queues": list})
	if err != nil {
		return nil, err
	}
	return Read(name, text)
}

// Read takes the nodes, the queues' weights and the jobs from a file that "fairlead simulate" would accept.
func Read(name string, text []byte) (*Scenario, error) {
	w, err := workload.Read(name, bytes.NewReader(text), workload.WhatIf{Scheduler: string(queues.Capacity)})
	if err != nil {
		return nil, err
	}
	s := &Scenario{Name: name, Policy: cmp.Or(w.Policy, policy.DRFH), queues: weightsBelow("root", w.Cluster.Settings)}
	s.jobs = w.Config(1).Jobs
	s.setNodes(w.Cluster.Nodes)
	if err := s.checkPlayable(w); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

func (s *Scenario) setNodes(groups []simulator.NodeGroup) {
	for _, group := range groups {
		if group.Count > 0 {
			s.groups, s.Nodes = append(s.groups, group), append(s.Nodes, testbed.Nodes{Count: group.Count, Size: ConvertSize(group.Size)})
		}
	}
}

func weightsBelow(parent string, settings queues.Settings) (list []simulator.Weighted) {
	for _, name := range strings.FieldsFunc(settings[parent+".queues"], func(r rune) bool { return r == ',' }) {
		path := parent + "." + name
		weight, _ := strconv.ParseFloat(settings[path+".capacity"], 64) // Anything else reads as zero, which is refused.
		list = append(append(list, simulator.Weighted{Path: path, Weight: weight}), weightsBelow(path, settings)...)
	}
	return list
}

// checkPlayable refuses what the load generator cannot do, or the optimum would not allow for.
func (s *Scenario) checkPlayable(w *workload.Scenario) error {
	elastic := simulator.Elastic(queues.Capacity, s.queues...)
	sameKeys := maps.EqualFunc(elastic, w.Cluster.Settings, func(_, _ string) bool { return true })
	if !sameKeys || w.Steering != nil || slices.ContainsFunc(s.queues, func(q simulator.Weighted) bool { return q.Weight == 0 }) {
		return errors.New("the testbed's queues have no zero weight, minimum, ceiling or other setting")
	}
	if len(w.Cluster.Labels) > 0 {
		return errors.New("the testbed's nodes start without labels")
	}
	for _, job := range s.jobs {
		if !job.Releases || job.Label != nil {
			return fmt.Errorf("a job in %s has a master or a label, and the testbed's have neither", job.Queue)
		}
		if job.Submit > 0 || job.Stop > 0 || !job.Endless() {
			return fmt.Errorf("a job in %s starts late or ends, and the optimum needs constant demand", job.Queue)
		}
		for _, t := range job.Tasks {
			switch first := job.Tasks[0]; {
			case t.Stage != 0 || t.Shortest != first.Shortest || t.Longest != first.Longest:
				return fmt.Errorf("a job in %s has stages, or tasks with unlike ranges of length; split it", job.Queue)
			case t.Size.VCores == 0 || t.Size.MemoryMB == 0:
				return fmt.Errorf("a container in %s needs both vcores and memory", job.Queue)
			case t.Size.MemoryMB%testbed.MemoryStepMB != 0:
				return fmt.Errorf("YARN would round memory in %s to a multiple of %d MiB: scale the problem up", job.Queue, testbed.MemoryStepMB)
			}
		}
	}
	return nil
}

// SetTaskLength makes every task last from half to one and a half times mean.
func (s *Scenario) SetTaskLength(mean time.Duration) {
	for _, job := range s.jobs {
		for i := range job.Tasks {
			job.Tasks[i].Shortest, job.Tasks[i].Longest = mean/2, mean*3/2
		}
	}
}
