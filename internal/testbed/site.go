package testbed

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	rmPrefix        = "yarn.resourcemanager."
	nmPrefix        = "yarn.nodemanager."
	recoveryPackage = "org.apache.hadoop.yarn.server.resourcemanager.recovery."
	allocationsName = "fair-scheduler.xml"

	zooKeeperTimeoutMillis = "4000"
)

func (c *Cluster) writeConfiguration() error {
	// The HDFS jar lacks the webapps folders, and its daemons do not start without them.
	for _, dir := range []string{"logs", "conf/webapps/hdfs", "conf/webapps/datanode", "conf/webapps/static"} {
		if err := os.MkdirAll(c.path(dir), 0o750); err != nil {
			return err
		}
	}
	o, secure := c.options, c.secureSite()
	forJobs, err := c.prepareFrameworks()
	if err != nil {
		return err
	}
	files := map[string]string{
		"core-site.xml":      c.coreSite().with(secure["core-site.xml"], o.CoreSite).XML(),
		"hdfs-site.xml":      c.hdfsSite().with(secure["hdfs-site.xml"], forJobs["hdfs-site.xml"], o.HDFSSite).XML(),
		"yarn-site.xml":      o.sharedYarnSite().with(c.yarnSite(), c.rmAddresses(), secure["yarn-site.xml"], forJobs["yarn-site.xml"], o.YarnSite).XML(),
		"mapred-site.xml":    forJobs["mapred-site.xml"].XML(),
		"ssl-server.xml":     secure["ssl-server.xml"].XML(),
		"resource-types.xml": Properties{"yarn.resource-types": strings.Join(o.ResourceTypes, ",")}.XML(),
		"logging.properties": "handlers=java.util.logging.ConsoleHandler\n.level=WARNING\n",
		"log4j.properties":   log4j(o.LogLevel),
	}
	if o.Scheduler == Fair {
		files[allocationsName] = cmp.Or(o.SchedulerFile, allocationFile(o.Queues))
	} else {
		files["capacity-scheduler.xml"] = cmp.Or(o.SchedulerFile, o.capacitySite().XML())
	}
	return writeFiles(c.ConfDir, files)
}

func writeFiles(dir string, files map[string]string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) capacitySite() Properties {
	return capacityProperties(o.Queues).with(o.CapacityScheduler)
}

func log4j(level string) string {
	return "log4j.rootLogger=" + level + `,stderr
log4j.appender.stderr=org.apache.log4j.ConsoleAppender
log4j.appender.stderr.Target=System.err
log4j.appender.stderr.layout=org.apache.log4j.PatternLayout
log4j.appender.stderr.layout.ConversionPattern=%d{HH:mm:ss.SSS} %p %c{1}: %m%n
log4j.logger.org.apache.hadoop.mapreduce.Job=INFO
log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
log4j.logger.org.apache.hadoop.security.authentication.server.AuthenticationFilter=ERROR
`
}

func (c *Cluster) coreSite() Properties {
	p := Properties{
		"testbed.dir":                           c.Dir,
		"hadoop.tmp.dir":                        c.path("tmp"),
		"fs.defaultFS":                          c.HDFS,
		"net.topology.node.switch.mapping.impl": "fairlead.testbed.RackByAddress",
		// Test users have no accounts to look up.
		"hadoop.security.group.mapping":     "org.apache.hadoop.security.NullGroupsMapping",
		"ipc.client.connect.retry.interval": "100",
	}
	if c.options.needsZooKeeper() {
		p["hadoop.zk.address"] = c.address("zookeeper")
		p["hadoop.zk.timeout-ms"] = zooKeeperTimeoutMillis
	}
	return p
}

func (c *Cluster) hdfsSite() Properties {
	if !c.options.HDFS {
		return Properties{}
	}
	return sharedHDFSSite().with(Properties{
		"dfs.namenode.http-address": c.address("namenode.http"),
		"dfs.datanode.hostname":     c.host,
		"dfs.datanode.address":      c.address("datanode"),
		"dfs.datanode.ipc.address":  c.address("datanode.ipc"),
		"dfs.datanode.http.address": c.address("datanode.http"),
	})
}

func sharedHDFSSite() Properties {
	return Properties{"dfs.replication": "1", "dfs.namenode.safemode.extension": "0"}
}

// sharedYarnSite holds the settings that do not depend on where the daemons run.
func (o Options) sharedYarnSite() Properties {
	return Properties{
		rmPrefix + "scheduler.class":                    o.Scheduler.class(),
		rmPrefix + "nodemanagers.heartbeat-interval-ms": strconv.FormatInt(o.Heartbeat.Milliseconds(), 10),
		"yarn.node-labels.enabled":                      strconv.FormatBool(o.NodeLabels),
		"yarn.scheduler.configuration.store.class":      string(o.Store),

		"yarn.scheduler.minimum-allocation-mb":     strconv.Itoa(MemoryStepMB),
		"yarn.scheduler.maximum-allocation-mb":     "16777216",
		"yarn.scheduler.maximum-allocation-vcores": "65536",
		rmPrefix + "store.class":                   recoveryPackage + "FileSystemRMStateStore",
		rmPrefix + "recovery.enabled":              "true",
		rmPrefix + "connect.retry-interval.ms":     "250",

		rmPrefix + "work-preserving-recovery.scheduling-wait-ms": "1000",

		// Sizes are only declared, so nothing may be killed for passing them.
		nmPrefix + "vmem-check-enabled":         "false",
		nmPrefix + "pmem-check-enabled":         "false",
		nmPrefix + "container-monitor.enabled":  "false",
		nmPrefix + "disk-health-checker.enable": "false",

		nmPrefix + "disk-health-checker.max-disk-utilization-per-disk-percentage": "100",
	}
}

func (c *Cluster) yarnSite() Properties {
	o := c.options
	shared := cmp.Or(c.HDFS, "file://"+c.Dir)
	p := Properties{
		rmPrefix + "fs.state-store.uri": "file://" + c.path("rm-state"),
		// Synthetic nodes never report a launch, which would otherwise end a task after ten minutes.
		rmPrefix + "rm.container-allocation.expiry-interval-ms": "86400000",

		"yarn.application.classpath":                      strings.Join(append([]string{c.ConfDir}, c.jobClasspath...), ","),
		"yarn.node-labels.fs-store.root-dir":              shared + "/node-labels",
		"yarn.node-attribute.fs-store.root-dir":           "file://" + c.path("node-attributes"),
		"yarn.scheduler.configuration.fs.path":            shared + "/scheduler-conf",
		"yarn.scheduler.configuration.leveldb-store.path": c.path("leveldb"),
	}
	if o.Scheduler == Fair {
		p["yarn.scheduler.fair.allocation.file"] = c.SchedulerFile
		p["yarn.scheduler.fair.assignmultiple"] = "true"
		p["yarn.scheduler.fair.dynamic.max.assign"] = "false"
		p["yarn.scheduler.increment-allocation-mb"] = strconv.Itoa(MemoryStepMB)
	}
	if o.needsZooKeeper() {
		// Hadoop 3.5 no longer takes these from hadoop.zk.*.
		p[rmPrefix+"zk-address"] = c.address("zookeeper")
		p[rmPrefix+"zk-timeout-ms"] = zooKeeperTimeoutMillis
	}
	if o.HA {
		p[rmPrefix+"ha.enabled"] = "true"
		p[rmPrefix+"ha.rm-ids"] = strings.Join(c.rmIDs(), ",")
		p[rmPrefix+"cluster-id"] = "testbed"
		p[rmPrefix+"store.class"] = recoveryPackage + "ZKRMStateStore"
		p["yarn.scheduler.configuration.leveldb-store.path"] = c.path("leveldb-${" + rmPrefix + "ha.id}")
	}
	return p
}

func (c *Cluster) rmAddresses() Properties {
	p := Properties{}
	for _, id := range c.rmIDs() {
		suffix := ""
		if c.options.HA {
			suffix = "." + id
		}
		p[rmPrefix+"hostname"+suffix] = c.host
		for _, service := range []string{"", "scheduler.", "resource-tracker.", "admin.", "webapp."} {
			p[rmPrefix+service+"address"+suffix] = c.address(id + "." + service)
		}
		p[rmPrefix+"webapp.https.address"+suffix] = c.address(id + ".webapp.")
	}
	return p
}

func (c *Cluster) nodeManagerSite(index int, name string, size Size) Properties {
	return size.declaration().with(Properties{
		nmPrefix + "address":           c.worker(index, name),
		nmPrefix + "localizer.address": c.worker(index, name+".localizer"),
		nmPrefix + "webapp.address":    c.worker(index, name+".webapp"),
		"mapreduce.shuffle.port":       c.ports.of(name + ".shuffle"),
		nmPrefix + "local-dirs":        c.path(name, "local"),
		nmPrefix + "log-dirs":          c.path("logs", name),
	})
}

// declaration is what makes a NodeManager claim this size.
func (s Size) declaration() Properties {
	p := Properties{
		nmPrefix + "resource.memory-mb":  strconv.Itoa(s.MemoryMB),
		nmPrefix + "resource.cpu-vcores": strconv.Itoa(s.VCores),
	}
	for resource, amount := range s.Custom {
		p[nmPrefix+"resource-type."+resource] = strconv.Itoa(amount)
	}
	return p
}
