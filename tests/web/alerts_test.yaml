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
