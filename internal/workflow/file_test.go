package workflow

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"fairlead/yarnclient"
)

func parse(t testing.TB, text string) *Workflow {
	t.Helper()
	w, err := Parse("flow.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestParseFillsInDefaultsAndSortsJobs(t *testing.T) {
	const text = `queues: [etl, root.spare]
jobs:
  Load: {after: FETCH, runtime: 5m, runtimes: {spare: 9m}, reserve: 0s}
  fetch: {runtime: 1m, input: 1.5 GB, memory: 8g, vcores: 4, queues: root.etl}
`
	want := &Workflow{Name: "flow", Stringency: 1, Jobs: []Job{
		{Name: "fetch", Options: []Option{{"root.etl", time.Minute}}, Transfer: 15360 * time.Millisecond, Size: yarnclient.Resources{VCores: 4, MemoryMB: 8192}},
		{
			Name: "load", After: []int{0}, Options: []Option{{"root.etl", 5 * time.Minute}, {"root.spare", 9 * time.Minute}},
			Size: yarnclient.Resources{VCores: 1, MemoryMB: 1024}, Reserved: true,
		},
	}}
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "---\n" + text + "---\n"} {
		if diff := cmp.Diff(want, parse(t, saved)); diff != "" {
			t.Errorf("%q: %s", saved, diff)
		}
	}
}

func TestParseNamesTheFault(t *testing.T) {
	var many strings.Builder
	for i := range maxJobs + 1 {
		fmt.Fprintf(&many, "  j%d: {runtime: 1m}\n", i)
	}
	for jobs, want := range map[string]string{
		"  a: {runtime: 1m, after: ghost}": `flow.yaml:3: jobs.a.after[0]: there is no job "ghost"`,
		"  a: {runtime: 1m, after: a}":     "cycle: a after a",
		"  in: {runtime: 1m, after: a}\n  a: {runtime: 1m, after: b}\n  b: {runtime: 1m, after: a}": "cycle: a after b after a",
		"  a: {runtime: 1m}\n  A: {runtime: 1m}":                                                    `jobs.A: is the same name as "a"`,
		"  a: {runtime: 1m}\n  a: {runtime: 1m}":                                                    "already set on line 3",
		"  a: {runtime: 20}":                                                                        `jobs.a.runtime: "20" is not a duration`,
		"  a:":                                                                                      "jobs.a: needs a runtime",
		"  a: {runtime: 9000h}":                                                                     "over 30 days",
		"  a: {runtime: 1m, memory: 4096}":                                                          `"4096" is not a size`,
		"  a: {runtime: 1m, input: \"1,5GB\"}":                                                      `"1,5GB" is not a size`,
		"  a: {runtime: 1m, needs: b}":                                                              "jobs.a.needs: unknown key",
		"  a: {runtime: 1m, runtimes: {x: 1m}}":                                                     "jobs.a.runtimes.x: is not among the job's queues",
		"  a b: {runtime: 1m}":                                                                      "cannot stand in a tag",
		"  a: {runtime: 1m}\nstringency: .nan":                                                      `stringency: ".nan" is not a number`,
		"  a: {runtime: 1m}\nversion: 2":                                                            "reads version 1",
		"":                                                                                          "at least one job",
		many.String():                                                                               "limit of 2000",
	} {
		if _, err := Parse("flow.yaml", []byte("queues: etl\njobs:\n"+jobs)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", jobs, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	sample, err := os.ReadFile("../../docs/examples/nightly.yaml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Add([]byte("queues: q\njobs: {a: &x {runtime: 720h, vcores: 99999}, b: *x, c: {after: [a, b], runtime: 1ns}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if w, err := Parse("flow.yaml", data); err == nil {
			checkSchedule(t, w, yarnclient.Resources{VCores: 16, MemoryMB: 1 << 16})
		}
	})
}
