// Package outlook says how a workflow would fare on a cluster if it started now.
package outlook

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"fairlead/internal/deadline"
	"fairlead/internal/snapshot"
	"fairlead/internal/workflow"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// Seconds is a time from the workflow's start, or a length of time.
type Seconds float64

func seconds(d time.Duration) Seconds { return Seconds(d.Round(time.Millisecond).Seconds()) }

// String rounds to the second and leaves out trailing zeros, as in 1h5m.
func (s Seconds) String() string {
	text := time.Duration(float64(s) * float64(time.Second)).Round(time.Second).String()
	return strings.Replace(strings.Replace(text, "m0s", "m", 1), "h0m", "h", 1)
}

// Outlook is the result of workflow plan.
type Outlook struct {
	Workflow string    `json:"workflow"`
	Start    time.Time `json:"start"`
	Finish   Seconds   `json:"finish_seconds"`
	Deadline Seconds   `json:"deadline_seconds,omitempty"`
	// Missed names the jobs that finish after their own deadline or the workflow's.
	Missed []string `json:"missed,omitempty"`
	// CriticalPath takes CriticalLength when each job has its mean time over its queues and never waits.
	CriticalPath   []string `json:"critical_path"`
	CriticalLength Seconds  `json:"critical_path_seconds"`
	// Ratio is computation over communication along that path, and zero where there is no communication.
	Ratio float64 `json:"computation_ratio,omitempty"`
	// Jobs are in order of rank, each after those that it waits for.
	Jobs   []Job    `json:"jobs"`
	Queues []Queue  `json:"queues"`
	Notes  []string `json:"notes,omitempty"`
}

// Job is one job's rank and place.
type Job struct {
	Name     string   `json:"name"`
	After    []string `json:"after,omitempty"`
	Queue    string   `json:"queue"`
	Start    Seconds  `json:"start_seconds"`
	Finish   Seconds  `json:"finish_seconds"`
	Slack    Seconds  `json:"slack_seconds"`
	Deadline Seconds  `json:"deadline_seconds,omitempty"`
	// Ready is when its inputs are there. Until Start it waits for room.
	Ready         Seconds `json:"ready_seconds"`
	Critical      bool    `json:"critical"`
	Reserved      bool    `json:"reserved,omitempty"`
	EarliestStart Seconds `json:"earliest_start_seconds"`
	LatestStart   Seconds `json:"latest_start_seconds"`
	UpwardRank    Seconds `json:"upward_rank_seconds"`
	// Runs counts the finished applications from which its time was learned.
	Runs int `json:"runs"`
}

// Queue is the room that one queue was taken to have.
type Queue struct {
	Name     string               `json:"name"`
	Capacity yarnclient.Resources `json:"capacity"`
	// Clear is when the work that it has now is expected to be done.
	Clear    Seconds `json:"clear_seconds"`
	Feedback float64 `json:"feedback"`
}

// Make fits a workflow into the queues of a snapshot.
func Make(w *workflow.Workflow, snap *snapshot.Snapshot, history workflow.History) (*Outlook, error) {
	tree, err := queues.NewTree(snap.Scheduler, snap.Settings, queues.Cluster{Version: snap.Info.Version, Live: snap.Queues})
	if err != nil {
		return nil, err
	}
	for _, job := range w.Jobs {
		for _, option := range job.Options {
			if q := tree.Get(option.Queue); q == nil || !q.Leaf {
				return nil, fmt.Errorf("job %s: the cluster has no leaf queue %q; fairlead queues lists them", job.Name, option.Queue)
			}
		}
	}
	rooms := workflow.Survey(snap, tree, w.Queues())
	tables := workflow.NewTimetables(rooms)
	s, err := w.Schedule(tables, history.Estimator(w))
	if err != nil {
		return nil, err
	}
	o := &Outlook{Workflow: w.Name, Start: snap.Time, Finish: seconds(s.Finish), Deadline: seconds(w.Deadline), CriticalLength: seconds(s.Length)}
	if !math.IsInf(s.Ratio, 0) {
		o.Ratio = s.Ratio
	}
	for _, i := range s.CriticalPath {
		o.CriticalPath = append(o.CriticalPath, w.Jobs[i].Name)
	}
	slack := s.Slack(w)
	for _, i := range s.Order {
		o.addJob(w, s, i, slack[i], history)
		if _, stretch := tables[s.Slots[i].Queue].Fit(w.Jobs[i].Size); stretch > 1.05 {
			o.notef("%s is larger than the room in %s, and takes %.1f times as long there.", w.Jobs[i].Name, s.Slots[i].Queue, stretch)
		}
	}
	for _, room := range rooms {
		o.Queues = append(o.Queues, Queue{Name: room.Queue, Capacity: room.Capacity, Clear: seconds(room.Clear), Feedback: history.Feedback[room.Queue]})
	}
	for _, path := range w.Queues() {
		if tables[path] == nil {
			o.notef("%s is left out: it is stopped or has no capacity.", path)
		} else if why := deadline.Obstacle(snap, tree.Get(path)); why != "" {
			o.notef("fairlead run cannot enforce this order: %s.", why)
		}
	}
	return o, nil
}

func (o *Outlook) addJob(w *workflow.Workflow, s *workflow.Schedule, i int, slack time.Duration, history workflow.History) {
	job, slot, timing := &w.Jobs[i], s.Slots[i], s.Jobs[i]
	row := Job{
		Name: job.Name, Queue: slot.Queue, Start: seconds(slot.Start), Finish: seconds(slot.Finish), Slack: seconds(slack),
		Deadline: seconds(job.Deadline), Ready: seconds(job.ReservedAt), Critical: timing.Critical, Reserved: job.Reserved,
		EarliestStart: seconds(timing.EarliestStart), LatestStart: seconds(timing.LatestStart), UpwardRank: seconds(timing.Upward),
	}
	_, row.Runs = history.Estimate(w.Key(i), slot.Queue, 0)
	for _, before := range job.After {
		row.After, row.Ready = append(row.After, w.Jobs[before].Name), max(row.Ready, seconds(s.Slots[before].Finish))
	}
	if o.Jobs = append(o.Jobs, row); o.misses(row) {
		o.Missed = append(o.Missed, job.Name)
	}
}

func (o *Outlook) misses(job Job) bool {
	return o.Deadline > 0 && job.Finish > o.Deadline || job.Deadline > 0 && job.Finish > job.Deadline
}

func (o *Outlook) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(o.Notes, note) {
		o.Notes = append(o.Notes, note)
	}
}
