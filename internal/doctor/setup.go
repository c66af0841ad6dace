package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fairlead/internal/console"
	"fairlead/internal/snapshot"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const (
	storeKey   = "yarn.scheduler.configuration.store.class"
	maxLogsKey = "yarn.scheduler.configuration.store.max-logs"
	// safeMaxLogs changes of a hundred queues each stay well within ZooKeeper's 1 MB for a znode.
	safeMaxLogs = 50
)

func inYarnSite(key, value string) []string {
	return []string{fmt.Sprintf("set %s to %s in yarn-site.xml", key, value)}
}

func (e *examination) checkSettings() {
	sizes := map[string]yarnclient.Resources{}
	for _, node := range e.idle.nodes {
		sizes[node.Label] = sizes[node.Label].Plus(node.Total)
	}
	var err error
	if e.tree, err = queues.NewTree(e.Scheduler, e.Settings, queues.Cluster{Version: e.Info.Version, Live: e.Queues, Partitions: sizes}); err != nil {
		e.report(Finding{Check: "settings", Severity: Blocker, Summary: "the scheduler's settings are not valid: " + err.Error()})
	}
	if e.Site.ReadOnly != "" {
		finding := explained("read-only", Blocker, e.Site.ReadOnly)
		// The other stores are read-only for a user who is no administrator, and so may not send hints either.
		if e.Plugin.IsUsable() && e.Site.Store == "file" {
			finding.Severity, finding.Summary = Note, "fairlead can send hints but cannot set entitlements: "+finding.Summary
		}
		e.report(finding)
	}
	if owner := e.GetOwner(); owner != "" {
		e.report(Finding{Check: "steered", Severity: Note, Summary: owner + " is steering this cluster; fairlead release restores the operator's settings"})
	}
}

// explained splits a reason of the form "cause; fix".
func explained(check string, severity Severity, reason string) Finding {
	cause, fix, found := strings.Cut(reason, "; ")
	finding := Finding{Check: check, Severity: severity, Summary: cause}
	if found {
		finding.Fixes = []string{fix}
	}
	return finding
}

func (e *examination) checkNodes() {
	if len(e.idle.nodes) == 0 {
		e.report(Finding{Check: "no-nodes", Severity: Blocker, Summary: "no node is running", Fixes: []string{
			"start the NodeManagers, or wait a minute if the ResourceManager has just restarted",
		}})
	}
	finding := Finding{Check: "unhealthy-nodes", Severity: Warning}
	for _, node := range e.Nodes {
		if node.State == "UNHEALTHY" {
			finding.Stranded = finding.Stranded.Plus(node.Total)
			finding.Fixes = append(finding.Fixes, "see the health report in yarn node -status "+node.ID)
		}
	}
	if len(finding.Fixes) > 0 {
		finding.Summary = "no containers go to " + console.Count(len(finding.Fixes), "unhealthy node")
		e.report(finding)
	}
}

func (e *examination) checkStore() {
	if e.Scheduler != queues.Capacity {
		return
	}
	if event := snapshot.SettingsLoss(e.conf); event != "" {
		durable := "fs"
		if e.Site.HighAvailability {
			durable = "zk"
		}
		e.report(Finding{
			Check: "store", Severity: Warning, Fixes: inYarnSite(storeKey, durable),
			Summary: fmt.Sprintf("%s would lose every queue setting made through the API, because the %s store does not outlive it", event, e.Site.Store),
		})
	}
	if logs, err := strconv.Atoi(strings.TrimSpace(e.conf[maxLogsKey])); e.Site.Store == "zk" && (err != nil || logs > safeMaxLogs) {
		e.report(Finding{
			Check: "store-log", Severity: Warning, Fixes: inYarnSite(maxLogsKey, "10"),
			Summary: "the zk store keeps its change log in one znode, and refuses all writes once that passes 1 MB",
		})
	}
}

func (e *examination) checkSite() {
	if slices.ContainsFunc(e.Apps, func(app yarnclient.App) bool { return app.Hidden }) {
		e.report(Finding{
			Check: "hidden-apps", Severity: Warning, Summary: "ACLs hide what some applications use and ask for",
			Fixes: []string{"add fairlead's user to yarn.admin.acl in yarn-site.xml"},
		})
	}
	if key := "yarn.apps.cache.enable"; strings.EqualFold(strings.TrimSpace(e.conf[key]), "true") {
		e.report(Finding{
			Check: "apps-cache", Severity: Warning, Fixes: inYarnSite(key, "false"),
			Summary: "the ResourceManager caches its list of applications, so fairlead sees demand late",
		})
	}
	if e.Site.Preemption && !e.Plugin.IsUsable() {
		e.report(Finding{Check: "preemption", Severity: Note, Summary: "preemption is on, which limits how far fairlead lowers a busy queue's guarantee"})
	}
}
