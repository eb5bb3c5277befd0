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
      # A standby's figures are a copy of its master's, so these take only the master's.
      - alert: WeftStandbyLost
        expr: weft_missing_managers > 0 and on (job, instance) weft_state{state="master"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} has lost {{ $value }} of its managers. Run weftctl missing."
      # What an operator has drained or disabled is no surprise.
      - alert: WeftHardwareMissing
        expr: >-
          sum by (job, kind) (weft_missing{kind!="host",cause=~"down|silent"}
          and on (job, instance) weft_state{state="master"} == 1) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} is missing {{ $value }} of the kind {{ $labels.kind }}. Run weftctl missing."
      # A reboot can take many minutes.
      - alert: WeftHostsMissing
        expr: >-
          sum by (job) (weft_missing{kind="host",cause=~"down|silent"}
          and on (job, instance) weft_state{state="master"} == 1) > 0
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.job }} is missing {{ $value }} of its hosts. Run weftctl missing."
      - alert: WeftPartitionsLost
        expr: weft_ports_lacking_partitions > 0 and on (job, instance) weft_state{state="master"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: New adapters lack the partitions of those that they have replaced. Run weftctl missing.
      - alert: WeftProblems
        expr: weft_problems > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The manager at {{ $labels.instance }} reports problems. Run weftctl doctor there.
