"""The page in a browser, as an operator uses it."""
import unittest

from browser import open_browser
from harness import COUNTERS, HOSTILE_NAMES, SMALL_TREE, FabricTest, eventually
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

DOWN, ERRORS, DRAINED, FOCUS = (255, 84, 104), (255, 138, 61), (180, 140, 255), (255, 255, 255)
COUNT_PIXELS = """
    const map = document.getElementById('map');
    const {data} = map.getContext('2d').getImageData(0, 0, map.width, map.height);
    let count = 0;
    for (let i = 0; i < data.length; i += 4)
        count += data[i + 3] > 0 && (!arguments[0] || arguments[0].every((value, c) => value === data[i + c]));
    return count;"""


class PageTest(FabricTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        complaints = [entry for entry in self.browser.get_log("browser")
                      if entry["level"] == "SEVERE" and entry["source"] != "network"]
        self.browser.get("about:blank")
        self.assertEqual(complaints, [])

    def visit(self, url=None):
        self.browser.get(url or f"http://127.0.0.1:{self.port}/")
        eventually(self.pixels)

    def visit_file(self, fabric, *flags):
        self.succeed("weftctl", "route", "--topology", fabric, "--html", self.folder / "map.html", *flags)
        self.visit((self.folder / "map.html").as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.browser.execute_script("return document.querySelector(arguments[0]).innerText", selector)

    def expect(self, selector, text):
        try:
            eventually(lambda: text in self.text(selector))
        except AssertionError:
            self.assertIn(text, self.text(selector))

    def pixels(self, colour=None):
        return self.browser.execute_script(COUNT_PIXELS, colour)

    def submit(self, form, **fields):
        for name, value in fields.items():
            field = self.find(f"#{form} [name={name}]")
            field.clear()
            field.send_keys(value)
        field.send_keys(Keys.ENTER)

    def route_and_job(self):
        self.submit("route", **{"from": "node0", "to": "node11"})
        self.expect("#details", "3 switches")
        eventually(lambda: self.pixels(FOCUS))
        route = [line for line in self.text("#details").splitlines() if line.startswith(("leaf", "spine"))]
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
        self.expect("#details", "port 4: leaf3")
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

    def test_a_file_shows_what_has_failed(self):
        self.visit_file(SMALL_TREE, "--fail", "spine0", "--fail", "node5")
        self.expect("#attention", "spine0:1")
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

    def test_hostile_names_stay_text(self):
        self.simulate(self.hostile_fabric())
        for visit in (self.visit, lambda: self.visit_file(self.hostile_fabric())):
            visit()
            self.submit("search", text="onerror")
            self.expect("#details h2", HOSTILE_NAMES[0])
            self.expect("#details", HOSTILE_NAMES[2])
            self.assertEqual(self.browser.find_elements(By.TAG_NAME, "img"), [])


if __name__ == "__main__":
    unittest.main()
