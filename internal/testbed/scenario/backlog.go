package scenario

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/testbed"
	"fairlead/policy"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// The timeline of a backlog: the first queue's jobs arrive at WakeTime, and all others at zero.
const (
	WakeTime    = 15 * time.Second
	WindowStart = 40 * time.Second
	WindowEnd   = 70 * time.Second
)

const (
	usersPerQueue = 2
	// The limits of a queue, as multiples of the larger of its drfh and pf optima.
	maximumCapacityMultiple = 2
	userLimitMultiple       = 1.5
)

// Backlog is a scenario with limits set, managed AMs and several users in each queue.
type Backlog struct {
	// Config runs it under the stock Capacity Scheduler.
	Config simulator.Config
	// WakingQueue is idle until WakeTime.
	WakingQueue string
	// Optima has each leaf's dominant share by full path, under drfh and under pf.
	Optima map[policy.Name]map[string]float64
}

// BacklogNames lists the built-in scenarios that the benchmark runs by default.
func BacklogNames() []string {
	return []string{"opposite", "unlike", "eight", "mixed", "cloud", "large", "like"}
}

// BuildBacklog gives each queue a maximum capacity and a user limit above its optimum.
func (s *Scenario) BuildBacklog() (b Backlog, err error) {
	b = Backlog{WakingQueue: s.jobs[0].Queue, Optima: map[policy.Name]map[string]float64{}}
	for _, name := range []policy.Name{policy.DRFH, policy.PF} {
		if b.Optima[name], err = s.solveOptimum(name); err != nil {
			return b, err
		}
	}
	b.Config = simulator.Config{
		Settings: simulator.Elastic(queues.Capacity, s.queues...), Nodes: s.groups, Heartbeat: 100 * time.Millisecond, Seed: 1,
		MinAllocation: &yarnclient.Resources{MemoryMB: testbed.MemoryStepMB, VCores: 1},
	}
	delete(b.Config.Settings, queues.PropMaxApps)
	s.setLimits(b)
	for _, job := range s.jobs {
		if job.Master = simulator.Size(1, 1); job.Queue == b.WakingQueue {
			job.Submit = WakeTime
		}
		for user := range usersPerQueue {
			job.User = fmt.Sprint("user", user+1)
			// A copy of a job of fixed width would change its queue's demand.
			if user == 0 || job.Tasks[0].Parallel == 0 {
				b.Config.Jobs = append(b.Config.Jobs, job)
			}
		}
	}
	return b, nil
}

func (s *Scenario) setLimits(b Backlog) {
	settings, guarantees := b.Config.Settings, map[string]float64{queues.RootPath: 1}
	for i, queue := range s.queues {
		percent, _ := strconv.ParseFloat(settings[queue.Path+"."+queues.PropCapacity], 64) // Elastic wrote it.
		guarantees[queue.Path] = guarantees[queues.ParentPath(queue.Path)] * percent / 100
		if s.isLeaf(i) {
			share := max(guarantees[queue.Path], b.Optima[policy.DRFH][queue.Path], b.Optima[policy.PF][queue.Path])
			settings[queue.Path+"."+queues.PropMaxCapacity] = fmt.Sprint(min(100, math.Ceil(100*maximumCapacityMultiple*share)))
			settings[queue.Path+"."+queues.PropUserFactor] = fmt.Sprintf("%.2f", userLimitMultiple*share/guarantees[queue.Path])
		}
	}
}
