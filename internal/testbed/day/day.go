// Package day generates working days for benchmarks: a cluster with limits set, several users and container sizes in
// each queue, and jobs that arrive at random. The same day runs in the simulator and on a real ResourceManager.
package day

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"fairlead/internal/simulator"
	"fairlead/queues"
	"fairlead/yarnclient"
)

const (
	// Heartbeat is the NodeManager heartbeat interval of every day.
	Heartbeat = 100 * time.Millisecond
	// ArrivalWindow is the time over which jobs are submitted.
	ArrivalWindow = 90 * time.Second

	userLimitFactor = 2
)

// Day is a cluster and its jobs.
type Day struct {
	Name string
	// Config runs the day under the stock Capacity Scheduler.
	Config simulator.Config

	queues []queueSpec
}

// spec describes a day before its jobs are drawn.
type spec struct {
	nodes  []simulator.NodeGroup
	queues []queueSpec
	// load is the submitted work over what the scarcest resource can do in ArrivalWindow.
	load float64
	seed uint64
}

type queueSpec struct {
	name string
	// capacity and maximumCapacity are percentages.
	capacity, maximumCapacity float64
	sizes                     []yarnclient.Resources
}

// Load returns a day from Names, NAME-SEED for the same cluster with other jobs, or random-SEED.
func Load(name string) (Day, error) {
	base, digits, hasSeed := strings.Cut(name, "-")
	seed, err := strconv.ParseUint(digits, 10, 64)
	s, known := namedSpecs()[base]
	switch {
	case base == "random" && err == nil:
		s = drawSpec(seed)
	case !known || hasSeed && err != nil:
		return Day{}, fmt.Errorf("day %q is not random-SEED, or one of %s with an optional -SEED", name, strings.Join(Names(), ", "))
	default:
		s.seed += 1000 * seed
	}
	config := simulator.Config{Nodes: s.nodes, Heartbeat: Heartbeat, Seed: s.seed, Settings: buildCapacitySettings(s.queues)}
	config.Jobs = drawJobs(s, config.Capacity(), rand.New(rand.NewPCG(s.seed, 1)))
	return Day{Name: name, Config: config, queues: s.queues}, nil
}

func formatNumber(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func buildCapacitySettings(specs []queueSpec) queues.Settings {
	settings := queues.Settings{
		"resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
		queues.PropAMPercent:  "0.5",
	}
	var names []string
	for _, q := range specs {
		names = append(names, q.name)
		settings["root."+q.name+".capacity"] = formatNumber(q.capacity)
		settings["root."+q.name+".maximum-capacity"] = formatNumber(q.maximumCapacity)
		settings["root."+q.name+".user-limit-factor"] = formatNumber(userLimitFactor)
	}
	settings["root.queues"] = strings.Join(names, ",")
	return settings
}

// Fair runs the day under the Fair Scheduler with drf and assignmultiple. That scheduler has no user limit.
func (d Day) Fair() simulator.Config {
	config := d.Config
	config.Scheduler, config.FairFill = queues.Fair, 0.5
	config.Settings = queues.Settings{"defaultQueueSchedulingPolicy": "drf"}
	for _, q := range d.queues {
		path := "root." + q.name
		config.Settings[path+".type"] = "leaf"
		config.Settings[path+".weight"] = formatNumber(q.capacity)
		config.Settings[path+".maxResources"] = formatNumber(q.maximumCapacity) + "%"
	}
	return config
}

// MultiNode runs the day under the Capacity Scheduler with multi-node placement.
func (d Day) MultiNode() simulator.Config {
	config := d.Config
	config.MultiNode = true
	return config
}

// OneNode runs the day on a single node as large as the cluster, where packing costs nothing.
func (d Day) OneNode() simulator.Config {
	config := d.Config
	config.Nodes = []simulator.NodeGroup{{Name: "whole", Count: 1, Size: config.Capacity()}}
	config.Settings = maps.Clone(config.Settings)
	config.Settings[simulator.OffSwitchKey] = "100000"
	config.Settings["per-node-heartbeat.maximum-container-assignments"] = "-1"
	return config
}
