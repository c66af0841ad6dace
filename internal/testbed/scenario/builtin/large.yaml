# One queue's containers take most of a node.
nodes:
  - {name: c32m128, count: 12, capacity: {vcores: 32, memory: 128}}
  - {name: c32m256, count: 8, capacity: {vcores: 32, memory: 256}}
  - {name: c64m128, count: 8, capacity: {vcores: 64, memory: 128}}
queues:
  - {name: a, task: {vcores: 24, memory: 64}}
  - {name: b, task: {vcores: 1, memory: 8}}
  - {name: c, task: {vcores: 2, memory: 4}}
