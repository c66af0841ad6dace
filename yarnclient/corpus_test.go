package yarnclient

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fairlead/internal/must"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// raw is a reply as the standard library reads it, from which each test works out what to expect.
type raw struct{ value any }

func (r raw) at(path ...string) raw {
	for _, key := range path {
		object, _ := r.value.(map[string]any)
		r = raw{object[key]}
	}
	return r
}

func (r raw) items() (items []raw) {
	list, ok := r.value.([]any)
	if !ok && r.value != nil {
		list = []any{r.value}
	}
	for _, item := range list {
		items = append(items, raw{item})
	}
	return items
}

func (r raw) text() string {
	text, _ := r.value.(string)
	return text
}

func (r raw) number() int64 {
	number, _ := r.value.(float64)
	return int64(number)
}

func (r raw) amount() [3]int64 {
	gpus := r.at("GPUs").number()
	for _, resource := range r.at("resourceInformations", "resourceInformation").items() {
		if resource.at("name").text() == "yarn.io/gpu" {
			gpus = resource.at("value").number()
		}
	}
	return [3]int64{r.at("memory").number(), r.at("vCores").number(), gpus}
}

func amount(r Resources) [3]int64 { return [3]int64{r.MemoryMB, r.VCores, r.Other["yarn.io/gpu"]} }

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s: %s", what, diff)
	}
}

func TestCorpusReplies(t *testing.T) {
	corpus := os.Getenv("FAIRLEAD_CORPUS")
	if corpus == "" {
		t.Skip("FAIRLEAD_CORPUS is not set")
	}
	paths := must.Get(filepath.Glob(filepath.Join(corpus, "replies", "*.json")))
	paths = append(paths, must.Get(filepath.Glob(filepath.Join(corpus, "..", "hadoop", "replies", "*", "*", "*.json")))...)
	if len(paths) == 0 {
		t.Fatalf("no replies in %s", corpus)
	}
	for _, path := range paths {
		body := must.Get(os.ReadFile(path))
		var reply raw
		if err := json.Unmarshal(body, &reply.value); err != nil {
			t.Fatal(err)
		}
		if check := checkFor(strings.TrimPrefix(filepath.Base(path), "empty-")); check != nil {
			t.Run(must.Get(filepath.Rel(corpus, path)), func(t *testing.T) { check(t, bytes.NewReader(body), reply) })
		}
	}
}

// checkFor returns nothing for endpoints that fairlead does not call.
func checkFor(name string) func(*testing.T, *bytes.Reader, raw) {
	switch {
	case name == "scheduler-overview.json", name == "scheduler-conf-version.json":
	case name == "scheduler-conf.json":
		return checkConf
	case name == "info.json":
		return checkInfo
	case name == "get-node-labels.json":
		return checkLabels
	case name == "get-node-to-labels.json":
		return checkNodeLabels
	case strings.HasPrefix(name, "scheduler"):
		return checkScheduler
	case strings.HasPrefix(name, "apps"):
		return checkApps
	case strings.HasPrefix(name, "nodes"):
		return checkNodes
	}
	return nil
}

func checkInfo(t *testing.T, body *bytes.Reader, reply raw) {
	var info Info
	same(t, "error", infoCall(&info).decode(body), nil)
	same(t, "id", info.ID, reply.at("clusterInfo", "id").number())
	same(t, "version", info.Version, reply.at("clusterInfo", "resourceManagerVersion").text())
}

func checkConf(t *testing.T, body *bytes.Reader, reply raw) {
	want := map[string]string{}
	for _, property := range reply.at("property").items() {
		want[property.at("name").text()] = property.at("value").text()
	}
	same(t, "settings", must.Get(decodeSchedulerConf(body)), want)
}

func checkLabels(t *testing.T, body *bytes.Reader, reply raw) {
	var want []Label
	for _, label := range reply.at("nodeLabelInfo").items() {
		exclusive := label.at("exclusivity").value
		want = append(want, Label{label.at("name").text(), exclusive == true || exclusive == "true"})
	}
	same(t, "labels", must.Get(decodeLabels(body)), want)
}

func checkNodeLabels(t *testing.T, body *bytes.Reader, reply raw) {
	want := map[string]string{}
	for _, entry := range reply.at("nodeToLabels", "entry").items() {
		want[entry.at("key").text()] = entry.at("value", "nodeLabelInfo").items()[0].at("name").text()
	}
	same(t, "labels", must.Get(decodeNodeLabels(body)), want)
}

func checkScheduler(t *testing.T, body *bytes.Reader, reply raw) {
	info := reply.at("scheduler", "schedulerInfo")
	scheduler, err := decodeScheduler(body)
	if info.at("type").text() == "fifoScheduler" {
		same(t, "refused", errors.Is(err, ErrUnsupportedScheduler), true)
		return
	}
	rest := must.Get(scheduler, err).Queues
	var walk func(path string, wire raw)
	walk = func(path string, wire raw) {
		queue := &rest[0]
		rest = rest[1:]
		same(t, "path", queue.Path, path)
		same(t, path+" is a leaf", queue.Leaf, strings.Contains(wire.at("type").text(), "Leaf"))
		checkUsage(t, queue, wire)
		for _, child := range wire.at("queues", "queue").items() {
			walk(path+"."+child.at("queueName").text(), child)
		}
		for _, child := range wire.at("childQueues", "queue").items() {
			walk(child.at("queueName").text(), child)
		}
	}
	if scheduler.Kind == "fair" {
		info = info.at("rootQueue")
	}
	walk("root", info)
	same(t, "queues left over", len(rest), 0)
}

func checkUsage(t *testing.T, queue *Queue, wire raw) {
	if wire.at("demandResources").value != nil {
		usage := queue.Partitions[0]
		same(t, queue.Path+" demand", amount(usage.Used.Plus(usage.Pending)), wire.at("demandResources").amount())
		same(t, queue.Path+" used", amount(usage.Used), wire.at("usedResources").amount())
		same(t, queue.Path+" share", amount(usage.Guaranteed), wire.at("steadyFairResources").amount())
	}
	for _, part := range wire.at("resources", "resourceUsagesByPartition").items() {
		usage := queue.partition(part.at("partitionName").text())
		same(t, queue.Path+" used", amount(usage.Used.Plus(usage.Reserved)), part.at("used").amount())
		same(t, queue.Path+" pending", amount(usage.Pending), part.at("pending").amount())
	}
	for _, part := range wire.at("capacities", "queueCapacitiesByPartition").items() {
		usage := queue.partition(part.at("partitionName").text())
		same(t, queue.Path+" guarantee", amount(usage.Guaranteed), part.at("effectiveMinResource").amount())
		same(t, queue.Path+" ceiling", amount(usage.Ceiling), part.at("effectiveMaxResource").amount())
	}
}

func checkApps(t *testing.T, body *bytes.Reader, reply raw) {
	var leaves []Queue
	live := map[string]raw{}
	for _, app := range reply.at("apps", "app").items() {
		leaves = append(leaves, Queue{Path: "root." + strings.TrimPrefix(app.at("queue").text(), "root."), Leaf: true})
		if !slices.Contains([]string{"FINISHED", "FAILED", "KILLED"}, app.at("state").text()) {
			live[app.at("id").text()] = app
		}
	}
	apps := must.Get(decodeApps(body, leaves))
	same(t, "count", len(apps), len(live))
	for _, app := range apps {
		wire := live[app.ID]
		same(t, "user", app.User, wire.at("user").text())
		same(t, "memory", app.Used.MemoryMB, max(wire.at("allocatedMB").number(), 0))
		// The scheduler keeps its own total of what is pending, which the requests must add up to.
		for _, part := range wire.at("resourceInfo", "resourceUsagesByPartition").items() {
			var pending Resources
			for _, request := range app.Requests {
				if request.Partition == part.at("partitionName").text() {
					pending = pending.Plus(request.Size.Times(float64(request.Count)))
				}
			}
			same(t, app.ID+" pending", amount(pending), part.at("pending").amount())
		}
	}
}

func checkNodes(t *testing.T, body *bytes.Reader, reply raw) {
	nodes, wires := must.Get(decodeNodes(body)), reply.at("nodes", "node").items()
	same(t, "count", len(nodes), len(wires))
	for _, wire := range wires {
		node := nodes[slices.IndexFunc(nodes, func(n Node) bool { return n.ID == wire.at("id").text() })]
		same(t, "used", amount(node.Used), wire.at("usedResource").amount())
		same(t, "free", amount(node.Total.Minus(node.Used)), wire.at("availableResource").amount())
		for _, label := range wire.at("nodeLabels").items() {
			same(t, "label", node.Label, label.text())
		}
	}
}
