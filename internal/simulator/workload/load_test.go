package workload_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"fairlead/internal/amount"
	"fairlead/internal/must"
	"fairlead/internal/simulator"
	"fairlead/internal/simulator/workload"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func read(t *testing.T, text string, changes workload.WhatIf) *workload.Scenario {
	t.Helper()
	s, err := workload.Read("input", strings.NewReader(text), changes)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// outline has a line for each group of nodes and each job.
func outline(s *workload.Scenario) (lines []string) {
	for _, g := range s.Cluster.Nodes {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d x %s %s", g.Count, amount.Describe(g.Size), g.Label)))
	}
	for _, job := range s.Config(1).Jobs {
		line := fmt.Sprintf("%s at %v, master %d MB", job.Queue, job.Submit, job.Master.MemoryMB)
		for _, t := range job.Tasks {
			lengths := fmt.Sprint(t.Durations)
			if t.Durations == nil {
				lengths = fmt.Sprint(t.Shortest)
			}
			line += fmt.Sprintf("; stage %d: %d x %s for %s", t.Stage, t.Count, amount.Describe(t.Size), lengths)
		}
		lines = append(lines, line)
	}
	return lines
}

func formats() map[string][]string {
	const sort = "root.sort at 0s, master 2048 MB; stage 0: 2 x 1 GiB, 1 vcore for [3s 4s]; stage 1: 3 x 1 GiB, 2 vcores for 7s"
	return map[string][]string{
		"sls.json": {"3 x 10 GiB, 10 vcores", sort, sort, "root.scan at 1m0s, master 1024 MB; stage 0: 1 x 1 GiB, 1 vcore for [1s]"},
		"rumen.json": {
			"2 x 10 GiB, 10 vcores",
			"root.sort at 0s, master 1024 MB; stage 0: 1 x 2 GiB, 1 vcore for [5s]; stage 1: 1 x 1 GiB, 1 vcore for [2s]",
		},
		"swim.tsv": {
			"2 x 64 GiB, 16 vcores",
			"root.small at 0s, master 2048 MB; stage 0: 1 x 2 GiB, 1 vcore for 3.750134109s",
			"root.medium at 1m0s, master 2048 MB; stage 0: 4 x 2 GiB, 1 vcore for 15.75s; stage 1: 2 x 6 GiB, 1 vcore for 1m39.75s",
			"root.small at 1m5s, master 2048 MB; stage 0: 1 x 2 GiB, 1 vcore for 3.75s",
		},
		"pods.csv": {
			"2 x 768 GiB, 96 vcores, 8 yarn.io/gpu",
			"root.ls at 0s, master 0 MB; stage 0: 1 x 8 GiB, 4 vcores, 1 yarn.io/gpu for 4m0s",
			"root.be at 30s, master 0 MB; stage 0: 1 x 1 vcore for 20s",
		},
		"scenario.yaml": nil, "problem.json": nil, "synth.json": nil,
	}
}

func TestFormatsAsPeopleSaveThem(t *testing.T) {
	for name, want := range formats() {
		clean := sample(t, name)
		if got := outline(read(t, clean, workload.WhatIf{})); want == nil {
			want = got
		}
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		if _, packErr := packer.Write([]byte(clean)); err != nil || packErr != nil || packer.Close() != nil {
			t.Fatal(err, packErr)
		}
		variants := map[string]string{
			"clean": clean, "BOM": "\ufeff" + clean, "UTF-16": wide, "gzip": packed.String(),
			"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "blank lines": "\n" + strings.ReplaceAll(clean, "\n", "\n\n"),
		}
		if strings.HasSuffix(name, "sv") {
			variants["title"], variants["capitals"] = "Exported on Monday\n"+clean, strings.ToUpper(clean)
			variants["semicolons"] = strings.NewReplacer(",", ";", "\t", ";").Replace(clean) + ";;;\n"
			variants["total"] = clean + "Total\n"
			variants["CR"] = strings.ReplaceAll(clean, "\n", "\r")
		}
		for variant, text := range variants {
			t.Run(name+"/"+variant, func(t *testing.T) {
				if diff := cmp.Diff(want, outline(read(t, text, workload.WhatIf{}))); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

func TestScenarioFile(t *testing.T) {
	s := read(t, sample(t, "scenario.yaml"), workload.WhatIf{})
	jobs, settings := s.Config(1).Jobs, s.Cluster.Settings
	if len(jobs) != 5 || jobs[3].Submit != 15*time.Minute || jobs[0].Master.MemoryMB != 512 || jobs[0].Tasks[1].Longest != 2*time.Minute {
		t.Errorf("jobs: %+v", jobs)
	}
	if day := jobs[4]; day.Stop != 15*time.Minute || day.Tasks[0].Count != simulator.Endless || day.Tasks[0].Parallel != 10 {
		t.Errorf("day: %+v", day)
	}
	if settings["root.night.capacity"] != "75" || settings["root.day.maximum-capacity"] != "60" {
		t.Errorf("settings: %v", settings)
	}
}

func TestRandomArrivalsFollowTheSeed(t *testing.T) {
	s := read(t, strings.Replace(sample(t, "scenario.yaml"), "every: 5m", "mean_gap: 1s", 1), workload.WhatIf{})
	one, two := s.Config(1).Jobs, s.Config(2).Jobs
	if len(one) < 1100 || len(one) > 1300 || !cmp.Equal(one, s.Config(1).Jobs) || cmp.Equal(one, two) {
		t.Errorf("%d and %d jobs in 1200 s", len(one), len(two))
	}
}

func TestSyntheticWorkload(t *testing.T) {
	text := sample(t, "synth.json")
	for _, job := range read(t, text, workload.WhatIf{}).Config(1).Jobs {
		if job.Queue != "root.sort" || job.Submit > 30*time.Second || job.Tasks[0].Count != 3 || job.Tasks[1].Size.MemoryMB != 3072 ||
			job.Tasks[1].Stage != 1 || job.Tasks[1].Durations[0] != 8*time.Second {
			t.Errorf("%+v", job)
		}
	}
	streams := strings.NewReplacer(`"workload_weight": 1`, `"workload_weight": 0`, `"workload_weight": 0`, `"workload_weight": 1`).Replace(text)
	if job := read(t, streams, workload.WhatIf{}).Config(1).Jobs[0]; job.Queue != "root.feed" || job.Stop != 20*time.Second {
		t.Errorf("a stream ends with its job's duration: %+v", job)
	}
}

func TestSyntheticNumbersMayBeQuoted(t *testing.T) {
	plain := sample(t, "synth.json")
	quoted := regexp.MustCompile(`: (\d+)\b([^.])`).ReplaceAllString(plain, `: "$1.0"$2`)
	if diff := cmp.Diff(outline(read(t, plain, workload.WhatIf{})), outline(read(t, quoted, workload.WhatIf{}))); diff != "" || quoted == plain {
		t.Errorf("%s\n%s", quoted, diff)
	}
}

func TestRecordingWithSortedKeys(t *testing.T) {
	original := sample(t, "../../recording/testdata/version1.jsonl")
	var sorted []byte
	for line := range strings.Lines(original) {
		var frame map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &frame); err != nil {
			t.Fatal(err)
		}
		sorted = append(sorted, must.Get(json.MarshalIndent(frame, "", "  "))...)
	}
	if diff := cmp.Diff(outline(read(t, original, workload.WhatIf{})), outline(read(t, string(sorted), workload.WhatIf{}))); diff != "" {
		t.Error(diff)
	}
}

func TestBadInputNamesTheCause(t *testing.T) {
	edit := func(name, from, to string) string { return strings.Replace(sample(t, name), from, to, 1) }
	for want, text := range map[string]string{
		"it is empty":                     " \n",
		"this is not a scenario":          "hello\n",
		"save it as UTF-8":                "n\x00o\x00",
		"give this file to --nodes":       sample(t, "nodes.csv"),
		"(list of nodes)":                 sample(t, "topology.json"),
		"jobs[0].evry: unknown key":       edit("scenario.yaml", "every", "evry"),
		`"20" is not a duration`:          edit("scenario.yaml", "20m", "20"),
		"version 2":                       edit("scenario.yaml", "version: 1", "version: 2"),
		"jobs[0] repeats for ever":        edit("scenario.yaml", "duration: 20m", ""),
		"jobs[1]: stop is not after":      edit("scenario.yaml", "stop: 15m", "stop: 1m"),
		"nodes[0].capacity: vcores is 1.": edit("scenario.yaml", "vcores: 16", "vcores: 1.5"),
		"root.nigt, which queues":         edit("scenario.yaml", "queue: night", "queue: nigt"),
		"the limit is 1000000":            strings.Replace(edit("scenario.yaml", "every: 5m", "every: 1ms"), "20m", "20h", 1),
		"object 2: the file ends":         sample(t, "sls.json")[:120],
		"object 3: a task needs":          edit("sls.json", `"container.duration.ms": 1000,`, ""),
		`job.count is "two"`:              edit("sls.json", `"2"`, `"two"`),
		`line 3: cpu_milli is "1,000"`:    edit("pods.csv", "pod-b,1000", `pod-b,"1,000"`),
		"lacks the column deletion_time":  edit("pods.csv", "deletion_time", "gone"),
		`cpu_milli is "3.500"`:            edit("pods.csv", "3500", "3.500"),
		`line 1: submit time is "n/a"`:    edit("swim.tsv", "10", "n/a"),
		"cannot name a queue":             edit("sls.json", "sort", "a,b"),
		"line 2: 5 columns":               edit("swim.tsv", "\t60", ""),
		`scheduler is "fifo"`:             edit("scenario.yaml", "version: 1", "scheduler: fifo"),
		`label "gup", which labels`:       edit("scenario.yaml", "every: 5m", "label: gup"),
		`"n/a" is not a number`:           edit("synth.json", `"workload_weight": 1`, `"workload_weight": "n/a"`),
		`job.count is "1.024"`:            edit("sls.json", `"2"`, "1.024"),
		"has no work":                     strings.SplitAfter(sample(t, "pods.csv"), "\n")[0],
	} {
		if _, err := workload.Read("input", strings.NewReader(text), workload.WhatIf{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestPublicTracesRunToTheEnd(t *testing.T) {
	corpus := os.Getenv("FAIRLEAD_CORPUS")
	if corpus == "" {
		t.Skip("FAIRLEAD_CORPUS is not set")
	}
	for name, jobs := range map[string]int{
		"sls-jobs.json": 2, "sls-dag-jobs.json": 2, "sls-rumen-2jobs.json": 2, "sls-synth.json": 10, "sls-synth-generic.json": 10,
		"sls-synth-stream.json": 5, "swim-fb2009.tsv": 5894, "alibaba-gpu2023-pods.csv": 8152,
	} {
		s, err := workload.Load(filepath.Join(corpus, "traces", name), workload.WhatIf{})
		if err != nil {
			t.Fatal(err)
		}
		cluster, err := simulator.New(s.Config(1))
		if err != nil {
			t.Fatal(err)
		}
		cluster.Advance(workload.MaxTime)
		ran := 0
		for _, job := range cluster.Outcomes() {
			if job.Ran && job.State != simulator.Failed {
				ran++
			}
		}
		if ran != jobs || !cluster.Done() {
			t.Errorf("%s: %d of %d jobs ran, and done is %v", name, ran, jobs, cluster.Done())
		}
	}
}

// FuzzRead checks that whatever is accepted can be simulated.
func FuzzRead(f *testing.F) {
	for name := range formats() {
		f.Add(sample(f, name))
	}
	f.Add(recorded(f))
	f.Fuzz(func(t *testing.T, text string) {
		s, err := workload.Read("input", strings.NewReader(text), workload.WhatIf{})
		if err != nil {
			return
		}
		cluster, err := simulator.New(s.Config(2))
		if err != nil {
			t.Fatal(err)
		}
		cluster.Advance(5 * time.Second)
		cluster.Snapshot()
	})
}

func FuzzNodes(f *testing.F) {
	f.Add(sample(f, "nodes.csv"), "3:vcores=4,memory=8")
	f.Add(sample(f, "topology.json"), "1:shape2")
	trace, path := sample(f, "sls.json"), filepath.Join(f.TempDir(), "nodes")
	f.Fuzz(func(t *testing.T, nodes, spec string) {
		if err := os.WriteFile(path, []byte(nodes), 0o600); err != nil {
			t.Fatal(err)
		}
		s, err := workload.Read("input", strings.NewReader(trace), workload.WhatIf{Nodes: []string{path}, AddNodes: []string{spec}})
		if err == nil && len(s.Cluster.Nodes) == 0 {
			t.Error("accepted without nodes")
		}
	})
}

func TestAProblemInFlowStyle(t *testing.T) {
	s := read(t, "{nodes: [{name: n, capacity: {vcores: 4, memory: 4}}], queues: [{name: q, task: {vcores: 1, memory: 1}}]}", workload.WhatIf{})
	if s.Kind != "problem" {
		t.Errorf("it was read as a %s", s.Kind)
	}
}
