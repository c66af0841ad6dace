# Two node shapes, each the mirror of one queue's task.
nodes:
  - {name: c8m48, count: 10, capacity: {vcores: 8, memory: 48}}
  - {name: c48m8, count: 10, capacity: {vcores: 48, memory: 8}}
queues:
  - {name: a, task: {vcores: 1, memory: 5}}
  - {name: b, task: {vcores: 5, memory: 1}}
