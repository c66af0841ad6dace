# Three departments, one with a third level, on compute, general and memory nodes. One team needs less than its share.
nodes:
  - {name: compute, count: 10, capacity: {vcores: 48, memory: 96}}
  - {name: general, count: 12, capacity: {vcores: 32, memory: 128}}
  - {name: memory, count: 8, capacity: {vcores: 32, memory: 256}}
queues:
  - {name: product, weight: 5}
  - {name: product.etl, weight: 3}
  - {name: product.etl.hourly, weight: 2, task: {vcores: 2, memory: 4}}
  - {name: product.etl.backfill, task: {vcores: 2, memory: 8}}
  - {name: product.reports, weight: 2, task: {vcores: 2, memory: 16}}
  - {name: science, weight: 3}
  - {name: science.training, weight: 2, task: {vcores: 4, memory: 6}}
  - {name: science.notebooks, task: {vcores: 2, memory: 12}, max_tasks: 12}
  - {name: finance, weight: 2}
  - {name: finance.risk, task: {vcores: 4, memory: 4}}
  - {name: finance.ledger, task: {vcores: 1, memory: 8}}
