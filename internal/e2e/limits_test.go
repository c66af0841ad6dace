package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"fairlead/internal/testbed"
)

// reportedQueue is a queue as the ResourceManager itself describes it.
type reportedQueue struct {
	QueueName                               string
	MaxApplications, MaxApplicationsPerUser int
	Queues                                  struct{ Queue []reportedQueue }
	Capacities                              struct {
		QueueCapacitiesByPartition []struct {
			PartitionName                              string
			EffectiveMinResource, EffectiveMaxResource reportedAmount
		}
	}
	Resources struct {
		ResourceUsagesByPartition []struct {
			PartitionName string
			Used, AMLimit reportedAmount
		}
	}
}

type reportedAmount struct{ Memory, VCores float64 }

// share is the dominant share of twenty likeNodes.
func (a reportedAmount) share() float64 { return max(a.Memory/2048, a.VCores) / 160 }

func (q reportedQueue) sums() (guarantee, ceiling, used reportedAmount) {
	add := func(sum *reportedAmount, a reportedAmount) {
		sum.Memory, sum.VCores = sum.Memory+a.Memory, sum.VCores+a.VCores
	}
	for _, p := range q.Capacities.QueueCapacitiesByPartition {
		add(&guarantee, p.EffectiveMinResource)
		add(&ceiling, p.EffectiveMaxResource)
	}
	for _, p := range q.Resources.ResourceUsagesByPartition {
		add(&used, p.Used)
	}
	return guarantee, ceiling, used
}

func (s *scene) reportedQueues() map[string]reportedQueue {
	var reply struct {
		Scheduler struct{ SchedulerInfo reportedQueue }
	}
	s.check(s.Get(s.t.Context(), "/scheduler", &reply))
	byName := map[string]reportedQueue{}
	for all := reply.Scheduler.SchedulerInfo.Queues.Queue; len(all) > 0; all = append(all[1:], all[0].Queues.Queue...) {
		byName[all[0].QueueName] = all[0]
	}
	return byName
}

// Queue a has a maximum capacity, and b the default user limit and a minimum that takes capacity from a. Each has
// an idle sibling.
func TestLimitsHoldUnderWeights(t *testing.T) {
	const policy = "queues: {root.q.b: {minimum: 70%}}"
	for mode, unit := range map[string]string{"percentages": "", "weights": "w"} {
		t.Run(mode, func(t *testing.T) {
			keys := capacityKeys(strings.ReplaceAll("root.queues=p,q; root.p.queues=a,c; root.q.queues=b,d; root.p.capacity=50#; root.q.capacity=50#; "+
				"root.p.a.capacity=80#; root.p.c.capacity=20#; root.q.b.capacity=80#; root.q.d.capacity=20#; root.p.a.maximum-capacity=90", "#", unit), "root.p.a")
			st := newStage(t, 500*time.Millisecond, testbed.Options{SchedulerFile: keys.XML()})
			st.addNodes(t, likeNodes(20))
			st.play(t, "daemon", func(s *scene) {
				before := s.startTwoUsers(policy)
				d := s.daemon()
				s.waitForLimits(before, 0.6, 0.8)
				d.stop(syscall.SIGTERM)
			})
			st.play(t, "one apply", func(s *scene) {
				before := s.startTwoUsers(policy)
				s.apply("--yes").exits(0, "Applied")
				s.waitForLimits(before, 0.6, 0.8)
				s.stopApps(2)
				s.waitForLimits(before, 0.39, 0.42)
				// The AM limit is largest on an idle cluster, which an application in the queue makes the scheduler report.
				s.stopApps(0)
				s.start("a", testbed.Tasks{Size: taskSize(), MaxRunning: 1})
				s.checkProgress()
				s.edit(nil)
				if limit := s.reportedQueues()["a"].Resources.ResourceUsagesByPartition[0].AMLimit; limit.share() > 0.1 {
					s.t.Errorf("the AM limit of a is %+v, over a tenth of the cluster", limit)
				}
			})
		})
	}
}

// startTwoUsers backlogs a, and b under two users. It returns the queues as the operator configured them.
func (s *scene) startTwoUsers(yaml string) map[string]reportedQueue {
	s.configure(yaml)
	s.backlog("a", "b")
	app := testbed.App{Queue: "b", User: "second", Tasks: []testbed.Tasks{{Size: taskSize()}}, MinTask: s.task / 2, MaxTask: s.task * 3 / 2}
	s.apps = append(s.apps, sure(s.load.StartApp(s.t.Context(), app))(s.t))
	s.checkProgress()
	return s.reportedQueues()
}

// waitForLimits waits until b has a raised guarantee and a share in the range, with every limit as it was before.
func (s *scene) waitForLimits(before map[string]reportedQueue, minShare, maxShare float64) {
	s.t.Helper()
	eventually(s.t, patience, func() error {
		after := s.reportedQueues()
		for _, name := range []string{"a", "b", "c", "d"} {
			was, is := before[name], after[name]
			_, maximumBefore, _ := was.sums()
			_, maximum, _ := is.sums()
			// Hadoop's own product is rounded down in single precision.
			if max(is.MaxApplications-was.MaxApplications, was.MaxApplications-is.MaxApplications) > 2 ||
				is.MaxApplicationsPerUser != is.MaxApplications || maximum != maximumBefore {
				return fmt.Errorf("the limits of %s went from %+v to %+v", name, was, is)
			}
		}
		guarantee, _, used := after["b"].sums()
		idle, _, _ := after["c"].sums()
		if guarantee.share() < 0.5 || used.share() < minShare || used.share() > maxShare || idle.share() < 0.099 {
			return fmt.Errorf("b is guaranteed %.2f and holds %.2f, and the idle c is guaranteed %.3f", guarantee.share(), used.share(), idle.share())
		}
		return nil
	})
}
