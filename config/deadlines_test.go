package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWorkflowsAreReadFromBesideTheFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "nightly.yaml"), []byte("queues: a\njobs: {load: {runtime: 1m}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "fairlead.yaml")
	if c, err := Parse(path, []byte("deadlines: {workflows: nightly.yaml}")); err != nil || c.Deadlines.Options().Workflows[0].Name != "nightly" {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"workflows: [nightly.yaml, nightly.yaml]": `another workflow is named "nightly"`,
		"workflows: absent.yaml":                  "deadlines.workflows[0]: open",
		"users: []":                               "lists nobody",
		"patience: 0s":                            "must be above 0",
	} {
		if _, err := Parse(path, []byte("deadlines: {"+text+"}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
