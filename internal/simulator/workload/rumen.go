package workload

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"fairlead/internal/simulator"
)

type rumenTask struct {
	Attempts []struct {
		HostName              string
		StartTime, FinishTime int64
	}
}

type rumenJob struct {
	JobID, User, Queue    string
	SubmitTime            int64
	JobMapMB, JobReduceMB int64
	MapTasks, ReduceTasks []rumenTask
}

func (s *Scenario) readRumen(in input) error {
	var trace jobList
	err := eachObject(in, maxRumenValues, func(logged rumenJob) error {
		if logged.SubmitTime < 0 || logged.SubmitTime > math.MaxInt64/int64(time.Millisecond) {
			return fmt.Errorf("job %q has no usable submitTime", logged.JobID)
		}
		job := simulator.Job{
			Queue: fullPath(logged.Queue), User: logged.User, Master: slsContainer(),
			Submit: time.Duration(logged.SubmitTime) * time.Millisecond,
		}
		for stage, tasks := range [][]rumenTask{logged.MapTasks, logged.ReduceTasks} {
			size := slsContainer()
			size.MemoryMB = cmp.Or(max([]int64{logged.JobMapMB, logged.JobReduceMB}[stage], 0), size.MemoryMB)
			if group := rumenStage(tasks, &trace); len(group) > 0 {
				job.Tasks = append(job.Tasks, simulator.Tasks{Stage: stage, Size: size, Count: len(group), Durations: group})
			}
		}
		return trace.add(job, 1)
	})
	if err != nil {
		return err
	}
	s.setTrace(&trace)
	s.assumef("Each task runs once, for as long as its last attempt; tasks that never ran are left out. Reduces follow all maps.")
	s.assumef("Containers take 1 vcore and the job's jobMapMB or jobReduceMB, or else 1 GiB, as masters do.")
	s.slsNodes(len(trace.hosts))
	return nil
}

func rumenStage(tasks []rumenTask, trace *jobList) (durations []time.Duration) {
	for _, task := range tasks {
		if len(task.Attempts) == 0 {
			continue
		}
		last := task.Attempts[len(task.Attempts)-1]
		if d, err := span(float64(last.FinishTime)-float64(last.StartTime), time.Millisecond); err == nil && last.StartTime > 0 {
			durations = append(durations, d)
			trace.addHost(last.HostName)
		}
	}
	return durations
}
