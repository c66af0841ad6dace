package testbed

import (
	"cmp"
	"fmt"
	"html"
	"strconv"
	"strings"
)

// CapacityPrefix begins every key of capacity-scheduler.xml.
const CapacityPrefix = "yarn.scheduler.capacity."

type queueNode struct {
	name     string
	weight   float64
	children []*queueNode
}

func queueTree(queues []Queue) *queueNode {
	root := &queueNode{name: "root"}
	for _, queue := range queues {
		node := root
		for name := range strings.SplitSeq(queue.Path, ".") {
			node = node.child(name)
		}
		node.weight = cmp.Or(queue.Weight, 1)
	}
	return root
}

func (n *queueNode) child(name string) *queueNode {
	for _, child := range n.children {
		if child.name == name {
			return child
		}
	}
	child := &queueNode{name: name, weight: 1}
	n.children = append(n.children, child)
	return child
}

// capacityProperties describe the stock Capacity Scheduler at its best: elastic
// queues, every resource counted, and no waiting for locality.
func capacityProperties(queues []Queue) Properties {
	p := Properties{
		CapacityPrefix + "resource-calculator":                              "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
		CapacityPrefix + "node-locality-delay":                              "0",
		CapacityPrefix + "per-node-heartbeat.maximum-offswitch-assignments": "100",
		CapacityPrefix + "maximum-am-resource-percent":                      "0.5",
	}
	queueTree(queues).addCapacities(p, CapacityPrefix+"root")
	return p
}

func (n *queueNode) addCapacities(p Properties, key string) {
	if len(n.children) == 0 {
		p[key+".user-limit-factor"] = "1000" // Before 3.4, -1 rejects every submission.
		return
	}
	var names []string
	var total float64
	for _, child := range n.children {
		names = append(names, child.name)
		total += child.weight
	}
	p[key+".queues"] = strings.Join(names, ",")
	for _, child := range n.children {
		p[key+"."+child.name+".capacity"] = strconv.FormatFloat(100*child.weight/total, 'f', -1, 32)
		child.addCapacities(p, key+"."+child.name)
	}
}

func allocationFile(queues []Queue) string {
	var text strings.Builder
	text.WriteString("<?xml version=\"1.0\"?>\n<allocations>\n  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>\n")
	for _, child := range queueTree(queues).children {
		child.writeAllocation(&text, "  ")
	}
	text.WriteString("</allocations>\n")
	return text.String()
}

func (n *queueNode) writeAllocation(text *strings.Builder, indent string) {
	fmt.Fprintf(text, "%s<queue name=\"%s\">\n%[1]s  <weight>%[3]g</weight>\n", indent, html.EscapeString(n.name), n.weight)
	for _, child := range n.children {
		child.writeAllocation(text, indent+"  ")
	}
	text.WriteString(indent + "</queue>\n")
}
