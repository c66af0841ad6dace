package workload

import (
	"math"
	"strings"

	"fairlead/internal/simulator"
	"fairlead/yarnclient"
)

const gpu = "yarn.io/gpu"

func alibabaSize(r *row, gpus string) yarnclient.Resources {
	size := yarnclient.Resources{VCores: int64(math.Ceil(r.number("cpu_milli") / 1000)), MemoryMB: int64(r.number("memory_mib"))}
	return withAmount(size, gpu, int64(r.number(gpus)))
}

func (s *Scenario) readAlibabaPods(in input) error {
	var trace jobList
	largest := withAmount(simulator.Size(96, 768), gpu, 8)
	err := eachRecord(in, []string{"cpu_milli", "memory_mib", "num_gpu", "creation_time", "deletion_time"}, func(r *row) error {
		created := r.seconds("creation_time")
		began := created
		if r.text("scheduled_time") != "" {
			began = r.seconds("scheduled_time")
		}
		tasks := simulator.Tasks{Size: alibabaSize(r, "num_gpu"), Count: 1, Shortest: max(r.seconds("deletion_time")-began, 0)}
		largest.VCores, largest.MemoryMB = max(largest.VCores, tasks.Size.VCores), max(largest.MemoryMB, tasks.Size.MemoryMB)
		return trace.add(simulator.Job{Queue: fullPath(strings.ToLower(r.text("qos"))), Submit: created, Tasks: []simulator.Tasks{tasks}}, 1)
	})
	if err != nil {
		return err
	}
	s.setTrace(&trace)
	s.assumef("Each pod is one container without a master, in a queue named for its qos. Cores and GPUs are rounded up to whole ones, and GPU models are ignored.")
	s.assumef("A pod runs from scheduled_time to deletion_time, or for its whole life if it was never scheduled.")
	s.fallbackNodes = func() { s.sizeCluster(largest, peakLoad) }
	return nil
}

func readAlibabaNodes(in input) ([]simulator.NodeGroup, error) {
	var nodes nodeList
	err := eachRecord(in, []string{"cpu_milli", "memory_mib", "gpu"}, func(r *row) error { return nodes.add(alibabaSize(r, "gpu"), "") })
	return nodes.groups, err
}
