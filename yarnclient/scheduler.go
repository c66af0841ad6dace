package yarnclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Scheduler is the live state of the queue tree.
type Scheduler struct {
	// Kind is "capacity" or "fair".
	Kind string
	// Queues lists parents before their children, root first.
	Queues []Queue
	// RootPolicy is the Fair Scheduler's policy between top-level queues, in lower case.
	RootPolicy string

	// percentages stands in for guarantees and ceilings, which versions before 3.1 give only in this form.
	percentages map[queuePartition]wireCapacity
}

type queuePartition struct{ queue, partition string }

// Scheduler reads the queue tree. Any scheduler but Capacity and Fair gives ErrUnsupportedScheduler.
func (c *Client) Scheduler(ctx context.Context) (Scheduler, error) {
	var scheduler Scheduler
	err := c.get(ctx, "/scheduler", nil, func(body io.Reader) (err error) {
		scheduler, err = decodeScheduler(body)
		return err
	})
	return scheduler, err
}

func decodeScheduler(body io.Reader) (Scheduler, error) {
	info, err := readTree[struct {
		Type string `json:"type"`
		// The Capacity Scheduler's root is this object itself.
		Capacities wireCapacities     `json:"capacities"`
		Children   wireCapacityQueues `json:"queues"`
		FairRoot   wireFairQueue      `json:"rootQueue"`
	}](body)
	if err != nil {
		return Scheduler{}, err
	}
	var s Scheduler
	switch info.Type {
	case "capacityScheduler":
		s.Kind, s.percentages = "capacity", map[queuePartition]wireCapacity{}
		s.addCapacityQueue("root", &wireCapacityQueue{Capacities: info.Capacities, Children: info.Children, Percent: 100, MaxPercent: 100})
	case "fairScheduler":
		s.Kind, s.RootPolicy = "fair", strings.ToLower(info.FairRoot.Policy)
		s.addFairQueue(&info.FairRoot)
	case "":
		return Scheduler{}, errors.New("the reply names no scheduler")
	default:
		return Scheduler{}, fmt.Errorf("%w, and this cluster runs %q; see yarn.resourcemanager.scheduler.class", ErrUnsupportedScheduler, info.Type)
	}
	if s.Queues[0].Path != "root" {
		return Scheduler{}, errors.New("the reply has no root queue")
	}
	return s, nil
}

// Resolve fills in the guarantees and ceilings of versions that report them only as percentages.
func (s Scheduler) Resolve(nodes []Node) {
	if len(s.percentages) == 0 {
		return
	}
	sizes := map[string]Resources{}
	for _, node := range nodes {
		if node.State == Running {
			sizes[node.Label] = sizes[node.Label].Plus(node.Total)
		}
	}
	for _, queue := range s.Queues {
		for i := range queue.Partitions {
			usage := &queue.Partitions[i]
			if share, ok := s.percentages[queuePartition{queue.Path, usage.Partition}]; ok {
				usage.Guaranteed = sizes[usage.Partition].Times(share.Percent.finiteOr(0) / 100)
				usage.Ceiling = sizes[usage.Partition].Times(share.MaxPercent.finiteOr(100) / 100)
			}
		}
	}
}

type wireCapacityQueues struct {
	List []wireCapacityQueue `json:"queue"`
}

type wireCapacities struct {
	List []wireCapacity `json:"queueCapacitiesByPartition"`
}

type wireCapacity struct {
	Partition  string         `json:"partitionName"`
	Percent    wireFloat      `json:"absoluteCapacity"`
	MaxPercent wireFloat      `json:"absoluteMaxCapacity"`
	Min        *wireResources `json:"effectiveMinResource"`
	Max        wireResources  `json:"effectiveMaxResource"`
}

type wireCapacityQueue struct {
	Type               string             `json:"type"`
	Name               string             `json:"queueName"`
	State              string             `json:"state"`
	CreationMethod     string             `json:"creationMethod"`
	AutoCreated        bool               `json:"isAutoCreatedLeafQueue"`
	PreemptionDisabled *bool              `json:"preemptionDisabled"`
	UserLimitFactor    wireFloat          `json:"userLimitFactor"`
	IntraQueueDisabled *bool              `json:"intraQueuePreemptionDisabled"`
	Children           wireCapacityQueues `json:"queues"`
	Capacities         wireCapacities     `json:"capacities"`
	Usages             struct {
		List []struct {
			Partition string        `json:"partitionName"`
			Used      wireResources `json:"used"`
			Reserved  wireResources `json:"reserved"`
			Pending   wireResources `json:"pending"`
			AMUsed    wireResources `json:"amUsed"`
			AMLimit   wireResources `json:"amLimit"`
		} `json:"resourceUsagesByPartition"`
	} `json:"resources"`
	// Versions without partitions have only these.
	Used       wireResources `json:"resourcesUsed"`
	Percent    wireFloat     `json:"absoluteCapacity"`
	MaxPercent wireFloat     `json:"absoluteMaxCapacity"`
}

// addCapacityQueue appends a subtree. A parent's usage is summed from its children, because root reports none.
func (s *Scheduler) addCapacityQueue(path string, wire *wireCapacityQueue) Queue {
	queue := Queue{
		Path:            path,
		Leaf:            wire.Type == "capacitySchedulerLeafQueueInfo",
		Stopped:         isStopped(wire.State),
		Dynamic:         isDynamic(wire.AutoCreated, wire.CreationMethod),
		Preemptable:     wire.PreemptionDisabled != nil && !*wire.PreemptionDisabled,
		UserLimitFactor: wire.UserLimitFactor.finiteOr(-1),
	}
	queue.IntraQueuePreemption = wire.IntraQueueDisabled != nil && !*wire.IntraQueueDisabled
	s.setCapacities(&queue, wire)
	if queue.Leaf {
		queue.setUsage(wire)
	}
	index := len(s.Queues)
	s.Queues = append(s.Queues, Queue{})
	for i := range wire.Children.List {
		child := &wire.Children.List[i]
		name := child.Name[strings.LastIndexByte(child.Name, '.')+1:] // Some builds give a full path.
		for _, part := range s.addCapacityQueue(path+"."+name, child).Partitions {
			sum := queue.partition(part.Partition)
			sum.Used, sum.Pending = sum.Used.Plus(part.Used), sum.Pending.Plus(part.Pending)
			sum.Reserved, sum.AMUsed = sum.Reserved.Plus(part.Reserved), sum.AMUsed.Plus(part.AMUsed)
		}
	}
	slices.SortFunc(queue.Partitions, func(a, b QueueUsage) int { return cmp.Compare(a.Partition, b.Partition) })
	s.Queues[index] = queue
	return queue
}

func (s *Scheduler) setCapacities(queue *Queue, wire *wireCapacityQueue) {
	capacities := wire.Capacities.List
	if len(capacities) == 0 {
		capacities = []wireCapacity{{Percent: wire.Percent, MaxPercent: wire.MaxPercent}}
	}
	for _, capacity := range capacities {
		usage := queue.partition(capacity.Partition)
		if capacity.Min == nil {
			s.percentages[queuePartition{queue.Path, usage.Partition}] = capacity
		} else {
			usage.Guaranteed, usage.Ceiling = capacity.Min.resources(), capacity.Max.resources()
		}
	}
}

func (q *Queue) setUsage(wire *wireCapacityQueue) {
	if len(wire.Usages.List) == 0 {
		q.partition(DefaultPartition).Used = wire.Used.resources()
	}
	for i := range wire.Usages.List {
		reported := &wire.Usages.List[i]
		usage := q.partition(reported.Partition)
		usage.Pending, usage.Reserved = reported.Pending.resources(), reported.Reserved.resources()
		usage.AMUsed, usage.AMLimit = reported.AMUsed.resources(), reported.AMLimit.resources()
		// The scheduler charges a reservation to the queue as if the container ran.
		usage.Used = reported.Used.resources().Minus(usage.Reserved)
	}
}

// partition returns the queue's entry for a partition, adding it if need be.
func (q *Queue) partition(name string) *QueueUsage {
	name = partitionName(name)
	for i := range q.Partitions {
		if q.Partitions[i].Partition == name {
			return &q.Partitions[i]
		}
	}
	q.Partitions = append(q.Partitions, QueueUsage{Partition: name})
	return &q.Partitions[len(q.Partitions)-1]
}

type wireFairQueue struct {
	Type        string        `json:"type"`
	Path        string        `json:"queueName"`
	Policy      string        `json:"schedulingPolicy"`
	Preemptable bool          `json:"preemptable"`
	Used        wireResources `json:"usedResources"`
	Demand      wireResources `json:"demandResources"`
	Reserved    wireResources `json:"reservedResources"`
	AMUsed      wireResources `json:"amUsedResources"`
	AMLimit     wireResources `json:"amMaxResources"`
	Steady      wireResources `json:"steadyFairResources"`
	Max         wireResources `json:"maxResources"`
	Children    struct {
		List []wireFairQueue `json:"queue"`
	} `json:"childQueues"`
}

func (s *Scheduler) addFairQueue(wire *wireFairQueue) {
	used := wire.Used.resources()
	s.Queues = append(s.Queues, Queue{
		Path:        wire.Path,
		Leaf:        wire.Type == "fairSchedulerLeafQueueInfo",
		Preemptable: wire.Preemptable,
		Partitions: []QueueUsage{{
			Used: used, Pending: wire.Demand.resources().Minus(used), Reserved: wire.Reserved.resources(),
			AMUsed: wire.AMUsed.resources(), AMLimit: wire.AMLimit.resources(),
			Guaranteed: wire.Steady.resources(), Ceiling: wire.Max.resources(),
		}},
	})
	for i := range wire.Children.List {
		s.addFairQueue(&wire.Children.List[i])
	}
}

func isStopped(state string) bool { return state == "STOPPED" || state == "DRAINING" }

func isDynamic(autoCreated bool, creationMethod string) bool {
	return autoCreated || strings.HasPrefix(creationMethod, "dynamic")
}
