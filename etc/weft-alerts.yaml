# Alert rules for Prometheus. They take each job to be one subnet, with all its managers as targets.
groups:
  - name: weft
    rules:
      - alert: WeftSubnetNotUp
        expr: max by (job) (weft_subnet_up) == 0 or max by (job) (up{job=~"weft.*"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No manager of {{ $labels.job }} has the subnet up. Run weftctl status.
      - alert: WeftSeveralMasters
        expr: sum by (job) (weft_state{state="master"}) > 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has {{ $value }} masters, so it may be split. Run weftctl managers."
      - alert: WeftCreditLoop
        expr: weft_routing_proved == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The routes can deadlock. weftctl status shows the loop.
      - alert: WeftSwitchLost
        expr: weft_nodes{type="switch"} < max_over_time(weft_nodes{type="switch"}[1h])
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Only {{ $value }} switches are left. Run weftctl events.
      - alert: WeftFrequentRepairs
        expr: increase(weft_repairs_total[15m]) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Links keep changing. Run weftctl doctor.
      - alert: WeftCableErrors
        expr: weft_link_recent_cable_errors > 100
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.link }} has {{ $value }} recent errors. Drain it, and replace the cable."
      - alert: WeftSlowLinks
        expr: weft_links{state="slow"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} links run below their rate. Run weftctl doctor."
      - alert: WeftSlowAdministration
        expr: histogram_quantile(0.99, rate(weft_sa_latency_seconds_bucket[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The SA takes over a second for one request in a hundred.
