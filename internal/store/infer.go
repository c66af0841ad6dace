package store

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"fairlead/queues"
	"fairlead/yarnclient"
)

const (
	calculatorKey      = "resource-calculator"
	dominantCalculator = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
)

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 32) }

func splitPath(path string) (parent, name string) {
	dot := strings.LastIndexByte(path, '.')
	return path[:max(dot, 0)], path[dot+1:]
}

// inferCapacity reconstructs the Capacity Scheduler's settings from its running queues.
func inferCapacity(reported []yarnclient.ReportedQueue, site map[string]string) queues.Settings {
	s := capacitySettings(nil, site, func(string) string { return "" })
	children := map[string][]string{}
	for _, q := range reported {
		parent, name := splitPath(q.Path)
		switch {
		case s[parent+".auto-create-child-queue.enabled"] != "":
			// A leaf that does not fit reports no capacity, so the first to have one speaks for the template.
			if template := parent + ".leaf-queue-template"; s[template+".capacity"] == "" || s[template+".capacity"] == "0" {
				inferQueue(s, template, q)
			}
		case q.Dynamic:
			inferQueue(s, q.Path, q)
		default:
			children[parent] = append(children[parent], name)
			inferQueue(s, q.Path, q)
		}
		// The memory-only calculator rounds every limit to a single core.
		if q.AMLimit.VCores > 1 && s[calculatorKey] == "" {
			s[calculatorKey] = dominantCalculator
		}
	}
	delete(children, "")
	for parent, names := range children {
		s[parent+"."+queues.PropQueues] = strings.Join(names, ",")
	}
	if _, err := runningTree(queues.Capacity, s, "", nil); err != nil {
		s["legacy-queue-mode.enabled"] = "false"
	}
	return s
}

func inferQueue(s queues.Settings, path string, q yarnclient.ReportedQueue) {
	set := func(property, value string) { s[path+"."+property] = value }
	switch q.Creates {
	case "legacy":
		set("auto-create-child-queue.enabled", "true")
	case "flexible":
		set("auto-queue-creation-v2.enabled", "true")
	}
	for _, c := range q.Capacities {
		// A partition is also listed when the queue has merely borrowed from it.
		if q.Path == queues.RootPath && c.Partition == "" || c.Partition != "" && c.Capacity == "0" {
			continue
		}
		set(queues.InPartition(c.Partition, queues.PropCapacity), c.Capacity)
		if c.Maximum != "100" && (!strings.HasPrefix(c.Capacity, "[") || strings.HasPrefix(c.Maximum, "[")) {
			set(queues.InPartition(c.Partition, queues.PropMaxCapacity), c.Maximum)
		}
		if q.Leaf && !q.Dynamic && c.AMFraction > 0 {
			set(queues.InPartition(c.Partition, queues.PropAMPercent), number(c.AMFraction))
		}
	}
	if q.Path == queues.RootPath {
		return
	}
	if !slices.Equal(q.Labels, []string{"*"}) {
		set(queues.PropLabels, strings.Join(q.Labels, ",")+" ")
	}
	if q.DefaultLabel != "" {
		set(queues.PropDefaultLabel, q.DefaultLabel)
	}
	if q.Stopped {
		set("state", "STOPPED")
	}
	if q.Leaf {
		set(queues.PropUserFactor, number(q.UserLimitFactor))
		set(queues.PropUserPercent, number(q.UserPercent))
		set(queues.PropMaxApps, strconv.Itoa(q.MaxApplications))
	}
}

// inferFair reconstructs an allocation file, taking each weight from the queue's steady share.
func inferFair(reported []yarnclient.ReportedQueue) queues.Settings {
	total, count := map[string]float64{}, map[string]float64{}
	for _, q := range reported {
		parent, _ := splitPath(q.Path)
		total[parent] += float64(q.Steady.MemoryMB)
		count[parent]++
	}
	s := queues.Settings{}
	resources := func(r yarnclient.Resources) string { return fmt.Sprintf("%d mb, %d vcores", r.MemoryMB, r.VCores) }
	for _, q := range reported {
		s[q.Path+"."+queues.PropType] = map[bool]string{true: "leaf", false: "parent"}[q.Leaf]
		if slices.Contains([]string{"fair", "drf", "fifo"}, q.Policy) {
			s[q.Path+".schedulingPolicy"] = q.Policy
		}
		if parent, _ := splitPath(q.Path); parent != "" && total[parent] > 0 {
			s[q.Path+"."+queues.PropWeight] = number(math.Round(1e3*count[parent]*float64(q.Steady.MemoryMB)/total[parent]) / 1e3)
		}
		if q.Min.MemoryMB > 0 || q.Min.VCores > 0 {
			s[q.Path+"."+queues.PropMinResources] = resources(q.Min)
		}
		if q.Max.MemoryMB < q.Cluster.MemoryMB || q.Max.VCores < q.Cluster.VCores {
			s[q.Path+"."+queues.PropMaxResources] = resources(q.Max)
		}
		if q.MaxApplications < math.MaxInt32 {
			s[q.Path+".maxRunningApps"] = strconv.Itoa(q.MaxApplications)
		}
	}
	return s
}
