# Four generations of hardware under six queues.
nodes:
  - {name: c32m128, count: 21, capacity: {vcores: 32, memory: 128}}
  - {name: c32m64, count: 12, capacity: {vcores: 32, memory: 64}}
  - {name: c32m192, count: 4, capacity: {vcores: 32, memory: 192}}
  - {name: c64m256, count: 3, capacity: {vcores: 64, memory: 256}}
queues:
  - {name: a, task: {vcores: 1, memory: 8}}
  - {name: b, task: {vcores: 4, memory: 4}}
  - {name: c, task: {vcores: 2, memory: 4}}
  - {name: d, task: {vcores: 2, memory: 12}}
  - {name: e, task: {vcores: 6, memory: 8}}
  - {name: f, task: {vcores: 1, memory: 2}}
