# Like nodes, on which equal dominant shares leave most of the memory idle, so pf and drfh differ widely.
nodes:
  - {name: c64m256, count: 20, capacity: {vcores: 64, memory: 256}}
queues:
  - {name: a, task: {vcores: 4, memory: 2}}
  - {name: b, task: {vcores: 4, memory: 2}}
  - {name: c, task: {vcores: 4, memory: 2}}
  - {name: d, task: {vcores: 1, memory: 16}}
