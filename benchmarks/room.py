"""A class votes within one second. How long until the teacher's Chromium shows every vote?"""

from typing import Any

from tests.browser.harness import CLASSROOM, chromium, link, press, serve
from tests.browser.students import vote_at_once

ROUNDS = {60: 3, 120: 3, 280: 1}
"""For each number of students. The slowest round counts."""


def _seconds(browser: Any, address: str, students: int) -> float:
    with browser.new_context() as context:
        teacher = context.new_page()
        teacher.set_default_timeout(180_000)
        teacher.goto(f"{address}/room")
        press(teacher, "Open a room")
        teacher.get_by_text("A prediction").click()
        teacher.get_by_text("have answered").wait_for()
        return vote_at_once(teacher, address, link(teacher)["room"], [0] * students)


def measure() -> list[dict[str, Any]]:
    rows = []
    for count, rounds in ROUNDS.items():
        with serve(flags=CLASSROOM) as (address, _), chromium() as browser:
            seconds = max(_seconds(browser, address, count) for _ in range(rounds))
        rows.append({"students": count, "until all are counted, s": seconds})
    return rows
