version: 1
scheduler: capacity
duration: 20m
warmup: 2m
heartbeat: 500ms
interval: 5s
min_allocation: {vcores: 1, memory: 0.5}
memory_only: yes
labels: [{name: gpu, exclusive: true}]
nodes:
  - &wide {name: wide, count: 1_0, capacity: {vcores: 16, memory: 16}}
  - {<<: *wide, name: deep, label: gpu, capacity: {VCores: 4, memory: 64, yarn.io/gpu: 2}}
queues: [{name: batch.night, weight: 3}, {name: batch.noon}, {name: day}]
settings:
  root.day.maximum-capacity: 60
  yarn.scheduler.capacity.maximum-applications: 500
jobs:
  - queue: batch.night
    user: alice
    label: gpu
    every: 10m
    lifetime: 8m
    master: {vcores: 1, memory: 0.5}
    tasks:
      - {size: {vcores: 2, memory: 2}, count: 40, duration: 30s}
      - {stage: 1, size: {vcores: 1, memory: 8, yarn.io/gpu: 1}, count: 4, duration: [1m, 2m]}
  - {queue: day, start: 2m, stop: 15m, mean_gap: 5m, tasks: [{size: {vcores: 1, memory: 12}, parallel: 10, duration: 10s}]}
