package testbed

import (
	"context"
	"time"
)

// The names of the built-in resources in Usage and Held.
const (
	VCores   = "vcores"
	MemoryMB = "memory-mb"
)

// Usage is a reading of the synthetic applications' own counts, which only grow.
type Usage struct {
	// Seconds is the time of the reading on the generator's clock.
	Seconds float64
	// Heartbeats counts those of all nodes that the ResourceManager has answered.
	Heartbeats int
	// Apps includes those that have ended.
	Apps []AppUsage
}

// AppUsage is one application's counts.
type AppUsage struct {
	ID string
	// Queue is as it was given to StartApp.
	Queue string
	// State is RUNNING, SUCCEEDED, KILLED, or FAILED if a request was refused.
	State          string
	ElapsedSeconds float64
	// Running, Pending and Finished count tasks. Lost counts containers that
	// were taken away: preempted, or on a node that left.
	Running, Pending, Finished, Lost int
	ContainerSeconds                 float64
	ResourceSeconds                  map[string]float64
	// Demand is the sum of the running and the pending tasks' sizes.
	Demand map[string]int64
}

// Held is what a queue held on average over a period.
type Held struct {
	Containers float64
	Resources  map[string]float64
}

// Since returns what each queue held between an earlier reading and this one.
func (u Usage) Since(earlier Usage) map[string]Held {
	queues := map[string]Held{}
	add := func(apps []AppUsage, scale float64) {
		for _, app := range apps {
			held, ok := queues[app.Queue]
			if !ok {
				held.Resources = map[string]float64{}
			}
			held.Containers += scale * app.ContainerSeconds
			for resource, seconds := range app.ResourceSeconds {
				held.Resources[resource] += scale * seconds
			}
			queues[app.Queue] = held
		}
	}
	period := u.Seconds - earlier.Seconds
	add(u.Apps, 1/period)
	add(earlier.Apps, -1/period)
	return queues
}

// DominantShare is the largest fraction held of any resource of the nodes.
func (h Held) DominantShare(nodes ...Nodes) float64 {
	var share float64
	for resource, total := range Total(nodes...) {
		if total > 0 {
			share = max(share, h.Resources[resource]/total)
		}
	}
	return share
}

// Total is the amount of each resource on the nodes.
func Total(nodes ...Nodes) map[string]float64 {
	total := map[string]float64{}
	for _, group := range nodes {
		count := float64(max(group.Count, 1))
		total[VCores] += count * float64(group.Size.VCores)
		total[MemoryMB] += count * float64(group.Size.MemoryMB)
		for resource, amount := range group.Size.Custom {
			total[resource] += count * float64(amount)
		}
	}
	return total
}

// Measure returns what each queue holds over the coming period.
func (l *Load) Measure(ctx context.Context, period time.Duration) (map[string]Held, error) {
	before, err := l.Usage(ctx)
	if err != nil {
		return nil, err
	}
	select {
	case <-ctx.Done():
	case <-time.After(period):
	}
	after, err := l.Usage(ctx)
	if err != nil {
		return nil, err
	}
	return after.Since(before), nil
}
