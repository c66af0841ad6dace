package testbed

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"
)

const (
	shellMaster   = "org.apache.hadoop.yarn.applications.distributedshell.ApplicationMaster"
	jobPollPeriod = 500 * time.Millisecond
)

// Job is a distributed-shell job: a real master that runs a command in real containers.
type Job struct {
	Queue string
	// User is DefaultUser if empty.
	User string
	// Command is run by bash in each container: "true" if empty.
	Command string
	// Containers is 1 if zero.
	Containers int
	// Container and Master have 1 vcore and 256 MB where zero.
	Container, Master Size
}

// JobReport is what the ResourceManager says of an application.
type JobReport struct {
	State             string
	FinalStatus       string
	Diagnostics       string
	RunningContainers int
	// ElapsedTime is in milliseconds.
	ElapsedTime float64
}

// jobSpec is a managed application as the load generator submits it.
type jobSpec struct {
	Queue       string            `json:"queue"`
	User        string            `json:"user"`
	Master      Size              `json:"master"`
	Command     string            `json:"command"`
	Environment map[string]string `json:"environment"`
}

// SubmitJob submits a job and returns its application id. It goes through the load
// generator: the REST API would pin the job to the default partition, and distributed
// shell's own client costs a JVM a job and needs a shared file system.
func (c *Cluster) SubmitJob(ctx context.Context, job Job) (string, error) {
	classpath, err := c.setting(ctx, "yarn.application.classpath")
	if err != nil {
		return "", err
	}
	load, err := c.Load()
	if err != nil {
		return "", err
	}
	reply, err := load.call(ctx, loadCommand{Op: "submit-job", Job: job.spec(strings.ReplaceAll(classpath, ",", ":"))})
	return reply.ID, err
}

// spec has the master's command write the file that the shell's client would upload.
func (j Job) spec(classpath string) *jobSpec {
	container := j.Container.orSmall()
	return &jobSpec{
		Queue:  j.Queue,
		User:   cmp.Or(j.User, DefaultUser),
		Master: j.Master.orSmall(),
		Command: fmt.Sprintf("printenv TASK | base64 -d >shellCommands && java -Xmx128m %s %s "+
			"--num_containers %d --container_vcores %d --container_memory %d --priority 0 ><LOG_DIR>/master.log 2>&1",
			jvmFlags, shellMaster, cmp.Or(j.Containers, 1), container.VCores, container.MemoryMB),
		Environment: map[string]string{
			"CLASSPATH": classpath,
			"TASK":      base64.StdEncoding.EncodeToString(javaUTF(cmp.Or(j.Command, "true"))),
		},
	}
}

// javaUTF is the form that DataInputStream.readUTF reads: a length, then the text.
func javaUTF(text string) []byte {
	return append(binary.BigEndian.AppendUint16(nil, uint16(len(text))), text...)
}

func (s Size) orSmall() Size {
	return Size{VCores: cmp.Or(s.VCores, 1), MemoryMB: cmp.Or(s.MemoryMB, 256)}
}

// JobReport returns the present state of an application.
func (a *API) JobReport(ctx context.Context, id string) (JobReport, error) {
	var reply struct{ App JobReport }
	err := a.Get(ctx, "/apps/"+id, &reply)
	return reply.App, err
}

// WaitJob waits for an application to end, through any restart of the
// ResourceManager, and fails unless it succeeded.
func (a *API) WaitJob(ctx context.Context, id string) error {
	for {
		report, err := a.JobReport(ctx, id)
		switch report.FinalStatus {
		case "SUCCEEDED":
			return nil
		case "FAILED", "KILLED":
			return fmt.Errorf("%s %s: %s", id, report.FinalStatus, report.Diagnostics)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%s has not ended (last seen as %+v): %w", id, report, cmp.Or(err, ctx.Err()))
		case <-time.After(jobPollPeriod):
		}
	}
}

// KillJob asks the ResourceManager to kill an application.
func (a *API) KillJob(ctx context.Context, id string) error {
	return a.Send(ctx, http.MethodPut, "/apps/"+id+"/state", map[string]string{"state": "KILLED"}, nil)
}

// Launched returns the node id of each container that a NodeManager has started for an application, by container id.
func (c *Cluster) Launched(id string) map[string]string {
	nodes := map[string]string{}
	for i, node := range c.NodeIDs() {
		logs, _ := os.ReadDir(c.path("logs", nodeManagerName(i), id)) // No folder is no container.
		for _, container := range logs {
			nodes[container.Name()] = node
		}
	}
	return nodes
}
