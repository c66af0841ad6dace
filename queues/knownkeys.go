package queues

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
)

// The one list of settings that may leave the process. Hadoop's keys are those of CapacitySchedulerConfiguration
// and of the allocation file. Any other key, such as a parameter of a site's own placement rule, may hold a secret.
const (
	// knownProperties follow the path of a queue, template, partition or user. Many are also scheduler-wide defaults.
	knownProperties = `
		queues state capacity maximum-capacity allow-zero-capacity-sum accessible-node-labels default-node-label-expression
		user-limit-factor minimum-user-limit-percent maximum-applications maximum-am-resource-percent max-parallel-apps
		maximum-allocation maximum-allocation-mb maximum-allocation-vcores min-resource max-resource
		priority default-application-priority maximum-application-lifetime default-application-lifetime
		ordering-policy ordering-policy.fair.enable-size-based-weight ordering-policy.fifo-with-partitions.exclusive-enforced-partitions
		disable_preemption multi-node-sorting.policy
		acl_submit_applications acl_administer_queue acl_application_max_priority
		acl_submit_reservations acl_list_reservations acl_administer_reservations
		auto-create-child-queue.enabled auto-create-child-queue.max-queues auto-create-child-queue.management-policy
		auto-create-child-queue.fail-on-exceeding-parent-capacity
		auto-queue-creation-v2.enabled auto-queue-creation-v2.max-queues auto-queue-creation-v2.maximum-queue-depth
		auto-queue-creation-v2.queue-auto-removal.enable
		reservable average-capacity instantaneous-max-capacity show-reservations-as-queues reservation-window
		reservation-policy reservation-agent reservation-planner reservation-move-on-expiry reservation-enforcement-window

		type weight minResources maxResources maxChildResources maxContainerAllocation maxRunningApps maxAMShare schedulingPolicy
		minSharePreemptionTimeout fairSharePreemptionTimeout fairSharePreemptionThreshold allowPreemptionFrom reservation
		aclSubmitApps aclAdministerApps ` + PropMark

	knownGlobalKeys = `
		resource-calculator legacy-queue-mode.enabled global-queue-max-application application.fail-fast user-metrics.enable
		node-locality-delay rack-locality-additional-delay rack-locality-full-reset
		per-node-heartbeat.multiple-assignments-enabled per-node-heartbeat.maximum-container-assignments
		per-node-heartbeat.maximum-offswitch-assignments
		reservations-continue-look-all-nodes skip-allocate-on-nodes-with-reserved-containers
		schedule-asynchronously.enable schedule-asynchronously.maximum-threads schedule-asynchronously.maximum-pending-backlogs
		schedule-asynchronously.scheduling-interval-ms multi-node-placement-enabled multi-node-sorting.policy.names
		queue-mappings queue-mappings-override.enable mapping-rule-format mapping-rule-json mapping-rule-json-file
		workflow-priority-mappings workflow-priority-mappings-override.enable
		lazy-preemption-enabled ordering-policy.priority-utilization.underutilized-preemption.enabled
		ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms
		ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation
		auto-queue-creation-v2.queue-expiration-time queue.auto.refresh.monitoring-interval

		queueMaxResourcesDefault userMaxAppsDefault queueMaxAppsDefault queueMaxAMShareDefault defaultQueueSchedulingPolicy
		defaultMinSharePreemptionTimeout defaultFairSharePreemptionTimeout defaultFairSharePreemptionThreshold ` + KeyMatchesDeclared
)

var (
	knownPropertySet  = sync.OnceValue(func() map[string]bool { return splitSet(knownProperties) })
	knownGlobalKeySet = sync.OnceValue(func() map[string]bool { return splitSet(knownGlobalKeys) })
	sortingPolicyKey  = regexp.MustCompile(`^multi-node-sorting\.policy\.[^.]+\.(class|sorting-interval\.ms)$`)
)

func splitSet(list string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(list) {
		set[name] = true
	}
	return set
}

// IsKnownKey reports whether a key of Settings is one that Hadoop or fairlead defines.
func IsKnownKey(key string) bool {
	properties := knownPropertySet()
	if !strings.HasPrefix(key, RootPath+".") && !strings.HasPrefix(key, "user.") {
		return properties[key] || knownGlobalKeySet()[key] || sortingPolicyKey.MatchString(key)
	}
	for found := true; found && !properties[key]; {
		_, key, found = strings.Cut(key, ".")
	}
	return properties[key]
}

// KeepKnown returns the settings with a known key, and the variables that their values need.
func (s Settings) KeepKnown() Settings {
	known := Settings{}
	for key, value := range s {
		if IsKnownKey(key) {
			known[key] = value
		}
	}
	for depth, keyCount := 0, 0; depth < maxSubstitutions && keyCount < len(known); depth++ {
		keyCount = len(known)
		for _, name := range known.Variables() {
			for _, key := range []string{strings.TrimPrefix(name, CapacityPrefix), "${" + name + "}"} {
				if value, found := s[key]; found {
					known[key] = value
				}
			}
		}
	}
	return known
}

// MarshalJSON writes only what KeepKnown returns, so that no file or reply can hold another setting.
func (s Settings) MarshalJSON() ([]byte, error) {
	if s == nil {
		return []byte("null"), nil
	}
	return json.Marshal(map[string]string(s.KeepKnown()))
}
