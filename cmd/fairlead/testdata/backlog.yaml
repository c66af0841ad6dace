# Three families of node, as a cluster has after a few years of buying, and three queues with a backlog.
version: 1
duration: 15m
warmup: 10m
nodes:
  - {name: compute, count: 24, capacity: {vcores: 32, memory: 64}}
  - {name: memory, count: 16, capacity: {vcores: 32, memory: 256}}
  - {name: general, count: 8, capacity: {vcores: 32, memory: 128}}
jobs:
  - queue: spark
    master: {vcores: 1, memory: 2}
    tasks: [{size: {vcores: 2, memory: 16}, duration: [15s, 45s]}]
  - queue: etl
    master: {vcores: 1, memory: 2}
    tasks: [{size: {vcores: 4, memory: 8}, duration: [15s, 45s]}]
  - queue: training
    master: {vcores: 1, memory: 2}
    tasks: [{size: {vcores: 8, memory: 16}, duration: [15s, 45s]}]
