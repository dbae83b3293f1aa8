"""What the server still holds once a large upload has gone."""

import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from benchmarks.screen import FINISHED
from benchmarks.tables import write_table
from ntk_game.ui.frame.tidying import TIDY_SECONDS
from tests.browser.harness import chromium, serve, settle

SETTINGS = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(TIDY_SECONDS), "NTK_GAME_PREPARE": "0"}


def _megabytes(server: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in [server, *server.children()]) / 1e6


def _use_and_forget(browser: Any, address: str, file: Path, server: psutil.Process) -> float:
    page = browser.new_page()
    page.set_default_timeout(300_000)
    page.goto(f"{address}/data")
    page.locator('input[type="file"]').set_input_files(file)
    page.wait_for_url("**data=own*")
    settle(page)
    own = page.url.partition("?")[2]
    page.goto(f"{address}/?{own}&steps=100&checkpoints=2")
    page.wait_for_selector(FINISHED)
    in_use = _megabytes(server)
    page.goto(f"{address}/data?{own}")
    page.get_by_role("button", name="Forget my tables").click()
    settle(page)
    page.close()
    time.sleep(3.2 * TIDY_SECONDS)
    return in_use


def measure() -> list[dict[str, Any]]:
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        serve(env=SETTINGS) as (address, server),
        chromium() as browser,
    ):
        # The small table comes first, and loads the code that any upload needs.
        for count in (1000, 500_000):
            write_table(count, "csv", file := Path(folder) / f"{count}.csv")
            before = _megabytes(server)
            in_use = _use_and_forget(browser, address, file, server)
            left = _megabytes(server)
            rows.append(
                {"rows": f"{count:,}", "in use, MB": in_use - before, "left, MB": left - before}
            )
    return rows
