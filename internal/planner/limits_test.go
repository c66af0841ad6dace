package planner

import (
	"maps"
	"math"
	"testing"
	"time"

	"fairlead/internal/simulator"
	"fairlead/queues"
)

// getApplicationLimits returns maximum-applications for the queue, and for one user as Hadoop derives it.
func (l *loop) getApplicationLimits(path string) (perQueue, perUser float64) {
	limits := l.getLiveQueue(path).Limits("")
	perQueue = float64(limits.MaxApplications)
	return perQueue, perQueue * min(1, limits.MinUserFraction*limits.UserLimitFactor)
}

func TestApplicationLimitsDoNotMoveWithTheGuarantee(t *testing.T) {
	const lowered, raised = "root.q0", "root.q3"
	for name, test := range map[string]struct {
		path, userPercent, userFactor string
		entitlement                   *float64
	}{
		"lower weight, user percent 25":      {lowered, "25", "3", nil},
		"higher weight, user percent 25":     {raised, "25", "4", nil},
		"lower entitlement, user percent 25": {lowered, "25", "1", new(0.1)},
		"lower entitlement, user factor 0.5": {lowered, "100", "0.5", new(0.1)},
	} {
		t.Run(name, func(t *testing.T) {
			config := skewed()
			maps.Copy(config.Settings, queues.Settings{
				queues.PropMaxApps: "10000", test.path + "." + queues.PropUserPercent: test.userPercent, test.path + "." + queues.PropUserFactor: test.userFactor,
			})
			l := newWeightedLoop(t, config)
			l.opts.Following, l.opts.Queues = false, map[string]QueueOptions{test.path: {Entitlement: test.entitlement}}
			expectedPerQueue, expectedPerUser := l.getApplicationLimits(test.path)
			l.apply(l.decide())
			if perQueue, perUser := l.getApplicationLimits(test.path); math.Abs(perQueue-expectedPerQueue) > 1 || math.Abs(perUser-expectedPerUser) > 1 {
				t.Errorf("the limits per queue and per user are %v and %v, expected %v and %v", perQueue, perUser, expectedPerQueue, expectedPerUser)
			}
			if guarantee := l.getLiveQueue(test.path).Guarantee(""); test.entitlement != nil && !isSameGuarantee(guarantee, *test.entitlement) {
				t.Errorf("the guarantee is %.3f, expected %.3f", guarantee, *test.entitlement)
			}
			l.release()
		})
	}
}

func TestWeightsLeaveRoomForRunningAndPendingAMs(t *testing.T) {
	// 16 of the cluster's 880 vcores fit in a tenth of a guarantee of 18.2% or more.
	const path, amCount, minGuarantee = "root.q0", 16, 0.182
	for name, submit := range map[string]time.Duration{"before the weights": 0, "under the weights": time.Minute} {
		t.Run(name, func(t *testing.T) {
			config := skewed()
			config.Settings[path+"."+queues.PropAMPercent] = "0.1"
			for range amCount {
				job := simulator.Backlog(path, size(5, 1), 0, 0)
				job.Submit, job.Master = submit, size(1, 1)
				config.Jobs = append(config.Jobs, job)
			}
			l := newWeightedLoop(t, config)
			l.steer(90 * time.Second)
			guarantee, amVCores := l.getLiveQueue(path).Guarantee(""), l.usage(path)[0].AMUsed.VCores
			if l.writes == 0 || guarantee < minGuarantee || amVCores != amCount {
				t.Errorf("after %d writes the guarantee is %.3f, and %d of %d AMs are admitted", l.writes, guarantee, amVCores, amCount)
			}
			l.release()
		})
	}
}
