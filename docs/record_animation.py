"""Record the README's animation from the real app: python -m docs.record_animation"""

import io
from pathlib import Path

from PIL import Image

from tests.browser.harness import PROJECTOR, chromium, serve, settle

FRAMES_PER_PICTURE = 4
CAP_RAISED_AT = 48

pictures = []
with serve() as (address, _), chromium() as browser:
    page = browser.new_context(viewport=PROJECTOR).new_page()
    page.goto(f"{address}/?kappa=0&at=0")
    settle(page)
    for frame in range(0, 201, FRAMES_PER_PICTURE):
        page.get_by_label("Timeline").fill(str(frame))
        page.wait_for_selector(f'.player[data-frame="{frame}"]')
        settle(page)
        if frame == CAP_RAISED_AT:
            track = page.locator(".st-key-control_kappa").bounding_box()
            page.mouse.click(
                track["x"] + 0.68 * track["width"], track["y"] + 0.62 * track["height"]
            )
            page.wait_for_url("**changes=*")
            settle(page)
        page.evaluate("document.activeElement.blur()")
        page.mouse.move(0, 0)
        pictures.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))

# The finished run comes first, for viewers that show only one picture.
first, *rest = pictures[-1:] + pictures[:-1]
durations = [2500] + [200] * len(rest)
first.save(
    Path(__file__).with_name("play.gif"),
    save_all=True,
    append_images=rest,
    duration=durations,
    loop=0,
)
