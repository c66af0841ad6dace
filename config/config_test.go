package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"fairlead/internal/connect"
	"fairlead/internal/planner"
	"fairlead/internal/strict"
	"fairlead/policy"
	"fairlead/queues"
)

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("fairlead.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func diffOptions(t *testing.T, want planner.Options, c *Config) {
	t.Helper()
	if diff := cmp.Diff(want, c.Options(time.Unix(0, 0), false), cmpopts.EquateEmpty(), cmpopts.EquateApprox(0, 1e-12)); diff != "" {
		t.Error(diff)
	}
}

func TestAnEmptyFileMeansTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing\n", "---\n", "queues:\nwindows:\n"} {
		diffOptions(t, planner.Defaults(planner.DefaultInterval), parse(t, text))
	}
}

func TestVersion1Sample(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	want := planner.Options{
		Policy: policy.MaxMin, Resource: "vcores", Interval: time.Minute, Smoothing: 2 * time.Minute,
		DeadBand: 0.05, MaxStep: 0.1, AllowPreemption: true, HistoryHalfLife: day, HistoryBound: 3, HintsTTL: planner.DefaultHintsTTL,
		Queues: map[string]planner.QueueOptions{
			"root.etl":      {Entitlement: new(0.4), Minimum: 0.05},
			"root.research": {Policy: policy.PF},
			"root.ops":      {Exclude: true},
		},
	}
	for name, text := range map[string]string{
		"as is":        string(sample),
		"from Windows": "\ufeff" + strings.ReplaceAll(string(sample), "\n", "\r\n"),
		"in markers":   "---\n" + string(sample) + "---\n",
	} {
		t.Run(name, func(t *testing.T) { diffOptions(t, want, parse(t, text)) })
	}
}

func TestRetiredKeysAreIgnoredAndListed(t *testing.T) {
	c, err := Load("testdata/init-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	diffOptions(t, planner.Defaults(planner.DefaultInterval), c)
	if diff := cmp.Diff([]string{"pools", "guards.max_moves"}, c.Retired); diff != "" {
		t.Error(diff)
	}
	if _, err := Parse("fairlead.yaml", []byte("{max_moves: 5%, guards: {pools: 1}}")); err == nil {
		t.Error("retired keys were accepted where they never belonged")
	}
}

func TestEveryFaultIsReportedWithItsLine(t *testing.T) {
	// Each line that ends in a comment must get a fault that holds the comment's text, and no other line may.
	const text = `version: 2  # reads version 1
polcy: pf  # unknown key
policy: fastest  # unknown policy
interval: 15  # not a duration
cron: TZ=UTC  # give that as timezone
journal_mib: 1.5  # not a whole number
forecast: {enabled: perhaps}  # not true or false
guards: 3  # expected lines
connection:  # go together
  tls: {cert: me.pem}
queues:
  etl: {exclude: true}  # full path
  root.a: {entitlement: 70}  # write it as 70%
  root.p.x: {entitlement: 70%}  # add up to 110%
  root.p.y: {entitlement: 0.4}  # add up to 110%
  root.a: {}  # already set on line 13
  root.b: {entitlement: 5%, exclude: true}  # excluded queue
windows:
  - name: night  # needs a timezone
    days: [mon, funday]  # not a day
    from: "25:00"  # not a time
    to: "06:00"
    freeze: true
  - name: night  # another window
    timezone: Mars/Olympus  # not a time zone
    from: 2027-01-02
    to: 2027-01-01  # must be after from
    policy: pf
  - {name: idle, timezone: UTC, from: "01:00", to: "02:00"}  # something to do
  - {name: open, timezone: UTC, from: "01:00", to: , freeze: true}  # needs from and to
---  # second YAML document
policy: pf
`
	_, err := Parse("fairlead.yaml", []byte(text))
	faults, _ := errors.AsType[strict.Faults](err)
	got := map[int]string{}
	for _, fault := range faults {
		got[fault.Line] += fault.Message
	}
	for i, line := range strings.Split(text, "\n") {
		if _, want, faulty := strings.Cut(line, "  # "); !strings.Contains(got[i+1], want) || !faulty && got[i+1] != "" {
			t.Errorf("line %d, %s: got %q", i+1, line, got[i+1])
		}
	}
}

func TestRefusals(t *testing.T) {
	var aliases strings.Builder
	aliases.WriteString("queues: &q\n")
	for i := range 2000 {
		fmt.Fprintf(&aliases, "  root.q%d: {}\n", i)
	}
	aliases.WriteString("windows:\n" + strings.Repeat("  - {queues: *q}\n", 2000))
	for text, want := range map[string]string{
		`cron: "0 0 30 2 *"`:                      "never comes",
		"cron: '@hourly'\ninterval: 1m":           "not both",
		"queues:\n\troot.a: {}":                   "line 2",
		"guards: {dead_band: .nan}":               "not a share",
		"policy: ''":                              "unknown policy",
		strings.Repeat("#", strict.MaxFileSize+1): "limit of 4 MiB",
		aliases.String():                          "limit of 200000 entries",
	} {
		if _, err := Parse("fairlead.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %.300v, want %q", text, err, want)
		}
	}
}

func TestRelativeStateIsBesideTheFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f.yaml"), []byte("state: kept"), 0o600); err != nil {
		t.Fatal(err)
	}
	if c, err := Load(filepath.Join(dir, "f.yaml")); err != nil || c.State != filepath.Join(dir, "kept") {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestStarterChangesNothingUntilUncommented(t *testing.T) {
	const odd = "root.a\npolicy: pf #"
	connection := connect.Options{RM: []string{"http://localhost:8088"}, Timeout: time.Minute}
	text, err := Starter(connection, "", []planner.QueuePlan{{Name: odd, Entitlement: 0.5}})
	if err != nil {
		t.Fatal(err)
	}
	c := parse(t, text)
	diffOptions(t, planner.Defaults(planner.DefaultInterval), c)
	if diff := cmp.Diff(connection, c.Connection); diff != "" {
		t.Error(diff)
	}
	c = parse(t, regexp.MustCompile(`(?m)^( *)# ("|  |[a-z_]+:)`).ReplaceAllString(text, "$1$2"))
	if _, listed := c.Queues[odd]; !listed || len(c.Windows) != 2 {
		t.Errorf("uncommented, it has queues %v and %d windows", c.Queues, len(c.Windows))
	}
}

func TestExamplesInTheManual(t *testing.T) {
	page, err := os.ReadFile("../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("no examples found")
	}
	for _, example := range examples {
		parse(t, string(example[1]))
	}
}

func FuzzParse(f *testing.F) {
	f.Add(nights)
	f.Add("cron: '*/5 * * * *'\nconnection: {rm: localhost}\nwindows: &w [{queues: *w}]")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := Parse("fairlead.yaml", []byte(text))
		if err != nil {
			return
		}
		now := time.Date(2027, 3, 1, 23, 0, 0, 0, time.UTC)
		totals := map[string]float64{}
		for path, q := range c.Options(now, true).Queues {
			if q.Entitlement != nil {
				if totals[queues.ParentPath(path)] += *q.Entitlement; totals[queues.ParentPath(path)] > 1+1e-6 {
					t.Errorf("more than all of %s is given away", queues.ParentPath(path))
				}
			}
		}
		if next := c.NextCycle(now); !next.After(now) {
			t.Errorf("the next cycle is at %s", next)
		}
	})
}
