package queues

import (
	"encoding/json"
	"maps"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestJSONHoldsOnlyKnownSettings(t *testing.T) {
	expected := Settings{
		"root.queues":        "a,password",
		"root.a.capacity":    "${share}",
		"root.fairlead-mark": "v1;owner=me;maximum-capacity=%24%7Boriginal%7D:50",
		"${share}":           "${yarn.scheduler.capacity.site.share}",
		"site.share":         "40",
		"${original}":        "80",

		"root.password.capacity":                                  "60",
		"root.a.accessible-node-labels.gpu.maximum-capacity":      "100",
		"root.a.auto-queue-creation-v2.leaf-template.capacity":    "2w",
		"root.a.user-settings.first.last.weight":                  "2",
		"root.a.intra-queue-preemption.disable_preemption":        "true",
		"root.a.ordering-policy.fair.enable-size-based-weight":    "true",
		"user.alice.max-parallel-apps":                            "3",
		"maximum-applications":                                    "100",
		"multi-node-sorting.policy.default.class":                 "a.Class",
		"per-node-heartbeat.maximum-offswitch-assignments":        "100",
		"queueMaxAMShareDefault":                                  "0.2",
		"root.a.leaf-queue-template.acl_application_max_priority": "[user=a max_priority=1]",
	}
	all := Settings{"mapper.url": "jdbc:mysql://u:${env.PASSWORD}@db/x"}
	maps.Copy(all, expected)
	for _, key := range []string{
		"mapper.password", "mapper.pwd", "mapper.secret.key", "mapper.type", "${env.PASSWORD}", "root.a.pwd", "root.a.capacity.key",
		"root.a.ordering-policy.token", "multi-node-sorting.policy.default.url", "user.password", "root.", "",
	} {
		all[key] = "hunter2"
	}
	data, err := json.Marshal(all)
	if err != nil {
		t.Fatal(err)
	}
	var got Settings
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Error(diff)
	}
}
