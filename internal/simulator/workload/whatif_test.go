package workload_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/internal/simulator/workload"
	"fairlead/queues"
)

func TestNodes(t *testing.T) {
	const wide, deep = " x 16 GiB, 16 vcores", " x 64 GiB, 4 vcores, 2 yarn.io/gpu"
	for _, c := range []struct {
		changes workload.WhatIf
		want    []string
	}{
		{workload.WhatIf{AddNodes: []string{"10"}, RemoveNodes: []string{"2:Deep"}}, []string{"14" + wide, "1" + deep}},
		{workload.WhatIf{AddNodes: []string{"2:vcores=8, memory=32", "1:memory=16,vcores=16"}}, []string{"5" + wide, "3" + deep, "2 x 32 GiB, 8 vcores"}},
		{workload.WhatIf{Nodes: []string{"7:deep"}}, []string{"7" + deep}},
		{workload.WhatIf{Nodes: []string{"testdata/nodes.csv"}}, []string{"2 x 64 GiB, 16 vcores", "1 x 64 GiB, 16 vcores, 2 yarn.io/gpu"}},
		{workload.WhatIf{Nodes: []string{"testdata/topology.json"}}, []string{"2 x 10 GiB, 10 vcores", "1 x 4 GiB, 3 vcores", "1 x 10 GiB, 10 vcores ssd"}},
	} {
		s := read(t, sample(t, "scenario.yaml"), c.changes)
		if diff := cmp.Diff(c.want, outline(s)[:len(s.Cluster.Nodes)]); diff != "" {
			t.Errorf("%+v:\n%s", c.changes, diff)
		}
	}
}

func TestLoad(t *testing.T) {
	for factor, want := range map[float64][2]int{0.5: {2, 5}, 2.5: {10, 25}} {
		jobs := read(t, sample(t, "scenario.yaml"), workload.WhatIf{Load: factor}).Config(1).Jobs
		if got := [2]int{len(jobs) - 1, jobs[len(jobs)-1].Tasks[0].Parallel}; got != want {
			t.Errorf("load %v gives %v batch jobs and endless tasks at once, want %v", factor, got, want)
		}
	}
}

func TestAnotherQueueFile(t *testing.T) {
	s := read(t, sample(t, "sls.json"), workload.WhatIf{QueueFile: "testdata/fair.xml", SendTo: map[string]string{"scan": "rest"}})
	jobs := s.Config(1).Jobs
	if s.Cluster.Scheduler != queues.Fair || jobs[0].Queue != "root.batch.sort" || jobs[2].Queue != "root.rest" {
		t.Errorf("%s: %q", s.Cluster.Scheduler, outline(s))
	}
}

func TestBadChangesNameTheCause(t *testing.T) {
	for want, changes := range map[string]workload.WhatIf{
		"4 of wide":               {RemoveNodes: []string{"5:wide"}},
		"has no nodes":            {RemoveNodes: []string{"4:wide", "3:deep"}},
		`called "tall"`:           {AddNodes: []string{"1:tall"}},
		"COUNT:NAME":              {AddNodes: []string{"ten"}},
		"both vcores and memory":  {AddNodes: []string{"1:vcores=4"}},
		"from 1 to 200000":        {AddNodes: []string{"999999"}},
		"--load is -1":            {Load: -1},
		"use --send day=QUEUE":    {QueueFile: "testdata/fair.xml"},
		"root.dusk has no work":   {SendTo: map[string]string{"root.dusk": "day"}},
		"for the fair scheduler":  {QueueFile: "testdata/fair.xml", Scheduler: "capacity"},
		`"fifo" scheduler`:        {Scheduler: "fifo"},
		"leaves nothing of a run": {Warmup: new(time.Hour)},
	} {
		_, err := workload.Read("input", strings.NewReader(sample(t, "scenario.yaml")), changes)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error with %q", changes, err, want)
		}
	}
}

func TestTheFairSchedulerIgnoresAJobsLabel(t *testing.T) {
	const labelled = `version: 1
labels: [{name: ssd}]
nodes: [{count: 2, capacity: {vcores: 8, memory: 32}, label: ssd}]
jobs: [{queue: rest, label: ssd, tasks: [{size: {vcores: 1, memory: 1}, count: 1, duration: [1s, 2s]}]}]
`
	if job := read(t, labelled, workload.WhatIf{QueueFile: "testdata/fair.xml"}).Config(1).Jobs[0]; job.Label != nil {
		t.Errorf("the job still asks for %q, which no node has", *job.Label)
	}
}
