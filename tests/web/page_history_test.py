"""The time slider, the plots and the busiest links."""
import datetime
import unittest
from urllib.parse import parse_qs

from harness import COUNTERS, SMALL_TREE, eventually
from page_harness import DOWN, PageTest
from selenium.webdriver import ActionChains

CABLE = "leaf2:5 ↔ spine1:3"
SLIDE = """
    const slider = document.getElementById('slider');
    for (const value of arguments[0]) Object.assign(slider, {value}).dispatchEvent(new Event('input'));"""
RECORD = """
    spy.shown = [];
    const text = id => document.getElementById(id).innerText;
    new MutationObserver(() => spy.shown.push([text('when'), text('attention'), text('events')]))
        .observe(document.body, {subtree: true, childList: true, characterData: true});"""


def date_of(time):
    return datetime.datetime.fromtimestamp(time).strftime("%Y-%m-%d %H:%M:%S")


class HistoryTest(PageTest):
    def wait_past(self, time):
        eventually(lambda: self.report("status")["time"] > time)

    def outage(self):
        """Returns a moment before a cable's outage, and when it went down."""
        self.simulate_with_faults(SMALL_TREE)
        self.sim("wire", "training_time=0.01")
        before = self.report("status")["time"]
        eventually(lambda: "nodes" in self.request(f"/api/v1/map?at={before}").text)
        times = {}
        # Events that are less than a second apart may make one step.
        for action, kind in (("cut", "link_down"), ("restore", "link_up")):
            self.wait_past(max([before, *times.values()]) + 1.1)
            self.sim(action, "leaf2:5")
            times[kind] = eventually(lambda: self.report(f"events?kind={kind}&since={before}")["events"])[0]["time"]
        eventually(lambda: (self.report("history")["changes"] or [0])[-1] > times["link_down"] + 1)
        self.wait_past(times["link_up"] + 1.1)
        return before, times["link_down"]

    def shown_time(self):
        return float(parse_qs(self.browser.current_url.split("#")[1])["at"][0])

    def step(self, button):
        url = self.browser.current_url
        self.click(button)
        self.until(lambda: self.browser.current_url != url)
        if "at=" in self.browser.current_url:
            self.expect("#when", date_of(self.shown_time()))

    def test_the_slider(self):
        before, lost = self.outage()
        for part in (self.steps_and_marks, self.typed_times, self.playing, self.slow_answers):
            with self.subTest(part.__name__):
                self.visit()
                self.expect("#timeline", "Play")
                part(before, lost)

    def steps_and_marks(self, before, lost):
        self.assertFalse(self.find("#banner").is_displayed())
        self.step("#previous")
        self.expect("#events", "link up: leaf2")
        self.assertTrue(self.find("#banner").is_displayed())
        self.step("#previous")
        self.expect("#attention", CABLE)
        self.assertNotIn("link up: leaf2", self.text("#events"))
        self.assertEqual(self.figure("Links"), "19")
        self.until(lambda: self.pixels(DOWN))
        self.browser.refresh()
        self.expect("#attention", CABLE)
        self.step("#next")
        self.expect("#attention", "Nothing")
        self.browser.back()
        self.expect("#attention", CABLE)
        self.click("#leave")
        self.expect_gone("#toolbar", "THE PAST")
        self.expect("#attention", "Nothing")
        # An axis of a few seconds stretches at each poll, which would move the mark from under the pointer.
        self.hold_requests()
        self.until(lambda: self.script("spy.held.length"))
        ActionChains(self.browser, duration=0).click(self.find("#marks .fault", "link down")).perform()
        self.release_requests()
        self.expect("#attention", CABLE)
        self.assertAlmostEqual(self.shown_time(), lost, delta=0.6)

    def typed_times(self, before, lost):
        self.submit("time", time=date_of(lost))
        self.expect("#when", date_of(lost))
        self.submit("time", time=str(before))
        self.expect_gone("#events", "link down")
        self.submit("time", time=date_of(lost).split()[1])
        self.expect("#events", "link down")
        self.submit("time", time="2d")
        self.expect("#when", "nothing is recorded")
        self.assertEqual(self.squares(), [])
        self.submit("time", time="tea time")
        self.assertIn("'tea time' is no time", self.find("#time input").get_attribute("validationMessage"))

    def playing(self, before, lost):
        self.submit("time", time=str(before))
        self.expect("#when", date_of(before))
        self.browser.execute_script(RECORD)
        self.click("#play")
        self.until(lambda: any("link up: leaf2" in events for _, _, events in self.script("spy.shown")))
        self.click("#live")
        self.expect("#play", "Play")
        shown = [frame for frame in self.script("spy.shown") if frame[0]]
        self.assertEqual([when for when, _, _ in shown], sorted(when for when, _, _ in shown))
        self.assertTrue(any(CABLE in attention for _, attention, _ in shown))

    def slow_answers(self, before, lost):
        self.hold_requests()
        self.browser.execute_script(SLIDE, [900])
        self.until(lambda: self.script("spy.held.length"))
        self.script("spy.asked = []")
        for value in range(800, 100, -100):
            self.browser.execute_script(SLIDE, [value])
        self.assertLessEqual(self.script("spy.held.filter(({url}) => url.includes('/map?')).length"), 1)
        self.release_requests()
        self.until(lambda: any("/map?at" in url for url in self.script("spy.asked")))
        moments = {parse_qs(url.split("?")[1])["at"][0] for url in self.script("spy.asked") if "/map?at" in url}
        self.assertEqual(len(moments), 1)
        self.until(lambda: "at=" in self.browser.current_url and self.shown_time() == float(min(moments)))
        self.expect("#when", date_of(self.shown_time()))

    def test_the_busiest_links_and_a_plot_for_each_end(self):
        self.simulate_with_faults(SMALL_TREE, COUNTERS)
        self.sim("wire", "load=0.4")
        self.sim("cut", "leaf2:4")
        self.sim("errors", "leaf2:5", "50")
        self.visit(fragment="#list=busiest")
        # It carries what two cables did.
        self.expect("#busiest li", CABLE)
        self.click("#busiest li button", CABLE)
        self.until(lambda: "symbol" in self.text("#details li.end"))
        ends = [end.text for end in self.find_all("#details li.end")]
        self.assertRegex(ends[0], r"leaf2:5\nsent [\d.]+ GB, received [\d.]+ GB, XmitWait .*symbol")
        self.assertRegex(ends[1], r"spine1:3\nsent [\d.]+ GB.*no errors")
        heights = self.script("[...document.querySelectorAll('[aria-label=Errors] .series')].map(s => s.getBBox().y)")
        self.assertLess(heights[0], heights[1])
        [spine] = [node["guid"] for node in self.report("nodes")["nodes"] if node["name"] == "spine1"]
        hosts = [host["name"] for host in self.report(f"who-uses?link={spine}:3")["hosts"]]
        self.assertEqual(self.rows("#details [data-key^=Hosts]"), hosts)
        self.assertIn("node6 mlx5_0", hosts)

    def test_without_a_history_or_counters(self):
        self.simulate_with_faults(SMALL_TREE, "history_days 0\n")
        self.ctl("job", "start", "7", "--hosts", "node[0-5]")
        self.visit(fragment="#list=busiest")
        self.expect("#timeline", "The past cannot be shown")
        self.expect("#busiest", "These links have the most routes")
        self.submit("search", text="leaf1:4")
        self.expect("#details", "Plots need the history")
        self.click("#details button", "Job 7")
        self.expect("#details", "node[0-5]")
        self.click("[data-list=jobs]")
        self.expect("#jobs", "6 hosts, running")


if __name__ == "__main__":
    unittest.main()
