// Package compatibility checks that the files of the first release open whole.
//
// That release wrote all of testdata but the YAML files, each of which uses its format's keys. NAME.expected.json is
// what it read from NAME.yaml, less the keys that are retired. snapshot.json and recording.gz have every field set;
// those named demo are of a cluster that it steered. Never write any of them again.
package compatibility

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fairlead/config"
	"fairlead/internal/forecast"
	"fairlead/internal/learn"
	"fairlead/internal/must"
	"fairlead/internal/problem"
	"fairlead/internal/regress"
	"fairlead/internal/simulator/recording"
	"fairlead/internal/simulator/workload"
	"fairlead/internal/snapshot"
	"fairlead/internal/workflow"
	"fairlead/policy"
)

func getPath(name string) string { return filepath.Join("testdata", name) }

func readFixture(name string) []byte { return must.Get(os.ReadFile(getPath(name))) }

func decompress(data []byte) []byte {
	return must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(data)))))
}

// flattenJSON maps the path of each value but null to its text.
func flattenJSON(t *testing.T, data []byte) map[string]string {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		t.Fatal(err)
	}
	values := map[string]string{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		switch value := value.(type) {
		case nil:
		case map[string]any:
			for key, child := range value {
				visit(path+"/"+key, child)
			}
		case []any:
			for i, child := range value {
				visit(fmt.Sprintf("%s/%d", path, i), child)
			}
		default:
			values[path] = fmt.Sprint(value)
		}
	}
	visit("", root)
	return values
}

// checkWhole expects every value of the stored JSON in what was loaded, which may have more.
func checkWhole(t *testing.T, stored []byte, loaded any) {
	t.Helper()
	expected, got := flattenJSON(t, stored), flattenJSON(t, must.Get(json.Marshal(loaded)))
	if len(expected) == 0 {
		t.Fatal("the fixture is empty")
	}
	for path, value := range expected {
		if actual, found := got[path]; !found || actual != value {
			t.Errorf("%s is %q, expected %q", path, actual, value)
		}
	}
}

// plainSnapshot encodes all of its settings, where a Snapshot encodes only the known ones.
type plainSnapshot struct {
	*snapshot.Snapshot
	Format   int               `json:"fairlead_snapshot"`
	Settings map[string]string `json:"settings"`
}

func TestSnapshots(t *testing.T) {
	for _, name := range []string{"snapshot.json", "demo-snapshot.json"} {
		snap := must.Get(snapshot.Load(getPath(name)))
		checkWhole(t, readFixture(name), plainSnapshot{snap, 1, snap.Settings})
	}
}

func TestRecordings(t *testing.T) {
	for _, name := range []string{"recording.gz", "demo-recording.gz"} {
		text := decompress(readFixture(name))
		lines := bytes.Split(bytes.TrimSpace(text), []byte("\n"))
		frameCount := 0
		err := recording.Read(bytes.NewReader(text), func(frame recording.Frame) error {
			loaded := struct {
				recording.Frame
				Cluster *plainSnapshot `json:"cluster"`
			}{Frame: frame}
			if frame.Cluster != nil {
				loaded.Cluster = &plainSnapshot{frame.Cluster, 1, frame.Cluster.Settings}
			}
			checkWhole(t, lines[frameCount], loaded)
			frameCount++
			return nil
		})
		if err != nil || frameCount != len(lines) {
			t.Errorf("%s: read %d of %d frames: %v", name, frameCount, len(lines), err)
		}
	}
}

func TestSteeredClusterIsSimulatedWithoutItsPools(t *testing.T) {
	for _, name := range []string{"demo-snapshot.json", "demo-recording.gz"} {
		scenario := must.Get(workload.Load(getPath(name), workload.WhatIf{}))
		if cluster := fmt.Sprint(scenario.Cluster.Nodes, scenario.Cluster.Settings); len(scenario.Config(1).Jobs) == 0 || strings.Contains(cluster, "fairlead-") {
			t.Errorf("%s has no jobs, or keeps a pool or a mark: %s", name, cluster)
		}
	}
}

func TestModels(t *testing.T) {
	for _, kind := range []regress.Kind{regress.Linear, regress.Polynomial, regress.KNN, regress.SVR, regress.Bayesian, regress.MLP} {
		name := fmt.Sprintf("model-%s.json", kind)
		checkWhole(t, readFixture(name), must.Get(learn.Load(getPath(name))))
	}
}

func TestForecast(t *testing.T) {
	stored := readFixture("forecast.json.gz")
	encoded := must.Get(must.Get(forecast.Decode(stored)).Encode())
	checkWhole(t, decompress(stored), json.RawMessage(decompress(encoded)))
}

func TestUsageHistory(t *testing.T) {
	var history policy.History
	if err := json.Unmarshal(readFixture("usage-history.json"), &history); err != nil {
		t.Fatal(err)
	}
	checkWhole(t, readFixture("usage-history.json"), history)
}

func TestConfiguration(t *testing.T) {
	c := must.Get(config.Load(getPath("fairlead.yaml")))
	checkWhole(t, readFixture("fairlead.expected.json"), c)
	// Times and zones have no JSON form.
	var spans []string
	for _, span := range c.Spans(time.Date(2027, 12, 24, 20, 0, 0, 0, time.UTC), time.Date(2027, 12, 25, 0, 0, 0, 0, time.UTC)) {
		spans = append(spans, span.Start.Format(time.RFC3339), span.End.Format(time.RFC3339))
	}
	const expected = "2027-12-24T22:00:00+01:00 2027-12-25T06:00:00+01:00 2027-12-24T18:00:00Z 2028-01-01T00:00:00Z"
	if got := strings.Join(spans, " "); got != expected {
		t.Errorf("the windows span %s, expected %s", got, expected)
	}
}

func TestScenario(t *testing.T) {
	scenario := must.Get(workload.Load(getPath("scenario.yaml"), workload.WhatIf{}))
	scenario.Cluster = scenario.Config(1)
	checkWhole(t, readFixture("scenario.expected.json"), scenario)
}

func TestProblem(t *testing.T) {
	p := must.Get(problem.Load(getPath("problem.yaml")))
	// JSON has no infinity.
	if p.Queues[0].MaxTasks == policy.Unbounded {
		p.Queues[0].MaxTasks = -1
	}
	checkWhole(t, readFixture("problem.expected.json"), p)
}

func TestWorkflow(t *testing.T) {
	checkWhole(t, readFixture("workflow.expected.json"), must.Get(workflow.Load(getPath("workflow.yaml"))))
}
