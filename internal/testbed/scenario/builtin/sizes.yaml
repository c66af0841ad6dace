# Each queue runs containers of three sizes: two applications of fixed width, and a backlog behind them.
version: 1
nodes:
  - {name: compute, count: 12, capacity: {vcores: 48, memory: 96}}
  - {name: memory, count: 12, capacity: {vcores: 32, memory: 256}}
jobs:
  - {queue: warehouse, tasks: [{size: {vcores: 5, memory: 36}, parallel: 10, duration: [3s, 9s]}]}
  - {queue: warehouse, tasks: [{size: {vcores: 1, memory: 2}, parallel: 30, duration: [3s, 9s]}]}
  - {queue: warehouse, tasks: [{size: {vcores: 2, memory: 16}, duration: [3s, 9s]}]}
  - {queue: pipelines, tasks: [{size: {vcores: 8, memory: 16}, parallel: 8, duration: [3s, 9s]}]}
  - {queue: pipelines, tasks: [{size: {vcores: 1, memory: 8}, parallel: 25, duration: [3s, 9s]}]}
  - {queue: pipelines, tasks: [{size: {vcores: 2, memory: 3}, duration: [3s, 9s]}]}
  - {queue: adhoc, tasks: [{size: {vcores: 4, memory: 24}, parallel: 10, duration: [3s, 9s]}]}
  - {queue: adhoc, tasks: [{size: {vcores: 4, memory: 4}, parallel: 15, duration: [3s, 9s]}]}
  - {queue: adhoc, tasks: [{size: {vcores: 1, memory: 4}, duration: [3s, 9s]}]}
