package testbed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// jvmFlags favour a quick start and few threads over peak speed. Java 8 ignores the last.
const jvmFlags = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Djava.net.preferIPv4Stack=true " +
	"-XX:+IgnoreUnrecognizedVMOptions --add-opens=java.base/java.lang=ALL-UNNAMED"

const fsShell = "org.apache.hadoop.fs.FsShell"

// java returns the command that runs a class with the cluster's configuration.
func (c *Cluster) java(class string, args ...string) []string {
	return c.javaOn(c.classpath, class, args...)
}

func (c *Cluster) javaOn(entries []string, class string, args ...string) []string {
	argv := []string{"java", "-Xms128m", "-Xmx2g", "-Djava.io.tmpdir=" + c.Dir, "-Dhadoop.log.dir=" + c.path("logs")}
	argv = append(argv, "-Djava.util.logging.config.file="+filepath.Join(c.ConfDir, "logging.properties"))
	if c.Kerberos != nil {
		argv = append(argv, "-Djava.security.krb5.conf="+c.Kerberos.Config)
	}
	if c.options.Frameworks {
		argv = append(argv, c.hostsFlag())
	}
	classpath := strings.Join(entries, string(os.PathListSeparator))
	return slices.Concat(argv, strings.Fields(jvmFlags), []string{"-cp", classpath, class}, args)
}

// runJava runs a class to its end.
func (c *Cluster) runJava(ctx context.Context, class string, args ...string) error {
	argv := c.java(class, args...)
	return runTool(ctx, "a JDK", argv[0], argv[1:]...)
}

// startDaemon starts a process and waits until it is ready.
func (c *Cluster) startDaemon(ctx context.Context, name string, argv []string, ready func(context.Context) bool) error {
	p, err := c.spawn(name, argv, nil)
	if err != nil {
		return err
	}
	return p.await(ctx, ready)
}

func (c *Cluster) startZooKeeper(ctx context.Context) error {
	if !c.options.needsZooKeeper() {
		return nil
	}
	config := fmt.Sprintf("tickTime=500\ndataDir=%s\nclientPortAddress=%s\nclientPort=%s\nadmin.enableServer=false\nforceSync=no\n",
		c.path("zookeeper"), loopback, c.ports.of("zookeeper"))
	path := filepath.Join(c.ConfDir, "zoo.cfg")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		return err
	}
	return c.startDaemon(ctx, "zookeeper", c.java("org.apache.zookeeper.server.ZooKeeperServerMain", path), listening(c.address("zookeeper")))
}

func (c *Cluster) startHDFS(ctx context.Context) error {
	if !c.options.HDFS {
		return nil
	}
	const nameNode = "org.apache.hadoop.hdfs.server.namenode.NameNode"
	if err := c.runJava(ctx, nameNode, "-format", "-force"); err != nil {
		return err
	}
	dataNode, err := c.spawn("datanode", c.java("org.apache.hadoop.hdfs.server.datanode.DataNode"), nil)
	if err != nil {
		return err
	}
	if err := c.startDaemon(ctx, "namenode", c.java(nameNode), listening(c.address("namenode"))); err != nil {
		return err
	}
	if err := dataNode.await(ctx, c.nameNode.hasLiveDataNodes(1)); err != nil {
		return err
	}
	if c.options.AllocationsOnHDFS {
		return c.runJava(ctx, fsShell, "-put", filepath.Join(c.ConfDir, allocationsName), c.SchedulerFile)
	}
	return nil
}

func (c *Cluster) startNodeManagers(ctx context.Context) error {
	var started []*process
	for i, size := range c.options.NodeManagers {
		name := nodeManagerName(i)
		argv := c.java("org.apache.hadoop.yarn.server.nodemanager.NodeManager", c.nodeManagerSite(i, name, size).flags()...)
		p, err := c.spawn(name, argv, nil)
		if err != nil {
			return err
		}
		started = append(started, p)
	}
	for _, p := range started {
		if err := p.await(ctx, c.hasNodeOnPort(c.ports.of(p.name))); err != nil {
			return err
		}
	}
	return nil
}

func nodeManagerName(index int) string { return fmt.Sprintf("nm%d", index+1) }

// NodeIDs returns the ids of Options.NodeManagers, in order. It needs Options.Frameworks.
func (c *Cluster) NodeIDs() []string {
	var ids []string
	for i := range c.options.NodeManagers {
		ids = append(ids, c.worker(i, nodeManagerName(i)))
	}
	return ids
}
