# Memory-rich and CPU-rich nodes.
nodes:
  - {name: c20m88, count: 10, capacity: {vcores: 20, memory: 88}}
  - {name: c44m40, count: 10, capacity: {vcores: 44, memory: 40}}
queues:
  - {name: a, task: {vcores: 2, memory: 2}}
  - {name: b, task: {vcores: 1, memory: 4}}
