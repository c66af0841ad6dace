package web

import (
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"fairlead/config"
	"fairlead/internal/change"
	"fairlead/internal/console"
	"fairlead/internal/deadline"
	"fairlead/internal/explain"
	"fairlead/internal/journal"
	"fairlead/internal/planner"
	"fairlead/internal/report"
	"fairlead/policy"
)

// lookAhead is how far the schedule is listed.
const lookAhead = 7 * 24 * time.Hour

// object is a reply with few members. No reply is a bare list, so that each can grow.
type object map[string]any

func (c *cycle) getQueues(*http.Request) (any, error) {
	cluster, err := c.cluster()
	if err != nil {
		return nil, err
	}
	return object{"time": c.Plan.Time, "queues": cluster.Rows}, nil
}

func (c *cycle) getHints(r *http.Request) (any, error) {
	cluster, err := c.cluster()
	if err != nil {
		return nil, err
	}
	hints := cluster.Hints()
	if queue := r.URL.Query().Get("queue"); queue != "" {
		path, err := cluster.FindQueue(queue)
		if err != nil {
			return nil, badSubject(err)
		}
		hints = slices.DeleteFunc(hints, func(h explain.Hint) bool { return h.Queue != path })
	}
	return object{"time": c.Plan.Time, "hints": hints}, nil
}

func (c *cycle) getExplanation(r *http.Request) (any, error) {
	cluster, err := c.cluster()
	if err != nil {
		return nil, err
	}
	answer, err := cluster.Explain(r.URL.Query().Get("subject"))
	if err != nil {
		return nil, badSubject(err)
	}
	return answer, nil
}

func badSubject(err error) error {
	if errors.Is(err, explain.ErrNotFound) {
		return refusalError{http.StatusNotFound, err.Error()}
	}
	return refusalError{http.StatusBadRequest, err.Error()}
}

func (c *cycle) getTimeline(r *http.Request) (any, error) {
	query := r.URL.Query()
	chosen := []queueKey{{query.Get("queue"), query.Get("partition")}}
	if !query.Has("queue") {
		chosen = largest(c.Plan)
	}
	return object{"samples": append([]sample{}, c.timeline.samples...), "queues": c.timeline.series(chosen)}, nil
}

func (c *cycle) getNodes(*http.Request) (any, error) { return c.nodes(), nil }

func (c *cycle) getPolicies(*http.Request) (any, error) {
	comparison, err := c.policies()
	return object{"time": c.Plan.Time, "current": c.Plan.Policy, "comparison": comparison}, err
}

func (c *cycle) getPlan(r *http.Request) (any, error) {
	return object{"plan": c.Plan, "summary": report.SummarisePlan(c.Plan), "diff": diff(c.Plan, r)}, nil
}

func summarise(steps []change.Step) string {
	if len(steps) == 0 {
		return ""
	}
	return report.Summary(steps)
}

// diff is the hints and steps as fairlead plan prints them. Steps alone need no heading.
func diff(plan *planner.Plan, r *http.Request) []string {
	var text strings.Builder
	p := report.Report{Printer: console.New(&text), All: r.URL.Query().Has("all")}
	p.Hints(plan)
	p.Steps(plan.Steps)
	_ = p.Flush() // a Builder cannot fail
	lines := strings.Split(strings.TrimSpace(text.String()), "\n")
	if plan.Hints == nil {
		return lines[1:]
	}
	return lines
}

// entry is a change in the journal, without its plan.
type entry struct {
	ID         int                `json:"id"`
	Time       time.Time          `json:"time"`
	Command    string             `json:"command"`
	Result     journal.Result     `json:"result"`
	Summary    string             `json:"summary"`
	Reason     string             `json:"reason"`
	Attainment planner.Attainment `json:"attainment"`
}

func entryOf(c journal.Change) entry {
	return entry{c.ID, c.Plan.Time, c.Command, c.Result(), summarise(c.Plan.Steps), c.Plan.Reason, c.Plan.Attainment}
}

func (c *cycle) getHistory(*http.Request) (any, error) {
	history, err := c.history()
	entries := []entry{}
	for _, past := range slices.Backward(history.Changes) {
		entries = append(entries, entryOf(past))
	}
	return object{"changes": entries}, err
}

func (c *cycle) getChange(r *http.Request) (any, error) {
	history, err := c.history()
	if err != nil {
		return nil, err
	}
	id, _ := strconv.Atoi(r.PathValue("id")) // no change has the id zero
	past, err := history.Find(id)
	if err != nil {
		return nil, refusalError{http.StatusNotFound, "that is not among the recent changes; fairlead history lists them all"}
	}
	return object{"change": entryOf(past), "steps": past.Plan.Steps, "steps_made": len(past.Made()), "diff": diff(past.Plan, r)}, nil
}

// window is one occurrence of a schedule window.
type window struct {
	Name   string      `json:"name"`
	Start  time.Time   `json:"start"`
	End    time.Time   `json:"end"`
	Freeze bool        `json:"freeze,omitempty"`
	Policy policy.Name `json:"policy,omitempty"`
	// Queues names those whose terms the window changes.
	Queues []string `json:"queues,omitempty"`
}

func (c *cycle) getSchedule(*http.Request) (any, error) {
	spans := c.Config.Spans(c.Plan.Time, c.Plan.Time.Add(lookAhead))
	slices.SortStableFunc(spans, func(a, b config.Span) int { return a.Start.Compare(b.Start) })
	windows := []window{}
	for _, span := range spans {
		w := span.Window
		windows = append(windows, window{w.Name, span.Start, span.End, w.Freeze, w.Policy, slices.Sorted(maps.Keys(w.Queues))})
	}
	return object{"time": c.Plan.Time, "windows": windows, "deadlines": append([]deadline.Status{}, c.Plan.Deadlines...)}, nil
}
