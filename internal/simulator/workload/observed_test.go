package workload_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fairlead/internal/change"
	"fairlead/internal/must"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/recording"
	"fairlead/internal/simulator/workload"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// original stands for a real cluster: two queues that get in each other's way, one of them with work that ends.
func original() *simulator.Cluster {
	batch := simulator.Backlog("root.b", simulator.Size(5, 1), time.Minute, 0)
	batch.Tasks[0].Count, batch.Tasks[0].Parallel = 1000, 40
	return must.Get(simulator.New(simulator.Config{
		Settings: simulator.Elastic(queues.Capacity, simulator.Weighted{Path: "root.a", Weight: 1}, simulator.Weighted{Path: "root.b", Weight: 1}),
		Nodes:    []simulator.NodeGroup{{Count: 10, Size: simulator.Size(8, 48)}, {Count: 10, Size: simulator.Size(48, 8)}},
		Jobs:     []simulator.Job{simulator.Backlog("root.a", simulator.Size(1, 5), 0, 0), batch},
	}))
}

func record(t testing.TB, cluster *simulator.Cluster, frames int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "recording")
	file := must.Get(recording.Open(path))
	for range frames {
		if err := file.Add(cluster.Snapshot()); err != nil {
			t.Fatal(err)
		}
		cluster.Advance(15 * time.Second)
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	return string(must.Get(os.ReadFile(path)))
}

// recorded is a short recording as zcat shows it.
func recorded(t testing.TB) string {
	t.Helper()
	return string(must.Get(io.ReadAll(must.Get(gzip.NewReader(strings.NewReader(record(t, original(), 6)))))))
}

func TestARecordingReplaysAsItWent(t *testing.T) {
	cluster := original()
	start := cluster.Mark()
	s := read(t, record(t, cluster, 81), workload.WhatIf{})
	replay := must.Get(simulator.New(s.Config(1)))
	want, got := cluster.Since(start).Queues, replay.Measure(s.Duration).Queues
	for path := range want {
		if math.Abs(got[path].Share/want[path].Share-1) > 0.1 {
			t.Errorf("%s had a share of %.3f, and %.3f in the replay", path, want[path].Share, got[path].Share)
		}
	}
	if outcomes := replay.Outcomes(); s.Duration != 20*time.Minute || outcomes[1].Submitted != time.Minute || outcomes[1].State != simulator.Finished {
		t.Errorf("%v: %+v", s.Duration, outcomes)
	}
}

func TestASteeredSnapshotStartsFromTheOperatorsSettings(t *testing.T) {
	cluster := original()
	stock := cluster.Snapshot().Settings
	cluster.Advance(2 * time.Minute)
	const pool = queues.PoolPrefix + "1"
	overlay := queues.Overlay{"root.a": {queues.PropCapacity: "70", queues.PropDefaultLabel: pool}, "root.b": {queues.PropCapacity: "30"}}
	err := cluster.Apply(
		change.Step{AddLabels: []yarnclient.Label{{Name: pool}}},
		change.Step{Moves: []change.Move{{Node: cluster.Snapshot().Nodes[0].ID, To: pool}}},
		change.Step{Settings: must.Get(queues.Reconcile(queues.Capacity, stock, overlay, "someone"))})
	if err != nil {
		t.Fatal(err)
	}
	var saved bytes.Buffer
	if err := snapshot.Save(&saved, cluster.Snapshot()); err != nil {
		t.Fatal(err)
	}
	s := read(t, saved.String(), workload.WhatIf{})
	if !maps.Equal(s.Cluster.Settings, stock) || len(s.Cluster.Labels) > 0 || len(s.Cluster.Nodes) != 2 {
		t.Errorf("steering is left: %+v", s.Cluster)
	}
	if tasks := s.Config(1).Jobs[1].Tasks[0]; tasks.Parallel != 40 || tasks.Size.VCores != 5 || tasks.Count != simulator.Endless {
		t.Errorf("%+v", tasks)
	}
}

func TestOneFrameIsASnapshot(t *testing.T) {
	cluster := original()
	cluster.Advance(2 * time.Minute)
	if s := read(t, record(t, cluster, 1), workload.WhatIf{}); len(s.Config(1).Jobs) != 2 || s.Warmup == 0 {
		t.Errorf("%+v", s)
	}
}
