package e2e

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"fairlead/internal/planner"
	"fairlead/internal/testbed"
	"fairlead/yarnclient"
)

// TestPromises has the queues a, b and c at 50, 20 and 30 percent.
func TestPromises(t *testing.T) {
	keys := capacityKeys("root.queues=a,b,c; root.a.capacity=50; root.b.capacity=20; root.c.capacity=30", "root.a", "root.b", "root.c")
	st := newStage(t, 400*time.Millisecond, testbed.Options{SchedulerFile: keys.XML()})
	st.addNodes(t, likeNodes(20))
	for name, script := range map[string]func(*scene){
		"conflicting edits":      checkConflictingEdits,
		"added queue":            checkAddedQueue,
		"lowered maximum":        checkLoweredMaximum,
		"idle guarantee":         checkIdleGuarantee,
		"limits set meanwhile":   checkLimitsSetMeanwhile,
		"impossible entitlement": checkImpossibleEntitlement,
		"held applications":      checkHeldApplications,
	} {
		st.play(t, name, func(s *scene) {
			original := s.conf()
			script(s)
			s.fairlead("release", "--yes").exits(0, "")
			s.checkReleased()
			s.replaceQueueSettings(original)
			s.operators = original
		})
	}
	st.addNodes(t, oppositeNodes(10)...)
	st.play(t, "no node is labelled", checkNoLabels)
}

// applyEntitlements makes the capacities 75, 5 and 20.
func (s *scene) applyEntitlements() {
	s.configure("queues: {root.a: {entitlement: 75%}, root.b: {entitlement: 5%}}")
	s.fairlead("apply", "--yes").exits(0, "entitlements in fairlead's configuration")
}

// editAndKeep edits settings, and expects a release to keep them.
func (s *scene) editAndKeep(values map[string]string) {
	s.edit(values)
	for key, value := range values {
		s.operators[testbed.CapacityPrefix+key] = value
	}
}

func (s *scene) getCapacity(queue string) float64 {
	return sure(strconv.ParseFloat(s.conf()[testbed.CapacityPrefix+"root."+queue+".capacity"], 64))(s.t)
}

// runProposedRelease expects a release to be refused without a write, and runs the command that it proposes.
func (s *scene) runProposedRelease(cause string) {
	writeCount := s.proxy.writes.Load()
	s.fairlead("apply", "--yes").exits(1, cause)
	refused := s.fairlead("release", "--yes")
	if refused.exits(1, cause); s.proxy.writes.Load() != writeCount {
		s.t.Error("something was written despite the conflict")
	}
	s.fairlead("release", append(strings.Fields(refused.find(`fairlead release( --set .*)`)), "--yes")...).exits(0, "operator's own settings")
}

func checkConflictingEdits(s *scene) {
	s.applyEntitlements()
	s.edit(map[string]string{"root.b.capacity": "10", "root.c.capacity": "15"})
	s.runProposedRelease("root.b and root.c")
}

func checkAddedQueue(s *scene) {
	s.applyEntitlements()
	s.editAndKeep(map[string]string{"root.queues": "a,b,c,audit", "root.c.capacity": "15", "root.audit.capacity": "5"})
	s.operators[testbed.CapacityPrefix+"root.c.capacity"] = "25"
	s.fairlead("release", "--yes").exits(0, "")
	s.checkReleased()
	s.editAndKeep(map[string]string{"root.audit.state": "STOPPED"})
}

// Hadoop 3.3 refuses a capacity above its maximum, and 3.4 accepts one.
func checkLoweredMaximum(s *scene) {
	s.applyEntitlements()
	s.editAndKeep(map[string]string{"root.b.maximum-capacity": "10"})
	if hadoopVersion() < "3.4" {
		s.runProposedRelease("above its maximum")
		s.operators[testbed.CapacityPrefix+"root.b.maximum-capacity"] = "20"
	}
}

func checkIdleGuarantee(s *scene) {
	s.configure("queues: {root.a: {minimum: 90%}}")
	s.backlog("b", "a")
	d := s.daemon()
	waitForWeights := func() { until(s.t, "b has lost capacity to a", func() bool { return s.getCapacity("b") < 15 }) }
	if waitForWeights(); s.getCapacity("c") != 30 {
		s.t.Errorf("the idle c has capacity %v", s.getCapacity("c"))
	}
	s.check(s.load.StopApp(s.t.Context(), s.apps[0]))
	until(s.t, "the idle b has its guarantee back", func() bool { return s.getCapacity("b") == 20 })

	s.backlog("b")
	waitForWeights()
	d.kill()
	s.stopApps(0)
	s.fairlead("release", "--if-abandoned").exits(0, "operator's own settings")
	s.checkReleased()
}

func checkLimitsSetMeanwhile(s *scene) {
	setGlobal := func(applications, amPercent string) {
		s.check(s.clients.RM.UpdateSchedulerConf(s.t.Context(), yarnclient.ConfUpdate{Global: map[string]string{
			testbed.CapacityPrefix + "maximum-applications": applications, testbed.CapacityPrefix + "maximum-am-resource-percent": amPercent,
		}}))
	}
	s.applyEntitlements()
	s.editAndKeep(map[string]string{"root.c.maximum-applications": "3000", "root.b.user-limit-factor": "2"})
	d := s.daemon()
	s.backlog("b")
	setGlobal("100", "0.02")
	eventually(s.t, patience, func() error {
		b := s.reportedQueues()["b"]
		_, _, used := b.sums()
		if amLimit := b.Resources.ResourceUsagesByPartition[0].AMLimit; b.MaxApplications != 20 || amLimit.share() > 0.03 || math.Abs(used.share()-0.4) > 0.02 {
			return fmt.Errorf("b takes %d applications, has an AM limit of %+v, and its user holds %.2f", b.MaxApplications, amLimit, used.share())
		}
		return nil
	})
	d.stop(syscall.SIGUSR1)
	setGlobal("", "")
}

func checkImpossibleEntitlement(s *scene) {
	s.editAndKeep(map[string]string{"root.a.maximum-capacity": "70"})
	for yaml, cause := range map[string]string{
		"queues: {root.a: {entitlement: 90%}}": "above its maximum capacity of 70.0%", "queues: {root.z: {entitlement: 10%}}": "no queue root.z",
	} {
		s.configure(yaml)
		s.fairlead("apply", "--yes").exits(1, cause)
		s.fairlead("doctor").exits(1, cause)
		s.fairlead("config", "check").exits(1, cause)
		s.checkReleased()
	}
	s.configure("")
}

func checkHeldApplications(s *scene) {
	s.editAndKeep(map[string]string{"root.a.max-parallel-apps": "1"})
	s.start("a", testbed.Tasks{Size: taskSize(), MaxRunning: 16})
	s.checkProgress()
	s.start("a", testbed.Tasks{Size: taskSize(), MaxRunning: 80})
	eventually(s.t, patience, func() error {
		if a := s.plan("plan").Queues[0]; a.Limit != planner.LimitApps || math.Abs(a.Demand-0.1) > 0.01 {
			return fmt.Errorf("got %+v", a)
		}
		return nil
	})
	s.stopApps(0)
}

// checkNoLabels has the unlike nodes and containers for which the first version made labels.
func checkNoLabels(s *scene) {
	labelWrites := s.proxy.inject(func(r *http.Request) bool { return changesCluster(r) && strings.Contains(r.URL.Path, "label") }, failWith(http.StatusForbidden))
	s.start("a", testbed.Tasks{Size: gib(1, 5)})
	s.start("b", testbed.Tasks{Size: gib(5, 1)})
	s.checkProgress()
	s.fairlead("apply", "--yes").exits(0, "")
	d := s.daemon()
	d.cycles(10)
	if d.stop(syscall.SIGTERM); labelWrites.Load() > 0 {
		s.t.Errorf("%d requests to change labels", labelWrites.Load())
	}
}
