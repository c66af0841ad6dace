package testbed

// Mini is the mini cluster of "make cluster" and deploy/compose: HDFS, and
// three queues on four NodeManagers, two rich in memory and two in cores.
func Mini() Options {
	memoryRich, coreRich := Size{VCores: 8, MemoryMB: 48 << 10}, Size{VCores: 48, MemoryMB: 8 << 10}
	return Options{
		HDFS:       true,
		NodeLabels: true,
		Queues:     []Queue{{Path: "etl", Weight: 45}, {Path: "ml", Weight: 45}, {Path: "adhoc", Weight: 10}},
		// A new job should not wait for the whole backlog of its queue.
		CapacityScheduler: Properties{
			CapacityPrefix + "root.etl.ordering-policy": "fair",
			CapacityPrefix + "root.ml.ordering-policy":  "fair",
		},
		NodeManagers: []Size{memoryRich, memoryRich, coreRich, coreRich},
	}
}
