// Package yarnclient speaks the REST API of a YARN ResourceManager.
package yarnclient

import "time"

// Names of the two resources that every cluster has.
const (
	Memory = "memory-mb"
	VCores = "vcores"
)

// DefaultPartition names the nodes that have no label.
const DefaultPartition = ""

// States of a node. Running is the only one in which it takes containers. Unregistered is not YARN's own:
// it marks a node that the ResourceManager knows only from its label store.
const (
	Running      = "RUNNING"
	Unregistered = "UNREGISTERED"
)

// Resources is an amount of every resource. Other holds GPUs and the like, without zeros, each in the unit
// that the cluster's resource-types.xml gives it.
type Resources struct {
	MemoryMB int64            `json:"memory_mb,omitempty"`
	VCores   int64            `json:"vcores,omitempty"`
	Other    map[string]int64 `json:"other,omitempty"`
}

// Info identifies a ResourceManager. ID changes at every restart and failover.
type Info struct {
	ID        int64     `json:"id"`
	Version   string    `json:"version"`
	StartedOn time.Time `json:"started_on"`
}

// Queue is the live state of one queue, leaf or parent.
type Queue struct {
	Path    string `json:"path"`
	Leaf    bool   `json:"leaf,omitempty"`
	Stopped bool   `json:"stopped,omitempty"`
	// Dynamic marks a queue that the scheduler created on submission, where the version says so.
	Dynamic bool `json:"dynamic,omitempty"`
	// Preemptable is true when the scheduler may kill this queue's containers for another queue.
	Preemptable bool `json:"preemptable,omitempty"`
	// IntraQueuePreemption is true when it may kill them for another application of the same queue.
	IntraQueuePreemption bool         `json:"intra_queue_preemption,omitempty"`
	Partitions           []QueueUsage `json:"partitions,omitempty"`
	// UserLimitFactor is the one in force for a Capacity Scheduler leaf, templates and defaults applied.
	UserLimitFactor float64 `json:"user_limit_factor,omitempty"`
}

// QueueUsage is what a queue holds, wants and is promised in one partition.
type QueueUsage struct {
	Partition string `json:"partition,omitempty"`
	// Used counts running containers only, never reservations.
	Used     Resources `json:"used,omitzero"`
	Pending  Resources `json:"pending,omitzero"`
	Reserved Resources `json:"reserved,omitzero"`
	AMUsed   Resources `json:"am_used,omitzero"`
	AMLimit  Resources `json:"am_limit,omitzero"`
	// Guaranteed is the effective minimum, or the Fair Scheduler's steady share.
	Guaranteed Resources `json:"guaranteed,omitzero"`
	Ceiling    Resources `json:"ceiling,omitzero"`
}

// App is a live application.
type App struct {
	ID   string `json:"id"`
	User string `json:"user"`
	// Queue is always a full path.
	Queue   string    `json:"queue"`
	Started time.Time `json:"started"`
	// Waiting is true until the application's master runs.
	Waiting   bool `json:"waiting,omitempty"`
	Unmanaged bool `json:"unmanaged,omitempty"`
	// MasterLimited is true when the scheduler says that a limit on masters holds the application back.
	MasterLimited bool `json:"master_limited,omitempty"`
	// RunningLimited is true when the Fair Scheduler says that a limit on running applications holds it back.
	RunningLimited bool `json:"running_limited,omitempty"`
	// Hidden is true when ACLs withhold all but the application's id, user, queue and state.
	Hidden bool `json:"hidden,omitempty"`
	// Label is the partition that the submitter chose for all containers; nil follows the queue.
	Label *string `json:"label,omitempty"`
	// MasterLabel is the partition of the master, fixed at submission and kept for retries.
	MasterLabel string    `json:"master_label,omitempty"`
	Used        Resources `json:"used,omitzero"`
	Containers  int       `json:"containers,omitempty"`
	// ContainerAge is the median age of the running containers, where it was sampled.
	ContainerAge time.Duration `json:"container_age,omitempty"`
	Requests     []Request     `json:"requests,omitempty"`
	Priority     int           `json:"priority,omitempty"`
	// Tagged is nil unless the application has a tag for fairlead.
	Tagged *Tagged `json:"tagged,omitempty"`
}

// Request is an application's outstanding demand for containers of one size.
type Request struct {
	Size      Resources `json:"size"`
	Count     int       `json:"count"`
	Partition string    `json:"partition,omitempty"`
	// Local is true when the request prefers certain hosts, and Strict when it accepts no others.
	Local  bool `json:"local,omitempty"`
	Strict bool `json:"strict,omitempty"`
}

// Node is one NodeManager.
type Node struct {
	ID   string `json:"id"`
	Rack string `json:"rack,omitempty"`
	// State is RUNNING for a node that takes containers.
	State string    `json:"state"`
	Label string    `json:"label,omitempty"`
	Total Resources `json:"total"`
	Used  Resources `json:"used,omitzero"`
}

// Label is a node label. An exclusive one lends nothing to unlabelled requests.
type Label struct {
	Name      string `json:"name"`
	Exclusive bool   `json:"exclusive,omitempty"`
}
