// Package testbed runs real Hadoop daemons on loopback, from Maven's jars, for
// tests and benchmarks. One cluster runs on a machine at a time.
package testbed

import (
	"cmp"
	"errors"
	"io"
	"time"
)

// DefaultVersion is the Hadoop version used when none is asked for.
const DefaultVersion = "3.4.2"

// MemoryStepMB is the size to a multiple of which containers are rounded up.
const MemoryStepMB = 128

// Scheduler is one of YARN's schedulers.
type Scheduler string

// The schedulers.
const (
	Capacity Scheduler = "capacity"
	Fair     Scheduler = "fair"
	FIFO     Scheduler = "fifo"
)

// Store is where the Capacity Scheduler keeps its configuration.
type Store string

// The stores. All but StoreFile accept writes through the REST API.
const (
	StoreFile    Store = "file"
	StoreMemory  Store = "memory"
	StoreLevelDB Store = "leveldb"
	StoreFS      Store = "fs"
	StoreZK      Store = "zk"
)

// Size is the size of a node or a container.
type Size struct {
	VCores   int `json:"vcores"`
	MemoryMB int `json:"memoryMB"`
	// Custom holds amounts of the Options.ResourceTypes.
	Custom map[string]int `json:"custom,omitempty"`
}

// Queue is a fully elastic queue.
type Queue struct {
	// Path leaves out "root.". Dots nest, and parents need not be listed.
	Path string
	// Weight is relative to the queue's siblings. Zero means 1.
	Weight float64
}

// Options describe a cluster. The zero value is a lone ResourceManager with the
// Capacity Scheduler, the dominant resource calculator, the memory store and
// one queue, "default".
type Options struct {
	Version   string
	Scheduler Scheduler
	Store     Store
	// NodeLabels turns labels on. They are stored in HDFS if there is one.
	NodeLabels bool
	// ResourceTypes are countable resources such as "yarn.io/gpu".
	ResourceTypes []string

	// Plugin installs the plug-in, with the settings that "fairlead plugin-config" prints.
	// A SchedulerFile must hold those for capacity-scheduler.xml itself.
	Plugin bool
	// RMClasspath goes first on the ResourceManagers' class path, before the plug-in's jar.
	RMClasspath []string

	// Queues become percentages for the Capacity Scheduler, and weights under
	// the drf policy for the Fair Scheduler.
	Queues []Queue
	// SchedulerFile, if set, is the whole text of capacity-scheduler.xml or of
	// the allocation file. Queues and CapacityScheduler are then ignored.
	SchedulerFile string
	// AllocationsOnHDFS puts the Fair Scheduler's allocation file in HDFS.
	AllocationsOnHDFS bool

	// These are laid over the testbed's own settings. An empty value removes
	// the key, which brings back Hadoop's default.
	CoreSite, HDFSSite, YarnSite, CapacityScheduler Properties

	// NodeManagers are real ones, which jobs need. Do not mix them with
	// synthetic nodes, where a real master cannot start.
	NodeManagers []Size
	// HDFS adds a NameNode and a DataNode.
	HDFS bool
	// Frameworks prepares for MapReduce and Spark, which need HDFS. Each NodeManager
	// gets a loopback address of its own, and MapReduce's shuffle service.
	Frameworks bool
	// HA runs two ResourceManagers, rm1 and rm2, elected through ZooKeeper.
	HA bool
	// Kerberos adds a KDC, puts every web port behind HTTPS and SPNEGO, turns
	// ACLs on, and encrypts RPC and HDFS transfers.
	Kerberos bool

	// Heartbeat is the period of nodes and synthetic masters: 100 ms if zero.
	Heartbeat time.Duration
	// LogLevel is the daemons' log4j level: WARN if empty.
	LogLevel string
	// HasTurn says that the caller has called TakeTurn, so Start does not wait.
	HasTurn bool
	// Progress, if set, is told of slow steps: downloads and waiting for a turn.
	Progress io.Writer
}

func (o Options) withDefaults() Options {
	o.Version = cmp.Or(o.Version, DefaultVersion)
	o.Scheduler = cmp.Or(o.Scheduler, Capacity)
	o.Heartbeat = cmp.Or(o.Heartbeat, 100*time.Millisecond)
	o.LogLevel = cmp.Or(o.LogLevel, "WARN")
	if o.Scheduler == Capacity {
		o.Store = cmp.Or(o.Store, StoreMemory)
	}
	o.Store = cmp.Or(o.Store, StoreFile)
	if len(o.Queues) == 0 {
		o.Queues = []Queue{{Path: "default"}}
	}
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	return o
}

func (o Options) validate() error {
	switch {
	case o.Scheduler.class() == "":
		return errors.New("the scheduler must be capacity, fair or fifo")
	case o.Kerberos && len(o.NodeManagers) > 0:
		return errors.New("with Kerberos, use synthetic nodes instead of NodeManagers")
	case o.Frameworks && !o.HDFS:
		return errors.New("MapReduce and Spark need HDFS")
	case o.AllocationsOnHDFS && (!o.HDFS || o.Scheduler != Fair):
		return errors.New("AllocationsOnHDFS needs HDFS and the Fair Scheduler")
	}
	return nil
}

func (o Options) needsZooKeeper() bool { return o.HA || o.Store == StoreZK }

func (s Scheduler) class() string {
	const prefix = "org.apache.hadoop.yarn.server.resourcemanager.scheduler."
	return map[Scheduler]string{
		Capacity: prefix + "capacity.CapacityScheduler",
		Fair:     prefix + "fair.FairScheduler",
		FIFO:     prefix + "fifo.FifoScheduler",
	}[s]
}
