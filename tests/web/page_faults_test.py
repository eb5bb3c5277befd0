"""What the page says when hardware or the manager fails."""
import signal
import unittest

from harness import COUNTERS, SMALL_TREE, eventually
from page_harness import DOWN, ERRORS, FLAPPING, FOCUS, PageTest

WIDE_TREE = "fat-tree:leaves=4,spines=4,hosts=3"


class FaultsTest(PageTest):
    def places(self):
        return sorted({(round(each["x"]), round(each["y"]), round(each["size"])) for each in self.squares()})

    def attention_is(self, *rows):
        self.until(lambda: self.rows("#attention") == list(rows), lambda: f"expected {rows}")

    def test_what_is_missing_keeps_its_place_through_a_reload_and_a_restart(self):
        self.simulate_with_faults(WIDE_TREE)
        self.sim("wire", "training_time=0.01")
        self.visit()
        self.expect("#attention", "Nothing")
        self.expect("#timeline", "Play")
        self.assertEqual(self.find("#state").get_attribute("class"), "good")
        whole = self.places()
        for node in ("spine1", "spine2", "leaf3", "node4"):
            self.sim("power-off", node)
        self.sim("cut", "leaf2:4")
        self.attention_is("leaf3", "spine1", "spine2", "node4 mlx5_0", "leaf2:4 ↔ spine0:3")
        self.expect("#attention", "with 3 hosts behind it")
        self.sim("power-on", "spine1")
        missing = ("leaf3", "spine2", "node4 mlx5_0", "leaf2:4 ↔ spine0:3")
        self.attention_is(*missing)
        self.restart_manager()
        self.visit()
        self.attention_is(*missing)
        self.expect("#timeline", "Play")
        self.assertEqual(self.figure("Missing"), "4")
        self.assertEqual(self.find("#state").get_attribute("class"), "warning")
        self.assertEqual(self.places(), whole)
        self.assertEqual(sum(each["colour"] == "#5c1f2a" for each in self.squares()), 2)
        self.assertIn("spine2 missing", self.labels())
        self.ctl("forget", "spine2")
        self.attention_is("leaf3", "node4 mlx5_0", "leaf2:4 ↔ spine0:3")
        self.assertNotIn("spine2", self.labels())

    def lose_switch(self, fabric, node, settings=""):
        self.simulate_with_faults(fabric, settings)
        self.visit()
        self.expect("#timeline", "Play")
        whole, shape = self.places(), self.report("shape")
        self.sim("power-off", node)
        self.attention_is(node)
        self.visit()
        self.expect("#timeline", "Play")
        self.assertEqual(self.report("shape"), shape)
        self.assertEqual(self.places(), whole)

    def test_a_dead_switch_keeps_its_coordinates(self):
        self.lose_switch("torus:size=5x5", "sw-2-3", "routing_engine torus-2QoS\nqos TRUE\n")
        self.assertEqual(self.report("map")["routing"]["engine"], "torus-2QoS")

    def test_a_dead_switch_keeps_its_place_in_a_fabric_of_no_shape(self):
        self.lose_switch("random", "sw7")

    def test_flapping_cables_are_counted_while_they_are_up(self):
        self.simulate_with_faults(SMALL_TREE)
        self.sim("wire", "training_time=0.01")
        for _ in range(3):
            for action, links in (("cut", 18), ("restore", 20)):
                for end in ("leaf1:4", "leaf2:1"):
                    self.sim(action, end)
                eventually(lambda: self.report("status")["fabric"]["links"] == links)
        self.visit()
        self.until(lambda: self.text("#attention").count("active, flapping") == 2)
        self.assertEqual([self.figure("Flapping"), self.figure("Links to look at")], ["2", "2"])
        self.assertCountEqual(self.rows("#attention"), ["leaf1:4 ↔ spine0:2", "leaf2:1 ↔ node6 mlx5_0:1"])
        self.until(lambda: self.pixels(FLAPPING))

    def test_a_standby_says_who_knows_the_routes(self):
        self.simulate_with_faults(SMALL_TREE, "sm_priority 5\n")
        self.start_manager("node7")
        self.visit()
        self.expect("#state", "Standby")
        self.expect("#attention", "Nothing")
        self.submit("route", **{"from": "node0", "to": "node11"})
        self.expect("#details", "This manager is a standby. The master, node0")
        self.assertNotIn("no route leads", self.request("/api/v1/path?from=node0&to=node11").text)
        self.assertFalse(self.find("[data-mode=routes]").is_enabled())
        self.assertRegex(self.text("#age"), r"swept \d+ s ago")

    def test_a_frozen_daemon_is_noticed_before_any_request_fails(self):
        self.simulate(SMALL_TREE, "sweep_interval 0\n")
        self.visit()
        self.expect("#state", "subnet up")
        # The age is that of the sweep, however fresh the answer is.
        self.until(lambda: int(self.text("#age").split()[1]) >= 2)
        self.daemon.send_signal(signal.SIGSTOP)
        self.addCleanup(self.daemon.send_signal, signal.SIGCONT)
        self.expect("#state", "weftd does not answer")
        self.assertEqual(self.script("spy.failed"), 0)
        self.assertRegex(self.text("#age"), r"last answer \d+ s ago")
        self.daemon.send_signal(signal.SIGCONT)
        self.expect("#state", "subnet up")

    def test_the_events_show_a_restart_between_two_polls(self):
        self.simulate_with_faults(SMALL_TREE, "history_days 0\n")
        self.visit()
        self.expect("#events", "SUBNET UP")
        self.hold_requests()
        self.until(lambda: self.script("spy.held.some(({url}) => url.includes('/map?'))"))
        known = self.report("events")["last"]
        self.restart_manager("history_days 0\n")
        # By their numbers alone, these would pass for the next events of the old run.
        while self.report("events")["last"] <= known:
            self.ctl("drain", "leaf1:4")
            self.ctl("undrain", "leaf1:4")
        first = self.report("events")["events"][0]["text"]
        self.release_requests()
        self.expect("#events", "weftd was restarted")
        new, old = self.text("#events").split("weftd was restarted")
        self.assertIn(first, new)
        self.assertIn("SUBNET UP", old)
        self.assertEqual(self.script("spy.failed"), 0)

    def test_a_job_has_its_own_colour_and_hides_no_fault(self):
        self.simulate_with_faults(WIDE_TREE, COUNTERS)
        self.ctl("job", "start", "<img src=x>'&", "--hosts", "node[0-8]")
        self.visit(fragment="#list=jobs")
        legend = self.script("[...document.querySelectorAll('#legend rect')].map(each => each.getAttribute('fill'))")
        self.click("#jobs button", "Job <img src=x>'&")
        self.expect("#legend", "the job")
        swatches = "[...document.querySelectorAll('#details li rect')].map(each => each.getAttribute('fill'))"
        self.assertEqual(set(self.script(swatches)), {"#ffffff"})
        self.assertNotIn("#ffffff", legend)
        self.until(lambda: self.pixels(FOCUS))
        self.assertEqual([self.pixels(DOWN), self.pixels(ERRORS)], [0, 0])
        # One of these is on the job's routes, and the other is not.
        self.sim("errors", "leaf1:4", "50")
        self.sim("cut", "leaf3:6")
        for colour in (DOWN, ERRORS):
            self.until(lambda: self.pixels(colour))
        self.sim("power-off", "node5")
        self.expect("#jobs", "1 host dead")
        self.expect("#details", "node5\ndead")
        self.until(lambda: "node5 mlx5_0 dead" in self.labels())
        colours = [each["colour"] for each in self.squares()]
        self.assertEqual([colours.count("#ffffff"), colours.count("#ff5468")], [8, 1])
        self.browser.refresh()
        self.expect("#details h2", "Job <img src=x>'&")
        self.assertEqual(self.find_all("img"), [])


if __name__ == "__main__":
    unittest.main()
