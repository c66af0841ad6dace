package problem

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"fairlead/policy"
)

const clean = `policy: pf
nodes:
  - {name: big, count: 10, capacity: {vcores: 32, memory: 128}}
queues:
  - {name: ml, max_share: 0.5, policy: residual}
  - {name: ml.a/😀, weight: 2, task: {vcores: 1, memory: 8}, min_tasks: 1, max_tasks: 100}
  - {name: web, task: {vcores: 1}}
`

const asJSON = "{\n\t\"version\": 1, \"policy\":\"pf\",\n\t" + `"nodes":[{"name":"big","count":1e1,"capacity":{"vcores":32,"memory":128.0}}],
	"queues":[{"name":"ml","max_share":0.5,"policy":"residual"},
		{"name":"ml.a\/\ud83d\ude00","weight":2,"task":{"vcores":1,"memory":8},"min_tasks":1,"max_tasks":100},
		{"name":"web","task":{"vcores":1},"max_tasks":null}]}`

func inUTF16(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func TestEverySpellingGivesTheSameProblem(t *testing.T) {
	want := policy.Problem{
		Policy:    policy.PF,
		Resources: []string{"memory", "vcores"},
		Shapes:    []policy.Shape{{Name: "big", Count: 10, Capacity: []float64{128, 32}}},
		Queues: []policy.Queue{
			{Name: "ml", Weight: 1, MaxTasks: policy.Unbounded, MaxShare: 0.5, Policy: policy.Residual},
			{Name: "ml.a/😀", Weight: 2, Task: []float64{8, 1}, MinTasks: 1, MaxTasks: 100},
			{Name: "web", Weight: 1, Task: []float64{0, 1}, MaxTasks: policy.Unbounded},
		},
	}
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"YAML":             clean,
		"JSON":             asJSON,
		"JSON with a BOM":  "\ufeff" + asJSON,
		"BOM and CRLF":     "\ufeff" + replace("\n", "\r\n"),
		"UTF-16":           inUTF16(clean),
		"document markers": "---\n" + clean + "---\n",
		"letter case":      replace("nodes", "Nodes", "pf", "PF", "{vcores: 1}", "{VCores: 1}"),
		"odd numbers":      replace("count: 10", "count: 010", "weight: 2", `weight: " 2"`),
		"merge keys":       replace("capacity: {", "capacity: &node {", "{vcores: 1}", "{<<: [{memory: 0}, *node], vcores: 1}"),
	} {
		got, err := Parse([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestFaultsNameTheField(t *testing.T) {
	var resources, keys, sizes string
	for i := range MaxRows / 2 {
		sizes += fmt.Sprintf("  - capacity: {vcores: %d}\n", i)
	}
	for i := range 4 * MaxResources {
		if keys += fmt.Sprintf("k%d: 1, ", i); i < MaxResources-2 {
			resources = keys
		}
	}
	tests := []struct{ from, to, want string }{
		{clean, "", "the file is empty"},
		{clean, "[1]", "line 1: file: expected lines"},
		{clean, "{", "not valid JSON or YAML"},
		{clean, clean + "---\n" + clean, "a second YAML document"},
		{clean, "nodes: []", "queues: missing"},
		{clean, strings.Repeat("[", 1e5), "not valid JSON or YAML"},
		{clean, strings.Repeat(" ", MaxBytes+1), "larger than the limit"},
		{clean, "queues: [{}]\nnodes: [" + strings.Repeat("{},", MaxShapes+1) + "]", "nodes: has 20001 entries"},
		{"queues:", sizes + "queues:", "nodes: 751 different capacities times 2 resources"},
		{clean, "nodes: [{}]\nqueues: [" + strings.Repeat("{},", MaxQueues+1) + "]", "queues: has 100001 entries"},
		{clean, "{" + strings.Repeat("a,", MaxEntries) + "}", "limit of 2000000 entries"},
		{"count: 10", "count: 1.000", `"1.000" is not a whole number`},
		{"{vcores: 1}", "{vcores: 1, VCores: 2}", `queues[2].task: "vcores" is given twice`},
		{"queues:", "  -\nqueues:", "line 4: nodes[1]: has no value"},
		{"policy: pf", "version: 2", "version: is 2"},
		{"policy: pf", "policy: fifo", `line 1: policy: unknown policy "fifo"`},
		{"policy: pf", "resource: gpu", `resource: "gpu" is not one of`},
		{"count: 10", "count: null", "line 3: nodes[0].count: has no value"},
		{"count: 10", "count: 1.5", "line 3: nodes[0].count: \"1.5\" is not a whole number"},
		{"queues:", "  - {name: big, capacity: {}}\nqueues:", "nodes[1].name"},
		{"128", "128GB", `nodes[0].capacity.memory: "128GB" is not a number`},
		{"128", "1,280", `nodes[0].capacity.memory: "1,280" has a comma`},
		{"128", ".nan", "nodes[0].capacity.memory"},
		{"128", "1e300", `nodes[0].capacity["memory"]: 1e+300 is out of range`},
		{"{vcores: 1}", "{" + resources + "gpu: 1}", "over the limit of 16 resources"},
		{"vcores: 32", keys + "vcores: 32", "has 66 entries, over the limit of 16"},
		{"capacity: {", "capacity: &loop {<<: *loop, ", "nested deeper than the limit"},
		{"weight: 2", "wieght: 2", "line 6: queues[1].wieght: unknown key"},
		{"weight: 2", `"\e[2J": 2`, `queues[1].\x1b[2J: unknown key`},
		{"weight: 2", "weight: -2", "queues[1].weight: -2 is negative"},
		{"weight: 2", "weight: 2, weight: 3", "queues[1].weight: already set on line 6"},
		{"weight: 2", "weight: 2, Weight: 3", "queues[1].Weight: already set on line 6"},
		{"weight: 2", "policy: pf", "queues[1].policy: only a parent"},
		{"max_share: 0.5", "max_share: 50", "queues[0].max_share: expected a fraction"},
		{"max_share: 0.5", "max_tasks: 5", "queues[0]: min_tasks and max_tasks need a task"},
		{"{vcores: 1}", "{vcores: 0}", "queues[2].task: must need some resource"},
		{", task: {vcores: 1}", "", "queues[2].task: missing"},
		{"name: web, ", "", "queues[2].name: missing"},
		{"name: web", "name: ml", "queues[2].name"},
	}
	for _, tt := range tests {
		if _, err := Parse([]byte(strings.Replace(clean, tt.from, tt.to, 1))); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%.60q: got %v, want %q", tt.to, err, tt.want)
		}
	}
}

// Each file in testdata/peers holds a problem, and the tasks that HiGHS (drfh) and Clarabel (pf)
// give its queues when handed the whole queues-by-shapes program.
func TestAgreesWithGeneralSolvers(t *testing.T) {
	paths, err := filepath.Glob("testdata/peers/*.json")
	if err != nil || len(paths) == 0 {
		t.Fatal("no fixtures", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			p, answers := readFixture(t, path)
			for name, tolerance := range map[policy.Name]float64{policy.DRFH: 1e-5, policy.PF: 1e-3} {
				p.Policy = name
				a, err := policy.Solve(p)
				if err != nil {
					t.Fatal(err)
				}
				for i, got := range a.Queues {
					if want := answers[name][i]; math.Abs(got.Tasks-want) > tolerance*want {
						t.Errorf("%s: %s runs %v tasks, want %v", name, got.Name, got.Tasks, want)
					}
				}
			}
		})
	}
}

func readFixture(t *testing.T, path string) (policy.Problem, map[policy.Name][]float64) {
	t.Helper()
	var fixture struct {
		Problem json.RawMessage
		Tasks   map[policy.Name][]float64
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &fixture)
	}
	if err != nil {
		t.Fatal(err)
	}
	p, err := Parse(fixture.Problem)
	if err != nil {
		t.Fatal(err)
	}
	return p, fixture.Tasks
}

// Whatever parses must solve under every policy, to numbers that JSON can hold.
func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte(asJSON))
	f.Add([]byte("nodes: [{capacity: &a {c: 5, m: 1e12}}, {capacity: {c: 11, m: 1e-3}}]\nqueues: [{name: a.b, task: *a, min_tasks: 3}, {name: c, weight: 0, task: {c: 1}}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Parse(data)
		if err != nil {
			return
		}
		c, err := policy.Compare(p)
		if err == nil {
			_, err = json.Marshal(c)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}
