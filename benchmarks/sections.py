"""Each long section's first visit, on a server that prepares nothing and on one that has rested."""

import time
from typing import Any

from benchmarks.screen import IDLE, rest
from tests.browser.harness import PROJECTOR, chromium, serve

LINKS = [
    "/ship?section=methods",
    "/ship?section=table",
    "/ship?section=trade-off",
    "/poster?section=richness",
    "/mechanism?section=game",
    "/guarantees",
    "/ship",
    "/mechanism",
    "/poster?section=last",
]
CHART = ".js-plotly-plot .trace"


def _visit(page: Any, address: str) -> tuple[float, float]:
    """The seconds until the first chart, and until the page is complete."""
    began = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.wait_for_selector(CHART, state="attached")
    first = time.perf_counter() - began
    page.wait_for_selector(IDLE, state="attached")
    return first, time.perf_counter() - began


def measure() -> list[dict[str, Any]]:
    rows: dict[str, dict[str, Any]] = {link: {"link": f"`{link}`"} for link in LINKS}
    with chromium() as browser:
        for state, switch in (("unprepared", "0"), ("prepared", "1")):
            with serve(env={"NTK_GAME_PREPARE": switch}) as (address, server):
                print(f"The {state} server came to rest in {rest(server):.0f} s.")
                page = browser.new_context(viewport=PROJECTOR).new_page()
                page.set_default_timeout(300_000)
                _visit(page, f"{address}/data")  # so that the browser has Streamlit's scripts
                for link, row in rows.items():
                    first, complete = _visit(page, address + link)
                    row |= {f"{state}: first chart, s": first, f"{state}: complete, s": complete}
    return list(rows.values())
