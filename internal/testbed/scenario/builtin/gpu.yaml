# A few GPU nodes beside ordinary ones. Work that needs no GPU can fill their cores and strand the GPUs.
nodes:
  - {name: general, count: 14, capacity: {vcores: 32, memory: 128}}
  - {name: gpu8, count: 4, capacity: {vcores: 64, memory: 512, gpu: 8}}
  - {name: gpu4, count: 6, capacity: {vcores: 32, memory: 128, gpu: 4}}
queues:
  - {name: training, weight: 2, task: {vcores: 8, memory: 48, gpu: 1}}
  - {name: inference, task: {vcores: 4, memory: 16, gpu: 1}}
  - {name: etl, weight: 2, task: {vcores: 2, memory: 8}}
  - {name: features, task: {vcores: 4, memory: 8}}
