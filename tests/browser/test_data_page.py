import gzip
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.browser.harness import serve, settle
from tests.data.tables import people, workbook

PEOPLE = people(300)


def upload(page, content, name="people.csv"):
    content = content.encode() if isinstance(content, str) else content
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def shows(page, text):
    page.get_by_text(text).first.wait_for()
    settle(page)


def pick(page, setting, option):
    box = page.locator(f".st-key-control_{setting} input")
    box.scroll_into_view_if_needed()
    page.wait_for_timeout(200)  # a list that is open closes when the page scrolls
    box.click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def test_an_upload_is_private_and_survives_bad_files(visit):
    page = visit("/data")
    upload(page, gzip.compress(PEOPLE.to_csv(sep=";", decimal=",").encode("utf-16")))
    shows(page, "300 rows, of which 120 (40.0%) are positive")
    pick(page, "label", "age")
    shows(page, f"of which {(PEOPLE['age'] >= np.sort(PEOPLE['age'])[150]).sum()} ")
    address = re.fullmatch(r".*(/data\?data=own&table=\w+)", page.url)[1]

    upload(page, b" ", "empty.csv")
    shows(page, "The file is empty")
    upload(page, PEOPLE.assign(hired="yes").rename(columns={"hired": "label"}).to_csv(), "one.csv")
    shows(page, "one class")
    page.get_by_role("button", name="Go back to people.csv").click()
    shows(page, "In use: people.csv")

    stranger = visit(address)
    assert "people.csv" not in stranger.content()
    page.get_by_role("button", name="Train on it").click()
    page.wait_for_url(lambda url: "/data" not in url and "data=own" in url)
    settle(page)


def test_an_upload_outlasts_a_reload_and_the_end_of_its_session(visit):
    with serve(env={"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}) as (address, _):
        page = visit("/data", address)
        page.add_init_script(
            "window.WebSocket = class extends WebSocket {"
            "constructor(...a) { super(...a); window.lastSocket = this } }"
        )
        upload(page, PEOPLE.to_csv(index=False))
        shows(page, "In use: people.csv")
        pick(page, "label", "age")
        page.reload()
        shows(page, "In use: people.csv")
        page.context.set_offline(True)
        page.evaluate("lastSocket.close()")
        page.wait_for_timeout(2500)
        page.context.set_offline(False)
        page.get_by_role("button", name="Train on it").click()
        page.wait_for_selector(".player .js-plotly-plot")
        assert page.get_by_role("radio", name="people.csv").is_checked()
        assert "ntk_game" not in page.evaluate("document.cookie")


def test_a_fault_can_be_mended_and_groups_are_optional(visit):
    page = visit("/data")
    sex = PEOPLE["sex"].mask((PEOPLE.index < 9) & (PEOPLE["hired"] == "no"), "X")
    upload(page, PEOPLE.assign(team=sex).drop(columns=["sex", "age"]).to_csv(index=False))
    shows(page, "In use: people.csv")
    pick(page, "label", "hired")
    shows(page, "the constraint is now Recall floor")
    pick(page, "group", "team")
    shows(page, "“X” has no positive rows")
    page.locator(".st-key-control_groups input").press("Backspace")
    page.get_by_text("the constraint is now").wait_for(state="hidden")
    assert "constraint" not in page.url


def test_each_guess_about_a_file_has_a_control(visit):
    page = visit("/data")
    upload(page, PEOPLE.to_csv(index=False, header=False))
    shows(page, "has no header")
    pick(page, "header", "No, there is none")
    shows(page, "300 rows, of which 120 (40.0%) are positive")
    shows(page, "d = 8 features")
    pick(page, "categorical", "column 2")
    shows(page, f"d = {7 + PEOPLE['age'].nunique()} features")

    rows = [list(PEOPLE), *PEOPLE.assign(town=[f"p{n}" for n in range(300)]).to_numpy().tolist()]
    upload(page, workbook(New=rows[:101], Old=rows), "two.xlsx")
    shows(page, "300 rows")
    pick(page, "sheet", "New")
    shows(page, "100 rows, of which 40 ")
    page.get_by_role("button", name="Train on it").click()
    page.wait_for_selector(".player")
    shows(page, "The network does not see “town”")


def test_names_stay_text(visit):
    page, name = visit("/data"), "**a** [b](c) <i>d</i> :red[e] $f$"
    upload(page, PEOPLE.rename(columns={"hired": name}).to_csv(index=False), "_x_.csv")
    shows(page, "In use: _x_.csv")
    assert name in page.get_by_test_id("stMain").inner_text().replace("\u2060", "")
    assert not page.locator('[data-testid="stAlert"] :is(a, strong, i, .katex)').count()


def test_drawing(visit):
    page = visit("/data?source=draw")
    page.get_by_role("button", name="Clear").click()
    shows(page, "Add a positive cluster")
    box = page.locator(".paper").bounding_box()

    def drag(*places):
        for step, (x, y) in enumerate(places):
            page.mouse.move(
                box["x"] + x / 10 * box["width"], box["y"] + (1 - y / 10) * box["height"]
            )
            if not step:
                page.mouse.down()
        page.mouse.up()

    drag((7, 7))
    shows(page, "1 cluster: 100 points, 100 positive")
    page.get_by_text("Negative (hollow)").click()
    settle(page)
    drag((3, 3), (5, 4))
    shows(page, "2 clusters: 200 points, 100 positive")
    drag((3, 3), (2, 6))
    settle(page)
    place = page.locator(".tag").last.get_attribute("aria-label").split(" at ")[1]
    assert list(map(float, place.split(","))) == pytest.approx([2, 6], abs=0.1)
    drag((2, 6), (-1, 6))
    shows(page, "Add a negative cluster")
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Train on this drawing").click()
    page.wait_for_url(lambda url: "/data" not in url and "data=own" in url)
    shows(page, "So the constraint is now Recall floor")

    trained_on = page.url
    page.goto(trained_on.replace("/?", "/data?source=draw&"))
    shows(page, "2 clusters: 200 points")
    box = page.locator(".paper").bounding_box()
    drag((8, 2))
    shows(page, "3 clusters")
    page.get_by_role("link", name="Play").click()
    page.wait_for_url(lambda url: "/data" not in url and "data=own" in url and url != trained_on)


def test_a_large_upload_is_not_spooled_to_disk(monkeypatch):
    import asyncio

    from starlette.datastructures import Headers
    from starlette.formparsers import MultiPartParser

    import ntk_game.ui.frame.server  # noqa: F401

    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n'
        yield bytes(5_000_000) + b"\r\n--b--\r\n"

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("written to disk"))
    parser = MultiPartParser(Headers({"content-type": "multipart/form-data; boundary=b"}), body())
    with ThreadPoolExecutor(1) as thread:  # Playwright may be running a loop in this one
        assert thread.submit(asyncio.run, parser.parse()).result()["f"].size == 5_000_000
