package day

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"fairlead/internal/simulator"
	"fairlead/yarnclient"
)

// Names lists the named days.
func Names() []string {
	return []string{"unlike70", "unlike85", "unlike100", "large", "like", "spare", "gpu"}
}

func newGroup(count int, size yarnclient.Resources) simulator.NodeGroup {
	return simulator.NodeGroup{Name: fmt.Sprintf("c%dm%d", size.VCores, size.MemoryMB/1024), Count: count, Size: size}
}

func withGPUs(size yarnclient.Resources, count int64) yarnclient.Resources {
	size.Other = map[string]int64{"yarn.io/gpu": count}
	return size
}

func newQueues(etl, ml, bi, adhoc []yarnclient.Resources) []queueSpec {
	return []queueSpec{{"etl", 35, 80, etl}, {"ml", 25, 70, ml}, {"bi", 20, 60, bi}, {"adhoc", 20, 50, adhoc}}
}

func namedSpecs() map[string]spec {
	type (
		nodes = []simulator.NodeGroup
		sizes = []yarnclient.Resources
	)
	size := simulator.Size
	unlike := nodes{newGroup(10, size(16, 192)), newGroup(10, size(64, 64)), newGroup(10, size(32, 128))}
	mixed := newQueues(sizes{size(1, 8), size(2, 16), size(2, 8)}, sizes{size(4, 4), size(8, 8)},
		sizes{size(1, 12), size(2, 4)}, sizes{size(1, 2), size(4, 4), size(2, 16)})
	return map[string]spec{
		"unlike70":  {unlike, mixed, 0.7, 1},
		"unlike85":  {unlike, mixed, 0.85, 2},
		"unlike100": {unlike, mixed, 1, 3},
		"large": {
			nodes{newGroup(12, size(32, 128)), newGroup(10, size(48, 128)), newGroup(8, size(32, 192))},
			newQueues(sizes{size(4, 24), size(5, 18)}, sizes{size(16, 32), size(8, 16)},
				sizes{size(8, 48), size(2, 8)}, sizes{size(4, 8), size(1, 4), size(6, 40)}), 1, 4,
		},
		"like": {nodes{newGroup(30, size(32, 128))}, mixed, 1, 5},
		"spare": {
			nodes{newGroup(10, size(16, 256)), newGroup(10, size(64, 512)), newGroup(10, size(32, 256))},
			newQueues(sizes{size(1, 4), size(2, 8)}, sizes{size(4, 4), size(8, 16)},
				sizes{size(5, 20), size(2, 4)}, sizes{size(1, 2), size(3, 12)}), 1, 6,
		},
		"gpu": {
			nodes{newGroup(18, size(32, 128)), newGroup(4, withGPUs(size(64, 512), 8)), newGroup(8, withGPUs(size(32, 128), 4))},
			newQueues(sizes{size(2, 12), size(2, 8)}, sizes{withGPUs(size(8, 48), 1), withGPUs(size(4, 16), 1)},
				sizes{size(4, 8), size(1, 8)}, sizes{size(2, 4), withGPUs(size(8, 32), 2)}), 0.85, 7,
		},
	}
}

// drawSpec draws two to four node shapes, and three to six queues with two or three container sizes each.
func drawSpec(seed uint64) spec {
	random := rand.New(rand.NewPCG(seed, 2))
	pick := func(choices ...int64) int64 { return choices[random.IntN(len(choices))] }
	s := spec{load: 0.7 + 0.3*random.Float64(), seed: seed + 1<<32}
	shapeCount := 2 + random.IntN(3)
	for len(s.nodes) < shapeCount {
		vcores := pick(16, 32, 48, 64)
		group := newGroup(30/shapeCount, simulator.Size(vcores, max(64, vcores*pick(1, 2, 4, 8))))
		if !slices.ContainsFunc(s.nodes, func(other simulator.NodeGroup) bool { return other.Name == group.Name }) {
			s.nodes = append(s.nodes, group)
		}
	}
	s.queues = make([]queueSpec, 3+random.IntN(4))
	for i := range s.queues {
		q := &s.queues[i]
		q.name, q.maximumCapacity, q.capacity = fmt.Sprint("q", i), float64(pick(50, 60, 70, 80)), float64(100/len(s.queues))
		for range 2 + random.IntN(2) {
			vcores := pick(1, 1, 2, 2, 4, 4, 8)
			q.sizes = append(q.sizes, simulator.Size(vcores, min(48, vcores*pick(1, 2, 4, 8))))
		}
	}
	s.queues[0].capacity += float64(100 % len(s.queues))
	return s
}
