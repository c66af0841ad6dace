package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"fairlead/internal/journal"
	"fairlead/internal/testbed"
)

// TestFaults runs each fault under a backlog. What must hold after every one is in stage.play.
func TestFaults(t *testing.T) {
	st := newStage(t, 400*time.Millisecond, testbed.Options{Store: testbed.StoreFS, HDFS: true, Queues: []testbed.Queue{{Path: "a"}, {Path: "b"}}})
	nodes := st.addNodes(t, likeNodes(12))

	// A dead writer's lease lasts a minute, which the other scenes fill.
	st.play(t, "HDFS lease and journal", hdfsStandby)
	st.play(t, "bad replies", badReplies)
	st.play(t, "writes time out but are applied", writesTimeOut)
	st.play(t, "writes fail or do nothing", writesFail)
	st.play(t, "killed before a write", func(s *scene) { killedAndRestarted(s, false) })
	st.play(t, "killed after a write", func(s *scene) { killedAndRestarted(s, true) })
	st.play(t, "state lost after a write", killedForGood)
	st.play(t, "killed at each write of a release", killedInRelease)
	st.play(t, "full disk", fullDisk)
	st.play(t, "second writer", secondWriter)
	st.play(t, "handover", handover)
	st.play(t, "reload and freeze", reloadAndFreeze)
	st.play(t, "operator edits", operatorEdits)
	st.play(t, "a queue is added, stopped and removed", queueComesAndGoes)
	st.play(t, "marks erased", marksErased)
	st.play(t, "undo", undoWeights)
	st.play(t, "HDFS lease of a dead writer", hdfsTakeover)
	st.play(t, "ResourceManager killed and restarted", rmRestarted)
	st.play(t, "a third of the nodes lost", func(s *scene) { nodesLost(s, nodes[:len(nodes)/3]) })
}

func badReplies(s *scene) {
	s.configure("connection: {timeout: 3s}")
	d := s.steered()
	faults := map[string]fault{"/apps": cutShort, "/nodes": cutShort, "/scheduler": stall, "/scheduler-conf": cutShort, "/info": failWith(http.StatusServiceUnavailable)}
	for path, f := range faults {
		s.proxy.inject(pathEnds(path), f)
		d.ready(false)
		writes := s.proxy.writes.Load()
		d.cycles(1)
		if s.proxy.writes.Load() != writes || !s.isSteered() || !d.get("/healthz").IsSuccess() {
			s.t.Errorf("a bad reply from %s led to a write, or to ill health", path)
		}
		s.proxy.heal()
		d.ready(true)
	}
	d.stop(syscall.SIGTERM)
	s.checkReleased()
}

func writesTimeOut(s *scene) {
	s.configure("connection: {timeout: 5s}")
	s.contend()
	hits := s.proxy.inject(writesMarks, withholdReply)
	s.apply("--yes").exits(0, "Applied as change 1")
	if steps := s.history()[0].Made(); int64(len(steps)) != hits.Load() || !s.isSteered() {
		s.t.Errorf("%d steps took %d writes", len(steps), hits.Load())
	}
}

func writesFail(s *scene) {
	s.contend()
	s.proxy.inject(changesCluster, failWith(http.StatusBadRequest))
	s.apply("--yes").exits(1, "refused")
	s.checkReleased()

	s.proxy.inject(changesCluster, failWith(http.StatusOK))
	s.apply("--yes").exits(1, "(0 of ")

	s.proxy.inject(func(r *http.Request) bool { return r.Method == http.MethodPut }, failWith(http.StatusInternalServerError))
	s.apply("--yes").exits(1, "(0 of ")
	s.checkReleased()

	s.proxy.inject(changesCluster, failWith(http.StatusServiceUnavailable))
	d := s.daemon()
	d.says("cycle failed")
	s.proxy.heal()
	s.awaitGain(d)
	d.stop(syscall.SIGTERM)
}

// killAt starts fairlead and kills it on the first request that matches, before that reaches the ResourceManager or just after.
// It reports false if the process ended before that.
func (s *scene) killAt(match func(*http.Request) bool, after bool, start func() *instance) bool {
	var seen atomic.Int64
	reached, dead := make(chan struct{}), make(chan struct{})
	defer close(dead)
	defer s.proxy.heal()
	s.proxy.inject(func(r *http.Request) bool { return match(r) && seen.Add(1) == 1 },
		func(_ http.ResponseWriter, r *http.Request, forward http.Handler) {
			if after {
				forward.ServeHTTP(httptest.NewRecorder(), r)
			}
			close(reached)
			<-dead
		})
	in := start()
	select {
	case <-reached:
		in.kill()
		s.checkValid()
		return true
	case <-in.exited:
		in.exits(0, "")
	case <-time.After(patience):
		s.t.Fatal("the write never came")
	}
	return false
}

func killedAndRestarted(s *scene, after bool) {
	s.contend()
	s.killAt(writesMarks, after, func() *instance { return s.daemon() })
	begun := len(s.history())
	d := s.daemon()
	s.awaitGain(d)
	d.stop(syscall.SIGUSR1)
	write := 0
	if after {
		write = 1
	}
	made := 0
	for _, c := range s.history()[:begun] {
		if made += len(c.Made()); c.Result() == journal.Unfinished {
			s.t.Errorf("change %d was left without an outcome", c.ID)
		}
	}
	if made != write {
		s.t.Errorf("%d writes were made, and the journal says %d", write, made)
	}
}

func killedForGood(s *scene) {
	s.contend()
	until(s.t, "apply is killed", func() bool {
		return s.killAt(writesMarks, true, func() *instance { return s.fairlead("apply", "--yes") })
	})
	s.check(os.RemoveAll(s.state))
}

func killedInRelease(s *scene) {
	s.steered().stop(syscall.SIGUSR1)
	if s.killReleaseAtEachWrite() == 0 {
		s.t.Error("the release wrote nothing")
	}
}

// killReleaseAtEachWrite repeats release, killed after its first write, until one has nothing to write.
func (s *scene) killReleaseAtEachWrite() (kills int) {
	for kills < 20 && s.killAt(changesCluster, true, func() *instance { return s.fairlead("release", "--yes") }) {
		kills++
	}
	s.checkReleased()
	return kills
}

// fullDisk uses the limit on a process's file size, under which writes fail as they do on a full disk.
func fullDisk(s *scene) {
	d := s.steered()
	s.check(unix.Prlimit(d.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 10, Max: unix.RLIM_INFINITY}, nil))
	d.ready(false)
	s.check(s.load.StopApp(s.t.Context(), s.apps[0]))
	d.says("releasing the cluster, since demand cannot be followed")
	eventually(s.t, patience, s.released)

	s.check(unix.Prlimit(d.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}, nil))
	s.backlog("b")
	s.awaitGain(d)
	d.stop(syscall.SIGTERM)
}

func reloadAndFreeze(s *scene) {
	d := s.steered()
	s.configure("policy: fastest")
	d.signal(syscall.SIGHUP)
	d.says("keeping the old configuration")
	until(s.t, "the failed reload shows", func() bool { return d.metric("fairlead_config_last_reload_successful") == 0 })

	s.configure(`queues: {root.a: {entitlement: 90%}}
windows: [{name: audit, from: "00:00", to: "24:00", timezone: UTC, freeze: true}]`)
	d.signal(syscall.SIGHUP)
	d.says("verdict=frozen")
	writes := s.proxy.writes.Load()
	d.cycles(5)
	d.signal(syscall.SIGTERM)
	d.exits(1, "audit")
	s.fairlead("apply", "--yes").exits(0, "No changes")
	s.fairlead("release", "--yes").exits(1, "--ignore-freeze")
	if s.proxy.writes.Load() != writes {
		s.t.Error("something was written in a freeze")
	}
}

func undoWeights(s *scene) {
	s.contend()
	s.apply().exits(1, "nothing was written")
	s.checkReleased()
	s.apply("--yes").exits(0, "Applied")
	s.fairlead("history", "1").exits(0, "~ capacity: 50 -> ")
	s.fairlead("undo", "--yes").exits(0, "Undone")
	s.checkReleased()
}

func rmRestarted(s *scene) {
	s.losesContainers = true
	d := s.steered()
	s.check(s.KillRM(s.t.Context()))
	d.ready(false)
	changes := len(s.history())
	s.check(s.RestartRM(s.t.Context()))
	d.ready(true)
	s.awaitGain(d)
	d.stop(syscall.SIGUSR1)
	for _, c := range s.history()[changes:] {
		if c.Inputs.Nodes < 12 || c.Inputs.Apps < 2 {
			s.t.Errorf("change %d was decided on part of the cluster: %+v", c.ID, c.Inputs)
		}
	}
}

func nodesLost(s *scene, nodes []string) {
	s.losesContainers = true
	d := s.steered()
	for _, node := range nodes {
		s.check(s.load.RemoveNode(s.t.Context(), node))
	}
	d.cycles(5)
	s.awaitGain(d)
	d.stop(syscall.SIGTERM)
}
