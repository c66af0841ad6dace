# fairlead.yaml. Every key is optional; docs/configuration.md describes them all.
# After an edit: fairlead config check FILE, then send the daemon SIGHUP.
version: 1

connection:
  rm:
    - http://localhost:8088

# The journal and the writer's lock. With an hdfs:// folder, a second instance can stand by.
# state: /var/lib/fairlead

# drfh, drf, drf-per-node, pf, maxmin, residual or asset. fairlead plan --compare shows each one's targets.
policy: drfh

# How often the daemon plans. Or replace it with, say, cron: "*/10 * * * *"
interval: 15s

# Entitlements are the scheduler's own capacities or weights, unless given here as a share of the parent.
# A queue can have: entitlement: 40%, minimum: 5%, policy: pf, exclude: true
queues:
  # "root.a": {exclude: false}  # now entitled to 33.3% of the cluster
  # "root.b": {exclude: false}  # now entitled to 33.3% of the cluster
  # "root.c": {exclude: false}  # now entitled to 33.3% of the cluster

# Pools are node labels named fairlead-*, made only where they gain at least this much.
pools:
  enabled: true
  min_gain: 3%

guards:
  dead_band: 3%  # the least gain that is worth a write
  max_step: 20%  # the most that one cycle moves a capacity
  max_moves: 34%  # the most nodes that one cycle relabels
  allow_preemption: false  # true permits changes after which the scheduler may kill containers

# Favour queues that have used less than their entitlement lately.
# usage_history: {half_life: 24h}

# Applications tagged fairlead.deadline=45m go first in their queue; see docs/workflows.md.
# deadlines: {users: [etl], patience: 15m}

# timezone: UTC
# windows:
#   - name: night
#     days: mon-fri
#     from: "22:00"
#     to: "06:00"
#     queues:
#       "root.a": {entitlement: 70%}
#   - name: maintenance
#     days: sun
#     from: "02:00"
#     to: "04:00"
#     freeze: true
