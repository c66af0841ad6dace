package bench

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/testbed"
	"fairlead/internal/testbed/scenario"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// buildOptions returns the ResourceManager's settings. Hadoop's default periods assume heartbeats of one second,
// so those that affect scheduling are scaled to the run's heartbeat.
func (r Run) buildOptions(p Pool) testbed.Options {
	c := r.Config
	scaleMillis := func(heartbeats float64) string {
		return fmt.Sprint(int(heartbeats * float64(c.Heartbeat.Milliseconds())))
	}
	minimum := cmp.Or(c.MinAllocation, new(simulator.Size(1, 1)))
	options := testbed.Options{
		Heartbeat: c.Heartbeat, Plugin: c.Plugin, ResourceTypes: slices.Sorted(maps.Keys(c.Capacity().Other)),
		YarnSite: testbed.Properties{
			"yarn.scheduler.minimum-allocation-mb":     fmt.Sprint(minimum.MemoryMB),
			"yarn.scheduler.increment-allocation-mb":   fmt.Sprint(minimum.MemoryMB),
			"yarn.scheduler.minimum-allocation-vcores": fmt.Sprint(minimum.VCores),
			// Multi-node and asynchronous scheduling skip a node after two missed heartbeats, which a short pause would cause.
			"yarn.scheduler.skip.node.multiplier": fmt.Sprint(int(2 * time.Second / c.Heartbeat)),
		},
	}
	if c.Scheduler == queues.Fair {
		options.Scheduler, options.SchedulerFile = testbed.Fair, formatAllocationFile(c.Settings)
		options.YarnSite["yarn.scheduler.fair.assignmultiple"] = strconv.FormatBool(c.FairFill > 0)
		options.YarnSite["yarn.scheduler.fair.dynamic.max.assign"] = strconv.FormatBool(c.FairFill < 1)
		options.YarnSite["yarn.scheduler.fair.update-interval-ms"] = scaleMillis(0.5)
		maps.Copy(options.YarnSite, p.Overrides)
		return options
	}

	settings := maps.Clone(c.Settings)
	settings["schedule-asynchronously.enable"] = strconv.FormatBool(p.Async)
	if c.MemoryOnly {
		settings["resource-calculator"] = "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator"
	}
	if c.MultiNode {
		const policyKey = "multi-node-sorting.policy"
		settings["multi-node-placement-enabled"], settings[policyKey], settings[policyKey+".names"] = "true", "usage", "usage"
		settings[policyKey+".usage.class"] = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy"
		settings[policyKey+".usage.sorting-interval.ms"] = scaleMillis(1)
	}
	if r.Suite == Preemption {
		const prefix = "yarn.resourcemanager.monitor.capacity.preemption."
		maps.Copy(options.YarnSite, testbed.Properties{
			"yarn.resourcemanager.scheduler.monitor.enable": "true",
			prefix + "monitoring_interval":                  scaleMillis(3), prefix + "max_wait_before_kill": scaleMillis(5),
			prefix + "total_preemption_per_round": "0.3", prefix + "natural_termination_factor": "1",
		})
	}
	schedulerFile := testbed.Properties{}
	for key, value := range settings {
		schedulerFile[queues.CapacityPrefix+key] = value
	}
	maps.Copy(options.YarnSite, p.Overrides)
	maps.Copy(schedulerFile, p.Overrides)
	options.SchedulerFile = schedulerFile.XML()
	return options
}

func formatAllocationFile(settings queues.Settings) string {
	return "<?xml version=\"1.0\"?>\n<allocations>\n" + formatFairElements(settings, "") + "</allocations>\n"
}

// formatFairElements renders the properties and the child queues whose keys begin with prefix.
func formatFairElements(settings queues.Settings, prefix string) string {
	var text strings.Builder
	var children []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		rest, hasPrefix := strings.CutPrefix(key, prefix)
		switch name, _, isQueue := strings.Cut(rest, "."); {
		case !hasPrefix || rest == queues.PropType:
		case !isQueue:
			fmt.Fprintf(&text, "<%s>%s</%[1]s>\n", name, html.EscapeString(settings[key]))
		case !slices.Contains(children, name):
			children = append(children, name)
			fmt.Fprintf(&text, "<queue name=%q>\n%s</queue>\n", name, formatFairElements(settings, prefix+name+"."))
		}
	}
	return text.String()
}

func (r Run) buildNodes() (nodes []testbed.Nodes, nodeCount int) {
	for _, group := range r.Config.Nodes {
		nodes = append(nodes, testbed.Nodes{Count: group.Count, Size: scenario.ConvertSize(group.Size)})
		nodeCount += group.Count
	}
	return nodes, nodeCount
}

// buildJobs converts jobs for the embedded ResourceManager. In the Locality suite, each job's first stage reads blocks.
func (r Run) buildJobs(jobs []simulator.Job) ([]testbed.EmbeddedJob, error) {
	_, nodeCount := r.buildNodes()
	total, random := r.Config.Capacity(), rand.New(rand.NewPCG(r.Config.Seed, 4))
	var converted []testbed.EmbeddedJob
	for _, job := range jobs {
		if job.Master.IsZero() || job.Stop > 0 || job.Label != nil {
			return nil, fmt.Errorf("a job in %s has no AM, a stop time or a label, which the embedded ResourceManager does not support", job.Queue)
		}
		next := testbed.EmbeddedJob{
			Queue: job.Queue, User: cmp.Or(job.User, "user"), Submit: job.Submit, Master: scenario.ConvertSize(job.Master), Releases: job.Releases,
		}
		for _, t := range job.Tasks {
			tasks := testbed.EmbeddedTasks{
				Stage: t.Stage, Delay: t.Delay, Size: scenario.ConvertSize(t.Size), Count: t.Count, Parallel: t.Parallel, Durations: t.Durations,
			}
			if t.Count == simulator.Endless && t.Parallel == 0 {
				tasks.Backlog = min(maxBacklog, countFitting(t.Size, total)+nodeCount)
			}
			for i := 0; r.Suite == Locality && t.Stage == 0 && i < t.Count; i++ {
				tasks.Hosts = append(tasks.Hosts, drawReplicas(nodeCount, random))
			}
			next.Tasks = append(next.Tasks, tasks)
		}
		converted = append(converted, next)
	}
	return converted, nil
}

// maxBacklog bounds the memory of a job's pending tasks.
const maxBacklog = 1000

func countFitting(size, total yarnclient.Resources) int {
	return int(math.Ceil(min(float64(total.MemoryMB)/float64(size.MemoryMB), float64(total.VCores)/float64(size.VCores))))
}

// drawReplicas follows HDFS's default placement: one replica on any node, and two on one other rack.
func drawReplicas(nodeCount int, random *rand.Rand) []int {
	order := random.Perm(nodeCount)
	replicas, rack := []int{order[0]}, (order[0]+1+random.IntN(testbed.RackCount-1))%testbed.RackCount
	for _, index := range order {
		if index%testbed.RackCount == rack && len(replicas) < 3 {
			replicas = append(replicas, index)
		}
	}
	return replicas
}
