"""The default site: how long it takes to build, how large it is, and how fast it answers."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np

from tests.browser.harness import PROJECTOR, chromium

DRAWN = '.player[data-finished="true"]'
MOVES = [("kappa", 2), ("kappa", 1), ("width", 3), ("width", 1), ("radius", 1), ("radius", 0)]
"""Each is a slider, and another stop than the one that it is on."""
# From a slider's event to the paints that show the new numbers, and the last of the charts.
TIME_A_MOVE = """async ([name, stop]) => {
  const player = document.querySelector('.player');
  const slider = document.querySelector(`[data-control="${name}"] input`);
  const painted = async (isThere) => {
    do await new Promise(requestAnimationFrame); while (!isThere());
    await new Promise(resolve => setTimeout(resolve));
    return (performance.now() - began) / 1000;
  };
  const read = () => player.querySelector('.cards').textContent;
  const before = read(), began = performance.now();
  slider.value = stop;
  slider.dispatchEvent(new Event('input', {bubbles: true}));
  const numbers = await painted(() => read() !== before);
  return [numbers, await painted(() => player.dataset.finished === 'true')];
}"""


def _in_the_browser(folder: Path) -> dict[str, float]:
    with chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        asked: list[str] = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto((folder / "index.html").as_uri())
        page.wait_for_selector(DRAWN)
        files = {url2pathname(urlsplit(url).path) for url in asked if url.startswith("file:")}
        seconds = []
        for move in MOVES:
            page.wait_for_timeout(2000)
            seconds.append(page.evaluate(TIME_A_MOVE, list(move)))
    numbers, charts = np.median(seconds, axis=0)
    return {
        "loaded by the first charts, MB": sum(Path(file).stat().st_size for file in files) / 1e6,
        "a slider, until the numbers change, s": numbers,
        "until all five charts have, s": charts,
    }


def measure() -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        command = [sys.executable, "-m", "ntk_game", "site", name]
        cold = os.environ | {"JAX_COMPILATION_CACHE_DIR": cache}
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=cold)
        built = {
            "build, s": time.perf_counter() - began,
            "size, MB": sum(file.stat().st_size for file in Path(name).rglob("*.*")) / 1e6,
        }
        return [built | _in_the_browser(Path(name))]
