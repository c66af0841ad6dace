# Compute, memory and general-purpose instances under four queues.
nodes:
  - {name: c64m128, count: 8, capacity: {vcores: 64, memory: 128}}
  - {name: c32m256, count: 8, capacity: {vcores: 32, memory: 256}}
  - {name: c32m128, count: 8, capacity: {vcores: 32, memory: 128}}
queues:
  - {name: a, task: {vcores: 1, memory: 8}}
  - {name: b, task: {vcores: 4, memory: 4}}
  - {name: c, task: {vcores: 2, memory: 8}}
  - {name: d, task: {vcores: 2, memory: 2}}
