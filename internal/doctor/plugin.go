package doctor

import (
	"fmt"

	"fairlead/internal/console"
	"fairlead/internal/hints"
	"fairlead/internal/report"
	"fairlead/internal/snapshot"
	"fairlead/queues"
)

const reinstallFix = "put this fairlead's fairlead-yarn.jar on the ResourceManager's class path, and restart the ResourceManager"

// ExaminePlugin says whether the plug-in is loaded and current. build is this fairlead's version. predictGain is called
// only if the plug-in could be installed, and returns a sentence.
func ExaminePlugin(snap *snapshot.Snapshot, conf map[string]string, build string, predictGain func() string) Finding {
	status, finding := snap.Plugin, Finding{Check: "plugin", Severity: Warning}
	installFix := "install it with the settings from fairlead plugin-config --hadoop " + snap.Info.Version
	_, unsupported := hints.InstallSettings(snap.Info.Version)
	switch {
	case snap.Scheduler != queues.Capacity:
		finding.Severity, finding.Summary = Note, "the plug-in needs the Capacity Scheduler, so fairlead steers by queue weights"
	case status == nil && unsupported != nil:
		finding.Severity, finding.Summary = Note, unsupported.Error()
	case status == nil && snapshot.IsPluginConfigured(conf):
		finding.Summary = "yarn-site.xml names the plug-in, but " + hints.Path + " is not served, so fairlead steers by queue weights"
		finding.Fixes = []string{installFix, "have any gateway forward " + hints.Path}
	case status == nil:
		finding.Severity, finding.Fixes = Note, []string{installFix}
		finding.Summary = "the plug-in is not installed, so fairlead sets queue weights and cannot choose nodes. " + predictGain()
	case status.State == hints.Forbidden:
		finding.Severity, finding.Summary = Blocker, "the plug-in refuses fairlead's user: "+status.Cause
	case !status.IsUsable():
		finding.Summary = "fairlead steers by queue weights, because " + status.DescribeFault()
		if finding.Fixes = []string{reinstallFix}; status.State == hints.Misconfigured {
			finding.Fixes = []string{installFix}
		}
	case status.Errors > 0:
		finding.Summary = fmt.Sprintf("the plug-in is loaded, and has caught %s", console.Count(int(status.Errors), "exception"))
		finding.Fixes = []string{"see the ResourceManager's log for the stack traces"}
	case status.Build != "" && status.Build != build:
		finding.Severity, finding.Fixes = Note, []string{reinstallFix}
		finding.Summary = fmt.Sprintf("the plug-in is loaded and reads this fairlead's hints, but its version is %q and fairlead's is %q. %s",
			status.Build, build, report.DescribePlugin(status))
	default:
		finding.Severity, finding.Summary = Note, "the plug-in is loaded and current. "+report.DescribePlugin(status)
	}
	return finding
}
