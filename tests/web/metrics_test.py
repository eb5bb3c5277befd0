"""The metrics, and what Prometheus's own checker says of them and of the alert rules."""
import json
import os
import re
import shutil
import subprocess
import unittest

from harness import BIN, COUNTERS, SMALL_TREE, SOURCE, FabricTest, eventually

ALERTS = SOURCE / "etc/weft-alerts.yaml"
DASHBOARD = SOURCE / "etc/weft-dashboard.json"


class MetricsTest(FabricTest):
    def value(self, pattern):
        found = re.search(rf"^weft_{pattern} (\S+)$", self.request("/metrics").text, re.MULTILINE)
        return found and float(found[1])

    def promtool(self, *arguments, **more):
        if not shutil.which("promtool") and os.environ.get("CI") != "true":
            self.skipTest("promtool is missing; it is in Debian's prometheus package")
        result = subprocess.run(["promtool", *arguments], capture_output=True, text=True, **more)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_metrics_follow_the_fabric(self):
        self.simulate_with_faults(SMALL_TREE, COUNTERS)
        for name in ('state{state="master"}', "routing_proved", "subnet_up"):
            self.assertEqual(self.value(name), 1, name)
        self.assertEqual(self.value('links{state="active"}'), 20)
        self.succeed("weft-sim", "errors", "leaf1:4", "50")
        self.succeed("weft-sim", "wire", "load=0.4")
        self.succeed("weft-sim", "cut", "leaf2:5")
        self.succeed("weft-sim", "exec", "--", "saquery", "-c")
        eventually(lambda: self.value('links{state="active"}') == 19)
        for name in ("repairs_total", "sa_latency_seconds_count", 'link_recent_cable_errors{link="[^"]*leaf1 port 4.*}',
                     'port_errors_total{node="leaf1",.*port="4",counter="symbol_errors"}',
                     'port_transmit_bytes_total{node="leaf0",.*port="4"}'):
            eventually(lambda: self.value(name))
        self.assertEqual(self.value('port_cable_errors_total{node="leaf0",.*port="4"}'), 0)
        for name in re.findall(r"weft_\w+", ALERTS.read_text()):
            self.assertIn(f"\n{name}", self.request("/metrics").text)
        self.assertNotIn("weft_port_", self.request("/metrics?ports=none").text)
        self.assertEqual(set(re.findall(r"weft_port_\w+", self.request("/metrics?ports=errors").text)),
                         {"weft_port_errors_total", "weft_port_cable_errors_total"})
        self.promtool("check", "metrics", input=self.request("/metrics").text)

    def test_hostile_names_stay_labels(self):
        self.simulate(self.hostile_fabric(), COUNTERS)
        eventually(lambda: self.value("perfmgr_rounds_total"))
        text = self.request("/metrics").text
        self.assertIn(r'{node="a\"} 1\\x0a\\ \\x1b[31m \\xc3\\xa9",guid=', text)
        self.promtool("check", "metrics", input=text)

    def test_the_dashboard_asks_only_for_what_is_served(self):
        self.simulate(SMALL_TREE, COUNTERS)
        eventually(lambda: self.value("perfmgr_rounds_total"))
        served = {}
        for name, labels in re.findall(r"^(weft_\w+)(.*)", self.request("/metrics").text, re.MULTILINE):
            served.setdefault(name, {"job", "instance"}).update(re.findall(r'(\w+)="', labels))
        panels = json.loads(DASHBOARD.read_text())["panels"]
        rules = []
        for target in (target for panel in panels for target in panel["targets"]):
            query = target["expr"].replace("$job", "weft").replace("$__rate_interval", "1m")
            names = re.findall(r"weft_\w+", query)
            self.assertLessEqual(set(names), set(served), query)
            labels = re.findall(r"by \((\w+)\)", query) + re.findall(r"{{(\w+)}}", target["legendFormat"])
            self.assertLessEqual(set(labels), served[names[0]], query)
            rules.append({"record": f"query{len(rules)}", "expr": query})
        self.assertGreaterEqual(len(rules), len(panels))
        path = self.folder / "queries.json"
        path.write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
        self.promtool("check", "rules", path)

    def test_missing_hardware_and_jobs(self):
        self.simulate_with_faults(SMALL_TREE)

        def weftctl(*words):
            return self.succeed("weft-sim", "exec", "--", str(BIN / "weftctl"), *words)

        weftctl("job", "start", 'a"} 1', "--hosts", "node[1-4]")
        eventually(lambda: self.value('jobs{route="none"}') == 1)
        self.succeed("weft-sim", "cut", "leaf2:5")
        eventually(lambda: self.value('missing{kind="cable",cause="down"}') == 1)
        self.assertRegex(weftctl("missing"), r"cable +leaf2 port 5 <-> spine1 port 3 +0x\w+:5 +\d{4}-")
        self.assertEqual(weftctl("forget", "spine1:3"), "cable leaf2 port 5 <-> spine1 port 3: forgotten\n")
        eventually(lambda: self.value('missing{kind="cable",cause="down"}') == 0)
        self.assertEqual(weftctl("missing"), "Nothing is missing.\n")

    def test_alert_rules(self):
        self.promtool("check", "rules", ALERTS)
        self.promtool("test", "rules", SOURCE / "tests/web/alerts_test.yaml")


if __name__ == "__main__":
    unittest.main()
