//go:build jobs

package e2e

import (
	"context"
	"slices"
	"testing"
	"time"

	"fairlead/internal/hints"
	"fairlead/internal/testbed"
)

// A MapReduce job and a Spark job compete for unlike nodes under "run --apply", while first
// the active ResourceManager and then the daemon are killed with SIGKILL.
func TestJobsSurviveFailoverAndDaemonKill(t *testing.T) {
	const (
		blockCount = 24
		jobTimeout = 10 * time.Minute
	)
	skipWithoutPluginSupport(t)
	cluster := startCluster(t, testbed.Options{
		Plugin: true, HA: true, HDFS: true, Frameworks: true,
		Queues:       []testbed.Queue{{Path: "etl"}, {Path: "ml"}},
		NodeManagers: []testbed.Size{gib(5, 13), gib(13, 5)},
	})
	ctx := t.Context()
	noError(t, cluster.PutText(ctx, "/text", blockCount, 1))
	active := pluginResource{url: cluster.URL}
	successor := pluginResource{url: cluster.URLs[1-slices.Index(cluster.URLs, cluster.URL)]}

	daemon := launch(t, "run", "--apply", "--hadoop-conf", cluster.ConfDir, "--interval", "1s")
	until(t, "the daemon has sent hints", func() bool { return active.getStatus(t).State == hints.Active })
	// Dynamic allocation makes Spark request executors in every round.
	spark := sure(cluster.StartSpark(ctx, testbed.SparkJob{Queue: "ml", Executors: 2, Dynamic: true, Tasks: 4, Executor: gib(4, 1), Master: gib(1, 1)}))(t)
	mapReduce := sure(cluster.StartMapReduce(ctx, testbed.MapReduceJob{
		Queue: "etl", Input: "/text", Reducers: 2, Task: gib(1, 4), Master: gib(1, 1),
		Settings: testbed.Properties{"mapreduce.job.running.map.limit": "2"},
	}))(t)
	waitForNewContainers := func() {
		t.Helper()
		for _, run := range []*testbed.Run{spark, mapReduce} {
			initialCount := max(1, len(cluster.Launched(run.ID))) // The first container is the AM's.
			until(t, run.ID+" launches another container", func() bool { return len(cluster.Launched(run.ID)) > initialCount })
		}
	}
	waitForNewContainers()
	active.waitForDecisions(t)

	noError(t, cluster.KillRM(ctx))
	until(t, "the daemon has sent hints to the successor", func() bool {
		var status hints.Status
		return testbed.NewAPI(successor.url).Get(ctx, "/fairlead", &status) == nil && status.State == hints.Active
	})
	successor.waitForDecisions(t)
	waitForNewContainers()

	daemon.kill()
	waitForNewContainers()
	until(t, "the hints expire", func() bool { return successor.getStatus(t).State == hints.Expired })

	// The cluster's client addresses the killed ResourceManager, which redirects once it is the standby.
	noError(t, cluster.RestartRM(ctx))
	noError(t, spark.Finish())
	jobContext, cancel := context.WithTimeout(ctx, jobTimeout)
	defer cancel()
	noError(t, spark.Wait(jobContext))
	noError(t, mapReduce.Wait(jobContext))

	counters := sure(mapReduce.Counters())(t)
	for name, expected := range map[string]int{
		"Map input records": blockCount * testbed.WordsPerBlock, "Reduce output records": testbed.WordsPerBlock,
		"Launched map tasks": blockCount, "Launched reduce tasks": 2,
	} {
		if counters[name] != expected {
			t.Errorf("%s: got %d, expected %d", name, counters[name], expected)
		}
	}
	status := successor.getStatus(t)
	if status.Errors != 0 {
		t.Errorf("the plug-in caught %d exceptions", status.Errors)
	}
	t.Logf("decisions after the failover: %v", status.Decisions)
}
