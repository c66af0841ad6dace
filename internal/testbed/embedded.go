package testbed

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// RackCount is the number of racks of an embedded ResourceManager. The node with index i is in rack i mod RackCount.
const RackCount = 3

// embeddedJVMFlags avoid full collections during a measurement, and shorten the start.
var embeddedJVMFlags = []string{"-Xms400m", "-Xmn200m", "-XX:MetaspaceSize=200m", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"}

// Embedded is a JVM that runs one ResourceManager after another, with synthetic nodes and managed
// synthetic AMs that call it in-process. Several run side by side, and none waits for the machine's turn.
type Embedded struct {
	// Cluster's API and URL are those of the current ResourceManager.
	*Cluster
	version string
	driver  *Load
}

// EmbeddedJob is a job with a managed AM.
type EmbeddedJob struct {
	Queue  string        `json:"queue"`
	User   string        `json:"user"`
	Submit time.Duration `json:"submit"`
	Master Size          `json:"master"`
	// Releases makes the AM release each container when its task ends. Otherwise the node reports the exit.
	Releases bool            `json:"releases"`
	Tasks    []EmbeddedTasks `json:"tasks"`
}

// EmbeddedTasks are a job's tasks of one size. Stage, Delay, Count and Parallel are as in simulator.Tasks.
type EmbeddedTasks struct {
	Stage    int           `json:"stage"`
	Delay    time.Duration `json:"delay"`
	Size     Size          `json:"size"`
	Count    int           `json:"count"`
	Parallel int           `json:"parallel"`
	// Backlog, for endless tasks without Parallel, is the least number that stay pending.
	Backlog int `json:"backlog"`
	// Durations are the tasks' in order, and repeat if there are more tasks.
	Durations []time.Duration `json:"durations"`
	// Hosts, if set, lists for each task the indexes of the nodes that its request names, along with their racks.
	Hosts [][]int `json:"hosts,omitempty"`
}

type embeddedNode struct {
	ID   string `json:"id"`
	Size Size   `json:"size"`
}

// Reading holds the counts of an embedded ResourceManager's load.
type Reading struct {
	// Elapsed counts from SubmitJobs, and MaxLag is the longest delay of a node heartbeat since then.
	Elapsed, MaxLag time.Duration
	// CPUTime is that of the whole JVM since it started.
	CPUTime time.Duration
	// NodeUpdates counts the node heartbeats that reached the scheduler.
	NodeUpdates int
	Jobs        []JobState
	// ResourceSeconds is by queue and resource name. A container counts while its AM knows that it holds it.
	ResourceSeconds map[string]map[string]float64
}

// JobState holds one job's counts.
type JobState struct {
	// Ended is zero until the AM has seen the last task end.
	Ended time.Duration
	// Grants counts the tasks started, and Kills the containers that the ResourceManager took back.
	Grants, Kills int
	// LocatedTasks counts the started tasks that name hosts, and NodeLocalTasks those that ran on one.
	LocatedTasks, NodeLocalTasks int
}

// StartEmbedded starts the JVM for Hadoop 3.3 or later, with the plug-in's jar on its class path.
func StartEmbedded(ctx context.Context, version string, progress io.Writer) (*Embedded, error) {
	sources := newHadoopBundle(version)
	sources.moreSources = []string{"java/embedded/*.java"}
	sources.javacArgs = []string{"-Xlint:all,-classfile,-path,-deprecation", "-Werror"}
	classpath, err := sources.install(ctx, progress)
	if err != nil {
		return nil, err
	}
	jar, err := BuildPlugin(ctx, progress)
	if err != nil {
		return nil, err
	}
	directory, err := os.MkdirTemp("", "fairlead-embedded-")
	if err != nil {
		return nil, err
	}
	e := &Embedded{Cluster: layOut(directory, append(classpath, jar), Options{Version: version}.withDefaults()), version: version}
	e.endTurn = func() {}
	argv := e.java("fairlead.testbed.EmbeddedMain")
	if err = e.writeConfiguration(); err == nil {
		e.driver, err = e.startLoad(slices.Insert(argv, slices.Index(argv, "-cp"), embeddedJVMFlags...))
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// StartRM starts a ResourceManager with the options' scheduler and settings, and the nodes' heartbeats.
// Options.ResourceTypes must be the same in every call.
func (e *Embedded) StartRM(ctx context.Context, options Options, nodes []Nodes) (err error) {
	options.Version = e.version
	if options, err = options.withDefaults().withPlugin(ctx); err != nil {
		return err
	}
	site := Properties{rmPrefix + "recovery.enabled": "false", "yarn.scheduler.fair.allocation.file": filepath.Join(e.ConfDir, allocationsName)}
	for _, service := range []string{"", "scheduler.", "resource-tracker.", "admin.", "webapp."} {
		site[rmPrefix+service+"address"] = loopback + ":0"
	}
	options.YarnSite = site.with(options.YarnSite)
	e.options = options
	if err := e.writeConfiguration(); err != nil {
		return err
	}
	command := loadCommand{Op: "start"}
	for _, group := range nodes {
		for range group.Count {
			command.Nodes = append(command.Nodes, embeddedNode{e.driver.nextNodeID(len(command.Nodes) % RackCount), group.Size})
		}
	}
	reply, err := e.driver.call(ctx, command)
	e.API, e.URL = NewAPI(reply.ID), reply.ID
	return err
}

// SubmitJobs restarts the clock, and returns at once. Each job is submitted at its own time.
func (e *Embedded) SubmitJobs(ctx context.Context, jobs []EmbeddedJob) error {
	_, err := e.driver.call(ctx, loadCommand{Op: "submit", Jobs: jobs})
	return err
}

// TakeReading reports on the jobs of the last SubmitJobs. It is an error if one has failed.
func (e *Embedded) TakeReading(ctx context.Context) (Reading, error) {
	reply, err := e.driver.call(ctx, loadCommand{Op: "read"})
	return reply.Reading, err
}

// StopRM stops the ResourceManager and its load, and leaves the JVM ready for StartRM.
func (e *Embedded) StopRM(ctx context.Context) error {
	_, err := e.driver.call(ctx, loadCommand{Op: "stop"})
	return err
}
