rule_files: [../../etc/weft-alerts.yaml]
tests:
  - name: a standby alone is no master
    interval: 1m
    input_series:
      - {series: 'weft_subnet_up{job="weft",instance="a"}', values: 1+0x5 0+0x10}
      - {series: 'weft_subnet_up{job="weft",instance="b"}', values: 0+0x15}
    alert_rule_test:
      - {eval_time: 5m, alertname: WeftSubnetNotUp, exp_alerts: []}
      - eval_time: 10m
        alertname: WeftSubnetNotUp
        exp_alerts:
          - exp_labels: {job: weft, severity: critical}
            exp_annotations: {summary: No manager of weft has the subnet up. Run weftctl status.}
  - name: a switch leaves
    interval: 1m
    input_series:
      - {series: 'weft_nodes{type="switch"}', values: 54+0x5 53+0x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: WeftSwitchLost, exp_alerts: []}
      - eval_time: 10m
        alertname: WeftSwitchLost
        exp_alerts:
          - exp_labels: {type: switch, severity: warning}
            exp_annotations: {summary: Only 53 switches are left. Run weftctl events.}
  - name: a subnet splits
    interval: 1m
    input_series:
      - {series: 'weft_state{job="weft",instance="a",state="master"}', values: 1+0x40}
      - {series: 'weft_state{job="weft",instance="b",state="master"}', values: 0+0x5 1+0x35}
    alert_rule_test:
      - {eval_time: 5m, alertname: WeftSeveralMasters, exp_alerts: []}
      - eval_time: 40m
        alertname: WeftSeveralMasters
        exp_alerts:
          - exp_labels: {job: weft, severity: critical}
            exp_annotations: {summary: "weft has 2 masters, so it may be split. Run weftctl managers."}
  - name: an unproved routing is allowed
    interval: 1m
    input_series:
      - {series: 'weft_routing_proved', values: 1+0x5 0+0x35}
    alert_rule_test:
      - {eval_time: 5m, alertname: WeftCreditLoop, exp_alerts: []}
      - eval_time: 40m
        alertname: WeftCreditLoop
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The routes can deadlock. weftctl status shows the loop."}
  - name: a link starts to flap
    interval: 1m
    input_series:
      - {series: 'weft_repairs_total', values: 0+0x5 0+5x35}
    alert_rule_test:
      - {eval_time: 5m, alertname: WeftFrequentRepairs, exp_alerts: []}
      - eval_time: 40m
        alertname: WeftFrequentRepairs
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Links keep changing. Run weftctl doctor."}
  - name: a cable goes bad
    interval: 1m
    input_series:
      - {series: 'weft_link_recent_cable_errors{link="leaf1"}', values: 3+0x5 500+0x35}
    alert_rule_test:
      - {eval_time: 5m, alertname: WeftCableErrors, exp_alerts: []}
      - eval_time: 40m
        alertname: WeftCableErrors
        exp_alerts:
          - exp_labels: {link: leaf1, severity: warning}
            exp_annotations: {summary: "leaf1 has 500 recent errors. Drain it, and replace the cable."}
  - name: links train too slowly
    interval: 1m
    input_series:
      - {series: 'weft_links{state="slow"}', values: 0+0x5 2+0x35}
    alert_rule_test:
      - {eval_time: 5m, alertname: WeftSlowLinks, exp_alerts: []}
      - eval_time: 40m
        alertname: WeftSlowLinks
        exp_alerts:
          - exp_labels: {state: slow, severity: warning}
            exp_annotations: {summary: "2 links run below their rate. Run weftctl doctor."}
  - name: the SA falls behind
    interval: 1m
    input_series:
      - {series: 'weft_sa_latency_seconds_bucket{le="1"}', values: 0+100x5 500+0x35}
      - {series: 'weft_sa_latency_seconds_bucket{le="5"}', values: 0+100x41}
      - {series: 'weft_sa_latency_seconds_bucket{le="+Inf"}', values: 0+100x41}
    alert_rule_test:
      - {eval_time: 5m, alertname: WeftSlowAdministration, exp_alerts: []}
      - eval_time: 40m
        alertname: WeftSlowAdministration
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The SA takes over a second for one request in a hundred."}
  - name: a standby restarts, and later stays away
    interval: 1m
    input_series:
      - {series: 'weft_state{job="weft",instance="a",state="master"}', values: 1+0x30}
      - {series: 'weft_missing_managers{job="weft",instance="a"}', values: 0 1 1 0+0x6 1+0x20}
    alert_rule_test:
      - {eval_time: 2m, alertname: WeftStandbyLost, exp_alerts: []}
      - eval_time: 30m
        alertname: WeftStandbyLost
        exp_alerts:
          - exp_labels: {job: weft, instance: a, severity: warning}
            exp_annotations: {summary: weft has lost 1 of its managers. Run weftctl missing.}
  - name: what is missing counts once, and not if it was drained or is rebooting
    interval: 1m
    input_series:
      - {series: 'weft_state{job="weft",instance="a",state="master"}', values: 1+0x40}
      - {series: 'weft_state{job="weft",instance="b",state="master"}', values: 0+0x40}
      - {series: 'weft_missing{job="weft",instance="a",kind="switch",cause="down"}', values: 1+0x40}
      - {series: 'weft_missing{job="weft",instance="b",kind="switch",cause="down"}', values: 1+0x40}
      - {series: 'weft_missing{job="weft",instance="a",kind="cable",cause="drained"}', values: 1+0x40}
      - {series: 'weft_missing{job="weft",instance="a",kind="host",cause="down"}', values: 2+0x40}
    alert_rule_test:
      - eval_time: 10m
        alertname: WeftHardwareMissing
        exp_alerts:
          - exp_labels: {job: weft, kind: switch, severity: warning}
            exp_annotations: {summary: weft is missing 1 of the kind switch. Run weftctl missing.}
      - {eval_time: 20m, alertname: WeftHostsMissing, exp_alerts: []}
      - eval_time: 40m
        alertname: WeftHostsMissing
        exp_alerts:
          - exp_labels: {job: weft, severity: info}
            exp_annotations: {summary: weft is missing 2 of its hosts. Run weftctl missing.}
  - name: a new adapter lacks partitions, and a problem lasts
    interval: 1m
    input_series:
      - {series: 'weft_state{job="weft",instance="a",state="master"}', values: 1+0x20}
      - {series: 'weft_ports_lacking_partitions{job="weft",instance="a"}', values: 1+0x20}
      - {series: 'weft_problems{job="weft",instance="a"}', values: 1 1 0+0x18}
      - {series: 'weft_problems{job="weft",instance="b"}', values: 2+0x20}
    alert_rule_test:
      - {eval_time: 1m, alertname: WeftProblems, exp_alerts: []}
      - eval_time: 15m
        alertname: WeftProblems
        exp_alerts:
          - exp_labels: {job: weft, instance: b, severity: warning}
            exp_annotations: {summary: The manager at b reports problems. Run weftctl doctor there.}
      - eval_time: 15m
        alertname: WeftPartitionsLost
        exp_alerts:
          - exp_labels: {job: weft, instance: a, severity: warning}
            exp_annotations:
              summary: New adapters lack the partitions of those that they have replaced. Run weftctl missing.
