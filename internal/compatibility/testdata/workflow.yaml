version: 1
name: Nightly
deadline: 4h
stringency: 0.8
bandwidth: 50MiB/s
users: [alice]
queues: [etl]
jobs:
  fetch: {runtime: 20m, input: 60GiB, vcores: 24, memory: 96GB, reserve: 5m}
  load: {after: fetch, queues: [etl, spare], runtime: 5m, runtimes: {spare: 9m}, deadline: 3h}
