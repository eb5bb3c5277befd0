"""The listener's routes and limits."""
import collections
import socket
import unittest

from harness import SMALL_TREE, FabricTest, eventually


class ListenerTest(FabricTest):
    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), timeout=60))

    def test_reports_take_their_fields_from_the_query(self):
        self.simulate(SMALL_TREE)
        self.assertEqual(self.report("status")["fabric"]["switches"], 6)
        path = self.report("path?from=node0+mlx5_0&to=node%31%31")
        self.assertEqual([path["hops"][i]["name"] for i in (0, 2)], ["leaf0", "leaf3"])
        unknown = self.request("/api/v1/path?from=node&to=%ff")
        self.assertEqual(unknown.status, 400)
        self.assertIn("similar: node0", unknown.text)
        codes = {"/api/v1/path?from=%f": 400, "/api/v1/": 404, "/other": 404, "/metrics?ports=x": 400}
        for target, code in codes.items():
            self.assertEqual(self.request(target).status, code, target)
        head = self.request("/", "HEAD")
        self.assertEqual(int(head.headers["Content-Length"]), len(self.request("/").text.encode()))
        self.assertIn("default-src 'none'", head.headers["Content-Security-Policy"])

    def test_the_map_is_sent_only_when_it_is_new(self):
        self.simulate(SMALL_TREE, "sweep_interval 0\n")
        first = self.report("map")
        self.assertEqual((len(first["nodes"]), len(first["links"])), (18, 20))
        # Three hosts send to the nine others, over two uplinks.
        self.assertEqual({link[6] for link in first["links"]} - {12, 15, 18}, {0})
        eventually(lambda: "links" not in self.report("map?known=" + self.report("map")["version"]))

    def test_nothing_can_be_changed(self):
        self.simulate(SMALL_TREE)
        for command in ("sweep", "reroute", "drain?link=leaf0:4", "port", "partition", "capture"):
            self.assertEqual(self.request(f"/api/v1/{command}").status, 404, command)
        self.assertIn("state", self.report("status?command=drain&link=leaf0:4"))
        self.assertEqual(self.request("/api/v1/status", "POST", body="{}").status, 405)
        self.assertEqual(self.report("drains")["drains"], [])

    def test_only_our_names_are_served(self):
        self.simulate(SMALL_TREE, "http_hosts sm1.example,SM2\n")
        codes = {"localhost:80": 200, "[::1]:80": 200, "sm1.example:9683": 200, "sm2": 200,
                 "other.example": 403, "127.0.0.1.example": 403, "localhost.example": 403, "": 403}
        for name, code in codes.items():
            self.assertEqual(self.request("/metrics", headers={"Host": name}).status, code, name)

    def test_oversized_and_garbled_requests_are_refused(self):
        self.simulate(SMALL_TREE)
        self.assertEqual(self.request("/?" + "x" * 40000).status, 431)
        self.assertEqual(self.request("/", body="x" * 100).status, 413)
        garbled = self.connect()
        garbled.sendall(b"\x00\xff hello\r\n\r\n")
        self.assertRegex(garbled.recv(100), rb"^HTTP/1.1 400")

    def test_stuck_clients_give_way_and_hold_nothing_up(self):
        self.simulate(SMALL_TREE)
        stuck = [self.connect() for _ in range(40)]
        stuck[-1].sendall(b"GET / HT")
        self.assertTrue(self.report("status")["subnet_up"])
        self.succeed("weftctl", "--simulation", "sweep")
        self.assertEqual([client.recv(1) for client in stuck], [b""] * len(stuck))
        self.connect().sendall(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n")
        self.daemon.terminate()
        self.assertEqual(self.daemon.wait(), 0)

    def test_a_taken_port_is_only_a_warning(self):
        taken = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.start_daemon(SMALL_TREE, listen=taken.getsockname()[1])
        self.await_log("cannot listen for HTTP")
        self.await_log("SUBNET UP")

    def test_a_bad_address_is_refused(self):
        for address in ("sm1:80", "65536", "::1:80"):
            result = self.run_program("weftd", "--simulate", "pair", "--once", "--http_listen", address)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn("expected a port", result.stderr)

    def shape_of(self, fabric):
        self.simulate(fabric)
        shape = self.report("shape")
        return shape["kind"], collections.Counter(tuple(place) for place in shape["places"].values())

    def test_a_damaged_tree_has_levels(self):
        self.assertEqual(self.shape_of("fat-tree3:radix=4,cut=1"), ("tree", {(0,): 8, (1,): 8, (2,): 4}))

    def test_a_torus_has_coordinates_whatever_the_engine(self):
        self.assertEqual(self.shape_of("torus:size=6x6"), ("grid", {(x, y): 1 for x in range(6) for y in range(6)}))

    def test_a_dragonfly_has_groups(self):
        self.assertEqual(self.shape_of("dragonfly:groups=5"), ("groups", {(group,): 4 for group in range(5)}))


if __name__ == "__main__":
    unittest.main()
