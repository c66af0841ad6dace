package deadline

import (
	"cmp"
	"slices"
	"time"
)

const (
	// maxStatuses bounds the plan, which goes into the journal whole.
	maxStatuses = 200
	// leastProgress is the least from which an application's own progress is extrapolated.
	leastProgress = 0.1
)

// Outlook says in a word how a tagged application stands.
type Outlook string

// The outlooks, gravest first. Ranked is for a job that has no deadline, and Ignored for tags that do not count.
const (
	Late    Outlook = "late"
	AtRisk  Outlook = "at-risk"
	Ignored Outlook = "ignored"
	OnTime  Outlook = "on-time"
	Ranked  Outlook = "ranked"
)

// Status is one tagged application.
type Status struct {
	App   string `json:"app"`
	User  string `json:"user"`
	Queue string `json:"queue"`
	// Job is WORKFLOW/JOB, or else the application's name.
	Job      string    `json:"job,omitempty"`
	Priority int       `json:"priority"`
	Outlook  Outlook   `json:"outlook"`
	Due      time.Time `json:"due,omitzero"`
	// Finish is predicted as if the application had all its room from now on. It is zero without any evidence.
	Finish time.Time `json:"finish,omitzero"`
	Note   string    `json:"note,omitempty"`
}

func (p *planning) statuses(tagged []*entry) []Status {
	if len(tagged) == 0 {
		return nil
	}
	list := make([]Status, 0, len(tagged))
	for _, e := range tagged {
		list = append(list, p.status(e))
	}
	gravity := []Outlook{Late, AtRisk, Ignored, OnTime, Ranked}
	slices.SortFunc(list, func(a, b Status) int {
		return cmp.Or(slices.Index(gravity, a.Outlook)-slices.Index(gravity, b.Outlook), a.Due.Compare(b.Due), cmp.Compare(a.App, b.App))
	})
	if len(list) > maxStatuses {
		p.notef("Of %d tagged applications, the %d in most trouble are listed.", len(list), maxStatuses)
		return slices.Clone(list[:maxStatuses])
	}
	return list
}

func (p *planning) status(e *entry) Status {
	now := p.Snapshot.Time
	s := Status{App: e.ID, User: e.User, Queue: e.Queue, Job: e.Tagged.Name, Priority: e.Priority, Outlook: Ignored, Note: e.note}
	if e.claim == nil {
		return s
	}
	if e.flow != nil {
		s.Job = e.key
	}
	if left, known := p.remaining(e); known {
		s.Finish = now.Add(left)
	}
	if s.Outlook = Ranked; !e.rank.Firm {
		return s
	}
	s.Due = now.Add(e.rank.Due).UTC()
	// With nothing to predict from, having spent half its time without a container is the only sign.
	stalled := s.Finish.IsZero() && !e.working() && now.Sub(e.Started) > e.rank.Due
	switch {
	case e.late():
		s.Outlook = Late
	case s.Finish.After(s.Due) || stalled:
		s.Outlook = AtRisk
	default:
		s.Outlook = OnTime
	}
	return s
}

// remaining trusts a learned or declared run time, until the application outlasts it or where there is none.
func (p *planning) remaining(e *entry) (left time.Duration, known bool) {
	estimate, _ := p.memory.History.Estimate(e.key, e.Queue, e.declared(e.Queue))
	if !e.working() {
		return time.Duration(float64(estimate) * (1 - e.Tagged.Progress)), estimate > 0
	}
	ran := p.Snapshot.Time.Sub(cmp.Or(e.Tagged.Launched, e.Started))
	if progress := e.Tagged.Progress; ran >= estimate && progress >= leastProgress {
		return time.Duration(float64(ran) * (1 - progress) / progress), true
	}
	return max(estimate-ran, 0), estimate > 0
}
