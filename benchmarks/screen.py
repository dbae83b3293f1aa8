"""What a person waits for in Chromium, which shares the machine with a freshly started server."""

import tempfile
import time
from collections.abc import Callable
from itertools import product
from typing import Any

import psutil

from ntk_game.experiment import Experiment
from ntk_game.ui.frame.menu import MENU, UNLISTED
from ntk_game.ui.frame.preparing import LOADING_SECONDS
from ntk_game.wording import counted
from tests.browser.harness import PROJECTOR, chromium, serve

PAGES = [name for pages in (*MENU.values(), UNLISTED) for name in pages][1:]
PLAY_SECONDS = 8
THINKING_MS = 6000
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

TIME_FINISH = """() => {
  const counter = () => document.querySelector('.player .counter').textContent;
  const cards = () => document.querySelector('.player .cards').textContent;
  window.finishing = new Promise(resolve => addEventListener('pointerup', ({timeStamp}) => {
    const [before, end] = [cards(), counter()];
    const look = () => cards() === before || counter() !== end
      ? requestAnimationFrame(look) : resolve((performance.now() - timeStamp) / 1000);
    look();
  }, {once: true, capture: true}));
}"""


def rest(server: psutil.Process) -> float:
    """Wait until it and its workers have nothing left to prepare. Gives the seconds."""

    def used() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in [server, *server.children()])

    began = time.perf_counter()
    time.sleep(2 * LOADING_SECONDS)
    before = -1.0
    while abs((now := used()) - before) > 0.3:
        before = now
        time.sleep(3)
    return time.perf_counter() - began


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


def _move(page: Any, name: str, stops: int) -> tuple[float, float]:
    """Drag a slider. Gives the seconds until the charts change, and until they are finished."""
    page.wait_for_selector(FINISHED)
    page.wait_for_timeout(THINKING_MS)
    slider = page.locator(f".st-key-control_{name}")
    track = slider.bounding_box()
    thumb = slider.get_by_test_id("stSliderThumbValue").bounding_box()
    stride = track["width"] / (len(Experiment.stops(name)) - 1)
    across = thumb["x"] + thumb["width"] / 2 + stops * stride
    page.mouse.move(across, track["y"] + 0.62 * track["height"])
    page.mouse.down()
    page.evaluate(TIME_FINISH)
    changed = _effect(page, "pointerup", ".player .cards", page.mouse.up)
    return changed, page.evaluate("window.finishing")


def _play(page: Any) -> dict[str, float]:
    found = {}
    for name, stops in product(("kappa", "radius", "width"), (-1, -4)):
        what = f"Moving {name} by {counted(-stops, 'stop')}, until the charts"
        found[f"{what} change, s"], found[f"{what} are finished, s"] = _move(page, name, stops)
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
                serve(env={"JAX_COMPILATION_CACHE_DIR": empty}) as (address, server),
            ):
                page, found[f"First charts at `{link}`, s"] = _open(browser, address + link, DRAWN)
                if link == "/":
                    found["Until the server has prepared all it can, s"] = rest(server)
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
