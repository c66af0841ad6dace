package testbed

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// WordsPerBlock is how many words PutText puts in each block.
const WordsPerBlock = 1024

// MapReduceJob is the word count of Hadoop's examples. It has one map for each block of its input.
type MapReduceJob struct {
	Queue string
	// Input is a file made by PutText.
	Input string
	// Reducers is 1 if zero.
	Reducers int
	// Task and Master have 1 vcore and 256 MB where zero. Their heaps are small whatever the size.
	Task, Master Size
	// Settings are laid over the job's.
	Settings Properties
}

func (c *Cluster) mapReduceSite() Properties {
	return Properties{
		"mapreduce.framework.name":        "yarn",
		"mapreduce.application.classpath": strings.Join(c.classpath, ","),

		"yarn.app.mapreduce.am.command-opts": "-Xmx256m",
		"mapreduce.map.java.opts":            "-Xmx128m",
		"mapreduce.reduce.java.opts":         "-Xmx128m",
		"mapreduce.task.io.sort.mb":          "4",
		"mapreduce.am.max-attempts":          "1",

		"mapreduce.client.submit.file.replication":      "1",
		"mapreduce.client.progressmonitor.pollinterval": "500",
		// Speculation kills attempts, which would hide whether anything else did.
		"mapreduce.map.speculative":    "false",
		"mapreduce.reduce.speculative": "false",
	}
}

// PutText writes a file of text to HDFS, in small blocks.
func (c *Cluster) PutText(ctx context.Context, path string, blocks, replication int) error {
	var block strings.Builder
	for word := range WordsPerBlock {
		fmt.Fprintf(&block, "%07d\n", word)
	}
	if err := writeFiles(c.Dir, map[string]string{"text": strings.Repeat(block.String(), blocks)}); err != nil {
		return err
	}
	layout := Properties{"dfs.blocksize": strconv.Itoa(block.Len()), "dfs.replication": strconv.Itoa(replication)}
	return c.runJava(ctx, fsShell, append(layout.flags(), "-put", c.path("text"), path)...)
}

// StartMapReduce submits a job with MapReduce's own client.
func (c *Cluster) StartMapReduce(ctx context.Context, job MapReduceJob) (*Run, error) {
	tag, master, task := c.nextClient("mapreduce"), job.Master.orSmall(), job.Task.orSmall()
	settings := Properties{
		"mapreduce.job.tags":      tag,
		"mapreduce.job.queuename": job.Queue,
		"mapreduce.job.reduces":   strconv.Itoa(cmp.Or(job.Reducers, 1)),
		// There is no history server, and the client must not look for one.
		"mapreduce.jobhistory.address": "",

		"yarn.app.mapreduce.am.resource.mb":         strconv.Itoa(master.MemoryMB),
		"yarn.app.mapreduce.am.resource.cpu-vcores": strconv.Itoa(master.VCores),
	}
	for _, kind := range []string{"map", "reduce"} {
		settings["mapreduce."+kind+".memory.mb"] = strconv.Itoa(task.MemoryMB)
		settings["mapreduce."+kind+".cpu.vcores"] = strconv.Itoa(task.VCores)
	}
	args := append(settings.with(job.Settings).flags(), job.Input, "/output/"+tag)
	return c.submit(ctx, tag, c.java("org.apache.hadoop.examples.WordCount", args...))
}

// Counters returns the counters of a MapReduce job that has ended, by the
// names that its client prints, such as "Data-local map tasks".
func (r *Run) Counters() (map[string]int, error) {
	output, err := os.ReadFile(r.client.log)
	if err != nil {
		return nil, err
	}
	counters := map[string]int{}
	for _, match := range regexp.MustCompile(`(?m)^\t\t(.+)=(\d+)$`).FindAllStringSubmatch(string(output), -1) {
		if counters[match[1]], err = strconv.Atoi(match[2]); err != nil {
			return nil, err
		}
	}
	if len(counters) == 0 {
		return nil, fmt.Errorf("the client printed no counters\n%s", tail(r.client.log))
	}
	return counters, nil
}
