package web

import (
	"fmt"
	"time"

	"fairlead/internal/deadline"
	"fairlead/internal/planner"
	"fairlead/internal/report"
	"fairlead/policy"
	"fairlead/queues"
	"fairlead/yarnclient"
)

// summary is what the page polls. Cycle changes whenever anything else in the API may have.
type summary struct {
	Version   string `json:"version"`
	Simulated bool   `json:"simulated,omitempty"`
	Cycle     int    `json:"cycle"`
	// Mode is starting, dry-run or steering.
	Mode string `json:"mode"`
	// Failed is true if the last cycle was cut short. The rest is then from the last one that reached a plan.
	Failed bool `json:"failed"`

	Time            time.Time       `json:"time,omitzero"`
	Cluster         clusterSummary  `json:"cluster,omitzero"`
	Policy          policy.Name     `json:"policy,omitempty"`
	Verdict         planner.Verdict `json:"verdict,omitempty"`
	Reason          string          `json:"reason,omitempty"`
	Steps           int             `json:"steps"`
	Alerts          []string        `json:"alerts,omitempty"`
	Windows         []string        `json:"windows,omitempty"`
	ReadOnly        string          `json:"read_only,omitempty"`
	Plugin          string          `json:"plugin,omitempty"`
	DeadlinesAtRisk int             `json:"deadlines_at_risk"`
	Gain            gain            `json:"gain,omitzero"`
}

type clusterSummary struct {
	Hadoop    string           `json:"hadoop"`
	Scheduler queues.Scheduler `json:"scheduler"`
	Nodes     int              `json:"nodes"`
	Queues    int              `json:"queues"`
	Apps      int              `json:"apps"`
}

// gain is the worst-off queue's share of its target, in each state of the cluster that is known.
type gain struct {
	Headline string `json:"headline"`
	// Steered is true while the scheduler has settings or hints of fairlead's, whichever instance wrote them.
	Steered bool `json:"steered"`
	// Now and Before are measured.
	Now    *reading `json:"measured_now,omitempty"`
	Before *reading `json:"measured_before,omitempty"`
	// Stock and Plan come from the model.
	Stock *float64 `json:"predicted_stock,omitempty"`
	Plan  *float64 `json:"predicted_plan,omitempty"`

	offersHints bool
}

func (c *cycle) summary(opts Options) summary {
	s := summary{Version: opts.Version, Simulated: opts.Simulated, Cycle: c.number, Mode: "starting", Failed: c.Err != nil}
	if c.Plan == nil {
		return s
	}
	if s.Mode = "dry-run"; c.Writer {
		s.Mode = "steering"
	}
	plan, snap := c.Plan, c.Snapshot
	s.Time, s.Policy, s.Verdict, s.Reason, s.Steps = plan.Time, plan.Policy, plan.Verdict, plan.Reason, len(plan.Steps)
	s.Alerts, s.Windows, s.ReadOnly, s.Gain = plan.Alerts, c.Windows, snap.Site.ReadOnly, c.gain()
	if plan.Plugin.IsUsable() {
		if s.Plugin = report.DescribePlugin(plan.Plugin); len(plan.Steps) == 0 {
			s.ReadOnly = "" // Hints need no access to the settings.
		}
	}
	s.Cluster = clusterSummary{Hadoop: snap.Info.Version, Scheduler: snap.Scheduler, Apps: len(snap.Apps)}
	s.Cluster.Nodes = count(snap.Nodes, func(n yarnclient.Node) bool { return n.State == yarnclient.Running })
	s.Cluster.Queues = count(snap.Queues, func(q yarnclient.Queue) bool { return q.Leaf })
	s.DeadlinesAtRisk = count(plan.Deadlines, func(d deadline.Status) bool { return d.Outlook == deadline.Late || d.Outlook == deadline.AtRisk })
	return s
}

func count[T any](list []T, counts func(T) bool) (n int) {
	for _, item := range list {
		if counts(item) {
			n++
		}
	}
	return n
}

func (c *cycle) gain() gain {
	g := gain{Steered: c.Snapshot.GetOwner() != "", Now: c.timeline.recent(), Before: c.timeline.before, offersHints: c.Plan.Hints != nil}
	if g.Now == nil {
		g.Headline = "No queue has a target at the moment, so there is nothing to gain."
		if c.Plan.Verdict != planner.Settled && c.Plan.Verdict != planner.Hinting {
			g.Headline = "No queue has a target at the moment. " + c.Plan.Reason
		}
		return g
	}
	g.Stock = &g.Now.stock
	if c.Plan.Verdict == planner.Steer && c.Plan.HasPrediction() {
		g.Plan = &c.Plan.Attainment.Predicted
	}
	g.Headline = g.headline()
	return g
}

// headline claims no gain that is within the noise of a measurement, and owns up to a loss.
func (g gain) headline() string {
	const noise = 0.03
	now := fmt.Sprintf("The worst-off queue gets %.0f%% of its fair share", 100*g.Now.Attainment)
	switch {
	case g.Steered && g.Now.Attainment > *g.Stock+noise:
		return fmt.Sprintf("%s. Without fairlead it would get a predicted %.0f%%.", now, 100**g.Stock)
	case g.Plan != nil && *g.Plan > g.Now.Attainment+noise:
		return fmt.Sprintf("%s. fairlead's plan would lift that to a predicted %.0f%%.", now, 100**g.Plan)
	case g.Steered && g.Now.Attainment < *g.Stock-noise:
		return fmt.Sprintf("%s, which is below the %.0f%% predicted without fairlead.", now, 100**g.Stock)
	case g.Steered:
		return now + ", about as it would without fairlead."
	case g.offersHints:
		return now + ", with no hints in force."
	}
	return now + ", and fairlead has no change to offer now."
}
