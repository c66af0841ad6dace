package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"fairlead/internal/testbed"
)

func threeQueues() []testbed.Queue { return []testbed.Queue{{Path: "a"}, {Path: "b"}, {Path: "c"}} }

func TestFollowingDemand(t *testing.T) {
	st := newStage(t, time.Second, testbed.Options{Queues: threeQueues()})
	nodes := []testbed.Nodes{likeNodes(20)}
	st.addNodes(t, nodes...)

	st.play(t, "a fair cluster gets no write", fairCluster)
	st.play(t, "settling, waking and restoring", func(s *scene) {
		d := s.steered()
		writesStop(s, d)
		timed(s.t, func() error { return queueWakes(s, d, nodes) })
		s.stopApps(1)
		eventually(s.t, patience, s.released)
		d.stop(syscall.SIGTERM)
	})
}

func fairCluster(s *scene) {
	writes := s.proxy.writes.Load()
	d := s.daemon()
	s.start("a", testbed.Tasks{Size: taskSize(), MaxRunning: 5})
	d.cycles(3)
	s.stopApps(0)
	for _, queue := range []string{"a", "b"} {
		s.start(queue, testbed.Tasks{Size: gib(2, 2)})
	}
	d.cycles(10)
	d.stop(syscall.SIGTERM)
	if n := s.proxy.writes.Load() - writes; n > 0 {
		s.t.Errorf("%d writes", n)
	}
}

// writesStop wants 15 cycles in a row without a write, after a few corrections at most.
func writesStop(s *scene, d *instance) {
	const allowed = 45
	writes := s.proxy.writes.Load()
	for cycle, lastWrite := 0, 0; cycle < lastWrite+15; cycle++ {
		d.cycles(1)
		if now := s.proxy.writes.Load(); now != writes {
			lastWrite, writes = cycle, now
		}
		if lastWrite > allowed {
			s.t.Fatalf("still writing after %d cycles of steady load", cycle)
		}
	}
}

// queueWakes measures over the task length that begins three cycles and three tasks after c's first request.
func queueWakes(s *scene, d *instance, nodes []testbed.Nodes) (err error) {
	const target = `fairlead_queue_target_ratio{partition="",queue="root.%s"}`
	s.stopApps(2)
	until(s.t, "c is idle", func() bool { return d.metric(fmt.Sprintf(target, "c")) < 0.01 })
	s.awaitGain(d)

	s.backlog("c")
	d.cycles(3)
	time.Sleep(3 * s.task)
	shares := s.shares(s.task, nodes...)
	for _, queue := range []string{"a", "b", "c"} {
		share, due := shares[queue], d.metric(fmt.Sprintf(target, queue))
		s.t.Logf("%s holds %.0f%% of its target", queue, 100*share/due)
		if due == 0 || share < 0.8*due {
			err = fmt.Errorf("%s holds %.3f, and its target is %.3f", queue, share, due)
		}
	}
	return err
}

// TestMastersThroughFaults has synthetic applications keep real NodeManagers busy, beside jobs with real masters.
func TestMastersThroughFaults(t *testing.T) {
	node := gib(16, 32)
	st := newStage(t, time.Second, testbed.Options{
		Store: testbed.StoreFS, HDFS: true, Queues: threeQueues(), NodeManagers: []testbed.Size{node, node, node},
		// In the default order, a job would wait for ever behind its queue's endless backlog.
		CapacityScheduler: parseKeys("root.a.ordering-policy=fair; root.b.ordering-policy=fair"),
	})
	st.play(t, "a waking queue starts its master", masterStarts)
	st.play(t, "a job outlives fairlead, the ResourceManager and a release", jobOutlivesFaults)
	st.play(t, "an AM keeps a node of the first version's label", amKeepsItsLabel)
}

// timeToMaster submits a job to the idle queue, and returns once it has succeeded.
func (s *scene) timeToMaster() time.Duration {
	id := sure(s.SubmitJob(s.t.Context(), testbed.Job{Queue: "c", Master: gib(1, 2)}))(s.t)
	submitted := time.Now()
	until(s.t, "the master has a container", func() bool { return sure(s.JobReport(s.t.Context(), id))(s.t).RunningContainers > 0 })
	wait := time.Since(submitted)
	s.awaitJob(id)
	return wait
}

func (s *scene) awaitJob(id string) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	s.check(s.WaitJob(ctx, id))
}

func masterStarts(s *scene) {
	s.contend()
	stock := s.timeToMaster()
	d := s.daemon()
	timed(s.t, func() error {
		s.awaitGain(d)
		steered := s.timeToMaster()
		s.t.Logf("the master waited %s without fairlead and %s with it", stock, steered)
		if steered > stock+2*s.interval {
			return errors.New("that is more than two intervals longer")
		}
		return nil
	})
	d.stop(syscall.SIGTERM)
}

func jobOutlivesFaults(s *scene) {
	s.losesContainers = true
	d := s.steered()
	id, finish := s.startGatedJob("a")

	d.kill()
	s.fairlead("release", "--yes").exits(0, "operator's own settings")
	d = s.daemon()
	s.awaitGain(d)
	s.check(s.RestartRM(s.t.Context()))
	until(s.t, "the job is back", func() bool { return sure(s.JobReport(s.t.Context(), id))(s.t).State == "RUNNING" })
	s.awaitGain(d)
	d.stop(syscall.SIGUSR1)

	finish()
}

// startGatedJob returns once a job's AM and its one task run. finish ends the task, and waits for the job to succeed.
func (s *scene) startGatedJob(queue string) (id string, finish func()) {
	gate := filepath.Join(s.t.TempDir(), "finish")
	id = sure(s.SubmitJob(s.t.Context(), testbed.Job{Queue: queue, Command: fmt.Sprintf("until test -e %s; do sleep 0.2; done", gate)}))(s.t)
	until(s.t, "the job runs", func() bool { return sure(s.JobReport(s.t.Context(), id))(s.t).RunningContainers == 2 })
	return id, func() {
		s.check(os.WriteFile(gate, nil, 0o600))
		s.awaitJob(id)
	}
}
