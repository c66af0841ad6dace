# Three very unlike node shapes under four queues.
nodes:
  - {name: c16m192, count: 10, capacity: {vcores: 16, memory: 192}}
  - {name: c64m64, count: 10, capacity: {vcores: 64, memory: 64}}
  - {name: c32m128, count: 10, capacity: {vcores: 32, memory: 128}}
queues:
  - {name: a, task: {vcores: 1, memory: 12}}
  - {name: b, task: {vcores: 4, memory: 4}}
  - {name: c, task: {vcores: 2, memory: 8}}
  - {name: d, task: {vcores: 4, memory: 8}}
