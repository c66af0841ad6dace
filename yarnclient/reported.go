package yarnclient

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// ReportedQueue is how a running scheduler describes one queue's configuration. It is the only evidence
// that a change took effect, and the only source of settings where the scheduler's file is out of reach.
type ReportedQueue struct {
	Path                   string
	Leaf, Dynamic, Stopped bool
	MaxApplications        int

	// Capacity Scheduler.
	Capacities                   []ReportedCapacity
	Labels                       []string
	DefaultLabel                 string
	UserLimitFactor, UserPercent float64
	AMLimit, MaxAllocation       Resources
	// Creates is "legacy" or "flexible" for a parent that creates queues on submission.
	Creates string

	// Fair Scheduler.
	Policy                    string
	Steady, Min, Max, Cluster Resources
}

// ReportedCapacity is a queue's configuration in one partition. Capacity and Maximum are written as in
// capacity-scheduler.xml.
type ReportedCapacity struct {
	Partition, Capacity, Maximum string
	AMFraction                   float64
}

type wireReportedQueues struct {
	List []wireReported `json:"queue"`
}

type wireReported struct {
	Type           string        `json:"type"`
	Name           string        `json:"queueName"`
	State          string        `json:"state"`
	CreationMethod string        `json:"creationMethod"`
	AutoCreated    bool          `json:"isAutoCreatedLeafQueue"`
	CreatesLegacy  bool          `json:"autoCreateChildQueueEnabled"`
	Creates        string        `json:"autoCreationEligibility"`
	Labels         list[string]  `json:"nodeLabels"`
	DefaultLabel   string        `json:"defaultNodeLabelExpression"`
	UserFactor     wireFloat     `json:"userLimitFactor"`
	UserPercent    wireFloat     `json:"userLimit"`
	MaxApps        int           `json:"maxApplications"`
	AMLimit        wireResources `json:"AMResourceLimit"`
	MaxAllocation  wireResources `json:"maximumAllocation"`
	Percent        wireFloat     `json:"capacity"`
	MaxPercent     wireFloat     `json:"maxCapacity"`
	Capacities     struct {
		List []wireReportedCapacity `json:"queueCapacitiesByPartition"`
	} `json:"capacities"`
	Children wireReportedQueues `json:"queues"`

	FairRoot     *wireReported      `json:"rootQueue"`
	FairChildren wireReportedQueues `json:"childQueues"`
	FairMaxApps  int                `json:"maxApps"`
	Policy       string             `json:"schedulingPolicy"`
	Steady       wireResources      `json:"steadyFairResources"`
	Min          wireResources      `json:"minResources"`
	Max          wireResources      `json:"maxResources"`
	Cluster      wireResources      `json:"clusterResources"`
}

type wireReportedCapacity struct {
	Partition  string        `json:"partitionName"`
	Percent    wireFloat     `json:"capacity"`
	MaxPercent wireFloat     `json:"maxCapacity"`
	AMPercent  wireFloat     `json:"maxAMLimitPercentage"`
	Weight     *wireFloat    `json:"weight"`
	Min        wireResources `json:"configuredMinResource"`
	Max        wireResources `json:"configuredMaxResource"`
	Vector     struct {
		Entries []struct {
			Name  string `json:"resourceName"`
			Value string `json:"resourceValue"`
		} `json:"capacityVectorEntries"`
	} `json:"queueCapacityVectorInfo"`
}

// ReportedQueues lists the configuration in force, parents before their children.
func (c *Client) ReportedQueues(ctx context.Context) ([]ReportedQueue, error) {
	var queues []ReportedQueue
	err := c.get(ctx, "/scheduler", nil, func(body io.Reader) error {
		switch root, err := readTree[wireReported](body); {
		case err != nil:
			return err
		case root.FairRoot != nil:
			queues = root.FairRoot.appendTo(nil, "root")
		case root.Type == "capacityScheduler":
			queues = root.appendTo(nil, "root")
		default:
			return fmt.Errorf("%w, and this cluster runs %q", ErrUnsupportedScheduler, root.Type)
		}
		return nil
	})
	return queues, err
}

func (w *wireReported) appendTo(queues []ReportedQueue, path string) []ReportedQueue {
	q := ReportedQueue{
		Path: path, Leaf: strings.HasSuffix(w.Type, "LeafQueueInfo"), Stopped: isStopped(w.State),
		Dynamic: isDynamic(w.AutoCreated, w.CreationMethod), MaxApplications: max(w.MaxApps, w.FairMaxApps),
		Labels: w.Labels, DefaultLabel: partitionName(w.DefaultLabel),
		UserLimitFactor: w.UserFactor.finiteOr(-1), UserPercent: w.UserPercent.finiteOr(100),
		AMLimit: w.AMLimit.resources(), MaxAllocation: w.MaxAllocation.resources(), Policy: strings.ToLower(w.Policy),
		Steady: w.Steady.resources(), Min: w.Min.resources(), Max: w.Max.resources(), Cluster: w.Cluster.resources(),
	}
	if w.CreatesLegacy {
		q.Creates = "legacy"
	} else if w.Creates != "off" {
		q.Creates = w.Creates
	}
	capacities := w.Capacities.List
	if len(capacities) == 0 && w.Policy == "" {
		capacities = []wireReportedCapacity{{Percent: w.Percent, MaxPercent: w.MaxPercent}}
	}
	for i := range capacities {
		c := &capacities[i]
		q.Capacities = append(q.Capacities, ReportedCapacity{partitionName(c.Partition), c.capacity(), c.maximum(), c.AMPercent.finiteOr(0) / 100})
	}
	queues = append(queues, q)
	for _, children := range [][]wireReported{w.Children.List, w.FairChildren.List} {
		for i := range children {
			name := children[i].Name
			queues = children[i].appendTo(queues, path+"."+name[strings.LastIndexByte(name, '.')+1:])
		}
	}
	return queues
}

func (c *wireReportedCapacity) capacity() string {
	var values, pairs []string
	for _, entry := range c.Vector.Entries {
		// Java writes large and small numbers with an exponent, which Hadoop itself cannot read back.
		number := strings.TrimRight(entry.Value, "w%")
		value, _ := strconv.ParseFloat(number, 64)
		values = append(values, plainNumber(value)+entry.Value[len(number):])
		pairs = append(pairs, entry.Name+"="+values[len(values)-1])
	}
	isRelative := strings.ContainsAny(strings.Join(values, ""), "w%")
	switch minimum := c.Min.resources(); {
	case c.Weight != nil && c.Weight.finiteOr(-1) >= 0 && len(slices.Compact(slices.Clone(values))) <= 1:
		return plainNumber(float64(*c.Weight)) + "w"
	case !isRelative && minimum.MemoryMB > 0:
		return bracketed(minimum)
	case !isRelative:
		return plainNumber(c.Percent.finiteOr(0))
	case len(slices.Compact(values)) == 1:
		return strings.TrimSuffix(values[0], "%")
	}
	return "[" + strings.Join(pairs, ",") + "]"
}

func (c *wireReportedCapacity) maximum() string {
	if maximum := c.Max.resources(); maximum.MemoryMB > 0 {
		return bracketed(maximum)
	}
	return plainNumber(c.MaxPercent.finiteOr(100))
}

func plainNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 32) }

func bracketed(r Resources) string {
	var others []string
	for name, value := range r.Other {
		others = append(others, fmt.Sprintf(",%s=%d", name, value))
	}
	slices.Sort(others)
	return fmt.Sprintf("[memory=%d,vcores=%d%s]", r.MemoryMB, r.VCores, strings.Join(others, ""))
}
