"""Drives the page in a browser, which all tests of a file share."""
from browser import open_browser
from harness import FabricTest, eventually
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

DOWN, ERRORS, DRAINED, FOCUS = (255, 84, 104), (255, 138, 61), (180, 140, 255), (255, 255, 255)
FLAPPING = (255, 61, 240)
COUNT_PIXELS = """
    const map = document.getElementById('map');
    const {data} = map.getContext('2d').getImageData(0, 0, map.width, map.height);
    let count = 0;
    for (let i = 0; i < data.length; i += 4)
        count += data[i + 3] > 0 && (!arguments[0] || arguments[0].every((value, c) => value === data[i + c]));
    return count;"""
# Notes the page's requests, and the names and squares of its last frame. While `spy.held` is a list, requests wait.
SPY = """
    window.spy = {asked: [], failed: 0, held: null, labels: [], squares: []};
    const {fetch} = window;
    window.fetch = async (url, options) => {
        spy.asked.push(url);
        if (spy.held) await new Promise(release => spy.held.push({url, release}));
        return fetch(url, options).catch(error => { ++spy.failed; throw error; });
    };
    const watch = (name, note) => {
        const original = CanvasRenderingContext2D.prototype[name];
        CanvasRenderingContext2D.prototype[name] = function (...parameters) {
            note(this, ...parameters);
            return original.apply(this, parameters);
        };
    };
    watch('scale', () => Object.assign(spy, {labels: [], squares: []}));
    watch('roundRect', (pen, x, y, size) => spy.squares.push({x, y, size, colour: pen.fillStyle}));
    watch('fillText', (pen, text) => {
        const {width} = pen.measureText(text);
        const start = {left: 0, center: -width / 2, right: -width}[pen.textAlign];
        const points = [];
        for (let x = start + 1; x < start + width; x += 4)
            for (const y of [-3, 3]) points.push(pen.getTransform().transformPoint({x, y}));
        spy.labels.push({text, points: points.map(({x, y}) => [x, y])});
    });"""


class PageTest(FabricTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": f"{{{SPY}}}"})

    def setUp(self):
        super().setUp()
        self.resize(1440, 900)

    def tearDown(self):
        complaints = [entry for entry in self.browser.get_log("browser")
                      if entry["level"] == "SEVERE" and entry["source"] != "network"]
        self.browser.get("about:blank")
        self.assertEqual(complaints, [])

    def resize(self, width, height):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def visit(self, url=None, fragment=""):
        self.browser.get("about:blank")
        self.browser.get((url or f"http://127.0.0.1:{self.port}/") + fragment)
        eventually(lambda: self.script("spy.squares.length"))

    def visit_file(self, fabric, *flags):
        self.succeed("weftctl", "route", "--topology", fabric, "--html", self.folder / "map.html", *flags)
        self.visit((self.folder / "map.html").as_uri())

    def script(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def find_all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector, text=""):
        return self.until(lambda: self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].find(each => each.textContent.includes(arguments[1]))",
            selector, text), lambda: f"no {selector} has {text!r}")

    def click(self, selector, text=""):
        target = self.find(selector, text)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", target)
        target.click()

    def text(self, selector):
        return self.browser.execute_script(
            "const found = document.querySelector(arguments[0]); return found ? found.innerText : ''", selector)

    def rows(self, selector):
        """The first line of each row that can be clicked."""
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(row => row.innerText.trim().split('\\n')[0])",
            f"{selector} li > button:not(.moment)")

    def hurry(self):
        """The page asks at once when its tab is shown, which saves waiting for its next poll."""
        self.browser.execute_script("document.dispatchEvent(new Event('visibilitychange'))")

    def until(self, test, complaint=lambda: ""):
        try:
            return eventually(lambda: test() or self.hurry())
        except AssertionError:
            self.fail(f"{complaint()} at {self.browser.current_url}, which shows:\n{self.text('body')}")

    def expect(self, selector, text):
        self.until(lambda: text in self.text(selector), lambda: f"{selector} lacks {text!r}")

    def expect_gone(self, selector, text):
        self.until(lambda: text not in self.text(selector), lambda: f"{selector} has {text!r}")

    def await_refresh(self):
        """One request for the map follows another only after the page has taken that answer in."""
        count = "spy.asked.filter(url => url.includes('/map?')).length"
        before = self.script(count)
        self.until(lambda: self.script(count) >= before + 2)

    def hold_requests(self):
        self.script("spy.held = []")

    def release_requests(self):
        self.script("spy.held.splice(0).forEach(({release}) => release()), spy.held = null")

    def pixels(self, colour=None):
        return self.browser.execute_script(COUNT_PIXELS, colour)

    def squares(self):
        """Where the switches and hosts are, once the next frame has been drawn."""
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        return self.script("spy.squares")

    def labels(self):
        self.squares()
        return [label["text"] for label in self.script("spy.labels")]

    def figure(self, name):
        lines = self.text("#figures").splitlines()
        return lines[lines.index(name) + 1] if name in lines else None

    def submit(self, form, **fields):
        for name, value in fields.items():
            field = self.find(f"#{form} [name={name}]")
            field.clear()
            field.send_keys(value)
        field.send_keys(Keys.ENTER)
