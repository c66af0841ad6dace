package e2e

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/colinmarc/hdfs/v2"

	"fairlead/internal/change"
	"fairlead/internal/journal"
	"fairlead/internal/testbed"
	"fairlead/queues"
)

// Scenes of TestFaults in which someone else writes: another fairlead, an operator or a cluster manager.

func secondWriter(s *scene) {
	first := s.steered()
	s.daemon().exits(1, "another fairlead holds its lock")
	s.fairlead("release", "--yes").exits(1, "another fairlead holds its lock")
	s.fairlead("plan").exits(0, "being steered from")
	elsewhere := s.t.TempDir()
	s.daemon("--state", elsewhere).exits(1, "--take-over")
	s.fairlead("apply", "--yes", "--state", elsewhere).exits(1, s.state)

	s.fairlead("release", "--if-abandoned").exits(0, "The daemon is running")
	s.fairlead("release", "--if-abandoned", "--state", elsewhere).exits(0, "Another fairlead")

	second := s.daemon("--state", elsewhere, "--take-over")
	first.exits(1, elsewhere)
	s.awaitGain(second)
	second.stop(syscall.SIGINT)
	s.checkReleased()
}

func handover(s *scene) {
	s.steered().stop(syscall.SIGUSR1)
	if !s.isSteered() {
		s.t.Fatal("a handover released the cluster")
	}
	inherited := len(s.history())
	next := s.daemon("--on-stop", "handover")
	s.awaitGain(next)
	next.stop(syscall.SIGTERM)
	restores := func(c journal.Change) bool {
		return slices.ContainsFunc(c.Plan.Steps, func(step change.Step) bool {
			return slices.ContainsFunc(step.Settings, func(c queues.Change) bool { return c.Key() == "root.a.capacity" && c.New == "50" })
		})
	}
	if !s.isSteered() || slices.ContainsFunc(s.history()[inherited:], restores) {
		s.t.Error("the next instance did not carry on with the weights that stood")
	}
	s.fairlead("release", "--if-abandoned").exits(0, "operator's own settings")
	s.checkReleased()
}

// betweenWrites keeps the daemon from observing meanwhile. The ResourceManager has no compare-and-set, so an edit
// that raced a write could be lost.
func (s *scene) betweenWrites(d *instance, do func()) {
	refused := s.proxy.inject(pathEnds("/apps"), failWith(http.StatusServiceUnavailable))
	defer s.proxy.heal()
	until(s.t, "the daemon is between writes", func() bool { return refused.Load() > 0 })
	do()
	d.cycles(1) // one that is under way may hold settings from before
}

func operatorEdits(s *scene) {
	d := s.steered()
	original := maps.Clone(s.operators)
	edits := map[string]string{"root.a.capacity": "29", "root.b.capacity": "71", "root.b.maximum-applications": "77"}
	s.betweenWrites(d, func() { s.edit(edits) })
	for key, value := range edits {
		s.operators[testbed.CapacityPrefix+key] = value
	}
	until(s.t, "the edit is the entitlement", func() bool {
		return math.Abs(d.metric(`fairlead_queue_entitlement_ratio{partition="",queue="root.b"}`)-0.71) < 1e-6
	})
	d.cycles(5)
	d.stop(syscall.SIGTERM)
	s.checkReleased()
	s.regenerate(original)
}

func queueComesAndGoes(s *scene) {
	d := s.steered()
	entitled := func(queue string, want float64) {
		until(s.t, fmt.Sprint(queue, " is entitled to ", want), func() bool {
			return math.Abs(d.metric(`fairlead_queue_entitlement_ratio{partition="",queue="`+queue+`"}`)-want) < 1e-6
		})
	}
	s.betweenWrites(d, func() {
		s.edit(map[string]string{"root.queues": "a,b,c", "root.a.capacity": "41", "root.b.capacity": "42", "root.c.capacity": "17"})
	})
	entitled("root.c", 0.17)
	id := s.start("c", testbed.Tasks{Size: taskSize(), Total: 20})
	until(s.t, "a job in the new queue succeeds", func() bool { return s.usage()[id].State == "SUCCEEDED" })

	s.betweenWrites(d, func() { s.edit(map[string]string{"root.c.state": "STOPPED"}) })
	// The scheduler refuses while the queue drains.
	eventually(s.t, patience, func() (err error) {
		d.cycles(3)
		s.betweenWrites(d, func() {
			err = s.tryEdit(map[string]string{"root.queues": "a,b", "root.a.capacity": "50", "root.b.capacity": "50", "root.c.capacity": "", "root.c.state": ""})
		})
		return err
	})
	entitled("root.c", 0)
	entitled("root.b", 0.5)
	s.awaitGain(d)
	d.stop(syscall.SIGTERM)
}

// regenerate replaces the whole configuration, as Ambari and Cloudera Manager do.
func (s *scene) regenerate(conf testbed.Properties) {
	values := map[string]string{}
	for key, value := range s.conf() {
		if short, ours := strings.CutPrefix(key, testbed.CapacityPrefix); ours && conf[key] != value {
			values[short] = conf[key]
		}
	}
	s.edit(values)
	s.operators = conf
}

func marksErased(s *scene) {
	d := s.steered()
	s.configure("")
	s.betweenWrites(d, func() {
		s.regenerate(s.operators)
		d.signal(syscall.SIGHUP)
		d.says("reloaded")
	})
	d.says("marks are gone")
	d.cycles(3)
	s.checkReleased()
	d.stop(syscall.SIGUSR1)
}

func hdfsStandby(s *scene) {
	s.state = s.HDFS + "/fairlead"
	first := s.steered()
	standby := s.daemon()
	standby.says("standing by")
	s.fairlead("apply", "--yes").exits(1, "another fairlead holds its lock")
	first.stop(syscall.SIGUSR1)
	s.awaitGain(standby)
	if changes := s.history(); len(changes) == 0 || changes[0].Result() != journal.Applied {
		s.t.Errorf("the journal on HDFS has %+v", changes)
	}

	client := sure(hdfs.New(strings.TrimPrefix(s.HDFS, "hdfs://")))(s.t)
	defer client.Close()
	s.check(client.Remove("/fairlead/lock"))
	standby.exits(1, "lock was lost")

	doomed := s.daemon()
	doomed.ready(true)
	doomed.kill()
	late := s.daemon()
	late.says("standing by")
	late.stop(syscall.SIGTERM)
	if !s.isSteered() {
		s.t.Error("a standby released the cluster")
	}
}

func hdfsTakeover(s *scene) {
	s.state = s.HDFS + "/fairlead"
	before := len(s.history())
	s.steered().stop(syscall.SIGTERM)
	if changes := s.history(); len(changes) <= before || changes[len(changes)-1].ID != len(changes) {
		s.t.Errorf("the journal went from %d changes to %d", before, len(changes))
	}
}
