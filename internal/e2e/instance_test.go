package e2e

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-resty/resty/v2"
)

// instance is a process, usually fairlead, in the background.
type instance struct {
	t      *testing.T
	cmd    *exec.Cmd
	exited chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// launch starts fairlead, and kills it at the end of the test if it is still running.
func launch(t *testing.T, args ...string) *instance {
	t.Helper()
	return launchCommand(t, fairleadCommand(t, args...))
}

func launchCommand(t *testing.T, cmd *exec.Cmd) *instance {
	t.Helper()
	in := &instance{t: t, cmd: cmd, exited: make(chan struct{})}
	in.cmd.Stdout, in.cmd.Stderr = in, in
	if err := in.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = in.cmd.Wait() // the exit code is read from ProcessState
		close(in.exited)
	}()
	t.Cleanup(func() {
		in.kill()
		if t.Failed() {
			t.Logf("%s:\n%s", cmd, in.log())
		}
	})
	return in
}

func (in *instance) Write(data []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.output.Write(data)
}

func (in *instance) log() string {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.output.String()
}

func (in *instance) signal(sig syscall.Signal) { _ = in.cmd.Process.Signal(sig) } // it may have exited

func (in *instance) kill() {
	in.signal(syscall.SIGKILL)
	<-in.exited
}

func (in *instance) exitCode() int {
	in.t.Helper()
	select {
	case <-in.exited:
	case <-time.After(patience):
		in.t.Fatal("fairlead did not exit")
	}
	return in.cmd.ProcessState.ExitCode()
}

// exits waits for the process to end with a code, having said something.
func (in *instance) exits(code int, says string) {
	in.t.Helper()
	if got := in.exitCode(); got != code || !strings.Contains(in.log(), says) {
		in.t.Fatalf("fairlead exited with %d; want %d and %q", got, code, says)
	}
}

func (in *instance) stop(sig syscall.Signal) {
	in.t.Helper()
	in.signal(sig)
	in.exits(0, "")
}

func (in *instance) says(text string) {
	in.t.Helper()
	in.find(regexp.QuoteMeta(text))
}

// find waits for output that matches, and returns the pattern's last group.
func (in *instance) find(pattern string) string {
	in.t.Helper()
	var match []string
	until(in.t, "the output has "+pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(in.log())
		return match != nil
	})
	return match[len(match)-1]
}

func (in *instance) address() string { return in.find(`listening: url=http://(\S+)\s`) }

func (in *instance) get(path string) *resty.Response {
	in.t.Helper()
	reply, err := resty.New().SetCloseConnection(true).R().SetContext(in.t.Context()).Get("http://" + in.address() + path)
	if err != nil {
		in.t.Fatal(err)
	}
	return reply
}

// metric is 0 for a series that is absent.
func (in *instance) metric(series string) float64 {
	in.t.Helper()
	_, rest, _ := strings.Cut(in.get("/metrics").String(), "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, _ := strconv.ParseFloat(text, 64)
	return value
}

// cycles waits until n more have ended.
func (in *instance) cycles(n float64) {
	in.t.Helper()
	goal := in.metric("fairlead_cycles_total") + n
	until(in.t, "cycles pass", func() bool { return in.metric("fairlead_cycles_total") >= goal })
}

func (in *instance) ready(want bool) {
	in.t.Helper()
	until(in.t, fmt.Sprint("readiness is ", want), func() bool { return in.get("/readyz").IsSuccess() == want })
}

// firstChange repeats apply until it finds something to change. The shares of any one moment may be fair by chance,
// or because the containers that earlier steering placed have yet to end.
func firstChange(t *testing.T, apply func() *instance) (in *instance) {
	t.Helper()
	until(t, "apply finds something to change", func() bool {
		in = apply()
		return in.exitCode() != 0 || !strings.Contains(in.log(), "No changes")
	})
	return in
}
