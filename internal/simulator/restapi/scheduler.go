package restapi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"fairlead/queues"
	"fairlead/yarnclient"
)

// treeWriter writes the queue tree.
type treeWriter struct {
	*writer
	live  map[string]yarnclient.Queue
	users map[string][]string
}

func (w *writer) scheduler() error {
	tree, err := queues.NewTree(w.Scheduler, w.Settings, queues.Cluster{Version: w.Info.Version, Live: w.Queues})
	if err != nil {
		return err
	}
	t := treeWriter{w, map[string]yarnclient.Queue{}, map[string][]string{}}
	for _, q := range w.Queues {
		t.live[q.Path] = q
	}
	for _, a := range w.Apps {
		if !slices.Contains(t.users[a.Queue], a.User) {
			t.users[a.Queue] = append(t.users[a.Queue], a.User)
		}
	}
	if w.Scheduler == queues.Fair {
		w.put(`{"scheduler":{"schedulerInfo":{"type":"fairScheduler","rootQueue":@}}}`, func() { t.fairQueue(tree.Root) })
	} else {
		w.put(`{"scheduler":{"schedulerInfo":@}}`, func() { t.capacityQueue(tree.Root) })
	}
	return nil
}

func (t treeWriter) capacityQueue(q *queues.Queue) {
	live, state := t.live[q.Path], "RUNNING"
	if live.Stopped {
		state = "STOPPED"
	}
	t.put("{")
	if q.Parent == nil {
		t.put(`"type":"capacityScheduler",`)
	} else if q.Leaf {
		t.put(`"type":"capacitySchedulerLeafQueueInfo",`)
	}
	home := live.Partitions[0]
	t.put(`"queuePath":@,@,"numApplications":10,"maxParallelApps":2147483647,"queueName":@,"isAbsoluteResource":false,"state":@,`,
		q.Path, func() { t.percentages(q, home.Partition) }, q.Path[strings.LastIndexByte(q.Path, '.')+1:], state)
	if !q.Leaf {
		t.put(`"queues":{"queue":@},`, each(t.writer, q.Children, t.capacityQueue))
	}
	t.put(`"resourcesUsed":@,"hideReservationQueues":false,"nodeLabels":@,"allocatedContainers":100,"reservedContainers":0,`+
		`"pendingContainers":100,"capacities":{"queueCapacitiesByPartition":@},"resources":@,"minEffectiveCapacity":@,`+
		`"maxEffectiveCapacity":@,"maximumAllocation":@,"queueAcls":{"queueAcl":[{"accessType":"ADMINISTER_QUEUE","accessControlList":" "},`+
		`{"accessType":"APPLICATION_MAX_PRIORITY","accessControlList":"*"},{"accessType":"SUBMIT_APP","accessControlList":" "}]},`+
		`"queuePriority":0,"orderingPolicyInfo":"fifo","autoCreateChildQueueEnabled":false,"leafQueueTemplate":{},"mode":"percentage",`+
		`"creationMethod":"static","autoCreationEligibility":"off","autoQueueTemplateProperties":{},"autoQueueParentTemplateProperties":{},"autoQueueLeafTemplateProperties":{}`,
		home.Used, q.AccessibleLabels(), each(t.writer, live.Partitions, func(u yarnclient.QueueUsage) { t.capacity(q, u) }),
		t.usages(live.Partitions), home.Guaranteed, home.Ceiling, t.total)
	if q.Leaf {
		t.leaf(q, live)
	}
	t.put("}")
}

// leaf shows each user with the whole queue's usage, in the partitions where it has any.
func (t treeWriter) leaf(q *queues.Queue, live yarnclient.Queue) {
	home, limits := live.Partitions[0], q.Limits(yarnclient.DefaultPartition)
	visited := slices.DeleteFunc(slices.Clone(live.Partitions), func(u yarnclient.QueueUsage) bool {
		return u.Partition != yarnclient.DefaultPartition && u.Used.IsZero() && u.Pending.IsZero()
	})
	users := each(t.writer, t.users[q.Path], func(name string) {
		t.put(`{"username":@,"resourcesUsed":@,"numPendingApplications":0,"numActiveApplications":10,"AMResourceUsed":@,"userResourceLimit":@,`+
			`"resources":@,"userWeight":1.0,"isActive":true}`, name, home.Used, home.AMUsed, home.Ceiling, t.usages(visited))
	})
	t.put(`,"queueType":"leaf","configuredMaxAMResourceLimit":0.5,`+
		`"numActiveApplications":10,"numPendingApplications":0,"numContainers":100,"maxApplications":@,"maxApplicationsPerUser":@,`+
		`"userLimit":@,"users":{"user":@},"userLimitFactor":@,"AMResourceLimit":@,"usedAMResource":@,"userAMResourceLimit":@,`+
		`"preemptionDisabled":true,"intraQueuePreemptionDisabled":true,"defaultNodeLabelExpression":@,"defaultPriority":0,`+
		`"isAutoCreatedLeafQueue":false,"maxApplicationLifetime":-1,"defaultApplicationLifetime":-1`,
		limits.MaxApplications, limits.MaxApplications, 100*limits.MinUserFraction, users, live.UserLimitFactor,
		home.AMLimit, home.AMUsed, home.AMLimit, q.DefaultLabel())
}

// capacityOf reads a percentage or a weight, and gives it also as Hadoop shows it. Absolute capacities are not served.
func capacityOf(q *queues.Queue, partition string) (percent, weight float64, shown string) {
	written := cmp.Or(q.Value(queues.InPartition(partition, queues.PropCapacity)), "0")
	number, isWeight := strings.CutSuffix(written, "w")
	amount, _ := strconv.ParseFloat(number, 64)
	if isWeight {
		return 0, amount, written
	}
	return amount, -1, written + "%"
}

func (t treeWriter) percentages(q *queues.Queue, partition string) {
	percent, weight, _ := capacityOf(q, partition)
	t.put(`"capacity":@,"usedCapacity":100.0,"maxCapacity":100.0,"absoluteCapacity":@,"absoluteMaxCapacity":@,"absoluteUsedCapacity":@,`+
		`"weight":@,"normalizedWeight":0.0`, percent, float32(100*q.Guarantee(partition)), float32(100*q.Ceiling(partition)),
		float32(100*q.Guarantee(partition)), weight)
}

func (t treeWriter) capacity(q *queues.Queue, u yarnclient.QueueUsage) {
	_, _, shown := capacityOf(q, u.Partition)
	names, none := append([]string{yarnclient.Memory, yarnclient.VCores}, t.others...), yarnclient.Resources{}
	t.put(`{"partitionName":@,"queueCapacityVectorInfo":{"configuredCapacityVector":@,"capacityVectorEntries":@},@,"maxAMLimitPercentage":@,`+
		`"configuredMinResource":@,"configuredMaxResource":@,"effectiveMinResource":@,"effectiveMaxResource":@}`,
		u.Partition, "["+strings.Join(names, "="+shown+",")+"="+shown+"]",
		each(t.writer, names, func(name string) { t.put(`{"resourceName":@,"resourceValue":@}`, name, shown) }),
		func() { t.percentages(q, u.Partition) }, 100*q.Limits(u.Partition).AMFraction, none, none, u.Guaranteed, u.Ceiling)
}

func (t treeWriter) fairQueue(q *queues.Queue) {
	u := t.live[q.Path].Partitions[0]
	t.put(`{"maxApps":2147483647,"minResources":@,"maxResources":@,"usedResources":@,"amUsedResources":@,"amMaxResources":@,`+
		`"demandResources":@,"steadyFairResources":@,"fairResources":@,"clusterResources":@,"reservedResources":@,"maxContainerAllocation":@,`+
		`"allocatedContainers":100,"reservedContainers":0,"queueName":@,"schedulingPolicy":"DRF","preemptable":true,`,
		yarnclient.Resources{}, u.Ceiling, u.Used, u.AMUsed, u.AMLimit, u.Used.Plus(u.Pending), u.Guaranteed, u.Guaranteed,
		t.total, u.Reserved, t.total, q.Path)
	if q.Leaf {
		t.put(`"type":"fairSchedulerLeafQueueInfo","numPendingApps":0,"numActiveApps":10}`)
	} else {
		t.put(`"childQueues":{"queue":@}}`, each(t.writer, q.Children, t.fairQueue))
	}
}
