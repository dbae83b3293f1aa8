"""Record the README's animation from the real app: python -m docs.record_animation"""

import io
from pathlib import Path

from PIL import Image

from tests.browser.harness import PROJECTOR, chromium, finish, press, serve, settle

FRAMES = (*range(12), *range(12, 200, 14))
"""Most happens early."""

pictures: list[Image.Image] = []
durations: list[int] = []


def record(milliseconds: int) -> None:
    page.evaluate("document.activeElement.blur()")
    page.mouse.move(0, 0)
    pictures.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
    durations.append(milliseconds)


with serve() as (address, _), chromium() as browser:
    page = browser.new_context(viewport=PROJECTOR).new_page()
    page.goto(f"{address}/?kappa=0")
    finish(page)
    record(2000)
    track = page.locator('.st-key-control_kappa [role="group"]').bounding_box()
    page.mouse.click(track["x"] + 0.68 * track["width"], track["y"] + track["height"] / 2)
    page.wait_for_url("**kappa=1*")
    settle(page)
    finish(page)
    for frame in FRAMES:
        page.get_by_label("Timeline").fill(str(frame))
        page.wait_for_selector(f'.player[data-frame="{frame}"]')
        settle(page)
        record(220)
    press(page, "Skip to end")
    finish(page)
    record(1500)
    for width in (8, 4096):
        press(page, f"Try m = {width:,}")
        page.wait_for_url(f"**width={width}*")
        settle(page)
        finish(page)
        record(2000)

palette = pictures[-1].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
reduced = [picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures]
# The finished figure comes first, for viewers that show only one picture.
first, *rest = reduced[-1:] + reduced[:-1]
first.save(
    Path(__file__).with_name("play.gif"),
    save_all=True,
    append_images=rest,
    duration=durations[-1:] + durations[:-1],
    loop=0,
)
