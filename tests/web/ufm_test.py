"""UFM's REST API, as ib-kubernetes asks it."""
import base64
import concurrent.futures
import http.client
import json
import os
import signal
import socket
import ssl
import subprocess
import unittest

from harness import BIN, SMALL_TREE, FabricTest, eventually

PASSWORD = "s3cret: caf\u00e9"
VERSION = "/ufmRest/app/ufm_version"
ADD = "/ufmRest/resources/pkeys"
REMOVE = "/ufmRest/actions/remove_guids_from_pkey"
LIST = "/ufmRest/resources/pkeys/?guids_data=true"


def openssl(*words):
    return subprocess.run(["openssl", *words], check=True, capture_output=True, text=True).stdout.strip()


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


class UfmTest(FabricTest):
    def setUp(self):
        super().setUp()
        self.environment["PATH"] += os.pathsep + "/usr/sbin"
        self.certificate, self.key, self.users = (self.folder / name for name in ("ufm.crt", "ufm.key", "users"))
        self.make_certificate()
        self.hash = openssl("passwd", "-6", PASSWORD)
        self.users.write_bytes(f"\ufeff# users\r\n\r\n kube : {self.hash} \r\n\r\n".encode())
        self.settings = (f"ufm_listen 0\nufm_certificate_file {self.certificate}\nufm_private_key_file {self.key}\n"
                         f"ufm_users_file {self.users}\n")

    def make_certificate(self):
        openssl("req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=sm",
                "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", self.key, "-out", self.certificate)
        self.tls = ssl.create_default_context(cafile=self.certificate)

    def find_port(self):
        self.ufm_port = int(self.await_log(r"https://127\.0\.0\.1:(\d+)/")[1])

    def serve(self, with_faults=False):
        (self.simulate_with_faults if with_faults else self.simulate)(SMALL_TREE, self.settings)
        self.find_port()

    def ask(self, target, body=None, method=None, **headers):
        """The status and the answer. A header that is None is left out."""
        headers = {"Authorization": basic(f"kube:{PASSWORD}"), **headers}
        connection = http.client.HTTPSConnection("127.0.0.1", self.ufm_port, timeout=60, context=self.tls)
        try:
            connection.request(method or ("GET" if body is None else "POST"), target,
                               json.dumps(body) if isinstance(body, dict) else body,
                               {name: value for name, value in headers.items() if value is not None})
            response = connection.getresponse()
            self.headers = response.headers
            return response.status, json.loads(response.read())
        finally:
            connection.close()

    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.ufm_port), timeout=60))

    def guid(self, host):
        node = next(node for node in self.report("nodes")["nodes"] if node["name"].split()[0] == host)
        return node["ports"][0]["guid"][2:]

    def keys(self, host):
        table = self.succeed("weft-sim", "exec", "--on", host, "--", "smpquery", "-D", "pkeys", "0")
        return [word for word in table.split() if word.startswith("0x") and word != "0x0000"]

    def test_ports_hold_the_key_when_the_answer_comes(self):
        self.serve(with_faults=True)
        self.assertIn("Weft", self.ask(VERSION)[1]["ufm_release_version"])
        one, two, absent = self.guid("node1"), self.guid("node2"), "02000000000000aa"
        order = {"pkey": "0x000A", "index0": True, "ip_over_ib": True, "membership": "full", "guids": [one, absent]}
        for _ in range(2):
            self.assertEqual(self.ask(ADD, order)[0], 200)
            self.assertEqual(self.keys("node1"), ["0x800a", "0xffff"])
        self.assertEqual(self.ask(ADD, {"pkey": "0x800a", "membership": "limited", "guids": [two.upper()]})[0], 200)
        self.assertEqual(self.keys("node2"), ["0xffff", "0x000a"])
        listed = self.ask(LIST)[1]["0x000a"]
        self.assertEqual([member["guid"] for member in listed["guids"]], [one, two, absent])
        self.assertTrue(listed["ip_over_ib"])
        for pkey in ("0x000A", "0x000A", "0x0077"):
            self.assertEqual(self.ask(REMOVE, {"pkey": pkey, "guids": [one, absent]})[0], 200)
            self.assertEqual(self.keys("node1"), ["0xffff"])
        self.assertEqual(self.ask(REMOVE, {"pkey": "0x000A", "guids": []})[0], 200)
        self.assertEqual(self.keys("node2"), ["0xffff", "0x000a"])

        self.succeed("weft-sim", "fault", "node2", "refuses_sets=on")
        status, answer = self.ask(REMOVE, {"pkey": "0x000A", "guids": [two]})
        self.assertEqual(status, 503)
        self.assertIn("node2", answer["failures"][0])

    def test_many_clients_may_create_one_partition_at_once(self):
        self.serve()
        guids = [f"{0x0200000000000000 + number:016x}" for number in range(48)]
        with concurrent.futures.ThreadPoolExecutor(16) as pool:
            answers = pool.map(lambda guid: self.ask(ADD, {"pkey": "0x5", "guids": [guid]})[0], guids)
            self.assertEqual(set(answers), {200})
        self.assertEqual([member["guid"] for member in self.ask(LIST)[1]["0x0005"]["guids"]], guids)

    def test_a_standby_names_the_master(self):
        self.serve(with_faults=True)
        master = self.report("status")
        self.succeed("weft-sim", "start-manager", "node7", "--", BIN / "weftd", self.configure(self.settings))
        self.log = self.folder / "sim/manager2/manager.log"
        self.find_port()
        self.await_log("STANDBY")
        eventually(lambda: "master" in self.ask(VERSION)[1])
        status, answer = self.ask(ADD, {"pkey": "0x5", "guids": [self.guid("node1")]})
        self.assertEqual((status, answer["master"]["guid"]), (503, master["port"]["guid"]))
        self.assertIn("ask node0", answer["error"])
        self.assertEqual(self.keys("node1"), ["0xffff"])

    def test_bad_requests_change_nothing(self):
        self.serve()
        good = {"pkey": "0x5", "guids": ["0200000000000001"]}
        for change in ({"pkey": "5"}, {"pkey": 5}, {"pkey": "0x8000"}, {"pkey": "0x10005"}, {"guids": None},
                       {"guids": ["0200000000000001", "node1"]}, {"guids": ["0" * 16]}, {"guids": [1]},
                       {"index0": "yes"}, {"membership": "Limited"}, {"memberships": ["limited"]}):
            self.assertEqual(self.ask(ADD, {**good, **change})[0], 400, change)
        deep = "[" * 200000 + "]" * 200000
        for body in ("", "[]", json.dumps(good)[:-1], f'{{"guids": [{deep}], "pkey": "0x5"}}'):
            self.assertEqual(self.ask(ADD, body)[0], 400, body[:40])
        self.assertEqual(self.ask(ADD, " " * (1 << 20) + json.dumps(good))[0], 413)
        self.assertEqual(self.ask(ADD, iter([json.dumps(good).encode()]))[0], 411)
        self.assertEqual(self.ask(ADD, good, **{f"X-{number}": "x" * 100 for number in range(90)})[0], 431)
        self.assertEqual(self.ask(ADD, good, Origin="https://other.example")[0], 403)
        self.assertEqual(self.ask(ADD, good, "DELETE")[0], 405)
        self.assertEqual(self.ask("/api/v1/status")[0], 404)
        self.assertEqual(list(self.ask(LIST)[1]), ["0x7fff"])

    def test_guessing_shuts_an_address_out(self):
        self.serve()
        order = {"pkey": "0x5", "guids": []}
        for _ in range(6):
            self.assertEqual(self.ask(ADD, order, Authorization=None)[0], 401)
        self.assertIn("Basic", self.headers["WWW-Authenticate"])
        for login in (basic("kube:guess"), basic(f"other:{PASSWORD}"), basic(f"kube:{PASSWORD}\0"),
                      basic(f"kube:{self.hash}"), "Basic ???"):
            self.assertEqual(self.ask(VERSION)[0], 200)
            self.assertEqual(self.ask(ADD, order, Authorization=login)[0], 401)
        self.assertEqual(self.ask(ADD, order)[0], 429)
        self.assertEqual(len(self.report("partitions")["partitions"]), 1)
        self.await_log(r"127\.0\.0\.1 has failed .* shut out")
        self.assertNotRegex(self.log.read_text(), r"s3cret|guess|\$6\$")

    def test_users_and_certificate_change_without_a_restart(self):
        self.serve()
        self.users.write_text(f"new:{self.hash}")
        self.assertEqual(self.ask(VERSION)[0], 401)
        self.assertEqual(self.ask(VERSION, Authorization=basic(f"new:{PASSWORD}"))[0], 200)
        self.users.write_text(f"kube:{PASSWORD}")
        self.assertEqual(self.ask(VERSION)[0], 503)
        self.await_log("users:1: expected a whole")
        self.assertNotIn("s3cret", self.log.read_text())

        self.key.write_text("")
        self.daemon.send_signal(signal.SIGHUP)
        self.await_log("keeping the old certificate")
        self.assertEqual(self.ask(VERSION, Authorization=None)[0], 401)
        self.make_certificate()
        self.daemon.send_signal(signal.SIGHUP)

        def is_trusted():
            try:
                return self.ask(VERSION, Authorization=None)
            except ssl.SSLCertVerificationError:
                return False
        eventually(is_trusted)

    def test_plain_and_stuck_clients_get_nothing_and_hold_nothing_up(self):
        self.serve()
        plain = self.connect()
        plain.sendall(f"GET {VERSION} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        self.assertNotIn(b"HTTP", plain.recv(100))
        stuck = [self.connect() for _ in range(40)]
        self.assertEqual(self.ask(VERSION)[0], 200)
        self.assertEqual([client.recv(1) for client in stuck], [b""] * len(stuck))
        self.enterContext(self.tls.wrap_socket(self.connect(), server_hostname="127.0.0.1")).sendall(b"GET /")
        self.daemon.terminate()
        self.assertEqual(self.daemon.wait(), 0)

    def test_unusable_files_are_named_and_nothing_is_served(self):
        def problem(settings=""):
            result = self.run_program("weftctl", "check-config", self.configure(self.settings + settings))
            self.assertEqual(result.returncode, 1, result.stdout)
            return result.stderr

        self.assertIn("REST API", self.succeed("weftctl", "check-config", self.configure(self.settings)))
        other = self.folder / "other"
        self.assertIn("other: No such file", problem(f"ufm_certificate_file {other}\n"))
        self.assertIn("ufm_listen needs", problem("ufm_users_file (null)\n"))
        encrypted = ["pkey", "-in", self.key, "-aes128", "-passout", "pass:word"]
        for words in (encrypted, ["genpkey", "-algorithm", "ed25519"]):
            openssl(*words, "-out", other)
            self.assertIn("other: expected the certificate's private key", problem(f"ufm_private_key_file {other}\n"))
        for text in ("", "kube", "kube:abcdefghijklm", "kube:" + openssl("passwd", "-1", "x"), f"kube:{self.hash[:-1]}",
                     f"kube:{self.hash}\nkube:{self.hash}"):
            self.users.write_text(text)
            self.assertIn(str(self.users), problem(), text)
        self.simulate(SMALL_TREE, self.settings)
        self.assertIn("UFM's REST API is not served", self.log.read_text())
        self.assertNotIn("https://", self.log.read_text())


if __name__ == "__main__":
    unittest.main()
