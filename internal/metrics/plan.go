package metrics

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"fairlead/internal/planner"
)

// planCollector reads the latest plan at each scrape, so a removed queue leaves no stale series.
type planCollector struct {
	plan *atomic.Pointer[planner.Plan]

	entitlement, demand, share, target, predicted *prometheus.Desc
	attainment, steps, alerts                     *prometheus.Desc
}

func newPlanCollector(plan *atomic.Pointer[planner.Plan]) planCollector {
	desc := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	return planCollector{
		plan:        plan,
		entitlement: desc("fairlead_queue_entitlement_ratio", "The share that the operator gave a queue.", "queue", "partition"),
		demand:      desc("fairlead_queue_demand_ratio", "The dominant share that a queue asks for.", "queue", "partition"),
		share:       desc("fairlead_queue_share_ratio", "The dominant share that a queue holds.", "queue", "partition"),
		target:      desc("fairlead_queue_target_ratio", "The dominant share that the policy gives a queue.", "queue", "partition"),
		predicted:   desc("fairlead_queue_predicted_ratio", "The dominant share that a queue should reach under the plan.", "queue", "partition"),
		attainment:  desc("fairlead_attainment_ratio", "The worst-off queue's share over its target: measured, or modelled as stock or predicted.", "kind"),
		steps:       desc("fairlead_plan_steps", "Steps in the last plan."),
		alerts:      desc("fairlead_alerts", "Alerts in the last plan; the log has their text."),
	}
}

// Describe sends nothing, which tells the registry that the series vary.
func (planCollector) Describe(chan<- *prometheus.Desc) {}

func (c planCollector) Collect(out chan<- prometheus.Metric) {
	plan := c.plan.Load()
	if plan == nil {
		return
	}
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- newMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	for _, q := range plan.Queues {
		gauge(c.entitlement, q.Entitlement, q.Name, q.Partition)
		gauge(c.demand, q.Demand, q.Name, q.Partition)
		gauge(c.share, q.Share, q.Name, q.Partition)
		gauge(c.target, q.Target, q.Name, q.Partition)
		if plan.HasPrediction() {
			gauge(c.predicted, q.Predicted, q.Name, q.Partition)
		}
	}
	if len(plan.Queues) > 0 {
		gauge(c.attainment, plan.Attainment.Now, "measured")
		gauge(c.attainment, plan.Attainment.Stock, "stock")
		if plan.HasPrediction() {
			gauge(c.attainment, plan.Attainment.Predicted, "predicted")
		}
	}
	gauge(c.steps, float64(len(plan.Steps)))
	gauge(c.alerts, float64(len(plan.Alerts)))
}
