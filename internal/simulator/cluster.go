package simulator

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"fairlead/queues"
)

// scheduler is what differs between the Capacity and the Fair Scheduler.
type scheduler interface {
	// offer hands out room on a node that has just reported.
	offer(n *node)
	// admit starts those of a leaf's waiting applications that its limits allow.
	admit(leaf *queue)
	// masterLimit is the most that the masters of a leaf may hold in a partition.
	masterLimit(leaf *queue, p *partition) vector
	// masterLimited reports whether that limit holds back an application whose master has not started.
	masterLimited(a *app) bool
	// configured is called when the settings or the size of a partition have changed.
	configured()
	// charged is called when what a leaf holds in a partition has changed.
	charged(leaf *queue, p *partition)
}

// Cluster is a running simulation. It is not safe for concurrent use.
type Cluster struct {
	config    Config
	scheduler scheduler
	clock
	plugin plugin

	names         resourceNames
	calc          calculator
	total         vector
	minAllocation vector
	maxAllocation vector

	nodes      []*node
	nodeByID   map[string]*node
	shapes     []vector
	partitions []*partition

	settings queues.Settings
	// queues lists parents before their children.
	queues      []*queue
	queueByPath map[string]*queue

	// arrivals indexes the jobs by time of submission; those before arrived are in.
	arrivals         []int
	arrived          int
	outcomes         []Outcome
	liveApps         int
	events, requests int64
	// lastBusy is when a task last ended, or when the last request that has been put off is due.
	lastBusy time.Duration
}

// New builds an empty cluster at time zero.
func New(config Config) (*Cluster, error) {
	config = config.withDefaults()
	if err := config.checkNodes(); err != nil {
		return nil, err
	}
	names, err := namesOf(config.Nodes)
	if err != nil {
		return nil, err
	}
	c := &Cluster{config: config, names: names, calc: calculator(len(names)), settings: maps.Clone(config.Settings)}
	if config.MemoryOnly {
		c.calc = 1
	}
	c.minAllocation, _ = names.vector(*config.MinAllocation)
	c.scheduler = &capacityScheduler{Cluster: c}
	if config.Scheduler == queues.Fair {
		c.scheduler = &fairScheduler{Cluster: c, reservable: c.minAllocation.scaled(reservableIncrements)}
	}
	c.plugin.decisions = map[string]int64{}
	c.queueByPath = map[string]*queue{}
	c.partitions = []*partition{{exists: true}}
	if err := c.addLabels(config.Labels); err != nil {
		return nil, err
	}
	if err := c.addNodes(); err != nil {
		return nil, err
	}
	if err := c.configure(c.settings); err != nil {
		return nil, err
	}
	return c, c.scheduleJobs()
}

func (c *Cluster) addNodes() error {
	c.nodeByID = map[string]*node{}
	for _, group := range c.config.Nodes {
		p := c.partition(group.Label)
		if p == nil {
			return fmt.Errorf("nodes %q have the label %q, which the cluster lacks", group.Name, group.Label)
		}
		size, _ := c.names.vector(group.Size)
		if group.Count > 0 && !slices.Contains(c.shapes, size) {
			c.shapes = append(c.shapes, size)
			for i, amount := range size {
				c.maxAllocation[i] = max(c.maxAllocation[i], amount)
			}
		}
		for range group.Count {
			id := fmt.Sprintf("%s-%d:8041", cmp.Or(group.Name, "node"), len(c.nodes)+1)
			n := &node{id: id, total: size, free: size, partition: p, nextFinish: never, heapIndex: len(c.nodes)}
			c.nodes, c.nodeByID[id] = append(c.nodes, n), n
			p.total.add(&size)
			c.total.add(&size)
		}
	}
	c.ring, c.finishing = slices.Clone(c.nodes), slices.Clone(c.nodes)
	c.random(0).Shuffle(len(c.ring), func(i, j int) { c.ring[i], c.ring[j] = c.ring[j], c.ring[i] })
	c.gap = max(c.config.Heartbeat/time.Duration(len(c.ring)), 1)
	return nil
}

// random returns one of the seed's independent streams. Each job has its own, so that its tasks take the same
// times whichever policy is in force.
func (c *Cluster) random(stream int) *rand.Rand {
	return rand.New(rand.NewPCG(c.config.Seed, uint64(stream)*0x9e3779b97f4a7c15))
}

func (c *Cluster) scheduleJobs() error {
	jobs := c.config.Jobs
	c.arrivals, c.outcomes = make([]int, len(jobs)), make([]Outcome, len(jobs))
	for i, job := range jobs {
		if q := c.queueByPath[job.Queue]; q == nil || !q.leaf {
			return fmt.Errorf("a job is sent to %q, which is not a leaf queue", job.Queue)
		}
		for _, tasks := range job.Tasks {
			if tasks.Count == Endless && len(tasks.Durations) == 0 && max(tasks.Shortest, tasks.Longest) <= 0 {
				return fmt.Errorf("a job in %s has endless tasks that take no time", job.Queue)
			}
		}
		c.arrivals[i], c.outcomes[i] = i, Outcome{Queue: job.Queue, Submitted: job.Submit}
	}
	slices.SortStableFunc(c.arrivals, func(a, b int) int { return cmp.Compare(jobs[a].Submit, jobs[b].Submit) })
	c.awaitArrival()
	return nil
}

func (c *Cluster) awaitArrival() {
	if c.arrived == len(c.arrivals) {
		return
	}
	next := c.arrivals[c.arrived]
	c.At(c.config.Jobs[next].Submit, func() {
		c.arrived++
		c.submit(next)
		c.awaitArrival()
	})
}

// Done reports whether every job has arrived and left.
func (c *Cluster) Done() bool { return c.arrived == len(c.arrivals) && c.liveApps == 0 }

// Contended reports whether any request is waiting for a container.
func (c *Cluster) Contended() bool {
	return slices.ContainsFunc(c.queues[0].parts, func(part queuePart) bool { return part.pending > 0 })
}

// JobsEnded is the fraction of all jobs that have left.
func (c *Cluster) JobsEnded() float64 {
	return float64(c.arrived-c.liveApps) / float64(max(len(c.arrivals), 1))
}

// Stalled is how long the cluster has had no job to come and no task running, or zero.
func (c *Cluster) Stalled() time.Duration {
	if c.arrived < len(c.arrivals) || c.finishing[0].nextFinish != never {
		return 0
	}
	return c.now - c.lastBusy
}

// Activity is a count that changes whenever a job, a request or a container comes or goes.
func (c *Cluster) Activity() int64 { return c.events + c.requests + int64(2*c.arrived-c.liveApps) }

// Events counts the containers that have started plus those that have ended.
func (c *Cluster) Events() int64 { return c.events }
