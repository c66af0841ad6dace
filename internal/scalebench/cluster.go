package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// site is a mock and the flags that lead fairlead to it.
type site struct {
	*bench
	size
	rm    *mock
	home  string
	flags []string
}

// cluster measures a stock cluster, steers it, and measures it again.
func (b *bench) cluster(size size) error {
	s := &site{bench: b, size: size, home: filepath.Join(b.dir, size.name)}
	if err := os.Mkdir(s.home, 0o700); err != nil {
		return err
	}
	rm, stop, err := newMock(size, s.home)
	if err != nil {
		return err
	}
	defer stop()
	s.rm, s.flags = rm, []string{"--rm", rm.url, "--state", s.path("state"), "--config", s.path("fairlead.yaml")}
	stages := []func() error{s.configure, s.steer, s.cycles}
	if size.thorough {
		stages = append(stages, s.commands, s.histories)
	}
	for _, stage := range stages {
		if err := stage(); err != nil {
			return err
		}
	}
	if b.hold {
		fmt.Fprintln(os.Stderr, "serving for", strings.Join(s.flags, " "))
		<-b.ctx.Done()
		return b.ctx.Err()
	}
	return s.release()
}

func (s *site) release() error {
	if !s.rows.MatchString("release") || strings.HasPrefix(s.name, "10x") {
		return nil
	}
	return s.change("release", "release", "--yes", "--wait", "0")
}

func (s *site) path(name string) string { return filepath.Join(s.home, name) }

func (s *site) configure() error {
	text := "version: 1\n"
	if s.rm.file != nil {
		text += fmt.Sprintf("scheduler: {file: %q, refresh_command: ['true']}\n", s.rm.file.path)
	}
	if s.store == "fair" { // Its own weights need no change.
		text += fmt.Sprintf("queues: {%s: {entitlement: 60%%}}\n", queuePath(0))
	}
	if err := os.WriteFile(s.path("gzip.yaml"), []byte(text+"connection: {compress: true}\n"), 0o600); err != nil {
		return err
	}
	return os.WriteFile(s.path("fairlead.yaml"), []byte(text), 0o600)
}

func (s *site) ask(args ...string) (sample, error) {
	s.rm.take(time.Now())
	taken, err := s.once(slices.Concat(s.flags, args)...)
	taken.replies = s.rm.take(time.Now()).bytes
	return taken, err
}

func (s *site) command(name string, args ...string) error {
	return s.repeat(s.name, name, func() (sample, error) { return s.ask(args...) })
}

// change runs a command once. Its wall time includes the mock's, which writes its replies afresh after each step.
func (s *site) change(name string, args ...string) error {
	taken, err := s.ask(args...)
	if err == nil {
		s.report(s.name, name, taken)
		s.rm.advance()
	}
	return err
}

func (s *site) steer() error {
	if err := s.command("plan, stock", "plan"); err != nil {
		return err
	}
	if err := s.change("apply", "apply", "--yes"); err != nil {
		return err
	}
	if _, err := os.Stat(s.path("state/journal.jsonl")); err != nil {
		return fmt.Errorf("apply changed nothing, so there is no steered cluster to measure: %w", err)
	}
	return s.command(fmt.Sprintf("plan, steered with %d labels", len(s.rm.Snapshot().Labels)), "plan")
}

func (s *site) cycles() error {
	variants := [][]string{{"run", "--apply", "--listen", "0"}}
	if s.thorough {
		variants = append([][]string{{"run"}, {"run", "--listen", "0"}, {"run", "--apply"}}, variants...)
	}
	for _, args := range variants {
		if err := s.daemon(args); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) commands() error {
	snapshot, workflow, queue := s.path("snapshot.json"), s.path("workflow.yaml"), queuePath(1)
	if _, err := s.ask("snapshot", snapshot); err != nil {
		return err
	}
	if err := os.WriteFile(workflow, workflowFile(min(2*s.queues, maxJobs), min(s.queues, maxOptions)), 0o600); err != nil {
		return err
	}
	for _, row := range [][]string{
		{"plan, gzip", "plan", "--config", s.path("gzip.yaml")},
		{"plan --compare", "plan", "--compare"},
		{"plan --all -o json", "plan", "--all", "-o", "json"},
		{"snapshot FILE", "snapshot", snapshot},
		{"plan FILE", "plan", snapshot},
		{"queues", "queues"},
		{"doctor", "doctor"},
		{"explain QUEUE", "explain", queue},
		{"explain APP", "explain", s.rm.Snapshot().Apps[0].ID},
		{"workflow plan", "workflow", "plan", workflow},
	} {
		if err := s.command(row[0], row[1:]...); err != nil {
			return err
		}
	}
	return nil
}

// histories repeats the journal's first change until the journal has its default size, as after a busy year.
func (s *site) histories() error {
	dir := s.path("year")
	last, err := fillJournal(s.path("state"), dir)
	if err != nil {
		return err
	}
	if err := s.command(fmt.Sprintf("history, of %d changes", last), "history", "--state", dir); err != nil {
		return err
	}
	if err := s.command("history --all", "history", "--all", "--state", dir); err != nil {
		return err
	}
	return s.command("history ID", "history", fmt.Sprint(last/3), "--state", dir)
}
