# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="fairlead",instance="down"}', values: 0x40}
      - {series: 'up{job="fairlead",instance="well"}', values: 1x40}
      - {series: 'fairlead_last_cycle_failed{instance="writer"}', values: 1x40}
      - {series: 'fairlead_writer{instance="writer"}', values: 1x40}
      - {series: 'fairlead_last_cycle_failed{instance="dry-run"}', values: 1x40}
      - {series: 'fairlead_writer{instance="dry-run"}', values: 0x40}
      - {series: 'fairlead_reverts_total{instance="writer"}', values: 0x30 1x10}
      - {series: 'fairlead_reverts_total{instance="well"}', values: 2x40}
      - {series: 'fairlead_alerts{instance="writer"}', values: 0x30 1 0x9}
      - {series: 'fairlead_config_last_reload_successful{instance="writer"}', values: 0x40}
      - {series: 'fairlead_config_last_reload_successful{instance="well"}', values: 1x40}
      - {series: 'fairlead_queue_share_ratio{instance="writer",queue="root.short"}', values: 0.1x40}
      - {series: 'fairlead_queue_target_ratio{instance="writer",queue="root.short"}', values: 0.4x40}
      - {series: 'fairlead_queue_share_ratio{instance="well",queue="root.served"}', values: 0.3x40}
      - {series: 'fairlead_queue_target_ratio{instance="well",queue="root.served"}', values: 0.4x40}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="FairleadDown",instance="down"}', value: 1}
          - {labels: '{alertname="FairleadCyclesFailing",instance="writer"}', value: 1}
          - {labels: '{alertname="FairleadRevertedAChange",instance="writer"}', value: 1}
          - {labels: '{alertname="FairleadNeedsAttention",instance="writer"}', value: 1}
          - {labels: '{alertname="FairleadConfigRefused",instance="writer"}', value: 1}
          - {labels: '{alertname="FairleadQueueStarved",instance="writer"}', value: 1}
