import pandas as pd
from playwright.sync_api import expect

from tests.browser.harness import PHONE, card, finish, settle, slide


def press(page, control, title):
    page.locator(f".st-key-control_{control}").get_by_text(title, exact=True).click()
    settle(page)


def test_the_lab_opens_on_its_sweep_and_every_view_draws(visit):
    page = visit("/lab")
    expect(page.locator(".st-key-card_lab_squared-error")).to_contain_text("trained −1.5")
    slide(page, "shown_radius", -1)
    press(page, "measure", "Gradient error")
    shown = page.locator(".st-key-card_lab_gradient-error")
    expect(shown).to_contain_text("Gradient error at D = 0.5")
    expect(shown).to_contain_text("8.3 as printed", timeout=30_000)
    assert "shown_radius=0.5" in page.url
    shown.get_by_role("button", name="Export").click()
    page.locator(".st-key-lab_gradient-error_size:visible").get_by_text("Slide").click()
    expect(page.get_by_text("--size=slide")).to_be_visible()
    with page.expect_download() as download:
        page.locator(".st-key-lab_gradient-error_pdf button:visible").click()
    assert b"/MediaBox [ 0 0 960 540 ]" in download.value.path().read_bytes()
    page.keyboard.press("Escape")
    for title, name in {
        "Against radius": "lab_distance",
        "Both at once": "lab_map-trained",
        "Against dimension": "dimensions_slope",
        "Where it ends": "laziness_map",
        "The small print": "premises_assumption-7",
    }.items():
        press(page, "section", title)
        expect(page.locator(f".st-key-card_{name} .js-plotly-plot")).to_be_attached()


def test_the_cells_download_one_row_for_each_seed(visit):
    page = visit("/lab?widths=16,64&radii=1&directions=random&seeds=3")
    page.get_by_text("Every cell").click()
    page.locator(".st-key-card_lab_table_cells").get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.locator(".st-key-lab_table_cells_csv button:visible").click()
    assert pd.read_csv(download.value.path())["seed"].tolist() == [0, 1, 2] * 2


def test_a_sweep_is_refused_then_narrowed_then_stopped_and_resumed(visit):
    page = visit("/lab?widths=100000000&radii=1&steps=3000000&directions=trained,random")
    expect(page.get_by_text("would take about")).to_be_visible()
    page.get_by_text("Change the sweep").click()
    widths = page.locator(".st-key-control_widths input")
    widths.fill("16")
    widths.press("Enter")
    expect(page.get_by_text("Width 16.")).to_be_visible(timeout=60_000)
    page.get_by_role("button", name="Stop").last.click()
    expect(page.get_by_text("of 10 cells done")).to_be_visible(timeout=60_000)
    expect(page.locator('[class*="st-key-sweep_so_far"] .js-plotly-plot')).to_be_attached()
    page.get_by_role("button", name="Go on").click()
    expect(page.get_by_text("Width 16.")).to_be_visible(timeout=60_000)


def test_the_mechanism_draws_on_a_phone_whatever_data_is_carried_over(visit):
    page = visit("/mechanism?data=compas&widths=8,64&steps=100&seeds=1", viewport=PHONE)
    expect(page.get_by_text("these pictures use the orchards")).to_be_visible()
    expect(page.locator(".st-key-card_kinks_kinks-2")).to_contain_text("of 64 gates flipped")
    for title, name in {
        "Tangent kernel": "kernel_drift",
        "Infinite width": "same-game_merging",
    }.items():
        press(page, "section", title)
        expect(page.locator(f".st-key-card_{name} .js-plotly-plot")).to_be_attached(timeout=30_000)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_changed_sweep_takes_the_old_figure_away_at_once(visit):
    page = visit("/lab?section=radius")
    export = page.get_by_role("button", name="Export")
    expect(export.first).to_be_visible()
    page.get_by_text("Change the sweep").click()
    page.locator(".st-key-control_seed input").fill("100")
    page.keyboard.press("Enter")
    expect(
        page.get_by_text("Squared linearization error at m = 16,384, on COMPAS, so far")
    ).to_be_visible(timeout=60_000)
    assert not export.count()
    page.get_by_role("button", name="Stop").last.click()
    expect(page.get_by_text("Stopped, with")).to_be_visible(timeout=60_000)
    assert not export.count()


def test_two_scales_play_side_by_side_from_one_start(visit):
    page = visit("/mechanism?section=turning")
    finish(page)

    def numbers(kind):
        return [card(page, f"{kind}-{side}").locator(".number") for side in (1, 2)]

    turning, lazy = (float(each.inner_text().rstrip("%")) for each in numbers("paths"))
    assert turning > 20 > 1 > lazy
    page.get_by_label("Timeline").fill("0")
    for each in numbers("paths"):
        expect(each).to_have_text("0.0%")
    first, second = numbers("map")
    assert first.inner_text() == second.inner_text()
