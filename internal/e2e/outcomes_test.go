package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"fairlead/internal/testbed"
)

// TestOutcomes checks when fairlead writes, and what it then reports.
func TestOutcomes(t *testing.T) {
	st := newStage(t, 300*time.Millisecond, testbed.Options{Queues: []testbed.Queue{{Path: "a"}, {Path: "b"}, {Path: "c"}, {Path: "d"}}})
	st.addNodes(t, testbed.Nodes{Count: 6, Size: gib(32, 128)})
	st.play(t, "demand behind a limit causes no write", checkLimitedDemand)
	st.play(t, "nothing is written without apply", checkDryRun)
	st.play(t, "an unknown queue is a failure", checkUnknownQueue)
	st.play(t, "a stop in a freeze is a failure", checkStopInFreeze)
	st.play(t, "cron applies the window that it starts in", checkCronInWindow)
	st.play(t, "undo leaves an owner", checkUndoOwner)
	st.play(t, "one of three racing writers succeeds", checkRacingWriters)
}

const entitlementOfA = "queues: {root.a: {entitlement: 70%}}\n"

func formatAllDayWindow(content string) string {
	return `windows: [{name: always, from: "00:00", to: "24:00", timezone: UTC, ` + strings.TrimSpace(content) + "}]\n"
}

func (s *scene) getCapacityOfA() string { return s.conf()[testbed.CapacityPrefix+"root.a.capacity"] }

// Under pf, a is due far more than the others, so only its user limit makes weights useless.
func checkLimitedDemand(s *scene) {
	const key = "root.a.user-limit-factor"
	s.configure("policy: pf")
	s.edit(map[string]string{key: "1"})
	s.start("a", testbed.Tasks{Size: gib(4, 1)})
	for _, queue := range []string{"b", "c", "d"} {
		s.start(queue, testbed.Tasks{Size: gib(1, 8)})
	}
	s.checkProgress()
	writeCount, daemon := s.proxy.writes.Load(), s.daemon()
	if daemon.cycles(10); s.proxy.writes.Load() != writeCount {
		s.t.Error("the daemon wrote for demand that the user limit holds back")
	}
	daemon.stop(syscall.SIGTERM)
	s.edit(map[string]string{key: s.operators[testbed.CapacityPrefix+key]})
	until(s.t, "weights are planned without the limit", func() bool { return len(s.plan("plan").Steps) > 0 })
}

func checkDryRun(s *scene) {
	s.configure(entitlementOfA)
	writeCount := s.proxy.writes.Load()
	s.fairlead("plan", "--detailed-exitcode").exits(2, "Nothing was written")
	s.fairlead("doctor").exits(0, "")
	s.fairlead("apply").exits(1, "nothing was written")
	daemon := s.fairlead("run", "--interval", s.interval.String(), "--listen", "0")
	daemon.cycles(3)
	if daemon.stop(syscall.SIGTERM); s.proxy.writes.Load() != writeCount {
		s.t.Error("a command wrote without --apply or --yes")
	}
}

func checkUnknownQueue(s *scene) {
	s.configure(formatAllDayWindow("queues: {root.elt: {entitlement: 70%}}"))
	s.fairlead("plan").exits(1, "root.elt")
	s.fairlead("apply", "--yes", "--output", "json").exits(1, `"outcome": "blocked"`)
	s.configure("")
	s.fairlead("apply", "--yes", "--output", "json").exits(0, `"outcome": "nothing-to-do"`)
}

func checkStopInFreeze(s *scene) {
	s.configure(entitlementOfA)
	s.fairlead("apply", "--yes", "--output", "json").exits(0, `"outcome": "applied"`)
	s.configure(entitlementOfA + formatAllDayWindow("freeze: true"))
	daemon := s.daemon()
	daemon.ready(true)
	daemon.signal(syscall.SIGTERM)
	if daemon.exits(1, "still in place"); s.getCapacityOfA() != "70" {
		s.t.Error("the stop wrote in a freeze")
	}
}

func checkCronInWindow(s *scene) {
	s.configure(fmt.Sprintf("cron: '0 %d * * *'\ntimezone: UTC\n", (time.Now().UTC().Hour()+12)%24) + formatAllDayWindow(entitlementOfA))
	daemon := s.fairlead("run", "--apply", "--listen", "0")
	if daemon.ready(true); s.getCapacityOfA() != "70" {
		s.t.Errorf("root.a.capacity is %s after the first cycle", s.getCapacityOfA())
	}
	daemon.stop(syscall.SIGTERM)
}

func checkUndoOwner(s *scene) {
	s.configure(entitlementOfA)
	for _, command := range []string{"apply", "release", "undo"} {
		s.fairlead(command, "--yes").exits(0, "")
	}
	s.fairlead("apply", "--yes", "--state", s.t.TempDir()).exits(1, "--take-over")
}

// Each writer's first write is held until all have checked that the cluster has no owner.
func checkRacingWriters(s *scene) {
	const writerCount = 3
	var heldCount atomic.Int64
	var arrivals sync.WaitGroup
	arrivals.Add(writerCount)
	s.proxy.inject(changesCluster, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if position := heldCount.Add(1); position <= writerCount {
			arrivals.Done()
			arrivals.Wait()
			time.Sleep(time.Duration(position-1) * 500 * time.Millisecond) // One can read its write back before the next arrives.
		}
		forward.ServeHTTP(w, r)
	})
	s.configure(entitlementOfA)
	writers := map[string]*instance{}
	for range writerCount {
		state := s.t.TempDir()
		writers[state] = s.fairlead("apply", "--yes", "--state", state)
	}
	var winners []string
	for state, writer := range writers {
		if writer.exitCode() == 0 {
			winners = append(winners, state)
		}
	}
	if len(winners) != 1 || s.getCapacityOfA() != "70" || strings.Contains(fmt.Sprint(s.conf()), "fairlead-lock") {
		s.t.Fatalf("%q succeeded, and left %v", winners, s.conf())
	}
	s.fairlead("plan").exits(0, winners[0])
}
