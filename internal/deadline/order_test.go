package deadline

import (
	"fmt"
	"testing"
	"time"

	"fairlead/internal/hints"
	"fairlead/queues"
	"fairlead/yarnclient"
)

func TestDeadlinesGoFirstEarliestFirst(t *testing.T) {
	r := newRig(t, nil)
	r.submit("batch")
	r.submit("missed", "deadline=1s")
	r.submit("hour", "deadline=1h")
	r.submit("soon", "deadline=2027-03-01t05:20z")
	r.cycle()
	r.wantOrder("soon hour missed batch")

	r.submit("sooner", "deadline=5m").Queue = "root.b"
	r.finish("soon")
	r.cycle()
	r.wantOrder("sooner hour missed batch")
	if r.writes != 0 || len(r.memory.Apps) != 0 {
		t.Errorf("ordering cost %d writes and %d records", r.writes, len(r.memory.Apps))
	}
}

func TestOrderNeedsNoPriorities(t *testing.T) {
	r := newRig(t, queues.Settings{"root.a.ordering-policy": "fair", "root.a.acl_application_max_priority": "[user=ann max_priority=0]"})
	r.snap.Site.MaxPriority = 0
	r.submit("batch")
	r.submit("urgent", "deadline=1h")
	r.cycle()
	r.wantOrder("urgent batch")
}

func TestTagsThatCannotCountSayWhy(t *testing.T) {
	for expected, arrange := range map[string]func(*rig){
		"fairlead plugin-config":            func(r *rig) { r.snap.Plugin = nil },
		"plug-in is disabled":               func(r *rig) { r.snap.Plugin.State = hints.Disabled },
		"root.a has intra-queue preemption": func(r *rig) { r.snap.Queues[1].IntraQueuePreemption = true },
		"with a higher priority":            func(r *rig) { r.app("x").Priority = 1 },
		"the Fair Scheduler":                func(r *rig) { r.snap.Scheduler = queues.Fair },
		"not among deadlines.users":         func(r *rig) { r.opts.Users = []string{"bob"} },
		"ACLs hide it":                      func(r *rig) { r.app("y").Hidden = true },
		`"45" is not a duration`:            func(r *rig) { r.app("y").Tagged.Tags = []string{"fairlead.deadline=45"} },
		`describes the workflow "w"`:        func(r *rig) { r.app("y").Tagged.Tags = []string{"fairlead.job=w/j"} },
	} {
		r := newRig(t, nil)
		r.submit("x")
		r.submit("y", "deadline=1h")
		arrange(r)
		result := r.cycle()
		if wantSaid(t, result, expected); len(result.Order)+len(result.Steps) > 0 {
			t.Errorf("%s: order %v, steps %+v", expected, result.Order, result.Steps)
		}
	}
}

func TestWorkflowJobsGoByRank(t *testing.T) {
	r := newRig(t, nil)
	r.useWorkflow("queues: a\njobs: {side: {runtime: 5m}, main: {runtime: 50m}, booked: {runtime: 1m, reserve: 0s}}")
	r.submit("batch")
	r.submit("side", "job=flow/side")
	r.submit("main", "job=flow/main")
	r.submit("firm", "deadline=9h", "job=flow/unknown")
	r.submit("booked", "job=flow/booked")
	r.cycle()
	r.wantOrder("booked firm main side batch")
}

func TestOrderKeepsTheMostUrgentWithinTheHintsLimit(t *testing.T) {
	r := newRig(t, nil)
	const count = hints.MaxApplications + 5
	for i := range count {
		tags := []string{fmt.Sprintf("fairlead.deadline=%dm", count-i)}
		r.snap.Apps = append(r.snap.Apps, yarnclient.App{ID: fmt.Sprint(i), Queue: "root.a", Started: r.snap.Time, Tagged: &yarnclient.Tagged{Tags: tags}})
	}
	if result := r.cycle(); len(result.Order) != hints.MaxApplications || result.Order[0] != fmt.Sprint(count-1) || len(result.Apps) != maxStatuses {
		t.Errorf("%d ordered, %s first, %d listed", len(result.Order), result.Order[0], len(result.Apps))
	}
}

func TestLearnedRunTimesShowADeadlineAtRisk(t *testing.T) {
	r := newRig(t, nil)
	app := r.submit("x", "deadline=30m")
	if got := r.cycle().Apps[0]; got.Outlook != OnTime || !got.Finish.IsZero() {
		t.Errorf("without history: %+v", got)
	}
	run := yarnclient.FinishedApp{Tagged: *app.Tagged, User: "ann", Queue: "root.a", Finished: r.snap.Time}
	run.Launched = run.Finished.Add(-40 * time.Minute)
	r.snap.Finished = []yarnclient.FinishedApp{run}
	if got := r.cycle().Apps[0]; got.Outlook != AtRisk || got.Finish.Sub(r.snap.Time) != 40*time.Minute {
		t.Errorf("with history: %+v", got)
	}
}

func BenchmarkMake(b *testing.B) {
	for _, every := range []int{0, 100, 1} {
		b.Run(fmt.Sprint("47000 apps, tagged every ", every), func(b *testing.B) {
			r := newRig(b, nil)
			for i := range 47000 {
				app := yarnclient.App{ID: fmt.Sprint(i), Queue: "root.a", Started: r.snap.Time, Waiting: true}
				if every > 0 && i%every == 0 {
					app.Tagged = &yarnclient.Tagged{Tags: []string{fmt.Sprintf("fairlead.deadline=%dm", 1+i*7919%600)}}
				}
				r.snap.Apps = append(r.snap.Apps, app)
			}
			cycle := Cycle{Snapshot: r.snap, Tree: r.tree(), Interval: interval}
			for b.Loop() {
				Make(cycle, Options{}, Memory{})
			}
		})
	}
}
