version: 1
name: nightly
deadline: 2h
queues: [root.etl, root.adhoc]
bandwidth: 200MiB/s
jobs:
  orders:   {runtime: 20m, input: 60GiB, vcores: 24, memory: 96GiB}
  clicks:   {runtime: 35m, input: 120GiB, vcores: 40, memory: 160GiB}
  catalog:  {runtime: 5m, vcores: 8, memory: 16GiB}
  join:     {after: [orders, clicks, catalog], runtime: 25m, vcores: 40, memory: 160GiB}
  invoices: {after: orders, runtime: 15m, deadline: 1h, vcores: 16, memory: 32GiB, queues: root.etl}
  model:    {after: join, runtime: 30m, runtimes: {root.adhoc: 40m}, vcores: 32, memory: 128GiB}
  report:   {after: join, runtime: 10m, vcores: 8, memory: 16GiB}
  backup:   {reserve: 1h, runtime: 15m, vcores: 16, memory: 32GiB, queues: root.adhoc}
