package workload

import (
	"errors"
	"io"
	"math"
	"time"

	"fairlead/internal/simulator"
	"fairlead/internal/simulator/recording"
	"fairlead/internal/snapshot"
	"fairlead/yarnclient"
)

// replay gathers the applications of a recording.
type replay struct {
	start, now time.Time
	byID       map[string]*demand
	inOrder    []*demand
	budget     jobBudget
}

// maxGap is the longest that one frame is taken to last, so that time when the daemon was down is not work.
const maxGap = 10 * time.Minute

func (s *Scenario) readRecording(r io.Reader) error {
	seen := replay{byID: map[string]*demand{}}
	var first *snapshot.Snapshot
	err := recording.Read(r, func(frame recording.Frame) error {
		if first == nil {
			if frame.Cluster == nil {
				return errors.New("the recording lacks its beginning, which describes the cluster")
			}
			first, seen.start, seen.now = frame.Cluster, frame.Time, frame.Time
		}
		return seen.add(frame)
	})
	if err != nil {
		return err
	}
	if s.Duration = seen.now.Sub(seen.start); s.Duration <= 0 {
		s.assumef("The recording has only one frame, so it is taken as a snapshot.")
		return s.fromOneMoment(first, seen.inOrder)
	}
	if err := s.adoptCluster(first); err != nil {
		return err
	}
	s.setJobs(seen.jobs())
	s.addDynamicQueues()
	s.assumef("The nodes and queues are those of the first frame. Each application brings the container time that it was seen to use, at up to its greatest demand.")
	s.assumef("Tasks last twice the age of running containers, or else a minute. Applications still waiting for containers at the end never run out of work.")
	return nil
}

func (r *replay) add(frame recording.Frame) error {
	if frame.Time.Before(r.now) {
		return nil
	}
	at, since := frame.Time.Sub(r.start), min(frame.Time.Sub(r.now), maxGap)
	if at > MaxTime {
		return errors.New("the recording is longer than five years")
	}
	for _, app := range frame.Apps {
		d, newJobs, memoryBefore := r.byID[app.ID], 0, 0
		if d != nil {
			memoryBefore = d.estimateMemory()
		} else {
			newJobs, r.budget.memory = 1, r.budget.memory+mapEntryMemory+len(app.ID)
			d = &demand{job: simulator.Job{Submit: min(max(app.Started.Sub(r.start), at-since), at)}}
			r.byID[app.ID], r.inOrder = d, append(r.inOrder, d)
		}
		if err := d.see(app, at, since); err != nil {
			return err
		}
		if err := r.budget.charge(newJobs, d.estimateMemory()-memoryBefore); err != nil {
			return err
		}
	}
	r.now = frame.Time
	return nil
}

func (r *replay) jobs() (jobs []simulator.Job) {
	for _, d := range r.inOrder {
		if d.peak == 0 {
			continue
		}
		length, count := d.length(), float64(simulator.Endless)
		if unfinished := d.lastSeen == r.now.Sub(r.start) && d.pending > 0; !unfinished {
			// Whole tasks must add up to the work that was seen.
			work := max(d.containers, 1)
			count = math.Ceil(max(work/length.Seconds(), min(float64(d.peak), work)))
			length = time.Duration(work / count * float64(time.Second))
		}
		d.job.Tasks = d.tasks(count, length)
		jobs = append(jobs, d.job)
	}
	return jobs
}

// addDynamicQueues adds the queues that were created after the first frame. Those already known are ignored.
func (s *Scenario) addDynamicQueues() {
	for _, leaf := range s.leaves {
		for i, c := range leaf + "." {
			if c == '.' {
				s.Cluster.Dynamic = append(s.Cluster.Dynamic, yarnclient.Queue{Path: leaf[:i], Leaf: i == len(leaf)})
			}
		}
	}
}
