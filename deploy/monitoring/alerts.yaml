# Prometheus alert rules. FairleadDown assumes that the scrape job is called fairlead.
groups:
  - name: fairlead
    rules:
      - alert: FairleadDown
        expr: up{job="fairlead"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: fairlead on {{ $labels.instance }} does not answer
          description: Nothing follows demand. Restart it, or run fairlead release.

      - alert: FairleadCyclesFailing
        expr: fairlead_last_cycle_failed == 1 and fairlead_writer == 1
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: fairlead on {{ $labels.instance }} cannot finish its cycles
          description: Its log names the cause. Until that is fixed, the last settings stand.

      - alert: FairleadRevertedAChange
        expr: increase(fairlead_reverts_total[30m]) > 0
        labels: {severity: warning}
        annotations:
          summary: fairlead on {{ $labels.instance }} undid a change that did harm
          description: fairlead history shows the change and what was measured.

      - alert: FairleadNeedsAttention
        expr: max_over_time(fairlead_alerts[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: fairlead on {{ $labels.instance }} raised an alert
          description: Its log has the text.

      - alert: FairleadConfigRefused
        expr: fairlead_config_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: fairlead on {{ $labels.instance }} still runs on its old configuration
          description: fairlead config check lists the faults. A restart would fail.

      - alert: FairleadQueueStarved
        expr: >
          fairlead_queue_share_ratio < 0.5 * fairlead_queue_target_ratio
          and fairlead_queue_target_ratio > 0.01
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} has had under half of its target for 30 minutes"
          description: fairlead explain {{ $labels.queue }} says why.
