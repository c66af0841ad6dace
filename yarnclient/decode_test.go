package yarnclient

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	capacityReply = `{"scheduler":{"schedulerInfo":{"type":"capacityScheduler","queueName":"root","health":{"entry":1,"entry":2},
	"capacities":{"queueCapacitiesByPartition":[{"partitionName":"","effectiveMinResource":{"memory":100,"vCores":10},"effectiveMaxResource":{"memory":100,"vCores":10}}]},
	"queues":{"queue":[{"queueName":"team","state":"RUNNING","usedCapacity":"NaN","queues":{"queue":[
	 {"type":"capacitySchedulerLeafQueueInfo","queueName":"etl","state":"DRAINING","creationMethod":"dynamicFlexible","preemptionDisabled":false,"userLimitFactor":2.0,
	  "capacities":{"queueCapacitiesByPartition":[{"partitionName":"","absoluteCapacity":25,"absoluteMaxCapacity":50}]},
	  "resources":{"resourceUsagesByPartition":[
	   {"partitionName":"gpu","used":{"memory":8,"vCores":1,"resourceInformations":{"resourceInformation":[
	    {"maximumAllocation":9223372036854775807,"name":"memory-mb","value":8},{"name":"yarn.io/gpu","value":2},{"name":"fpga","value":0}]}}},
	   {"partitionName":"","used":{"memory":30,"vCores":3},"reserved":{"memory":10,"vCores":1},"pending":{"memory":40,"vCores":4}}]}}]}}]}}}}`
	fairReply = `{"scheduler":{"schedulerInfo":{"type":"fairScheduler","rootQueue":{"queueName":"root","schedulingPolicy":"DRF","childQueues":{"queue":[
	 {"queueName":"root.users"},
	 {"type":"fairSchedulerLeafQueueInfo","queueName":"root.etl","usedResources":{"memory":30,"vCores":5},"demandResources":{"memory":50,"vCores":4},
	  "steadyFairResources":{"memory":20,"vCores":2}}]}}}}}`
	appsReply = `{"apps":{"app":[
	{"id":"application_1_10000","user":"bob","queue":"root.b.etl","state":"ACCEPTED","startedTime":2000,"allocatedMB":-1,"runningContainers":-1,
	 "diagnostics":"User's AM resource limit exceeded.","appNodeLabelExpression":"<Not set>","amNodeLabelExpression":"fast"},
	{"id":"application_1_9999","user":"alice","queue":"etl","state":"RUNNING","startedTime":1000,"allocatedMB":6,"allocatedVCores":3,"runningContainers":3,
	 "appNodeLabelExpression":"","amNodeLabelExpression":"<DEFAULT_PARTITION>","resourceSecondsMap":{"entry":{"key":"a"},"entry":{"key":"b"}},
	 "resourceInfo":{"resourceUsagesByPartition":[{"used":{"memory":2,"GPUs":1}},{"used":{"memory":4,"GPUs":2}}]},
	 "resourceRequests":[
	  {"priority":1,"resourceName":"*","capability":{"memory":2,"vCores":1},"numContainers":5,"relaxLocality":true},
	  {"priority":2,"resourceName":"host","capability":{"memory":2,"vCores":1},"numContainers":7,"relaxLocality":true},
	  {"priority":2,"resourceName":"*","capability":{"memory":2,"vCores":1},"numContainers":7,"relaxLocality":false},
	  {"priority":3,"capability":{"memory":2,"vCores":1},"numContainers":1,"relaxLocality":false},
	  {"priority":{"priority":4},"resourceName":"*","capability":{"memory":9,"vCores":1},"numContainers":0,"relaxLocality":true},
	  {"priority":5,"resourceName":"*","capability":{"memory":2,"vCores":1},"numContainers":2,"relaxLocality":true,"nodeLabelExpression":"gpu"}]},
	{"id":"application_1_0001","user":"eve","queue":"a.etl","state":"RUNNING","startedTime":0},
	{"id":"application_1_0002","user":"eve","queue":"etl","state":"FINISHED","startedTime":1},
	{"id":"application_1_0003","user":"eve","queue":"root.brand-new","state":"RUNNING","startedTime":1}]}}`
	nodesReply = `{"nodes":{"node":[
	{"id":"b:1","state":"LOST","nodeLabels":["old"],"totalResource":{"memory":8,"vCores":2}},
	{"id":"c:1","state":"SHUTDOWN"},
	{"id":"a:1","state":"LOST","nodeLabels":["gpu"]},
	{"id":"a:1","rack":"/r","state":"RUNNING","nodeLabels":["gpu"],"usedMemoryMB":6,"availMemoryMB":2,"usedVirtualCores":6,"availableVirtualCores":-2}]}}`
	labelsReply     = `{"nodeLabelInfo":{"name":"gpu","exclusivity":"true"}}`
	nodeLabelsReply = `{"nodeToLabels":{"entry":[{"key":"a:0","value":{"nodeLabelInfo":{"name":"7"}}},{"key":"a:1","value":{"nodeLabelInfo":[{"name":7}]}}]}}`
	confReply       = `{"property":[{"name":"a","value":" "},{"name":"b","value":"50"}]}`
)

func size(memoryMB, vcores int64) Resources { return Resources{MemoryMB: memoryMB, VCores: vcores} }

func twinLeaves() []Queue {
	return []Queue{
		{Path: "root.a.etl", Leaf: true},
		{Path: "root.b.etl", Leaf: true, Partitions: []QueueUsage{{Used: size(1, 1)}}},
		{Path: "root.c.etl", Leaf: true},
	}
}

// decodes checks a reply read whole and read a byte at a time.
func decodes[T any](t *testing.T, decode func(io.Reader) (T, error), reply string, want T) {
	t.Helper()
	for _, body := range []io.Reader{strings.NewReader(reply), iotest.OneByteReader(strings.NewReader(reply))} {
		got, err := decode(body)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func resolvedQueues(body io.Reader) ([]Queue, error) {
	scheduler, err := decodeScheduler(body)
	scheduler.Resolve([]Node{{State: Running, Total: size(100, 10)}, {State: "UNHEALTHY", Total: size(100, 10)}})
	return scheduler.Queues, err
}

func twinApps(body io.Reader) ([]App, error) { return decodeApps(body, twinLeaves()) }

func TestCapacityQueues(t *testing.T) {
	usage := func(guaranteed, ceiling Resources) []QueueUsage {
		return []QueueUsage{
			{Used: size(20, 2), Reserved: size(10, 1), Pending: size(40, 4), Guaranteed: guaranteed, Ceiling: ceiling},
			{Partition: "gpu", Used: Resources{8, 1, map[string]int64{"yarn.io/gpu": 2}}},
		}
	}
	decodes(t, resolvedQueues, capacityReply, []Queue{
		{Path: "root", Partitions: usage(size(100, 10), size(100, 10))},
		{Path: "root.team", Partitions: usage(Resources{}, Resources{})},
		{Path: "root.team.etl", Leaf: true, Stopped: true, Dynamic: true, Preemptable: true, UserLimitFactor: 2, Partitions: usage(size(25, 2), size(50, 5))},
	})
}

func TestFairQueues(t *testing.T) {
	decodes(t, resolvedQueues, fairReply, []Queue{
		{Path: "root", Partitions: []QueueUsage{{}}},
		{Path: "root.users", Partitions: []QueueUsage{{}}},
		{Path: "root.etl", Leaf: true, Partitions: []QueueUsage{{Used: size(30, 5), Pending: size(20, 0), Guaranteed: size(20, 2)}}},
	})
}

func TestOtherSchedulersAreRefused(t *testing.T) {
	_, err := decodeScheduler(strings.NewReader(`{"scheduler":{"schedulerInfo":{"type":"fifoScheduler","usedCapacity":"NaN"}}}`))
	if !errors.Is(err, ErrUnsupportedScheduler) || !strings.Contains(err.Error(), "fifoScheduler") {
		t.Errorf("got %v", err)
	}
}

func TestApps(t *testing.T) {
	decodes(t, twinApps, appsReply, []App{
		{ID: "application_1_0001", User: "eve", Queue: "root.a.etl", Hidden: true},
		{
			ID: "application_1_9999", User: "alice", Queue: "root.b.etl", Started: time.UnixMilli(1000), Label: new(""),
			Used: Resources{6, 3, map[string]int64{"yarn.io/gpu": 3}}, Containers: 3,
			Requests: []Request{
				{Size: size(2, 1), Count: 6},
				{Size: size(2, 1), Count: 7, Local: true, Strict: true},
				{Size: size(2, 1), Count: 2, Partition: "gpu"},
			},
		},
		{ID: "application_1_10000", User: "bob", Queue: "root.b.etl", Started: time.UnixMilli(2000), Waiting: true, MasterLimited: true, MasterLabel: "fast"},
	})
	for _, empty := range []string{`{"apps":{}}`, `{"apps":null}`, `{"apps":{"app":[]}}`} {
		decodes(t, twinApps, empty, nil)
	}
}

func TestNodes(t *testing.T) {
	decodes(t, decodeNodes, nodesReply, []Node{
		{ID: "a:1", Rack: "/r", State: Running, Label: "gpu", Total: size(8, 4), Used: size(6, 6)},
		{ID: "b:1", State: "LOST", Label: "old", Total: size(8, 2)},
	})
}

func TestSmallReplies(t *testing.T) {
	decodes(t, decodeLabels, labelsReply, []Label{{"gpu", true}})
	decodes(t, decodeLabels, `{"nodeLabelInfo":[{"name":"b","exclusivity":false},{"name":"a","exclusivity":true}]}`, []Label{{"a", true}, {"b", false}})
	decodes(t, decodeLabels, `null`, nil)
	decodes(t, decodeNodeLabels, nodeLabelsReply, map[string]string{"a:1": "7"})
	decodes(t, decodeNodeLabels, `{"nodeToLabels":null}`, map[string]string{})
	decodes(t, decodeSchedulerConf, confReply, map[string]string{"a": " ", "b": "50"})
	decodes(t, func(body io.Reader) ([]int64, error) { return decodeContainerAges(body, "master") },
		`{"container":[{"containerId":"master","elapsedTime":"90"},{"containerId":"task","elapsedTime":"5"}]}`, []int64{5})
}

func errorOf[T any](decode func(io.Reader) (T, error)) func(string) error {
	return func(reply string) error {
		_, err := decode(strings.NewReader(reply))
		return err
	}
}

func decoders() map[string]func(string) error {
	return map[string]func(string) error{
		capacityReply: errorOf(resolvedQueues), fairReply: errorOf(resolvedQueues), appsReply: errorOf(twinApps),
		nodesReply: errorOf(decodeNodes), labelsReply: errorOf(decodeLabels), nodeLabelsReply: errorOf(decodeNodeLabels),
		confReply: errorOf(decodeSchedulerConf),
	}
}

func TestBadRepliesAreNeverAnEmptyCluster(t *testing.T) {
	for reply, decode := range decoders() {
		for end := range len(reply) {
			if decode(reply[:end]) == nil {
				t.Fatalf("accepted a reply cut to %q", reply[:end])
			}
		}
		for _, bad := range []string{
			"<html>Sign in</html>", "[]", "7", `{"RemoteException":{}}`, `{"apps":{"error":1},"nodes":{"error":1}}`,
			`{"apps":{"app":[{}]},"nodes":{"node":[{}]}}`, `{"apps":"","nodes":""}`, reply + reply, reply + "<html>",
			`{"x":` + strings.Repeat("[", 100_000),
		} {
			if decode(bad) == nil {
				t.Errorf("the decoder of %.20s accepted %.60q", reply, bad)
			}
		}
	}
}

func FuzzReplies(f *testing.F) {
	all := decoders()
	for reply := range all {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		for _, decode := range all {
			if trimmed := strings.Trim(reply, " \t\r\n,:\x00"); decode(reply) == nil && trimmed != "null" && !strings.HasSuffix(trimmed, "}") {
				t.Errorf("accepted %q", reply)
			}
		}
	})
}
