"""A phone, a small projector, and what axe-core asks of both themes."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ntk_game.lessons.course import read_lesson
from ntk_game.resources import ROOT
from ntk_game.settings import as_text
from tests.browser.harness import PHONE, card, finish, link, press, settle

expect.set_options(timeout=60_000)

TOUCH = {"viewport": PHONE, "has_touch": True, "is_mobile": True}
PLAN = re.findall(
    r"\(http://localhost:8501(\S*projector=true)\)", (ROOT / "docs/teaching.md").read_text()
)
CHARTS = '.player .frame, .pickable .frame, [data-testid="stPlotlyChart"]'
DOCK = '[class*="st-key-dock_"]'


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


def scrolled(page):
    return page.get_by_test_id("stMain").evaluate("main => main.scrollTop")


def swipe(page, x, y, right=0, down=0):
    """With a finger, as the browser's own gesture recogniser sees it."""
    session = page.context.new_cdp_session(page)

    def touch(kind, *shares):
        points = [{"x": x + share * right, "y": y + share * down} for share in shares]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(20)

    touch("touchStart", 0)
    for step in range(1, 13):
        touch("touchMove", step / 12)
    touch("touchEnd")
    page.wait_for_timeout(500)
    settle(page)


def on_track(page, setting, share):
    box = page.locator(f'.st-key-control_{setting} [role="group"]').bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


@pytest.mark.parametrize("address", ["/", "/?data=compas"])
def test_a_phone_opens_on_play_a_whole_chart_and_the_sliders(visit, address):
    page = visit(address, **TOUCH)
    finish(page)
    expect(page.get_by_role("button", name="Play", exact=False).last).to_be_in_viewport(ratio=1)
    assert bottom(page.locator(".card").first) <= page.locator(DOCK).bounding_box()["y"]
    assert bottom(page.locator(".st-key-control_kappa")) <= PHONE["height"]


@pytest.mark.slow
def test_a_swipe_changes_nothing_but_a_tap_or_a_sideways_drag_does(visit):
    page = visit("/?steps=300", **TOUCH)
    finish(page)
    for share in (0.2, 0.69):  # on the track, and on the thumb
        swipe(page, *on_track(page, "kappa", share), right=4, down=-200)
    for part in (page.get_by_label("Timeline"), card(page, "boundary"), card(page, "rates")):
        part.evaluate("part => part.scrollIntoView({block: 'center'})")
        before = scrolled(page)
        box = part.bounding_box()
        swipe(page, box["x"] + box["width"] / 3, box["y"] + box["height"] * 0.6, 4, -120)
        assert scrolled(page) > before + 50
    assert link(page) == {"steps": "300"}
    assert card(page, "rates").locator(".plot").evaluate("p => p.layout.xaxis.range") == [0, 300]

    page.touchscreen.tap(*on_track(page, "kappa", 0.02))
    page.wait_for_url("**kappa=0*")
    swipe(page, *on_track(page, "radius", 0.71), right=-40)
    assert float(link(page)["radius"]) < 3


@pytest.mark.slow
def test_a_swipe_neither_zooms_a_still_chart_nor_draws_a_cluster(visit):
    page = visit("/lab", **TOUCH)
    figure = page.locator(".js-plotly-plot").first
    before = figure.evaluate("plot => plot._fullLayout.yaxis.range")
    swipe(page, 200, figure.bounding_box()["y"] + 150, right=10, down=-150)
    assert scrolled(page) > 50
    assert figure.evaluate("plot => plot._fullLayout.yaxis.range") == before

    page = visit("/data?source=draw", **TOUCH)
    count = page.get_by_text("clusters:").inner_text()
    swipe(page, 100, bottom(page.locator(".paper")) - 20, right=5, down=-150)
    assert scrolled(page) > 50
    assert page.get_by_text("clusters:").inner_text() == count
    tag = page.locator(".tag").first
    before = tag.get_attribute("aria-label")
    swipe(page, tag.bounding_box()["x"] + 10, bottom(tag) - 10, down=60)
    expect(tag).not_to_have_attribute("aria-label", before)


@pytest.mark.slow
@pytest.mark.parametrize(
    "address",
    [
        *("/story?step=4", "/lessons?lesson=kappa", "/ship", "/lab", "/mechanism", "/guarantees"),
        *("/poster", "/poster?section=live", "/departures", "/data"),
    ],
)
def test_on_a_phone_each_chart_can_be_seen_whole_beside_the_controls(visit, address):
    page = visit(address, **TOUCH)
    page.locator(".js-plotly-plot").first.wait_for(state="attached")
    header = bottom(page.get_by_test_id("stHeader"))
    for chart in page.locator(CHARTS).all():
        chart.evaluate("chart => chart.scrollIntoView()")
        controls = page.locator(DOCK).bounding_box()
        assert controls["y"] + controls["height"] == pytest.approx(PHONE["height"], abs=1)
        assert header - 1 <= chart.bounding_box()["y"] < bottom(chart) <= controls["y"] + 1
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= PHONE["width"]


@pytest.mark.slow
def test_on_a_phone_an_uploads_fault_and_the_next_lesson_are_in_view(visit):
    page = visit("/data", **TOUCH)
    file = {"name": "empty.csv", "mimeType": "text/csv", "buffer": b"a,b\n"}
    page.locator('input[type="file"]').set_input_files(file)
    fault = page.get_by_test_id("stAlertContentError")
    fault.wait_for()
    assert bottom(fault) < page.locator(DOCK).bounding_box()["y"]

    page = visit("/lessons?lesson=referee&guess=2&value=0.005", **TOUCH)
    press(page, "Next lesson")
    expect(page.get_by_role("heading", name="3. ")).to_be_in_viewport()


@pytest.mark.slow
@pytest.mark.parametrize("address", PLAN)
def test_the_teachers_plan_needs_no_scroll(visit, address):
    assert len(PLAN) >= 8
    page = visit(address)
    assert link(page)["projector"] == "true"

    def assert_in_view(*selectors):
        page.locator(".js-plotly-plot").first.wait_for()
        settle(page)
        assert not page.get_by_test_id("stAlertContentError").count()
        for selector in selectors:
            parts = page.locator(selector).all()
            assert parts and max(map(bottom, parts)) + scrolled(page) <= 768, selector

    if lesson := link(page).get("lesson"):
        assert_in_view(CHARTS, ".st-key-card_prediction", ".st-key-card_control")
        page = visit(f"{address}&guess=1&value={as_text(read_lesson(lesson).control.after)}")
        assert_in_view(CHARTS, '.st-key-card_explanation p:has-text("The idea.")')
    elif link(page).get("panel") == "players":
        for _ in range(3):
            assert_in_view(".st-key-card_panel li", ".player .transport")
            press(page, "Next move")
    elif link(page).get("panel"):
        assert_in_view('[data-testid="stPlotlyChart"]', ".st-key-control_kappa", ".card >> nth=0")
    else:
        assert_in_view(CHARTS, ".st-key-card_departure_surrogates")


@pytest.mark.parametrize(
    ("address", "theme"),
    [
        ("/?steps=300&tried=8&person=5&show_prices=true&show_people=true", "light"),
        ("/?steps=300&tried=8&person=5&show_prices=true&show_people=true", "dark"),
        ("/?steps=300&data=compas", "dark"),
        ("/story?step=3", "light"),
        ("/story?step=7&tried=8", "dark"),
        ("/mechanism?widths=8&steps=100", "light"),
    ],
)
def test_axe_finds_nothing(visit, address, theme):
    page = visit(address, color_scheme=theme, viewport={"width": 1366, "height": 1300})
    page.locator(".drawn .scatterlayer").first.wait_for(state="attached")
    if "mechanism" not in address:
        finish(page)
        page.locator(".term").first.focus()
    found = Axe().run(page, options={}).response
    assert found["passes"]
    assert not [(fault["id"], fault["nodes"][0]["html"]) for fault in found["violations"]]
