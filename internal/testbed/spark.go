package testbed

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"
)

// sparkHeapMB is about the least that Spark accepts. The rest of a container's size is declared as overhead.
const sparkHeapMB = 480

// SparkJob is a Spark application in cluster mode. It repeats a round of two
// stages until Run.Finish is called, and fails if any task does.
type SparkJob struct {
	Queue string
	// Executors is how many it asks for. Each runs one task at a time.
	Executors int
	// Dynamic gives executors back between rounds, and asks for them again.
	Dynamic bool
	// Tasks is the number in a round. Each takes a second.
	Tasks int
	// Executor and Master need 512 MB or more.
	Executor, Master Size
}

// StartSpark submits a job with Spark's own client.
func (c *Cluster) StartSpark(ctx context.Context, job SparkJob) (*Run, error) {
	tag := c.nextClient("spark")
	classes, jars := c.frameworks.spark[0], c.frameworks.spark[1]
	settings := job.settings().with(Properties{
		"spark.yarn.tags":               tag,
		"spark.yarn.jars":               "local:" + jars,
		"spark.driver.extraClassPath":   classes + ":" + c.jobClasspath[0], // It resolves racks as the cluster does.
		"spark.executor.extraClassPath": classes,
	})
	args := []string{"--master", "yarn", "--deploy-mode", "cluster", "--class", "fairlead.testbed.SparkRounds"}
	for key, value := range settings {
		args = append(args, "--conf", key+"="+value)
	}
	var pause time.Duration
	if job.Dynamic {
		pause = 3 * time.Second
	}
	// "spark-internal" stands for an application that is on the class path already.
	args = append(args, "spark-internal", strconv.Itoa(job.Tasks), "1000", strconv.FormatInt(pause.Milliseconds(), 10), c.path(tag+".finish"))
	return c.submit(ctx, tag, c.javaOn(slices.Concat([]string{c.ConfDir}, c.frameworks.spark), "org.apache.spark.deploy.SparkSubmit", args...))
}

func (j SparkJob) settings() Properties {
	p := Properties{
		"spark.yarn.queue":                       j.Queue,
		"spark.yarn.maxAppAttempts":              "1",
		"spark.yarn.populateHadoopClasspath":     "false",
		"spark.ui.enabled":                       "false",
		"spark.yarn.appMasterEnv.SPARK_LOCAL_IP": loopback,
		"spark.task.cpus":                        strconv.Itoa(j.Executor.VCores),
		"spark.executor.instances":               strconv.Itoa(j.Executors),
	}
	for role, size := range map[string]Size{"driver": j.Master, "executor": j.Executor} {
		p["spark."+role+".cores"] = strconv.Itoa(size.VCores)
		p["spark."+role+".memory"] = fmt.Sprintf("%dm", sparkHeapMB)
		p["spark."+role+".memoryOverhead"] = fmt.Sprintf("%dm", size.MemoryMB-sparkHeapMB)
	}
	if j.Dynamic {
		delete(p, "spark.executor.instances")
		p["spark.dynamicAllocation.enabled"] = "true"
		p["spark.dynamicAllocation.shuffleTracking.enabled"] = "true"
		p["spark.dynamicAllocation.maxExecutors"] = strconv.Itoa(j.Executors)
		p["spark.dynamicAllocation.executorIdleTimeout"] = "2s"
	}
	return p
}

// Finish makes a Spark job's present round its last.
func (r *Run) Finish() error {
	return os.WriteFile(r.cluster.path(r.client.name+".finish"), nil, 0o600)
}
