package e2e

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fairlead/internal/store"
	"fairlead/internal/testbed"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// reading is what Hadoop made of a scheduler file: a refusal, or each queue's guarantee, ceiling and applications.
type reading struct {
	refusal string
	queues  map[string][3]float64
}

func readerSize() yarnclient.Resources {
	return yarnclient.Resources{MemoryMB: 1_000_000, VCores: 1000}
}

// readByHadoop initialises a ResourceManager on each file. Those in a folder named fair are allocation files.
func readByHadoop(t *testing.T, version string, files []string) map[string]*reading {
	t.Helper()
	classpath, err := testbed.Install(t.Context(), version, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	args := []string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-cp", strings.Join(classpath, ":"),
		"testdata/ReadQueues.java", fmt.Sprint(readerSize().MemoryMB), fmt.Sprint(readerSize().VCores),
	}
	readings := map[string]*reading{}
	for _, file := range files {
		args = append(args, filepath.Base(filepath.Dir(file)), file)
		readings[file] = &reading{queues: map[string][3]float64{}}
	}
	var stderr bytes.Buffer
	java := exec.CommandContext(t.Context(), "java", args...)
	java.Stderr = &stderr
	output, err := java.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	for line := range strings.Lines(string(output)) {
		switch fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); {
		case readings[fields[0]] == nil:
			t.Fatalf("unexpected output %q", line)
		case fields[1] == "refused":
			readings[fields[0]].refusal = fields[2]
		default:
			var numbers [3]float64
			for i := range numbers {
				numbers[i], _ = strconv.ParseFloat(fields[2+i], 64)
			}
			readings[fields[0]].queues[fields[1]] = numbers
		}
	}
	return readings
}

func readByFairlead(version, file string) (*queues.Tree, error) {
	scheduler, settings, err := store.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return queues.NewTree(scheduler, settings, queues.Cluster{Version: version, Partitions: map[string]yarnclient.Resources{"": readerSize()}})
}

// disagreement says how fairlead's reading of a file differs from Hadoop's.
func disagreement(version, file string, want *reading) string {
	tree, err := readByFairlead(version, file)
	switch {
	case err != nil && want.refusal == "":
		return "only fairlead refuses: " + err.Error()
	case want.refusal != "" && version != testbed.DefaultVersion:
		return "" // Another version is met only when it runs, so only what it accepts matters.
	case err == nil && want.refusal != "":
		return "only Hadoop refuses: " + want.refusal
	case err != nil:
		return ""
	}
	if tree.Scheduler == queues.Fair && tree.Get("root.default") == nil && len(want.queues) == len(tree.All())+1 {
		return "" // Older versions add root.default, which dilutes every share.
	}
	if len(tree.All()) != len(want.queues) {
		return fmt.Sprintf("fairlead finds %d queues, and Hadoop %v", len(tree.All()), slices.Sorted(maps.Keys(want.queues)))
	}
	text, _ := os.ReadFile(file)
	followsNodes := bytes.Contains(text, []byte("[memory")) || bytes.Contains(text, []byte("legacy-queue-mode"))
	for _, q := range tree.All() {
		got := [3]float64{q.GuaranteeOf("", yarnclient.Memory), q.CeilingOf("", yarnclient.Memory), float64(q.Limits("").MaxApplications)}
		hadoop, found := want.queues[q.Path]
		// Where the limit on applications follows the nodes, Hadoop brings it up to date only at a refresh.
		settled := hadoop[2] >= 0 && !followsNodes
		if !found || math.Abs(got[0]-hadoop[0]) > 1e-4 || math.Abs(got[1]-hadoop[1]) > 1e-4 || settled && math.Abs(got[2]-hadoop[2]) > 1 {
			return fmt.Sprintf("%s has guarantee, ceiling and applications %v in fairlead, and %v in Hadoop", q.Path, got, hadoop)
		}
	}
	return ""
}

// quirkFiles writes out the cases of a file in which a line is a case: "KEY=VALUE; ..." for the Capacity
// Scheduler, or the inside of an allocation file. A backslash and n make a line break.
func quirkFiles(t *testing.T) (cases map[string]string) {
	t.Helper()
	text, err := os.ReadFile("testdata/scheduler-quirks.txt")
	if err != nil {
		t.Fatal(err)
	}
	dir, cases := t.TempDir(), map[string]string{}
	for i, line := range strings.Split(string(text), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		kind, content := "fair", "<allocations>"+line+"</allocations>"
		if line[0] != '<' {
			kind, content = "capacity", parseKeys(line).XML()
		}
		file := filepath.Join(dir, kind, fmt.Sprintf("line-%d.xml", i+1))
		content = strings.NewReplacer(`\n`, "\n", "DRC", "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator").Replace(content)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o750), os.WriteFile(file, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
		cases[file] = line
	}
	return cases
}

func TestSchedulerFilesReadAsInHadoop(t *testing.T) {
	skipIfShort(t)
	if hadoopVersion() < "3" {
		t.Skip("Hadoop 2 does not expose the effective capacities that this compares")
	}
	cases := quirkFiles(t)
	if corpus := os.Getenv("FAIRLEAD_CORPUS"); corpus == "" {
		t.Log("FAIRLEAD_CORPUS is unset, so only the project's own cases run")
	} else {
		for _, kind := range []string{"capacity", "fair"} {
			files, _ := filepath.Glob(filepath.Join(corpus, kind, "*.xml"))
			for _, file := range files {
				cases[file] = file
			}
		}
	}
	version, refused := hadoopVersion(), 0
	files := slices.Sorted(maps.Keys(cases))
	readings := readByHadoop(t, version, files)
	for _, file := range files {
		if why := disagreement(version, file, readings[file]); why != "" {
			t.Errorf("%s\n%s", cases[file], why)
		}
		if readings[file].refusal != "" {
			refused++
		}
	}
	t.Logf("Hadoop %s read %d files and refused %d", version, len(files)-refused, refused)
}
