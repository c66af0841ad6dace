version: 1
duration: 20m
nodes:
  - {name: wide, count: 4, capacity: {vcores: 16, memory: 16}}
  - {name: deep, count: 3, capacity: {vcores: 4, memory: 64, yarn.io/gpu: 2}}
queues:
  - {name: night, weight: 3}
  - {name: day}
settings:
  root.day.maximum-capacity: 60
jobs:
  - queue: night
    every: 5m
    master: {vcores: 1, memory: 0.5}
    tasks:
      - {size: {vcores: 2, memory: 2}, count: 40, duration: 30s}
      - {stage: 1, size: {vcores: 1, memory: 8, yarn.io/gpu: 1}, count: 4, duration: [1m, 2m]}
  - queue: day
    start: 2m
    stop: 15m
    tasks: [{size: {vcores: 1, memory: 12}, parallel: 10, duration: 10s}]
