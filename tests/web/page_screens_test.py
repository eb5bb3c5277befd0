"""The page on small screens."""
import unittest

from page_harness import PageTest

# The names on the map that have a switch under them, by what the pointer finds there.
COVERED = """
    const map = document.getElementById('map');
    const {left, top} = map.getBoundingClientRect();
    const isOnSquare = ([u, v]) => spy.squares.some(({x, y, size}) => u > x && v > y && u < x + size && v < y + size);
    return spy.labels.flatMap(({text, points}) => points.filter(isOnSquare).slice(0, 1).map(([x, y]) => {
        map.dispatchEvent(new MouseEvent('mousemove', {clientX: left + x, clientY: top + y}));
        return [text, document.getElementById('tip').textContent];
    }));"""


class ScreensTest(PageTest):
    def is_on_screen(self, selector):
        return self.browser.execute_script("""
            const target = document.querySelector(arguments[0]);
            const {x, y, width, height} = target.getBoundingClientRect();
            return target.contains(document.elementFromPoint(x + width / 2, y + height / 2));""", selector)

    def test_no_name_lies_on_another_switch(self):
        for fabric, failed in (("fat-tree3:radix=16", "spine18"), ("fat-tree3:radix=6", "spine4"),
                               ("torus:size=4x4x4", "sw-1-1-1")):
            self.visit_file(fabric, "-R", "updn", "--fail", failed, "--fail", "node40")
            for size in ((1024, 600), (390, 844)):
                self.resize(*size)
                self.until(lambda: self.script("document.getElementById('map').width") < size[0] + 1)
                self.assertIn(f"{failed} missing", self.labels())
                self.assertEqual([pair for pair in self.browser.execute_script(COVERED) if pair[0] != pair[1]], [])

    def test_all_fits_a_small_screen_and_details_open_where_a_phone_shows_them(self):
        self.simulate("fat-tree:leaves=12,spines=6")
        for size in ((1024, 600), (390, 844)):
            self.resize(*size)
            self.visit()
            self.click("#previous")
            self.expect("#banner", "THE PAST")
            self.click("#leave")
            self.expect_gone("#toolbar", "THE PAST")
            self.script("scrollTo(0, 0)")
            tile = self.squares()[0]
            box = self.find("#map").rect
            for event in ("mousePressed", "mouseReleased"):
                self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {
                    "type": event, "button": "left", "clickCount": 1,
                    "x": box["x"] + tile["x"] + tile["size"] / 2, "y": box["y"] + tile["y"] + tile["size"] / 2})
            self.expect("#details", "leaf0")
            for selector in ("#details h2 span", "#details h2 button", "#details dd", "#state", "#map"):
                self.assertTrue(self.is_on_screen(selector), selector)
            self.assertLessEqual(self.script("document.documentElement.scrollWidth"), size[0])


if __name__ == "__main__":
    unittest.main()
