// Package e2e runs the built fairlead binary against real Hadoop daemons.
// docs/testing.md lists the environment variables that it reads.
package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"fairlead/internal/testbed"
)

// binaryVariable names the binary under test. TestMain builds one if it is unset.
const binaryVariable = "FAIRLEAD_BINARY"

func TestMain(m *testing.M) {
	flag.Parse()
	if err := withBinary(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withBinary(m *testing.M) error {
	if !testing.Short() && os.Getenv(binaryVariable) == "" {
		dir, err := os.MkdirTemp("", "fairlead-e2e-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		binary, err := testbed.BuildFairlead(dir)
		if err != nil {
			return err
		}
		if err := os.Setenv(binaryVariable, binary); err != nil {
			return err
		}
	}
	m.Run()
	return nil
}

func hadoopVersion() string { return cmp.Or(os.Getenv("FAIRLEAD_HADOOP"), testbed.DefaultVersion) }

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a real Hadoop cluster; run without -short")
	}
}

// startCluster starts a cluster that lasts as long as the test. Only one runs at
// a time, so a second in the same test would wait for ever: use subtests.
func startCluster(t *testing.T, options testbed.Options) *testbed.Cluster {
	t.Helper()
	skipIfShort(t)
	options.Version = cmp.Or(options.Version, hadoopVersion())
	options.Progress = t.Output()
	cluster, err := testbed.Start(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			cluster.KeepFiles()
			t.Logf("the cluster's files are kept in %s\n%s", cluster.Dir, cluster.LogTail())
		}
		cluster.Close()
	})
	return cluster
}

// fairleadCommand prepares a run of the binary, which is killed if it outlasts the test.
func fairleadCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	return testbed.Fairlead(t.Context(), os.Getenv(binaryVariable), t.TempDir(), args...)
}

// runFairlead returns the standard output of a run that must succeed.
func runFairlead(t *testing.T, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := fairleadCommand(t, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("fairlead %q: %v\n%s%s", args, err, stdout, &stderr)
	}
	return string(stdout)
}

// runFairleadJSON decodes the result of a run that must succeed.
func runFairleadJSON(t *testing.T, result any, args ...string) {
	t.Helper()
	stdout := runFairlead(t, append(args, "--output", "json")...)
	if err := json.Unmarshal([]byte(stdout), result); err != nil {
		t.Fatalf("fairlead %q: %v\n%s", args, err, stdout)
	}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sure fails the test on an error: sure(f())(t).
func sure[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// tool runs a program that the test needs, and returns what it printed.
func tool(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		t.Fatalf("this test needs %s; .ci/run names its package", program)
	} else if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, output)
	}
	return string(output)
}
