package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// frameworks holds the class paths of MapReduce and Spark.
type frameworks struct{ mapReduce, spark []string }

func installFrameworks(ctx context.Context, o Options) (f frameworks, err error) {
	if !o.Frameworks {
		return f, nil
	}
	mapReduce := bundle{title: "MapReduce " + o.Version, cache: "mapreduce-" + o.Version, sources: "java/mapreduce", mavenArgs: []string{"-Dhadoop.version=" + o.Version}}
	if f.mapReduce, err = mapReduce.install(ctx, o.Progress); err != nil {
		return f, err
	}
	f.spark, err = bundle{title: "Spark", cache: "spark", sources: "java/spark"}.install(ctx, o.Progress)
	return f, err
}

// hostsFlag keeps a JVM from asking DNS. MapReduce's master gives its tasks the machine's
// own name, which must lead to loopback, and every worker's address is looked up in reverse.
func (c *Cluster) hostsFlag() string { return "-Djdk.net.hosts.file=" + c.path("hosts") }

// prepareFrameworks writes the hosts file, and returns what Options.Frameworks adds to each site file.
func (c *Cluster) prepareFrameworks() (map[string]Properties, error) {
	if !c.options.Frameworks {
		return nil, nil
	}
	machine, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	home, err := javaHome()
	if err != nil {
		return nil, err
	}
	return map[string]Properties{
		"mapred-site.xml": c.mapReduceSite(),
		"hdfs-site.xml": {
			"dfs.permissions.enabled":               "false",
			"dfs.namenode.fs-limits.min-block-size": "0",
			// Every DataNode calls from 127.0.0.1, whichever address it serves.
			"dfs.client.use.datanode.hostname":                     "true",
			"dfs.datanode.use.datanode.hostname":                   "true",
			"dfs.namenode.datanode.registration.ip-hostname-check": "false",
		},
		"yarn-site.xml": {
			nmPrefix + "aux-services":                         "mapreduce_shuffle",
			nmPrefix + "aux-services.mapreduce_shuffle.class": "org.apache.hadoop.mapred.ShuffleHandler",
			nmPrefix + "admin-env.JAVA_HOME":                  home,
			nmPrefix + "admin-env.JAVA_TOOL_OPTIONS":          jvmFlags + " " + c.hostsFlag(),
		},
	}, writeFiles(c.Dir, map[string]string{"hosts": loopback + " localhost " + machine + "\n"})
}

func javaHome() (string, error) {
	java, err := exec.LookPath("java")
	if err != nil {
		return "", err
	}
	java, err = filepath.EvalSymlinks(java)
	return filepath.Dir(filepath.Dir(java)), err
}

// Run is a MapReduce or Spark job that has been submitted.
type Run struct {
	// ID is the application's.
	ID string

	cluster *Cluster
	client  *process
}

// nextClient names the next job's client, and the tag by which its application is found.
func (c *Cluster) nextClient(framework string) string {
	return fmt.Sprintf("%s%d", framework, len(c.processes))
}

// submit starts a framework's own client, and waits until its application is there.
func (c *Cluster) submit(ctx context.Context, tag string, argv []string) (*Run, error) {
	client, err := c.spawn(tag, argv, func(cmd *exec.Cmd) {
		cmd.Env = append(bareEnvironment(c.Dir), "HADOOP_CONF_DIR="+c.ConfDir, "HADOOP_USER_NAME="+DefaultUser, "SPARK_LOCAL_IP="+loopback)
	})
	if err != nil {
		return nil, err
	}
	run := &Run{cluster: c, client: client}
	return run, client.await(ctx, func(ctx context.Context) bool {
		var reply struct {
			Apps struct{ App []struct{ ID string } }
		}
		if c.Get(ctx, "/apps?applicationTags="+tag, &reply) == nil && len(reply.Apps.App) > 0 {
			run.ID = reply.Apps.App[0].ID
		}
		return run.ID != ""
	})
}

// Wait waits for the job and its client to end, and fails unless both succeeded.
func (r *Run) Wait(ctx context.Context) error {
	if err := r.cluster.WaitJob(ctx, r.ID); err != nil {
		return fmt.Errorf("%w\n%s", err, lastLines(r.MasterLog()))
	}
	return r.client.wait(ctx)
}

// MasterLog is what the job's first master has logged so far.
func (r *Run) MasterLog() string {
	files, _ := filepath.Glob(r.cluster.path("logs", "nm*", r.ID, "container_*_01_000001", "s*")) // The pattern is well formed.
	var log strings.Builder
	for _, file := range files {
		text, _ := os.ReadFile(file) // A master that has not started has no log.
		log.Write(text)
	}
	return log.String()
}
