"""A cable goes bad during a job, and the manager restarts. Afterwards, weftctl and the page both tell when, which
cable and which job. The test does only what the manual describes."""
import datetime
import re
import time
import unittest

from harness import COUNTERS, SMALL_TREE, eventually
from page_harness import DOWN, PageTest

DATE = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
CABLE = "leaf1 port 4 <-> spine0 port 2"


class IncidentTest(PageTest):
    def line_with(self, text, *words):
        lines = [line for line in text.splitlines() if all(word in line for word in words)]
        self.assertTrue(lines, f"no line has {words}:\n{text}")
        return lines[0]

    def have_incident(self):
        """Returns the times between which the cable died."""
        self.simulate_with_faults(SMALL_TREE, COUNTERS)
        self.sim("wire", "load=0.3")
        self.ctl("job", "start", "4711", "--hosts", "node[3-8]")
        self.ctl("job", "start", "4712", "--hosts", "node[9-11]")
        self.sim("errors", "leaf1:4", "50")
        eventually(lambda: "symbol errors" in self.ctl("events"))
        earliest = time.time()
        self.sim("cut", "leaf1:4")
        eventually(lambda: "link down" in self.ctl("events"))
        latest = time.time()
        self.ctl("job", "end", "4711")
        self.ctl("job", "end", "4712")
        self.restart_manager(COUNTERS)
        return earliest, latest

    def test_when_which_cable_and_which_job(self):
        earliest, latest = self.have_incident()

        def time_in(line):
            """Its first date, which must be that of the cable's death."""
            date = re.search(DATE, line)[0]
            self.assertTrue(int(earliest) <= datetime.datetime.fromisoformat(date).timestamp() <= latest + 1, line)
            return date

        died = time_in(self.line_with(self.ctl("events", "--since", "1h"), "link down", CABLE))
        self.line_with(self.ctl("errors", "--since", "1h"), CABLE, "symbol errors")
        users = self.ctl("who-uses", "leaf1:4")
        time_in(self.line_with(users, "20"))
        self.assertIn("4711", users)
        self.assertNotIn("4712", users)
        job = self.ctl("job", "show", "4711")
        met = time_in(self.line_with(job, CABLE, "down"))
        self.line_with(job, CABLE, "symbol errors")
        self.assertNotIn(CABLE, self.ctl("job", "show", "4712"))

        # From the cable to the job.
        self.visit()
        self.click("#attention button", "leaf1:4 ↔ spine0:2")
        self.expect("#details", "down since")
        self.expect("#details li.end", "symbol")
        self.assertIn(died.split()[1], self.find("#details .events li", "link down").text)
        self.find("#details button", "Job 4711")
        self.assertNotIn("4712", self.text("#details"))

        # From the job to the cable, and to that moment.
        self.click("[data-list=jobs]")
        self.click("#jobs button", "Job 4712")
        self.expect("#details", "None is recorded")
        self.click("#jobs button", "Job 4711")
        self.expect("#details .faults", "symbol errors")
        self.assertRegex(self.text("#details .faults"), f"{met.split()[1]}\n.*{CABLE}")
        self.click("#details dd .moment")
        self.expect("#banner", "THE PAST")
        self.browser.back()
        self.expect_gone("#toolbar", "THE PAST")
        self.click("#details .faults .moment", met.split()[1])
        self.expect("#when", met[:10])
        self.expect("#attention", "leaf1:4 ↔ spine0:2")
        self.expect("#details h2", "Job 4711")
        self.until(lambda: self.pixels(DOWN))


if __name__ == "__main__":
    unittest.main()
