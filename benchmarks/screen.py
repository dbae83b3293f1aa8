"""What a person waits for in Chromium, which shares the machine with a freshly started server."""

import tempfile
import time
from collections.abc import Callable
from typing import Any

from ntk_game.ui.frame.menu import MENU, UNLISTED
from tests.browser.harness import PROJECTOR, chromium, serve

PAGES = [name for pages in (*MENU.values(), UNLISTED) for name in pages][1:]
PLAY_SECONDS = 8
DRAWN = ".player .scatterlayer .trace"
FINISHED = '.player[data-finished="true"]'
IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]:has(.st-key-frame)'

COUNT_FRAMES = """seconds => new Promise(resolve => {
  const player = document.querySelector('.player'), seen = new Set();
  let blank = 0;
  new MutationObserver(() => {
    seen.add(player.dataset.frame);
    const plots = [...player.querySelectorAll('.js-plotly-plot')];
    blank += plots.some(plot => !plot.querySelector('.trace'));
  }).observe(player, {attributeFilter: ['data-frame']});
  setTimeout(() => resolve([seen.size / seconds, blank]), 1000 * seconds);
})"""
# From the event itself to the next paint that shows its effect.
TIME_EFFECT = """([event, effect]) => {
  const read = () => document.querySelector(effect).textContent;
  window.took = new Promise(resolve => addEventListener(event, ({timeStamp}) => {
    const before = read();
    const look = () => read() === before
      ? requestAnimationFrame(look) : resolve((performance.now() - timeStamp) / 1000);
    look();
  }, {once: true, capture: true}));
}"""


def _effect(page: Any, event: str, changed: str, act: Callable[[], None]) -> float:
    page.evaluate(TIME_EFFECT, [event, changed])
    act()
    return page.evaluate("window.took")


def _open(browser: Any, address: str, selector: str) -> tuple[Any, float]:
    page = browser.new_context(viewport=PROJECTOR).new_page()
    began = time.perf_counter()
    page.set_default_timeout(120_000)
    page.goto(address, wait_until="commit")
    page.wait_for_selector(selector, state="attached")
    return page, time.perf_counter() - began


def _play(page: Any) -> dict[str, float]:
    found = {}
    for name in ("kappa", "radius", "width"):
        page.wait_for_selector(FINISHED)
        page.wait_for_timeout(1000)
        box = page.locator(f".st-key-control_{name}").bounding_box()
        page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.62 * box["height"])
        page.mouse.down()
        found[f"Moving {name}, until the charts change, s"] = _effect(
            page, "pointerup", ".player .cards", page.mouse.up
        )
    page.goto(page.url.partition("?")[0])
    page.wait_for_selector(FINISHED)
    page.get_by_role("button", name="New seed").click()
    page.wait_for_timeout(1000)
    found["Frames a second"], found["Blank frames"] = page.evaluate(COUNT_FRAMES, PLAY_SECONDS)
    pause = page.get_by_role("button", name="Pause").click
    found["Pause, s"] = _effect(page, "click", ".player .primary", pause)
    for data in ("loans", "compas"):
        page.goto(f"{page.url.partition('?')[0]}?data={data}&width=4096&at=0")
        page.wait_for_selector(DRAWN, state="attached")
        page.locator(".player .primary").click()
        page.wait_for_timeout(1000)
        rate, _ = page.evaluate(COUNT_FRAMES, PLAY_SECONDS)
        found[f"Frames a second at m = 4,096 on {data}, with the neurons drawn"] = rate
    return found


def measure() -> list[dict[str, Any]]:
    found = {}
    with chromium() as browser:
        for link in ("/?width=512&radius=3&kappa=0.1&seed=7", "/"):
            with (
                tempfile.TemporaryDirectory() as empty,
                serve(env={"JAX_COMPILATION_CACHE_DIR": empty}) as (address, _),
            ):
                page, found[f"First charts at `{link}`, s"] = _open(browser, address + link, DRAWN)
                if link == "/":
                    found |= _play(page)
                    page.close()
                    for name in PAGES:
                        for visit in ("first", "second"):
                            page, found[f"`/{name}` complete, {visit} visitor, s"] = _open(
                                browser, f"{address}/{name}", IDLE
                            )
                            page.close()
                page.close()
    return [{"what": what, "measured": float(value)} for what, value in found.items()]
