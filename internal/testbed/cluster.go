package testbed

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Cluster is a set of running Hadoop daemons. Methods that start or stop
// daemons must not be called concurrently.
type Cluster struct {
	// API talks to the ResourceManager at URL.
	*API
	// URL is the web address of the ResourceManager that was active at the start.
	URL string
	// URLs has every ResourceManager's web address.
	URLs []string
	// Dir holds all of the cluster's files, with the logs in logs/.
	Dir string
	// ConfDir is the cluster's HADOOP_CONF_DIR.
	ConfDir string
	// SchedulerFile is the path, or hdfs:// URL, of capacity-scheduler.xml or
	// of the allocation file.
	SchedulerFile string
	// HDFS is "hdfs://host:port", or empty without HDFS.
	HDFS string
	// Kerberos is nil unless the cluster is secured.
	Kerberos *Kerberos

	options      Options
	host         string
	classpath    []string
	jobClasspath []string
	frameworks   frameworks
	ports        *ports
	processes    []*process
	managers     []*resourceManager
	nameNode     *API
	loadMu       sync.Mutex
	load         *Load
	endTurn      func()
	keep         bool
}

// Start waits for the machine's turn, starts a cluster and returns once every
// daemon serves. ctx bounds the start only: the cluster runs until Close, or
// until this program ends.
func Start(ctx context.Context, options Options) (*Cluster, error) {
	options = options.withDefaults()
	if err := options.validate(); err != nil {
		return nil, err
	}
	options, err := options.withPlugin(ctx)
	if err != nil {
		return nil, err
	}
	classpath, err := Install(ctx, options.Version, options.Progress)
	if err != nil {
		return nil, err
	}
	jobClasspath := classpath
	if len(options.NodeManagers) > 0 {
		if jobClasspath, err = Install(ctx, shellVersion(options.Version), options.Progress); err != nil {
			return nil, err
		}
	}
	frameworks, err := installFrameworks(ctx, options)
	if err != nil {
		return nil, err
	}
	endTurn := func() {}
	if !options.HasTurn {
		if endTurn, err = TakeTurn(ctx, options.Progress); err != nil {
			return nil, err
		}
	}
	dir, err := os.MkdirTemp("", "fairlead-cluster-")
	if err != nil {
		endTurn()
		return nil, err
	}
	c := layOut(dir, slices.Concat(classpath, frameworks.mapReduce), options)
	c.endTurn, c.jobClasspath, c.frameworks = endTurn, jobClasspath, frameworks
	if err := c.start(ctx); err != nil {
		c.KeepFiles()
		c.Close()
		return nil, fmt.Errorf("start Hadoop %s in %s: %w", options.Version, dir, err)
	}
	return c, nil
}

// layOut chooses the cluster's paths and addresses.
func layOut(dir string, classpath []string, options Options) *Cluster {
	c := &Cluster{Dir: dir, ConfDir: filepath.Join(dir, "conf"), options: options, host: loopback, ports: newPorts()}
	c.classpath = append([]string{c.ConfDir}, classpath...)
	scheme := "http://"
	if options.Kerberos {
		c.Kerberos, c.host, scheme = newKerberos(c.path("kerberos")), secureHost, "https://"
	}
	c.nameNode = NewAPI(scheme + c.address("namenode.http"))
	if options.HDFS {
		c.HDFS = "hdfs://" + c.address("namenode")
	}
	switch {
	case options.AllocationsOnHDFS:
		c.SchedulerFile = c.HDFS + "/" + allocationsName
	case options.Scheduler == Fair:
		c.SchedulerFile = filepath.Join(c.ConfDir, allocationsName)
	default:
		c.SchedulerFile = filepath.Join(c.ConfDir, "capacity-scheduler.xml")
	}
	for _, id := range c.rmIDs() {
		url := scheme + c.address(id+".webapp.")
		c.URLs = append(c.URLs, url)
		c.managers = append(c.managers, &resourceManager{id: id, api: NewAPI(url)})
	}
	return c
}

func (c *Cluster) start(ctx context.Context) error {
	if err := c.writeConfiguration(); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{c.startKerberos, c.startZooKeeper, c.startHDFS, c.startResourceManagers} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	active, err := c.awaitActive(ctx)
	if err != nil {
		return err
	}
	c.API, c.URL = active.api, active.api.url
	return c.startNodeManagers(ctx)
}

// KeepFiles makes Close leave Dir in place, for a look at the logs.
func (c *Cluster) KeepFiles() { c.keep = true }

// Close kills every daemon and container, removes Dir, and lets the next cluster start.
func (c *Cluster) Close() {
	for _, p := range slices.Backward(c.processes) {
		p.kill()
	}
	if !c.keep {
		_ = os.RemoveAll(c.Dir) // At worst a temporary folder stays behind.
	}
	c.endTurn()
}

func (c *Cluster) path(parts ...string) string {
	return filepath.Join(c.Dir, filepath.Join(parts...))
}

// worker is the address of a service on the host of the NodeManager with this index.
func (c *Cluster) worker(index int, service string) string {
	return net.JoinHostPort(c.workerHost(index), c.ports.of(service))
}

func (c *Cluster) workerHost(index int) string {
	if !c.options.Frameworks {
		return c.host
	}
	return fmt.Sprintf("127.0.0.%d", 11+index) // Some systems give the first few addresses a name.
}

func (c *Cluster) address(name string) string { return net.JoinHostPort(c.host, c.ports.of(name)) }
