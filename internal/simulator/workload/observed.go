package workload

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
	"unsafe"

	"fairlead/internal/simulator"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// defaultTaskLength stands in where the age of containers was not sampled.
const defaultTaskLength = time.Minute

// adoptCluster takes the running nodes and the scheduler of a real cluster, without any steering that is in force.
func (s *Scenario) adoptCluster(snap *snapshot.Snapshot) error {
	settings, err := queues.Original(snap.Scheduler, snap.Settings)
	if err != nil {
		return err
	}
	var nodes nodeList
	for _, node := range snap.Nodes {
		if node.State != yarnclient.Running {
			continue
		}
		if err := nodes.add(node.Total, queues.PartitionOf(node.Label)); err != nil {
			return err
		}
	}
	s.Cluster = simulator.Config{
		Scheduler: snap.Scheduler, Settings: settings, Nodes: nodes.groups,
		Labels:     slices.DeleteFunc(snap.Labels, func(l yarnclient.Label) bool { return queues.PartitionOf(l.Name) == "" }),
		MemoryOnly: snap.Site.MemoryOnly, FairFill: 0.5, Start: snap.Time,
		Dynamic: snap.Queues, Version: snap.Info.Version, Plugin: snap.Plugin.IsUsable(),
	}
	if snap.Site.MinAllocation.MemoryMB > 0 {
		s.Cluster.MinAllocation = &snap.Site.MinAllocation
	}
	s.assumef("Nodes report once a second. Masters count as ordinary containers, and no request prefers a host.")
	if snap.Site.Preemption {
		s.assumef("The cluster preempts containers, which is not simulated.")
	}
	return nil
}

// demand is what has been seen of one application.
type demand struct {
	job simulator.Job
	// sizes has an entry for each size asked for, whose Count sums the requests seen.
	sizes []simulator.Tasks
	// running is the mean size of its containers, for an application that was never seen asking.
	running yarnclient.Resources
	// containers is the work that it did, in container-seconds.
	containers float64
	peak       int
	age        time.Duration
	// pending is the containers that it was asking for at lastSeen.
	pending  int
	lastSeen time.Duration
}

func pendingOf(app yarnclient.App) (count int) {
	for _, request := range app.Requests {
		count += min(max(request.Count, 0), maxTasks)
	}
	return count
}

func (d *demand) see(app yarnclient.App, at, since time.Duration) error {
	if len(app.Used.Other) > maxResources {
		return fmt.Errorf("application %.60q uses more than the limit of %d custom resources", app.ID, maxResources)
	}
	d.job.Queue, d.job.User, d.job.Label = app.Queue, app.User, app.Label
	d.pending, d.lastSeen = pendingOf(app), at
	d.containers += float64(app.Containers) * since.Seconds()
	d.peak, d.age = max(d.peak, app.Containers+d.pending), cmp.Or(app.ContainerAge, d.age)
	for _, request := range app.Requests {
		if d.count(request.Size, request.Count); len(d.sizes) > maxSizesPerApp || len(request.Size.Other) > maxResources {
			return fmt.Errorf("application %.60q asks for more than the limit of %d container sizes or %d custom resources", app.ID, maxSizesPerApp, maxResources)
		}
	}
	if len(app.Requests) == 0 && app.Containers > 0 {
		d.running = meanContainer(app)
	}
	return nil
}

func (d *demand) estimateMemory() int {
	memory := int(unsafe.Sizeof(*d)) + len(d.job.Queue) + len(d.job.User) + estimateResourceMemory(d.running)
	for _, tasks := range d.sizes {
		memory += tasksMemory + estimateResourceMemory(tasks.Size)
	}
	return memory
}

func (d *demand) count(size yarnclient.Resources, count int) {
	i := slices.IndexFunc(d.sizes, func(t simulator.Tasks) bool { return t.Size.Equal(size) })
	if i < 0 {
		i, d.sizes = len(d.sizes), append(d.sizes, simulator.Tasks{Size: size})
	}
	d.sizes[i].Count += min(max(count, 1), maxTasks)
}

func meanContainer(app yarnclient.App) yarnclient.Resources {
	each := func(amount int64) int64 { return int64(math.Round(float64(amount) / float64(app.Containers))) }
	size := yarnclient.Resources{MemoryMB: each(app.Used.MemoryMB), VCores: each(app.Used.VCores)}
	for name, amount := range app.Used.Other {
		size = withAmount(size, name, each(amount))
	}
	return size
}

// length is the mean length of a task. Containers that are replaced as they end are on average half way through.
func (d *demand) length() time.Duration {
	return min(max(2*cmp.Or(d.age, defaultTaskLength/2), time.Second), 24*time.Hour)
}

// tasks splits a number of tasks, or Endless, among the sizes that the application asked for.
func (d *demand) tasks(count float64, length time.Duration) []simulator.Tasks {
	sizes, sum := slices.Clone(d.sizes), 0
	if len(sizes) == 0 {
		sizes = []simulator.Tasks{{Size: d.running, Count: 1}}
	}
	for _, t := range sizes {
		sum += t.Count
	}
	for i := range sizes {
		t := &sizes[i]
		part := float64(t.Count) / float64(sum)
		t.Parallel, t.Shortest, t.Longest = int(math.Ceil(part*float64(d.peak))), length/2, length*3/2
		if t.Count = simulator.Endless; count != simulator.Endless {
			t.Count = int(math.Ceil(min(part*count, maxTasks)))
		}
	}
	return sizes
}

func (s *Scenario) fromSnapshot(snap *snapshot.Snapshot) error {
	demands := make([]*demand, len(snap.Apps))
	for i, app := range snap.Apps {
		demands[i] = &demand{}
		if err := demands[i].see(app, 0, 0); err != nil {
			return err
		}
	}
	snap.Apps = nil
	return s.fromOneMoment(snap, demands)
}

func (s *Scenario) fromOneMoment(cluster *snapshot.Snapshot, demands []*demand) error {
	if err := s.adoptCluster(cluster); err != nil {
		return err
	}
	var jobs []simulator.Job
	for _, d := range demands {
		if d.peak > 0 {
			d.job.Tasks = d.tasks(simulator.Endless, d.length())
			jobs = append(jobs, d.job)
			s.Warmup = max(s.Warmup, min(3*d.length(), time.Hour))
		}
	}
	s.setJobs(jobs)
	s.Warmup += 5 * time.Minute
	s.Duration = 2 * s.Warmup
	s.assumef("Each application goes on wanting as many containers as it had and asked for. They last twice the age of its running ones, or else a minute.")
	return nil
}
