version: 1
Policy: maxmin
resource: VCores
nodes:
  - {name: wide, count: 010, capacity: &wide {vcores: 48, memory: 8}}
  - {count: "4", capacity: {<<: *wide, memory: 1.5e2, gpu: 2}}
queues:
  - {name: ml, max_share: 0.6, policy: pf}
  - {name: ml.train, weight: 2, task: {vcores: 5, memory: 1, gpu: 0.5}, min_tasks: 2, max_tasks: 12}
