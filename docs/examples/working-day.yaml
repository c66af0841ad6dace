# A working day on 1,000 nodes of three generations. Try: fairlead simulate working-day.yaml --html report.html
version: 1
duration: 24h
nodes:
  - {name: compute, count: 500, capacity: {vcores: 32, memory: 64}}
  - {name: memory, count: 300, capacity: {vcores: 32, memory: 256}}
  - {name: general, count: 200, capacity: {vcores: 32, memory: 128}}
queues:
  - {name: etl, weight: 2}
  - {name: analytics.spark, weight: 3}
  - {name: analytics.adhoc, weight: 1}
  - {name: analytics, weight: 2}
  - {name: training, weight: 1}
jobs:
  - queue: etl
    mean_gap: 4m
    master: {vcores: 1, memory: 2}
    tasks:
      - {size: {vcores: 2, memory: 4}, count: 10000, duration: [30s, 150s]}
      - {stage: 1, size: {vcores: 2, memory: 6}, count: 1000, duration: [1m, 5m]}
  - queue: analytics.spark
    mean_gap: 3m
    master: {vcores: 2, memory: 4}
    tasks: [{size: {vcores: 2, memory: 16}, count: 4000, parallel: 1500, duration: [1m, 5m]}]
  - queue: analytics.adhoc
    start: 8h
    stop: 18h
    mean_gap: 20s
    master: {vcores: 1, memory: 2}
    tasks: [{size: {vcores: 1, memory: 6}, count: 500, duration: [10s, 90s]}]
  - queue: training
    every: 2h
    master: {vcores: 1, memory: 2}
    tasks: [{size: {vcores: 8, memory: 16}, count: 10000, duration: [4m, 8m]}]
