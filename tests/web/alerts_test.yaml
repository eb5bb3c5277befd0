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
