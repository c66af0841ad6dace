duration: 2h
nodes:
  - {count: 4, capacity: {vcores: 16, memory: 64}}
queues:
  - {name: batch.etl, weight: 2}
  - {name: batch.reports}
  - {name: adhoc}
jobs:
  - {queue: batch.etl, mean_gap: 2m, tasks: [{size: {vcores: 1, memory: 8}, count: 12, duration: [1m, 5m]}]}
  - {queue: batch.reports, mean_gap: 3m, tasks: [{size: {vcores: 2, memory: 4}, count: 4, duration: 4m}]}
  - {queue: adhoc, mean_gap: 1m, tasks: [{size: {vcores: 4, memory: 4}, count: 6, duration: [30s, 3m]}]}
