package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAReportReplacesNeitherAnInputNorALink(t *testing.T) {
	saved, link := savedCluster(t, 2, 4), filepath.Join(t.TempDir(), "stdout")
	if err := os.Symlink(saved, link); err != nil {
		t.Fatal(err)
	}
	for _, command := range [][]string{
		{"simulate", saved, "--seeds", "1", "--policy", "none", "--duration", "1m"},
		{"workflow", "plan", tempFile(t, smallWorkflow), "--snapshot", saved},
	} {
		for target, want := range map[string]string{saved: "is also an input", link: "is not a regular file"} {
			if _, stderr, code := fairlead(t, append(command, "--html", target)...); code != 1 || !strings.Contains(stderr, want) {
				t.Errorf("%s to %s: code %d, %s", command[0], target, code, stderr)
			}
		}
	}
	if _, stderr, code := fairlead(t, "plan", link); code != 0 {
		t.Errorf("the snapshot was harmed: %s", stderr)
	}
}
