# A problem file for fairlead solve: two opposite node shapes, memory in GiB.
policy: drfh
nodes:
  - {name: memory-rich, count: 10, capacity: {vcores: 8, memory: 48}}
  - {name: cpu-rich, count: 10, capacity: {vcores: 48, memory: 8}}
queues:
  - {name: etl, weight: 2, task: {vcores: 1, memory: 5}}
  - {name: ml, max_share: 0.6}
  - {name: ml.train, task: {vcores: 5, memory: 1}, min_tasks: 10}
  - {name: ml.serve, task: {vcores: 2, memory: 2}, max_tasks: 12}
