package e2e

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-resty/resty/v2"

	"fairlead/internal/snapshot"
	"fairlead/internal/testbed"
)

const secretValue = "hunter2"

// TestSchedulerInput has secrets among the scheduler's settings, and a zero weight that makes it divide by zero.
func TestSchedulerInput(t *testing.T) {
	cluster := startCluster(t, testbed.Options{
		Queues: []testbed.Queue{{Path: "a"}, {Path: "b"}, {Path: "zero.child"}},
		CapacityScheduler: parseKeys(strings.ReplaceAll("legacy-queue-mode.enabled=false; root.a.capacity=50; root.b.capacity=50; "+
			"root.zero.capacity=0w; root.zero.child.capacity=0w; mapper.password=SECRET; mapper.pwd=SECRET; mapper.secret.key=SECRET; "+
			"mapper.url=jdbc:mysql://u:SECRET@db/x; root.a.mapper.pin=SECRET", "SECRET", secretValue)),
		YarnSite: testbed.Properties{testbed.CapacityPrefix + "site.pin": secretValue},
	})
	load := sure(cluster.Load())(t)
	sure(load.AddNodes(t.Context(), testbed.Nodes{Count: 4, Size: gib(8, 8)}))(t)
	for _, queue := range []string{"a", "b"} {
		sure(load.StartApp(t.Context(), testbed.App{Queue: queue, Tasks: []testbed.Tasks{{Size: gib(1, 1)}}, MinTask: time.Second, MaxTask: time.Second}))(t)
	}
	directory := t.TempDir()
	configFile, stateDirectory := filepath.Join(directory, "fairlead.yaml"), filepath.Join(directory, "state")
	noError(t, os.WriteFile(configFile, []byte("queues: {root.a: {entitlement: 70%}}"), 0o600))
	launchOnCluster := func(t *testing.T, args ...string) *instance {
		return launch(t, append(args, "--rm", cluster.URL, "--config", configFile, "--state", stateDirectory)...)
	}

	t.Run("NaN", func(t *testing.T) {
		until(t, "the reply has NaN", func() bool {
			reply := sure(resty.New().R().SetContext(t.Context()).SetHeader("Accept", "application/json").Get(cluster.URL + "/ws/v1/cluster/scheduler"))(t)
			return strings.Contains(reply.String(), "NaN")
		})
		launchOnCluster(t, "plan", "--all").exits(0, "root.zero.child")
		launchOnCluster(t, "doctor").exits(0, "")
		launchOnCluster(t, "apply", "--yes").exits(0, "Applied")
		launchOnCluster(t, "release", "--yes").exits(0, "operator's own settings")
		if capacity := sure(cluster.SchedulerConf(t.Context()))(t)[testbed.CapacityPrefix+"root.a.capacity"]; capacity != "50" {
			t.Errorf("root.a.capacity is %q after release, expected 50", capacity)
		}
	})

	t.Run("secrets", func(t *testing.T) {
		snapshotFile, recordingFile := filepath.Join(directory, "cluster.json"), filepath.Join(directory, "cluster.rec")
		daemon := launchOnCluster(t, "run", "--apply", "--interval", "200ms", "--listen", "127.0.0.1:0", "--log-level", "debug", "--record", recordingFile)
		until(t, "the daemon has written", func() bool { return strings.Contains(daemon.get("/api/v1/history").String(), `"run"`) })
		outputs := map[string]string{"/metrics": daemon.get("/metrics").String()}
		for _, path := range []string{"summary", "queues", "explain?subject=root.a", "timeline", "nodes", "plan?all", "history", "history/1?all", "policies", "schedule"} {
			reply := daemon.get("/api/v1/" + path)
			if outputs[path] = reply.String(); !reply.IsSuccess() {
				t.Errorf("%s: %s", path, reply.Status())
			}
		}
		for _, args := range [][]string{{"snapshot", snapshotFile}, {"plan", "--all"}, {"doctor"}, {"queues"}, {"history"}} {
			command := launchOnCluster(t, append(args, "--output", "json")...)
			command.exits(0, "")
			outputs[args[0]+" command"] = command.log()
		}
		daemon.stop(syscall.SIGTERM)
		outputs["log"] = daemon.log()
		for _, path := range append(sure(filepath.Glob(stateDirectory+"/*"))(t), snapshotFile, recordingFile) {
			outputs[filepath.Base(path)] = readDecompressed(t, path)
		}
		for name, text := range outputs {
			if strings.Contains(text, secretValue) {
				t.Errorf("%s holds a secret", name)
			}
		}
		for _, name := range []string{"cluster.json", "cluster.rec", "journal.jsonl"} {
			if !strings.Contains(outputs[name], "capacity") {
				t.Errorf("%s holds no settings: %.200s", name, outputs[name])
			}
		}
		checkOnlySecretsDropped(t, sure(cluster.SchedulerConf(t.Context()))(t), sure(snapshot.Load(snapshotFile))(t))
	})
}

func checkOnlySecretsDropped(t *testing.T, released testbed.Properties, saved *snapshot.Snapshot) {
	t.Helper()
	for name, value := range released {
		if key, found := strings.CutPrefix(name, testbed.CapacityPrefix); found && !strings.Contains(value, secretValue) && saved.Settings[key] == "" {
			t.Errorf("the snapshot lacks %s", key)
		}
	}
	if saved.Settings["root.a.fairlead-mark"] == "" {
		t.Errorf("the snapshot lacks the mark of root.a: %v", saved.Settings)
	}
}

func readDecompressed(t *testing.T, path string) string {
	t.Helper()
	data := sure(os.ReadFile(path))(t)
	if decompressed, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data = sure(io.ReadAll(decompressed))(t)
	}
	return string(data)
}
