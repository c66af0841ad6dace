# Three instance families with the same cores.
nodes:
  - {name: c32m64, count: 12, capacity: {vcores: 32, memory: 64}}
  - {name: c32m256, count: 8, capacity: {vcores: 32, memory: 256}}
  - {name: c32m128, count: 4, capacity: {vcores: 32, memory: 128}}
queues:
  - {name: a, task: {vcores: 2, memory: 16}}
  - {name: b, task: {vcores: 4, memory: 8}}
