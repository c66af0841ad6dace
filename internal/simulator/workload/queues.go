package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fairlead/internal/simulator"
	"fairlead/internal/store"
	"fairlead/queues"
)

// setQueues makes elastic queues for an input that has no scheduler settings.
func (s *Scenario) setQueues(list []simulator.Weighted) error {
	if err := checkQueueCount(list); err != nil {
		return err
	}
	s.Cluster.Settings, s.Cluster.FairFill = simulator.Elastic(s.scheduler(), list...), 1
	return nil
}

func (s *Scenario) alterQueues(changes WhatIf) error {
	if changes.QueueFile != "" {
		if err := s.swapQueues(changes.QueueFile); err != nil {
			return err
		}
	} else if s.Cluster.Settings == nil {
		list := make([]simulator.Weighted, len(s.leaves))
		for i, path := range s.leaves {
			list[i] = simulator.Weighted{Path: path, Weight: 1}
		}
		if err := s.setQueues(list); err != nil {
			return err
		}
		s.assumef("The queues are equal and fully elastic; --queues FILE gives real ones.")
	}
	s.Cluster.Scheduler = s.scheduler()
	tree, err := queues.NewTree(s.Cluster.Scheduler, s.Cluster.Settings, queues.Cluster{Version: s.Cluster.Version, Live: s.Cluster.Dynamic})
	if err != nil {
		return err
	}
	if asked := queues.Scheduler(strings.ToLower(changes.Scheduler)); asked != "" && asked != s.Cluster.Scheduler {
		return fmt.Errorf("the queues are set up for the %s scheduler; for --scheduler %s, give --queues a file of its own", s.Cluster.Scheduler, asked)
	}
	if s.Cluster.Scheduler == queues.Fair {
		s.dropLabels()
	}
	return s.route(tree, changes.SendTo)
}

func (s *Scenario) swapQueues(path string) error {
	scheduler, settings, err := store.ReadFile(path)
	if err != nil {
		return err
	}
	if s.Cluster.Settings, err = queues.Original(scheduler, settings); err != nil {
		return err
	}
	s.Cluster.Scheduler, s.Cluster.Dynamic, s.Cluster.FairFill = scheduler, nil, 0.5
	s.listed, s.Steering = nil, nil
	s.Cluster.MemoryOnly = settings.MemoryOnly()
	return nil
}

func (s *Scenario) dropLabels() {
	if len(s.Cluster.Labels) > 0 {
		s.assumef("Node labels are dropped, because the Fair Scheduler ignores them.")
	}
	s.Cluster.Labels = nil
	for i := range s.Cluster.Nodes {
		s.Cluster.Nodes[i].Label = ""
	}
	s.alterJobs(func(jobs []simulator.Job) []simulator.Job {
		jobs = slices.Clone(jobs)
		for i := range jobs {
			jobs[i].Label = nil
		}
		return jobs
	})
}

// route finds the leaf for each queue that has work: the one it is sent to, or of the same path, or the only one
// of the same name.
func (s *Scenario) route(tree *queues.Tree, sendTo map[string]string) error {
	targets := map[string]string{}
	for _, path := range s.leaves {
		targets[path] = path
	}
	for _, from := range slices.Sorted(maps.Keys(sendTo)) {
		if targets[fullPath(from)] == "" {
			return fmt.Errorf("--send: %s has no work; these do: %s", from, someOf(s.leaves))
		}
		targets[fullPath(from)] = fullPath(sendTo[from])
	}
	var routed []string
	isRouted := map[string]bool{}
	for _, path := range s.leaves {
		leaf, err := findLeaf(tree, targets[path])
		if err != nil {
			return fmt.Errorf("%w; use --send %s=QUEUE", err, strings.TrimPrefix(path, "root."))
		}
		if targets[path] = leaf; !isRouted[leaf] {
			routed, isRouted[leaf] = append(routed, leaf), true
		}
	}
	s.leaves = routed
	s.alterJobs(func(jobs []simulator.Job) []simulator.Job {
		jobs = slices.Clone(jobs)
		for i := range jobs {
			jobs[i].Queue = targets[jobs[i].Queue]
		}
		return jobs
	})
	return nil
}

func findLeaf(tree *queues.Tree, path string) (string, error) {
	if q := tree.Get(path); q != nil && q.Leaf {
		return path, nil
	}
	var leaves, namesakes []string
	for _, q := range tree.All() {
		if q.Leaf {
			leaves = append(leaves, q.Path)
			if strings.HasSuffix(q.Path, path[max(0, strings.LastIndexByte(path, '.')):]) {
				namesakes = append(namesakes, q.Path)
			}
		}
	}
	if len(namesakes) != 1 {
		return "", fmt.Errorf("jobs go to %s, which is not among the leaf queues (%s)", path, someOf(leaves))
	}
	return namesakes[0], nil
}

func someOf(names []string) string {
	if most := 10; len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
