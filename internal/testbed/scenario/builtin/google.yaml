# One in 250 of the machines in Google's 2011 cluster trace, as tabulated by Wang, Li and Liang in "Dominant Resource
# Fairness in Cloud Computing Systems with Heterogeneous Servers" (INFOCOM 2014). Five rarer shapes round to none.
# Their sizes are relative to the largest machine, taken here as 32 vcores and 128 GiB. The tasks are not from the trace.
nodes:
  - {name: c16m64, count: 27, capacity: {vcores: 16, memory: 64}}
  - {name: c16m32, count: 15, capacity: {vcores: 16, memory: 32}}
  - {name: c16m96, count: 4, capacity: {vcores: 16, memory: 96}}
  - {name: c32m128, count: 3, capacity: {vcores: 32, memory: 128}}
  - {name: c8m32, count: 1, capacity: {vcores: 8, memory: 32}}
queues:
  - {name: crawl, task: {vcores: 2, memory: 2}}
  - {name: index, task: {vcores: 1, memory: 6}}
  - {name: logs, task: {vcores: 1, memory: 3}}
  - {name: graph, task: {vcores: 2, memory: 14}}
  - {name: video, task: {vcores: 4, memory: 6}}
