# Four node shapes under eight queues.
nodes:
  - {name: c16m192, count: 8, capacity: {vcores: 16, memory: 192}}
  - {name: c64m64, count: 8, capacity: {vcores: 64, memory: 64}}
  - {name: c32m128, count: 8, capacity: {vcores: 32, memory: 128}}
  - {name: c48m256, count: 8, capacity: {vcores: 48, memory: 256}}
queues:
  - {name: a, task: {vcores: 1, memory: 12}}
  - {name: b, task: {vcores: 4, memory: 4}}
  - {name: c, task: {vcores: 2, memory: 8}}
  - {name: d, task: {vcores: 4, memory: 8}}
  - {name: e, task: {vcores: 2, memory: 16}}
  - {name: f, task: {vcores: 2, memory: 2}}
  - {name: g, task: {vcores: 1, memory: 6}}
  - {name: h, task: {vcores: 3, memory: 12}}
