package restapi

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fairlead/queues"
	"fairlead/yarnclient"
)

func (w *writer) conf() error {
	class := "capacity.CapacityScheduler"
	if w.Scheduler == queues.Fair {
		class = "fair.FairScheduler"
	}
	site := [][2]string{
		{"yarn.resourcemanager.scheduler.class", "org.apache.hadoop.yarn.server.resourcemanager.scheduler." + class},
		{"yarn.scheduler.configuration.store.class", w.Site.Store},
		{"yarn.node-labels.enabled", "true"},
		{"yarn.node-labels.fs-store.root-dir", "hdfs:///yarn/labels"},
		{"yarn.scheduler.minimum-allocation-mb", strconv.FormatInt(w.Site.MinAllocation.MemoryMB, 10)},
		{"yarn.scheduler.minimum-allocation-vcores", strconv.FormatInt(w.Site.MinAllocation.VCores, 10)},
	}
	if w.Plugin != nil {
		site = append(site, [2]string{"yarn.http.rmwebapp.external.classes", "fairlead.SimulatedPlugin"})
	}
	w.put(`{"properties":@}`, each(w, site, func(pair [2]string) { w.put(`{"key":@,"value":@}`, pair[0], pair[1]) }))
	return nil
}

func (w *writer) info() error {
	w.put(`{"clusterInfo":{"id":@,"startedOn":@,"state":"STARTED","haState":"ACTIVE","resourceManagerVersion":@}}`,
		w.Info.ID, w.Info.StartedOn.UnixMilli(), w.Info.Version)
	return nil
}

func (w *writer) schedulerConf() error {
	w.put(`{"property":@}`, each(w, slices.Sorted(maps.Keys(w.Settings)), func(key string) {
		w.put(`{"name":@,"value":@}`, queues.CapacityPrefix+key, w.Settings[key])
	}))
	return nil
}

func (w *writer) nodes() error {
	w.put(`{"nodes":{"node":@}}`, each(w, w.Nodes, func(n yarnclient.Node) {
		host, free := hostOf(n), n.Total.Minus(n.Used)
		w.put(`{"rack":@,"state":@,"id":@,"nodeHostName":@,"nodeHTTPAddress":@,"lastHealthUpdate":@,"version":@,"healthReport":"",`+
			`"numContainers":10,"usedMemoryMB":@,"availMemoryMB":@,"usedVirtualCores":@,"availableVirtualCores":@,"memUtilization":56.25,`+
			`"cpuUtilization":43.75,"numRunningOpportContainers":0,"usedMemoryOpportGB":0,"usedVirtualCoresOpport":0,"numQueuedContainers":0,`,
			n.Rack, n.State, n.ID, host, host+":8042", w.Time.UnixMilli(), w.Info.Version, n.Used.MemoryMB, free.MemoryMB, n.Used.VCores, free.VCores)
		if n.Label != "" {
			w.put(`"nodeLabels":[@],`, n.Label)
		}
		w.put(`"allocationTags":{},"resourceUtilization":{"nodePhysicalMemoryMB":@,"nodeVirtualMemoryMB":@,"nodeCPUUsage":@,`+
			`"aggregatedContainersPhysicalMemoryMB":@,"aggregatedContainersVirtualMemoryMB":@,"containersCPUUsage":@},`+
			`"usedResource":@,"availableResource":@,"nodeAttributesInfo":{},"totalResource":@}`,
			n.Used.MemoryMB, n.Used.MemoryMB, n.Used.VCores, n.Used.MemoryMB, n.Used.MemoryMB, n.Used.VCores, n.Used, free, n.Total)
	}))
	return nil
}

func hostOf(n yarnclient.Node) string {
	host, _, _ := strings.Cut(n.ID, ":")
	return host
}

func (w *writer) label(l yarnclient.Label) {
	w.put(`{"name":@,"exclusivity":@}`, l.Name, strconv.FormatBool(l.Exclusive))
}

func (w *writer) labels() error {
	w.put(`{"nodeLabelInfo":@}`, each(w, w.Labels, w.label))
	return nil
}

func (w *writer) nodeLabels() error {
	labelled := slices.DeleteFunc(slices.Clone(w.Nodes), func(n yarnclient.Node) bool { return n.Label == "" })
	w.put(`{"nodeToLabels":{"entry":@}}`, each(w, labelled, func(n yarnclient.Node) {
		i := slices.IndexFunc(w.Labels, func(l yarnclient.Label) bool { return l.Name == n.Label })
		w.put(`{"key":@,"value":{"nodeLabelInfo":@}}`, n.ID, func() { w.label(w.Labels[i]) })
	}))
	return nil
}

// apps leaves out the usage by partition unless withUsage is set. It never has timeouts.
func (w *writer) apps(withUsage bool) error {
	count := 0
	w.put(`{"apps":{"app":@}}`, each(w, w.Apps, func(a yarnclient.App) {
		count++
		w.app(a, w.Nodes[count%len(w.Nodes)])
		if withUsage {
			w.put(`,"resourceInfo":@`, w.usages(usageOf(a)))
		}
		w.put("}")
	}))
	return nil
}

// app leaves its object open. The node stands for where the master runs, and where the data is.
func (w *writer) app(a yarnclient.App, node yarnclient.Node) {
	state, diagnostics, host := "RUNNING", "", hostOf(node)
	if a.Waiting {
		state = "ACCEPTED"
	}
	if a.MasterLimited {
		diagnostics = "Queue's AM resource limit exceeded."
	}
	started, age := a.Started.UnixMilli(), w.Time.Sub(a.Started).Milliseconds()
	logs := fmt.Sprintf("http://%s:8042/node/containerlogs/container_%s_01_000001/%s", host, strings.TrimPrefix(a.ID, "application_"), a.User)
	w.put(`{"id":@,"user":@,"name":"a simulated application","queue":@,"state":@,"finalStatus":"UNDEFINED","progress":12.5,`+
		`"trackingUI":"ApplicationMaster","trackingUrl":@,"diagnostics":@,"clusterId":@,"applicationType":"YARN","applicationTags":"",`+
		`"priority":@,"startedTime":@,"launchTime":@,"finishedTime":0,"elapsedTime":@,"amContainerLogs":@,"amHostHttpAddress":@,`+
		`"amRPCAddress":@,"masterNodeId":@,`,
		a.ID, a.User, a.Queue, state, "http://rm.example.com:8088/proxy/"+a.ID+"/", diagnostics, w.Info.ID,
		a.Priority, started, started, age, logs, host+":8042", host+":39000", node.ID)
	memorySeconds, vcoreSeconds := a.Used.MemoryMB*age/1000, a.Used.VCores*age/1000
	w.put(`"allocatedMB":@,"allocatedVCores":@,"reservedMB":0,"reservedVCores":0,"runningContainers":@,"memorySeconds":@,"vcoreSeconds":@,`+
		`"queueUsagePercentage":2.1276596,"clusterUsagePercentage":0.0021276,`+
		`"resourceSecondsMap":{"entry":{"key":"memory-mb","value":"@"},"entry":{"key":"vcores","value":"@"}},"preemptedResourceMB":0,`+
		`"preemptedResourceVCores":0,"numNonAMContainerPreempted":0,"numAMContainerPreempted":0,"preemptedMemorySeconds":0,`+
		`"preemptedVcoreSeconds":0,"preemptedResourceSecondsMap":{},"resourceRequests":@,"logAggregationStatus":"NOT_START",`+
		`"unmanagedApplication":@,"amNodeLabelExpression":@`,
		a.Used.MemoryMB, a.Used.VCores, a.Containers, memorySeconds, vcoreSeconds, memorySeconds, vcoreSeconds,
		w.requests(a.Requests, node), a.Unmanaged, a.MasterLabel)
	if a.Label != nil {
		w.put(`,"appNodeLabelExpression":@`, *a.Label)
	}
}

// requests gives a local request a row for the node's host and one for its rack, beside the row that totals it.
func (w *writer) requests(requests []yarnclient.Request, node yarnclient.Node) func() {
	type row struct {
		yarnclient.Request
		priority int
		location string
	}
	var rows []row
	for i, request := range requests {
		if request.Local {
			rows = append(rows, row{request, i, hostOf(node)}, row{request, i, node.Rack})
		}
		rows = append(rows, row{request, i, "*"})
	}
	return each(w, rows, func(r row) {
		w.put(`{"priority":@,"allocationRequestId":-1,"resourceName":@,"capability":@,"numContainers":@,"relaxLocality":true,`+
			`"nodeLabelExpression":@,"executionTypeRequest":{"executionType":"GUARANTEED","enforceExecutionType":false}}`,
			r.priority, r.location, r.Size, r.Count, r.Partition)
	})
}

// usageOf has a row for the default partition, and one for each other that the application asks for.
func usageOf(a yarnclient.App) []yarnclient.QueueUsage {
	rows := []yarnclient.QueueUsage{{}}
	for _, request := range a.Requests {
		if request.Partition != rows[len(rows)-1].Partition {
			rows = append(rows, yarnclient.QueueUsage{Partition: request.Partition})
		}
	}
	rows[len(rows)-1].Used = a.Used
	return rows
}
