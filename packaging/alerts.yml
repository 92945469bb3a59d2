# Prometheus alert rules. They expect the scrape job to be named "uptier".
groups:
  - name: uptier
    rules:
      - alert: UptierDown
        expr: up{job="uptier"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The service does not answer. Edges keep their last plan.
      - alert: UptierNoLeader
        expr: max by (job) (uptier_leader) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica leads, so nothing is planned and nothing fails over.
      - alert: UptierDatabaseFailing
        expr: uptier_database_failing == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Writes are refused, as with a full disk or a lost database. See `uptier status`.
      - alert: UptierAlarm
        expr: uptier_alarms > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Witnesses report something that uptier will not act on alone. See `uptier health`.
      - alert: UptierAlert
        expr: uptier_alerts > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Something needs an operator. See `uptier health`.
      - alert: UptierRoundFailing
        expr: uptier_round_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The last round failed. See `uptier status`.
      - alert: UptierPlanStale
        # Before the first round, the time counts from the start.
        expr: >
          time() - (uptier_last_round_timestamp_seconds > 0 or uptier_start_timestamp_seconds)
          > clamp_min(2 * uptier_round_interval_seconds, 3600)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No round has ended for over an hour. See `uptier status`.
      - alert: UptierReloadFailing
        expr: uptier_reload_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The new configuration was refused, and the old one runs. See `uptier status`.
      - alert: UptierFeedStale
        # The interval is 0 while fetching is off.
        expr: >
          time() - uptier_feed_confirmed_timestamp_seconds
          > ignoring (feed) group_left clamp_min(2 * (uptier_fetch_interval_seconds > 0), 86400)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A range feed was never fetched, or not for over a day. See `uptier status`.
      - alert: UptierNodeFailing
        expr: uptier_node_failing == 1 unless uptier_node_drained == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An agent cannot apply the plan. See `uptier node list`.
      - alert: UptierNodeSilent
        # A replica that is cut off misses the reports that the others get.
        expr: >
          time() - max by (job, node) (uptier_node_report_timestamp_seconds) > 900
          unless on (job, node) uptier_node_drained == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An agent is not reporting. See `uptier node list`.
      - alert: UptierPopOut
        expr: uptier_pop_out == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Witnesses find a PoP down, unfit or unproven. See `uptier health`.
      - alert: UptierLeftFrozen
        expr: uptier_plan_frozen == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The plan is frozen, and ignores new probes.
      - alert: UptierLeftDrained
        expr: uptier_drain == 1
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: A PoP or a node has been drained for six hours. See `uptier status` and `uptier node list`.
