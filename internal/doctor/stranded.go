package doctor

import (
	"fmt"
	"math"
	"slices"

	"fairlead/internal/amount"
	"fairlead/internal/console"
	"fairlead/queues"
	"fairlead/yarnclient"
)

func setCapacityKey(path, property string, value any) string {
	return fmt.Sprintf("set %s%s.%s to %v", queues.CapacityPrefix, path, property, value)
}

// checkOversized finds requests that no node can ever grant. What their applications hold meanwhile is stranded.
func (e *examination) checkOversized() {
	finding := Finding{Check: "oversized-containers", Severity: Warning}
	for _, app := range e.Apps {
		index := slices.IndexFunc(app.Requests, func(r yarnclient.Request) bool { return !e.idle.couldRun(r) })
		if index < 0 || len(e.idle.nodes) == 0 {
			continue
		}
		request, where := app.Requests[index], ""
		if request.Partition != yarnclient.DefaultPartition {
			where = " labelled " + request.Partition
		}
		finding.Stranded = finding.Stranded.Plus(app.Used)
		finding.Fixes = append(finding.Fixes, fmt.Sprintf("resubmit %s in %s with containers below %s, or add a node%s that large",
			app.ID, app.Queue, amount.Describe(request.Size), where))
	}
	if len(finding.Fixes) > 0 {
		finding.Summary = "no node is large enough for the containers of " + console.Count(len(finding.Fixes), "application")
		e.report(finding)
	}
}

// checkMasterLimits counts only the masters as stranded: what they would go on to ask for is unknown.
func (e *examination) checkMasterLimits() {
	finding, held := Finding{Check: "master-limit", Severity: Warning}, 0
	for _, queue := range e.Queues {
		for _, usage := range queue.Partitions {
			var apps []*yarnclient.App
			var masters yarnclient.Resources
			for _, app := range e.appsIn[queue.Path] {
				if app.MasterLimited && app.MasterLabel == usage.Partition && len(app.Requests) > 0 {
					apps, masters = append(apps, app), masters.Plus(app.Requests[0].Size)
				}
			}
			if held += len(apps); len(apps) > 0 {
				finding.Stranded = finding.Stranded.Plus(e.idle.takeFor(apps, usage))
				finding.Fixes = append(finding.Fixes, e.masterFix(queue, usage, masters))
			}
		}
	}
	if held > 0 {
		finding.Summary = "limits on application masters hold " + console.Count(held, "application") + " in ACCEPTED"
		e.report(finding)
	}
}

func (e *examination) masterFix(queue yarnclient.Queue, usage yarnclient.QueueUsage, waiting yarnclient.Resources) string {
	needed := usage.AMUsed.Plus(waiting)
	fraction := math.Ceil(20*e.masterFraction(queue, usage, needed)) / 20
	switch {
	case e.Scheduler == queues.Fair && fraction <= 1:
		return fmt.Sprintf("set maxAMShare of %s to %v in the allocation file", queue.Path, fraction)
	case e.Scheduler == queues.Fair:
		return fmt.Sprintf("raise the weight of %s, or set its maxAMShare to -1, in the allocation file", queue.Path)
	case e.idle.fits(needed, usage.AMLimit): // The queue has room, so the limit for one user binds.
		return setCapacityKey(queue.Path, queues.PropUserFactor, e.openFactor(usage))
	case fraction <= 1:
		return setCapacityKey(queue.Path, queues.InPartition(usage.Partition, queues.PropAMPercent), fraction)
	}
	return setCapacityKey(queue.Path, queues.InPartition(usage.Partition, queues.PropAMPercent), 1) + ", and raise the queue's capacity"
}

// masterFraction is the limit on masters that admits what is needed. The Capacity Scheduler takes that fraction of
// whatever the queue could use at the moment, so only a fraction of the guarantee still holds once others are busy.
func (e *examination) masterFraction(queue yarnclient.Queue, usage yarnclient.QueueUsage, needed yarnclient.Resources) float64 {
	switch {
	case e.Scheduler != queues.Fair:
		return e.ratio(needed, usage.Guaranteed)
	case e.tree == nil || e.tree.Get(queue.Path) == nil:
		return 1
	}
	return e.tree.Get(queue.Path).Limits(usage.Partition).AMFraction * e.ratio(needed, usage.AMLimit)
}

// ratio compares two amounts in the resource where the first is largest, among those that the scheduler counts.
func (e *examination) ratio(amount, of yarnclient.Resources) float64 {
	ratio := float64(amount.MemoryMB) / float64(max(of.MemoryMB, 1))
	if !e.Site.MemoryOnly {
		ratio = max(ratio, float64(amount.VCores)/float64(max(of.VCores, 1)))
	}
	return ratio
}

// openFactor is the user-limit-factor at which one user can reach the queue's ceiling.
func (e *examination) openFactor(usage yarnclient.QueueUsage) float64 {
	return max(math.Ceil(e.ratio(usage.Ceiling, usage.Guaranteed)), 2)
}

func (e *examination) checkUserLimits() {
	binding := Finding{Check: "user-limit", Severity: Warning}
	latent := Finding{Check: "user-limit", Severity: Note}
	for _, queue := range e.Queues {
		var stranded yarnclient.Resources
		factor := 0.0
		for _, usage := range queue.Partitions {
			limit := usage.Guaranteed.Times(queue.UserLimitFactor)
			if limit.MemoryMB <= 0 || e.idle.fits(usage.Ceiling, limit) {
				continue
			}
			factor = max(factor, e.openFactor(usage))
			stranded = stranded.Plus(e.idle.takeFor(e.appsAtLimit(queue.Path, limit), usage))
		}
		fix := setCapacityKey(queue.Path, queues.PropUserFactor, factor)
		if !stranded.IsZero() {
			binding.Stranded, binding.Fixes = binding.Stranded.Plus(stranded), append(binding.Fixes, fix)
		} else if factor > 0 && queue.UserLimitFactor == 1 {
			latent.Fixes = append(latent.Fixes, fix)
		}
	}
	if len(binding.Fixes) > 0 {
		binding.Summary = "user-limit-factor keeps users of " + console.Count(len(binding.Fixes), "queue") + " waiting beside idle nodes"
		e.report(binding)
	}
	if len(latent.Fixes) > 0 {
		latent.Summary = "in " + console.Count(len(latent.Fixes), "queue") + ", user-limit-factor 1 would hold a user to the guarantee even on an idle cluster"
		e.report(latent)
	}
}

// appsAtLimit lists the running applications of the users who have reached a limit.
func (e *examination) appsAtLimit(queue string, limit yarnclient.Resources) []*yarnclient.App {
	held := map[string]yarnclient.Resources{}
	for _, app := range e.appsIn[queue] {
		held[app.User] = held[app.User].Plus(app.Used)
	}
	return slices.DeleteFunc(slices.Clone(e.appsIn[queue]), func(app *yarnclient.App) bool {
		return app.Waiting || e.ratio(held[app.User], limit) < 1
	})
}

// checkCalculator counts as stranded the idle vcores of nodes that have no memory left for another container.
func (e *examination) checkCalculator() {
	if !e.Site.MemoryOnly {
		return
	}
	finding := Finding{Check: "memory-only", Severity: Note, Summary: "the scheduler shares memory alone, so queues cannot be balanced or placed by CPU"}
	var overcommitted int64
	for _, node := range e.Nodes {
		if free := node.Total.Minus(node.Used); node.State == yarnclient.Running && free.MemoryMB < e.Site.MinAllocation.MemoryMB {
			finding.Stranded.VCores += free.VCores
		}
		overcommitted += node.Used.Minus(node.Total).VCores
	}
	if overcommitted > 0 {
		finding.Summary += "; nodes are overcommitted by " + console.Count(int(overcommitted), "vcore")
	}
	if overcommitted > 0 || !finding.Stranded.IsZero() {
		finding.Severity = Warning
	}
	finding.Fixes = []string{"set " + queues.CapacityPrefix + "resource-calculator to org.apache.hadoop.yarn.util.resource.DominantResourceCalculator " +
		"in capacity-scheduler.xml, and restart the ResourceManager"}
	if e.Scheduler == queues.Fair {
		finding.Fixes = []string{"set defaultQueueSchedulingPolicy, and the schedulingPolicy of root, to drf in the allocation file"}
	}
	e.report(finding)
}
