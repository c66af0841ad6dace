package hints

import (
	"fmt"
	"regexp"
	"strconv"
)

// The yarn-site.xml properties that load the plug-in.
const (
	allocatorKey       = "yarn.scheduler.app-placement-allocator.class"
	processorsKey      = "yarn.resourcemanager.application-master-service.processors"
	externalClassesKey = "yarn.http.rmwebapp.external.classes"
	webServiceKey      = "yarn.webapp.custom.webservice.class"
)

// Settings are the properties that install the plug-in, by their full names.
type Settings struct {
	YarnSite map[string]string `json:"yarn-site.xml"`
	// CapacityScheduler holds scheduler-wide tuning only.
	CapacityScheduler map[string]string `json:"capacity-scheduler.xml"`
}

// IsListProperty reports whether a property of Settings is a comma-separated list, whose value
// must be appended to any that the operator has.
func IsListProperty(name string) bool { return name == processorsKey || name == externalClassesKey }

// versionPattern admits a vendor's suffix, as in 3.3.6-amzn-1 or 3.3.6.3.2.3.0-2.
var versionPattern = regexp.MustCompile(`^(\d{1,4})\.(\d{1,4})(\.\d+([.+-][\w.+-]+)?)?$`)

// InstallSettings returns the settings that install the plug-in on a Hadoop version such as "3.4.2".
func InstallSettings(hadoopVersion string) (Settings, error) {
	match := versionPattern.FindStringSubmatch(hadoopVersion)
	if match == nil {
		return Settings{}, fmt.Errorf("%q is not a Hadoop version such as 3.4.2", hadoopVersion)
	}
	major, _ := strconv.Atoi(match[1]) // The pattern admits only short integers.
	minor, _ := strconv.Atoi(match[2])
	const allocator, resource = "fairlead.yarn.placement.HintedAllocator", "fairlead.yarn.HintsResource"
	settings := Settings{CapacityScheduler: map[string]string{
		"yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments": "100",
	}}
	switch {
	case major < 3 || major == 3 && minor < 3:
		return Settings{}, fmt.Errorf("the plug-in needs Hadoop 3.3 or later; on %s fairlead steers by queue weights", hadoopVersion)
	case major > 3:
		return Settings{}, fmt.Errorf("the plug-in supports Hadoop 3 from 3.3 on, and not %s", hadoopVersion)
	case minor == 3:
		settings.YarnSite = map[string]string{processorsKey: "fairlead.yarn.AllocatorSelector", externalClassesKey: resource}
	case minor == 4:
		settings.YarnSite = map[string]string{allocatorKey: allocator, externalClassesKey: resource}
	default:
		settings.YarnSite = map[string]string{allocatorKey: allocator, webServiceKey: "fairlead.yarn.HintsWebServices"}
	}
	return settings, nil
}
