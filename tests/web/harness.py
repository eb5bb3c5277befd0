"""Simulated fabrics whose daemon listens on a free port of loopback."""
import http.client
import json
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BIN = Path(os.environ["WEFT_BIN"])
SOURCE = Path(__file__).resolve().parents[2]
SMALL_TREE = "fat-tree:leaves=4,spines=2,hosts=3"
COUNTERS = "perfmgr TRUE\nperfmgr_sweep_time_s 1\n"
HOSTILE_NAMES = ['</script><img src=x onerror="document.title=1">', 'a"} 1\n\\ \x1b[31m \u00e9', "<!--<script>"]


def eventually(test):
    """The limit only ends a hung test, and is far beyond what any step needs."""
    deadline = time.monotonic() + 60
    while not (result := test()):
        if time.monotonic() > deadline:
            raise AssertionError("gave up waiting")
        time.sleep(0.05)
    return result


class FabricTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {**os.environ, "OSM_CACHE_DIR": str(self.folder), "WEFT_SIM_DIR": str(self.folder / "sim")}
        self.environment.pop("NOTIFY_SOCKET", None)

    def hostile_fabric(self):
        switch, *hosts = HOSTILE_NAMES
        return self.described({"switches": [switch], "hosts": hosts, "links": [[switch, host] for host in hosts]})

    def described(self, description):
        path = self.folder / "fabric.yaml"
        path.write_text(json.dumps(description, ensure_ascii=False), encoding="utf-8")
        return str(path)

    def start(self, *command):
        process = subprocess.Popen([BIN / command[0], *command[1:]], env=self.environment, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.STDOUT)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def run_program(self, *command):
        return subprocess.run([BIN / command[0], *command[1:]], env=self.environment, capture_output=True, text=True)

    def succeed(self, *command):
        result = self.run_program(*command)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def configure(self, settings, listen="0"):
        path = self.folder / "opensm.conf"
        path.write_text(f"http_listen {listen}\nforce_log_flush TRUE\n{settings}")
        return f"-F{path}"

    def await_log(self, pattern):
        return eventually(lambda: self.log.exists() and re.search(pattern, self.log.read_text()))

    def await_listener(self):
        self.port = int(self.await_log(r"http://127\.0\.0\.1:(\d+)/")[1])
        self.await_log("SUBNET UP")

    def start_daemon(self, fabric, settings="", listen="0"):
        self.log = self.folder / "weftd.log"
        self.daemon = self.start("weftd", "--simulate", fabric, self.configure(settings, listen), "-f", self.log)

    def simulate(self, fabric, settings=""):
        self.start_daemon(fabric, settings)
        self.await_listener()

    def simulate_with_faults(self, fabric, settings=""):
        self.log = self.folder / "sim/manager1/manager.log"
        self.daemon = self.start("weft-sim", "serve", fabric, "--dir", self.folder / "sim",
                                 f"--manager-arg={self.configure(settings)}")
        self.await_listener()

    def stop_daemon(self):
        self.daemon.terminate()
        self.daemon.wait()
        self.log.unlink()

    def sim(self, *command):
        return self.succeed("weft-sim", *command)

    def ctl(self, *command):
        return self.sim("exec", "--", "weftctl", *command)

    def start_manager(self, node, settings="", listen="0"):
        """From then on, `log` and `port` are that manager's."""
        self.sim("start-manager", node, "--", BIN / "weftd", self.configure(settings, listen))
        self.log = max(self.folder.glob("sim/manager*"), key=lambda path: path.name) / "manager.log"
        self.port = int(self.await_log(r"http://127\.0\.0\.1:(\d+)/")[1])

    def restart_manager(self, settings=""):
        self.sim("stop-manager", "node0")
        self.log.unlink()
        self.start_manager("node0", settings, listen=self.port)
        self.await_log("SUBNET UP")

    def request(self, target, method="GET", **more):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, target, **more)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def report(self, target):
        response = self.request(f"/api/v1/{target}")
        self.assertEqual(response.status, 200, response.text)
        return json.loads(response.text)["result"]
