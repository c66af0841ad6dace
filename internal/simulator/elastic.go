package simulator

import (
	"strconv"
	"strings"

	"fairlead/queues"
)

// Weighted is a queue's full path and its weight among its siblings.
type Weighted struct {
	Path   string
	Weight float64
}

// Elastic returns settings in which any queue, and any one user, may take the whole cluster, all resources count,
// and a heartbeat may fill a node. Parents that are not listed weigh 1.
func Elastic(scheduler queues.Scheduler, list ...Weighted) queues.Settings {
	weights, children := map[string]float64{}, map[string][]string{}
	for _, q := range list {
		for path := q.Path; strings.Contains(path, "."); {
			if _, known := weights[path]; known {
				break
			}
			dot := strings.LastIndexByte(path, '.')
			weights[path], children[path[:dot]] = 1, append(children[path[:dot]], path[dot+1:])
			path = path[:dot]
		}
		weights[q.Path] = q.Weight
	}
	if scheduler == queues.Fair {
		return elasticFair(weights, children)
	}
	return elasticCapacity(weights, children)
}

func elasticFair(weights map[string]float64, children map[string][]string) queues.Settings {
	settings := queues.Settings{"defaultQueueSchedulingPolicy": "drf"}
	for path, weight := range weights {
		settings[path+".weight"], settings[path+".type"] = strconv.FormatFloat(weight, 'f', -1, 64), "leaf"
		if len(children[path]) > 0 {
			settings[path+".type"] = "parent"
		}
	}
	return settings
}

func elasticCapacity(weights map[string]float64, children map[string][]string) queues.Settings {
	settings := queues.Settings{
		"resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
		OffSwitchKey:          "100", queues.PropAMPercent: "0.5", queues.PropMaxApps: "100000000",
	}
	for parent, names := range children {
		settings[parent+".queues"] = strings.Join(names, ",")
		sum := 0.0
		for _, name := range names {
			sum += weights[parent+"."+name]
		}
		for _, name := range names {
			path := parent + "." + name
			share := 1 / float64(len(names))
			if sum > 0 {
				share = weights[path] / sum
			}
			settings[path+".capacity"] = strconv.FormatFloat(100*share, 'f', -1, 32)
			if len(children[path]) == 0 {
				settings[path+".user-limit-factor"] = "-1"
			}
		}
	}
	return settings
}
