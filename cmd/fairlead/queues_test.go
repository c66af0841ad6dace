package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fairlead/internal/report"

	"github.com/google/go-cmp/cmp"
)

func TestQueuesShowsTheOperatorsEntitlements(t *testing.T) {
	for file, want := range map[string]map[string]float64{
		"capacity-steered-v1.xml": {"root": 1, "root.etl": 0.6, "root.adhoc": 0.4},
		"fair-steered-v1.xml":     {"root": 1, "root.etl": 0.75, "root.adhoc": 0.25},
	} {
		stdout, stderr, _ := fairlead(t, "queues", "../../internal/store/testdata/"+file, "--output", "json")
		var listing report.QueueListing
		if err := json.Unmarshal([]byte(stdout), &listing); err != nil {
			t.Fatal(err, stderr)
		}
		got := map[string]float64{}
		for _, row := range listing.Queues {
			got[row.Name] = row.Entitlement
		}
		if diff := cmp.Diff(want, got); diff != "" || listing.Queues[1].Steered == nil {
			t.Errorf("%s: %s\n%s", file, diff, stdout)
		}
	}
}

func TestQueuesRefusesWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"<configuration/>": "is not a scheduler's file",
		"<allocations>\n<queue name='a'><weight>1,5</weight></queue></allocations>": `:2: <weight>: "1,5" is not a number`,
		"<allocations>" + strings.Repeat("<queue name='a'>", 200):                   "nested deeper than the limit",
		"<!DOCTYPE allocations><allocations/>":                                      "DOCTYPE",
		"":                                                                          "holds no XML element",
	} {
		path := filepath.Join(t.TempDir(), "scheduler.xml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if stdout, stderr, code := fairlead(t, "queues", path); code != 1 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%.40q: code %d, stderr %q", text, code, stderr)
		}
	}
}
