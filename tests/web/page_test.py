"""The page in a browser, as an operator uses it."""
import unittest

from harness import COUNTERS, HOSTILE_NAMES, SMALL_TREE, eventually
from page_harness import DOWN, DRAINED, ERRORS, FOCUS, PageTest
from selenium.webdriver import ActionChains

TWO_PORTS = {"switches": ["left", "right"], "hosts": ["one", "both"],
             "links": [["left:1", "one:1"], ["left:2", "both:1"], ["right:7", "both:2"], ["left:3", "right:3"]]}
SELECT = """
    const [text] = [...document.querySelectorAll(arguments[0])].filter(each => each.innerText.includes(arguments[1]));
    getSelection().selectAllChildren(text);"""


class LookingTest(PageTest):
    def route_and_job(self):
        self.submit("route", **{"from": "node0", "to": "node11"})
        self.expect("#details", "3 switches")
        eventually(lambda: self.pixels(FOCUS))
        route = [line for line in self.text("#details").splitlines() if line.startswith(("leaf", "spine"))]
        self.click("[data-list=jobs]")
        self.submit("job", hosts="node[0-4],node9")
        self.expect("#details", "A job on 6 ports")
        return route, sorted(self.text("#details").splitlines())

    def test_search_and_clicks_show_details(self):
        self.simulate(SMALL_TREE)
        self.visit()
        self.expect("#state", "Master, subnet up")
        self.expect("#shape", "2-level tree")
        self.assertFalse(self.find("[data-mode=load]").is_enabled())
        self.find("#search input").send_keys("node1")
        self.expect("#details", "3 matches")
        self.submit("search", text="spine1")
        self.expect("#details", "port 4 ↔ leaf3:5")
        self.find("#details h2 button").click()
        self.assertFalse(self.find("#details").is_displayed())
        # The search has put the switch in the middle.
        ActionChains(self.browser).move_to_element(self.find("#map")).click().perform()
        self.expect("#details h2", "spine1")
        self.find("#details li button").click()
        self.expect("#details", "host pairs in the busier direction")
        self.submit("route", **{"from": "node", "to": "node1"})
        self.expect("#details", "similar: node0")

    def test_the_page_follows_faults(self):
        self.simulate_with_faults(SMALL_TREE, COUNTERS)
        self.visit()
        self.assertEqual([self.pixels(colour) for colour in (DOWN, ERRORS, DRAINED)], [0, 0, 0])
        self.succeed("weft-sim", "errors", "leaf1:4", "50")
        self.succeed("weft-sim", "wire", "load=0.4")
        self.succeed("weft-sim", "cut", "leaf2:5")
        self.succeed("weft-sim", "exec", "--", "weftctl", "drain", "leaf3:5")
        self.expect("#attention", "symbol errors")
        self.expect("#events", "link down")
        for colour in (DOWN, ERRORS, DRAINED):
            eventually(lambda: self.pixels(colour))
        self.find("[data-mode=load]").click()
        self.expect("#legend", "100%")
        eventually(lambda: not self.pixels(ERRORS))
        self.submit("search", text="node0")
        self.expect("#details", "% load")
        self.daemon.terminate()
        self.expect("#state", "weftd does not answer")

    def test_a_file_answers_as_the_daemon_does(self):
        self.simulate(SMALL_TREE)
        self.visit()
        live = self.route_and_job()
        self.visit_file(SMALL_TREE)
        self.assertEqual(self.route_and_job(), live)
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource').length"), 0)

    def test_guests_and_the_spread_of_routes(self):
        self.simulate(f"{SMALL_TREE},adaptive=1,vports=2", "adaptive_routing TRUE\nvirtual_ports TRUE\n")
        self.visit()
        self.expect("#figures", "Virtual ports")
        self.submit("search", text="node3")
        self.expect("#details", "virtual port 2")
        live = self.route_and_job()
        self.expect("#details", "a model of even spreading")
        self.visit_file(f"{SMALL_TREE},adaptive=1", self.configure("adaptive_routing TRUE\n"))
        self.assertEqual(self.route_and_job(), live)
        self.submit("route", **{"from": "node0", "to": "node11"})
        self.expect("#details", "may choose among ports 4, 5")
        self.expect("#details", "any of 4 cables")

    def test_a_file_shows_what_has_failed(self):
        self.visit_file(SMALL_TREE, "--fail", "spine0", "--fail", "node5")
        self.assertEqual(self.rows("#attention"), ["spine0", "node5 mlx5_0"])
        self.assertGreater(self.pixels(DOWN), 0)
        self.submit("route", **{"from": "node0", "to": "node11"})
        self.expect("#details", "spine1")
        self.submit("route", **{"from": "node0", "to": "node5"})
        self.expect("#details", "no route leads")

    def test_every_shape_is_drawn(self):
        shapes = {"torus:size=6x6x8": "torus", "mesh:size=3x3x3x3": "3×3×3×3 mesh", "dragonfly": "9 groups",
                  "random": "No regular shape", "fat-tree:leaves=1,spines=0": "1-level tree"}
        for fabric, title in shapes.items():
            self.visit_file(fabric, "-R", "updn")
            self.expect("#shape", title)

    def test_a_host_is_found_among_11664(self):
        self.visit_file("fat-tree3:radix=36")
        self.expect("#figures", "11,664")
        self.submit("search", text="node11663")
        self.expect("#details", "leaf647")

    def test_the_proof_is_worded_as_in_status(self):
        for engine, is_safe in (("minhop", False), ("ftree", True)):
            self.simulate("fat-tree3:radix=4", f"routing_engine {engine}\n")
            self.assertEqual(self.report("status")["routing"]["proof"]["management_routes_safe"], is_safe)
            self.visit()
            self.expect("#figures", "no credit loop")
            self.assertEqual("routes to switches may form one" in self.text("#figures"), not is_safe)
            self.stop_daemon()

    def test_the_url_has_the_selection_and_back_works(self):
        self.simulate(SMALL_TREE, COUNTERS)
        eventually(lambda: self.report("map")["has_counters"])
        self.visit(fragment="#load")
        self.expect("#legend", "100%")
        self.submit("search", text="leaf2")
        self.expect("#details h2", "leaf2")
        self.click("#details li button", "spine1")
        self.expect("#details h2", "leaf2:5 ↔ spine1:3")
        self.click("[data-mode=routes]")
        self.browser.refresh()
        self.expect("#details h2", "leaf2:5 ↔ spine1:3")
        self.expect("#legend", "host pairs")
        self.browser.back()
        self.expect("#legend", "100%")
        self.browser.back()
        self.expect("#details", "port 5 ↔ spine1:3")
        self.browser.back()
        self.expect("#details h2", "1 match")
        self.browser.back()
        self.expect_gone("#details", "match")
        self.assertTrue(self.browser.current_url.endswith("/#load"))
        self.visit(fragment="#from=node0&to=node11")
        self.expect("#details h2", "node0 mlx5_0 → node11 mlx5_0")
        self.visit(fragment="#node=0x1234")
        self.expect("#details", "the fabric has no 0x1234")

    def test_a_refresh_keeps_clicks_focus_and_selected_text(self):
        self.simulate_with_faults(SMALL_TREE)
        self.sim("cut", "leaf3:5")
        self.visit()
        self.submit("search", text="leaf1")
        self.expect("#attention", "leaf3:5")
        # Each cut puts a row before the one that is in use.
        self.browser.execute_script("arguments[0].focus()", self.find("#details li button", "port 3"))
        self.browser.execute_script(SELECT, "#details dd", "0x")
        guid = self.script("getSelection().toString()")
        self.sim("cut", "leaf1:4")
        self.expect("#details li", "port 4")
        self.assertEqual(self.script("getSelection().toString()"), guid)
        self.assertIn("port 3", self.script("document.activeElement.innerText"))

        self.browser.execute_script(SELECT, "#events span", "link down: leaf3")
        event = self.script("getSelection().toString()")
        self.sim("cut", "leaf2:4")
        self.expect("#events", "link down: leaf2")
        self.assertEqual(self.script("getSelection().toString()"), event)

        self.click("#details h2 button")
        ActionChains(self.browser).click_and_hold(self.find("#attention li button", "leaf3:5")).perform()
        self.sim("cut", "node4")
        eventually(lambda: self.report("map")["missing"]["nodes"])
        self.await_refresh()
        ActionChains(self.browser).release().perform()
        self.expect("#details h2", "leaf3:5")
        self.expect("#attention li", "node4")

    def test_ports_are_named_and_found(self):
        self.simulate(self.described(TWO_PORTS))
        [host] = [node for node in self.report("nodes")["nodes"] if node["name"] == "both"]
        second = host["ports"][1]
        digits = second["guid"][2:]
        words = ":".join(digits[i:i + 4] for i in range(0, 16, 4))
        octets = ":".join(digits[i:i + 2] for i in range(0, 16, 2))
        self.visit()
        for text in (second["guid"], str(second["lid"]), words, octets, f"fe80::{words}"):
            self.submit("search", text=text)
            self.expect("#details h2", "both")
            self.assertEqual(self.rows("#details"), ["port 1 ↔ left:2", "port 2 ↔ right:7"])
        self.expect("#details", f"{second['guid']}, LID {second['lid']}")
        for text in ("right:7", "right port 7", "both:2"):
            self.submit("search", text=text)
            self.expect("#details h2", "both:2 ↔ right:7")
        self.submit("route", **{"from": "one", "to": words})
        self.expect("#details", "out at port 7")

    def test_namesakes_have_their_lids(self):
        self.simulate(self.namesakes())
        self.visit()
        switches = [node["ports"][0]["lid"] for node in self.report("nodes")["nodes"] if node["name"] == "Voltaire"]
        self.find("#search input").send_keys("voltaire")
        self.expect("#details h2", "2 matches")
        self.assertCountEqual(self.rows("#details"), [f"Voltaire (LID {lid})" for lid in switches])
        self.click("#details li button")
        self.expect("#details h2", "Voltaire (LID")
        self.assertEqual([row for row in self.rows("#details") if "(LID" not in row], ["port 3 ↔ login:1"])
        self.submit("route", **{"from": "login", "to": self.rows("#details")[0].split(" ↔ ")[1][:-2]})
        self.expect("#details h2", "login → ConnectX (LID")

    def namesakes(self):
        """In a description, each name stands once."""
        path = self.folder / "namesakes.ibnd"
        path.write_text("""
Switch 8 "a" # "Voltaire"\n[1] "x"[1]\n[2] "b"[2]\n[3] "z"[1]\n
Switch 8 "b" # "Voltaire"\n[1] "y"[1]\n[2] "a"[2]\n[3] "w"[1]\n
Hca 1 "x" # "ConnectX"\n[1] "a"[1]\n
Hca 1 "y" # "ConnectX"\n[1] "b"[1]\n
Hca 1 "z" # "login"\n[1] "a"[3]\n
Hca 1 "w" # "ConnectX"\n[1] "b"[3]\n""")
        return str(path)

    def test_hostile_names_stay_text(self):
        self.simulate(self.hostile_fabric())
        for visit in (self.visit, lambda: self.visit_file(self.hostile_fabric())):
            visit()
            self.submit("search", text="onerror")
            self.expect("#details h2", HOSTILE_NAMES[0])
            self.expect("#details", HOSTILE_NAMES[2])
            self.assertEqual(self.find_all("img"), [])


if __name__ == "__main__":
    unittest.main()
