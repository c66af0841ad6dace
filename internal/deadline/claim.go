package deadline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"fairlead/internal/workflow"
	"fairlead/yarnclient"
)

// claim is what an application's tags entitle it to.
type claim struct {
	identity
	// rank counts its deadline from the snapshot's time.
	rank workflow.Rank
}

// identity is the job of which an application is one run.
type identity struct {
	key string
	// flow is nil for an application with a deadline alone.
	flow *workflow.Workflow
	job  int
}

// late is true once a deadline that someone set has passed.
func (c *claim) late() bool { return c.rank.Firm && c.rank.Due < 0 }

// compareClaims is the paper's ranking, except that a deadline which is lost does not cost those that can be met.
func compareClaims(a, b *entry) int {
	return cmp.Or(
		workflow.TrueFirst(a.rank.Reserved, b.rank.Reserved),
		workflow.TrueFirst(a.rank.Firm, b.rank.Firm),
		workflow.TrueFirst(!a.late(), !b.late()),
		a.rank.Compare(b.rank),
		a.order-b.order,
	)
}

// claimOf fails with the reason why the application's tags do not count.
func (p *planning) claimOf(app *yarnclient.App) (*claim, error) {
	if app.Hidden {
		return nil, errors.New("ACLs hide it; add fairlead's user to yarn.admin.acl")
	}
	t, id, err := p.identify(app.Tagged, app.User, app.Queue, app.Started)
	if err != nil {
		return nil, err
	}
	c := &claim{identity: id}
	if id.flow != nil {
		if _, done := p.analyses[id.flow]; !done {
			p.analyses[id.flow] = id.flow.Analyse(p.memory.History.Estimator(id.flow))
		}
		// The workflow's start is not known here, so a job is taken to have been submitted at its earliest start.
		timing := p.analyses[id.flow].Jobs[id.job]
		allowed := timing.LatestFinish - timing.EarliestStart
		if !timing.Firm {
			allowed = workflow.DerivedDeadline(allowed, id.flow.Stringency)
		}
		c.rank = timing.Rank
		c.rank.Due = app.Started.Add(max(allowed, 0)).Sub(p.Snapshot.Time)
	}
	if !t.due.IsZero() {
		c.rank.Firm, c.rank.Due = true, t.due.Sub(p.Snapshot.Time)
	}
	return c, nil
}

// identify lets a deadline count even where the job tag beside it does not.
func (o Options) identify(tagged *yarnclient.Tagged, user, queue string, submitted time.Time) (tags, identity, error) {
	switch {
	case o.Off:
		return tags{}, identity{}, errors.New("deadlines.enabled is false")
	case len(o.Users) > 0 && !slices.Contains(o.Users, user):
		return tags{}, identity{}, fmt.Errorf("%s is not among deadlines.users", user)
	}
	t, err := parseTags(tagged.Tags, submitted)
	if err != nil {
		return t, identity{}, err
	}
	if t.job != "" {
		id, err := o.findJob(t, user, queue)
		if err == nil || t.due.IsZero() {
			return t, id, err
		}
	}
	// A workflow's key has no colon, so no application's name can pass for one.
	return t, identity{key: fmt.Sprintf("%s:%.80s", user, tagged.Name)}, nil
}

func (o Options) findJob(t tags, user, queue string) (identity, error) {
	at := slices.IndexFunc(o.Workflows, func(w *workflow.Workflow) bool { return w.Name == t.workflow })
	if at < 0 {
		return identity{}, fmt.Errorf("no file in deadlines.workflows describes the workflow %.100q", t.workflow)
	}
	flow := o.Workflows[at]
	job := flow.Find(t.job)
	if job < 0 {
		return identity{}, fmt.Errorf("workflow %s has no job %.100q", flow.Name, t.job)
	}
	if len(flow.Users) > 0 && !slices.Contains(flow.Users, user) {
		return identity{}, fmt.Errorf("%s is not among the users of workflow %s", user, flow.Name)
	}
	if _, allowed := flow.Jobs[job].Declared(queue); !allowed {
		return identity{}, fmt.Errorf("%s is not among the queues of %s", queue, flow.Key(job))
	}
	return identity{key: flow.Key(job), flow: flow, job: job}, nil
}

// declared is zero without a workflow.
func (id identity) declared(queue string) (declared time.Duration) {
	if id.flow != nil {
		declared, _ = id.flow.Jobs[id.job].Declared(queue)
	}
	return declared
}

// Learn adds to a history the run times of those finished applications whose tags count.
func Learn(history workflow.History, finished []yarnclient.FinishedApp, opts Options) workflow.History {
	var runs []workflow.Run
	for i := range finished {
		app := &finished[i]
		if _, id, err := opts.identify(&app.Tagged, app.User, app.Queue, app.Launched); err == nil {
			runs = append(runs, workflow.Run{
				Key: id.key, Queue: app.Queue, Declared: id.declared(app.Queue), Actual: app.Finished.Sub(app.Launched), Finished: app.Finished,
			})
		}
	}
	return history.With(runs)
}
