version: 1
connection:
  rm: [https://rm1.example.com:8090, https://rm2.example.com:8090]
  hadoop_conf: /etc/hadoop/conf
  user: yarn
  password_file: /etc/fairlead/password
  timeout: 10s
  compress: true
  kerberos: {principal: fairlead/_HOST, keytab: /etc/fairlead/keytab, config: /etc/fairlead/krb5.conf}
  tls: {ca: /etc/fairlead/ca.pem, cert: /etc/fairlead/cert.pem, key: /etc/fairlead/key.pem}
scheduler:
  file: /etc/hadoop/conf/capacity-scheduler.xml
  refresh_command: [yarn, rmadmin, -refreshQueues]
state: hdfs:///fairlead
policy: maxmin
resource: vcores
model: /var/lib/fairlead/model.json
interval: 1m
queues:
  root.etl: {entitlement: 40%, minimum: 0.05}
  root.research: {policy: pf}
  root.ops: {exclude: yes}
usage_history: {half_life: 24h, bound: 3}
pools: {enabled: false, affinity: false, min_gain: 10%}
guards: {smoothing: 5m, cooldown: 4m, dead_band: 5%, max_step: 10%, max_moves: 50%, allow_preemption: true}
deadlines:
  enabled: false
  users: [alice]
  groups: {analysts: [alice, bob]}
  patience: 10m
  workflows: [workflow.yaml]
forecast: {enabled: false, regressor: linear}
timezone: Europe/Berlin
windows:
  - {name: night, days: mon-fri, from: "22:00", to: "06:00", policy: pf, queues: {root.etl: {entitlement: 70%}}}
  - {name: year-end, from: 2027-12-24 18:00, to: 2027-12-31, timezone: UTC, freeze: true}
drain_timeout: 5m
journal_mib: 8
