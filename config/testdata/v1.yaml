version: 1
connection:
  rm: [http://localhost:8088, http://localhost:8089]
  timeout: 10s
scheduler:
  refresh_command: [yarn, rmadmin, -refreshQueues]
state: hdfs:///fairlead
policy: MaxMin
resource: vcores
interval: 1m
queues:
  root.etl: {entitlement: 40%, minimum: 0.05}
  root.research: {policy: pf}
  root.ops: {exclude: yes}
usage_history: {half_life: 24h, bound: 3}
pools: {enabled: false, min_gain: 10 %}
guards:
  cooldown: 0
  dead_band: 5%
  max_step: 10%
  max_moves: 50%
  allow_preemption: true
timezone: Europe/Berlin
windows:
  - {name: year-end, from: 2027-12-24, to: 2027-12-31, freeze: true}
drain_timeout: 5m
journal_mib: 8
