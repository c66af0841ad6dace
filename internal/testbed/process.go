package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// watchdog runs a command beside a subshell that waits for descriptor 3 to close,
// as it does however the parent ends, and then kills the process group.
// Containers have groups of their own, which their NodeManager lists in pid files.
const watchdog = `(
	trap '' HUP
	read -r _ <&3
	kill -s STOP $$
	for file in "$0"/local/nmPrivate/*/*/*.pid; do kill -s KILL -- "-$(cat "$file")"; done
	kill -s KILL 0
) >/dev/null 2>&1 &
exec "$@" 3<&-`

const (
	startTimeout = 3 * time.Minute
	tailLines    = 25
)

// process is a daemon that cannot outlive this program.
type process struct {
	name     string
	log      string
	lifeline *os.File
	exited   chan struct{}
	// failure is how it ended, once exited is closed.
	failure error
}

// spawn starts argv with its output appended to logs/NAME.log. prepare, if not
// nil, may redirect the standard streams.
func (c *Cluster) spawn(name string, argv []string, prepare func(*exec.Cmd)) (*process, error) {
	p := &process{name: name, log: c.path("logs", name+".log"), exited: make(chan struct{})}
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	p.lifeline = lifeline

	cmd := exec.Command("sh", append([]string{"-c", watchdog, c.path(name)}, argv...)...) //nolint:noctx // The lifeline ends it.
	cmd.Dir = c.Dir
	cmd.Stdout, cmd.Stderr = log, log
	cmd.ExtraFiles = []*os.File{watched}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if prepare != nil {
		prepare(cmd)
	}
	if err := cmd.Start(); err != nil {
		_ = lifeline.Close()
		return nil, fmt.Errorf("start %s: %w", name, err)
	}
	go func() {
		p.failure = cmd.Wait()
		close(p.exited)
	}()
	c.processes = append(c.processes, p)
	return p, nil
}

// kill ends the process with SIGKILL and waits for it.
func (p *process) kill() {
	_ = p.lifeline.Close()
	<-p.exited
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// await polls ready until it holds, and gives up at once if the process exits.
func (p *process) await(ctx context.Context, ready func(context.Context) bool) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !ready(ctx) {
		select {
		case <-p.exited:
			return fmt.Errorf("%s exited\n%s", p.name, tail(p.log))
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w\n%s", p.name, ctx.Err(), tail(p.log))
		case <-time.After(pollPeriod):
		}
	}
	return nil
}

// wait is for a process that ends by itself, and fails unless it succeeded.
func (p *process) wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return fmt.Errorf("%s has not ended: %w\n%s", p.name, ctx.Err(), tail(p.log))
	case <-p.exited:
	}
	if p.failure != nil {
		return fmt.Errorf("%s: %w\n%s", p.name, p.failure, tail(p.log))
	}
	return nil
}

// LogTail returns the end of each daemon's log.
func (c *Cluster) LogTail() string {
	logs, _ := filepath.Glob(c.path("logs", "*.log")) // The pattern is well formed.
	var tails strings.Builder
	for _, log := range logs {
		tails.WriteString(tail(log))
	}
	return tails.String()
}

func tail(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error() + "\n"
	}
	return fmt.Sprintf("==> %s <==\n%s\n", path, lastLines(string(text)))
}

// lastLines leaves out the frames of stack traces, which would hide their causes.
func lastLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "\tat ") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-tailLines):], "")
}
