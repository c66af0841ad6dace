# Three generations of node, and four queues with maximum capacities and user limits, whose jobs arrive at random.
version: 1
duration: 24h
nodes:
  - {name: compute, count: 10, capacity: {vcores: 64, memory: 64}}
  - {name: memory, count: 10, capacity: {vcores: 16, memory: 192}}
  - {name: general, count: 10, capacity: {vcores: 32, memory: 128}}
queues:
  - {name: etl, weight: 35}
  - {name: training, weight: 25}
  - {name: reports, weight: 20}
  - {name: adhoc, weight: 20}
settings:
  root.etl.maximum-capacity: 80
  root.training.maximum-capacity: 70
  root.reports.maximum-capacity: 60
  root.adhoc.maximum-capacity: 50
  root.etl.user-limit-factor: 2
  root.training.user-limit-factor: 2
  root.reports.user-limit-factor: 2
  root.adhoc.user-limit-factor: 2
jobs:
  - queue: etl
    user: etl
    mean_gap: 90s
    master: {vcores: 1, memory: 2}
    tasks:
      - {size: {vcores: 2, memory: 16}, count: 120, duration: [20s, 60s]}
      - {stage: 1, size: {vcores: 2, memory: 8}, count: 30, duration: [20s, 60s]}
  - queue: training
    user: training
    mean_gap: 90s
    master: {vcores: 1, memory: 2}
    tasks: [{size: {vcores: 8, memory: 8}, count: 80, duration: [20s, 60s]}]
  - queue: reports
    user: reports
    mean_gap: 60s
    master: {vcores: 1, memory: 2}
    tasks: [{size: {vcores: 1, memory: 12}, count: 60, duration: [20s, 60s]}]
  - queue: adhoc
    user: adhoc
    mean_gap: 40s
    master: {vcores: 1, memory: 2}
    tasks: [{size: {vcores: 4, memory: 4}, count: 30, duration: [20s, 60s]}]
