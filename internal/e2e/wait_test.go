package e2e

import (
	"fmt"
	"testing"
	"time"
)

// patience outlasts an HDFS lease, and a busy machine. Only a failing test ever spends it.
const patience = 2 * time.Minute

// eventually repeats check until it returns nil, and fails with its last error.
func eventually(t *testing.T, timeout time.Duration, check func() error) {
	t.Helper()
	deadline := time.Now().Add(timeout)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("after %v: %v", timeout, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	eventually(t, patience, func() error {
		if !holds() {
			return fmt.Errorf("still waiting until %s", what)
		}
		return nil
	})
}

// timed runs an experiment against the clock. A machine that stalls can spoil any one run, but a broken promise
// spoils all three.
func timed(t *testing.T, experiment func() error) {
	t.Helper()
	for run := 1; ; run++ {
		err := experiment()
		if err == nil {
			return
		}
		if t.Logf("run %d: %v", run, err); run == 3 {
			t.FailNow()
		}
	}
}
