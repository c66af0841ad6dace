package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// asProcess runs a command line in a copy of the test binary, which comes back here through the calling test.
func asProcess(t *testing.T, args func() []string) *exec.Cmd {
	t.Helper()
	const variable = "FAIRLEAD_TEST_ARGS"
	if line := os.Getenv(variable); line != "" {
		os.Args = strings.Split("fairlead\n"+line, "\n")
		main()
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "HADOOP_CONF_DIR=", variable+"="+strings.Join(args(), "\n"))
	return cmd
}

func TestASignalEndsACommandThatIsBusy(t *testing.T) {
	var input string
	learn := asProcess(t, func() []string {
		input = filepath.Join(t.TempDir(), "trace")
		return []string{"learn", input, "--model", input + ".json"}
	})
	if err := errors.Join(syscall.Mkfifo(input, 0o600), learn.Start()); err != nil {
		t.Fatal(err)
	}
	// Opening the pipe waits for the command to begin reading, where no context is looked at.
	pipe, err := os.OpenFile(input, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	defer time.AfterFunc(time.Minute, func() { _ = learn.Process.Kill() }).Stop()
	if err := errors.Join(learn.Process.Signal(syscall.SIGTERM), learn.Wait()); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("it ended with %v", err)
	}
}

func TestTheDaemonOutlivesTheReaderOfItsLog(t *testing.T) {
	daemon := asProcess(t, func() []string {
		return []string{"run", "--apply", "--interval", "100ms", "--rm", simulatedRM(t), "--state", t.TempDir(), "--config", tempFile(t, "policy: pf")}
	})
	var stdout strings.Builder
	daemon.Stdout = &stdout
	log, err := daemon.StderrPipe()
	if err == nil {
		err = daemon.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if strings.Contains(lines.Text(), "planned") || strings.Contains(lines.Text(), "change applied") {
			break
		}
	}
	_ = log.Close()
	_ = daemon.Process.Signal(os.Interrupt) // Wait reports a daemon that has gone already.
	if err := daemon.Wait(); err != nil || !strings.Contains(stdout.String(), "the operator's own settings") {
		t.Errorf("the daemon ended with %v, and said %q", err, stdout.String())
	}
}
