package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"fairlead/internal/planner"
	"fairlead/internal/testbed"
)

// root.m is left undeclared, so steering has to declare it and release has to take that back.
const allocations = `<?xml version="1.0"?>
<!-- Kept by the platform team. -->
<allocations>
	<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
	<queue name="a"><weight>1.0</weight></queue>
	<pool name="b"/>
	<queue name="c">
		<aclSubmitApps>*</aclSubmitApps>
	</queue>
</allocations>
`

func TestFairSchedulerReachesItsTargets(t *testing.T) {
	for _, place := range []string{"local", "hdfs"} {
		t.Run(place, func(t *testing.T) {
			text := strings.ReplaceAll(allocations, "\n", "\r\n")
			s := onHost(t, testbed.Options{Scheduler: testbed.Fair, SchedulerFile: text, HDFS: place == "hdfs", AllocationsOnHDFS: place == "hdfs"})
			s.contendOnEvenNodes(10, "root.m", "root.a", "root.b", "root.c")
			if place == "local" {
				checkPlanFromAnotherHost(s)
			}
			stock := s.shares(5*time.Second, evenNodes())
			s.apply("--yes").exits(0, "Applied")
			plan := s.history()[0].Plan
			s.tree()
			// The first period may still hold containers from before the change.
			eventually(t, patience, func() error { return s.compareShares(plan, stock, s.shares(12*time.Second, evenNodes())) })
			s.fairlead("release", "--yes").exits(0, "")
			s.tree()
			if got := s.allocationFile(); got != text {
				t.Errorf("after release the file holds\n%s", got)
			}
		})
	}
}

func (s *scene) compareShares(plan *planner.Plan, stock, steered map[string]float64) (err error) {
	targets := map[string]float64{}
	for _, q := range plan.Queues {
		targets[q.Name] = q.Target
	}
	for _, name := range []string{"root.m", "root.a", "root.b", "root.c"} {
		target := targets[name]
		s.t.Logf("%s: target %.3f; stock %.0f%% of it, steered %.0f%%", name, target, 100*stock[name]/target, 100*steered[name]/target)
		if target == 0 || steered[name] < 0.85*target {
			err = fmt.Errorf("%s holds %.3f of the cluster, under 85%% of its target %.3f", name, steered[name], target)
		}
	}
	return err
}

func (s *scene) allocationFile() string {
	if s.HDFS == "" {
		return string(sure(os.ReadFile(s.SchedulerFile))(s.t))
	}
	filesystem, path, err := s.clients.HDFS(s.SchedulerFile)
	noError(s.t, err)
	return string(sure(filesystem.ReadFile(path))(s.t))
}

// checkPlanFromAnotherHost hides the file, as it is hidden from any other host.
func checkPlanFromAnotherHost(s *scene) {
	full := s.plan("plan")
	noError(s.t, os.Rename(s.SchedulerFile, s.SchedulerFile+".hidden"))
	checkPlanWithoutTheFile(s, full)
	noError(s.t, os.Rename(s.SchedulerFile+".hidden", s.SchedulerFile))
}
