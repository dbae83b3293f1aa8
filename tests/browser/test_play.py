import tomllib
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import ntk_game as ntk
from ntk_game.export.rerun import rerun
from ntk_game.resources import ROOT
from tests.browser.harness import PHONE, card, finish, link, press, serve, settle, slide

expect.set_options(timeout=60_000)


def frame(page):
    return int(page.locator(".player").get_attribute("data-frame"))


def play_until(page, least):
    page.wait_for_function(
        f"(f => f >= {least} && f < 200)(document.querySelector('.player').dataset.frame)"
    )


def error_range(page):
    return card(page, "error").locator(".plot").evaluate("plot => plot.layout.yaxis.range")


def outcome(**settings):
    return ntk.study("run", **{"data": "loans"} | settings).report.notes["outcome"]


def test_the_hidden_option_that_frames_depend_on_still_exists():
    from streamlit import config

    assert config.get_option("runner.postScriptGC") is False
    assert (
        tomllib.loads((ROOT / ".streamlit/config.toml").read_text())["server"]["address"]
        == "localhost"
    )


@pytest.mark.parametrize("data", ["loans", "compas"])
def test_it_opens_on_a_finished_run_that_fits_a_projector(visit, data):
    page = visit(f"/?data={data}")
    finish(page)
    expect(page.locator(".player .caption")).to_have_text(outcome(data=data))
    expect(page.locator(".player .js-plotly-plot .scatterlayer")).to_have_count(4)
    assert page.locator(".player .legend .entry").count() <= 8
    assert page.get_by_role("heading", level=1).is_visible()
    box = page.locator(".player").bounding_box()
    assert box["y"] + box["height"] <= 768


def test_play_pause_step_and_zoom(visit):
    page = visit()
    finish(page)
    plot = page.locator('.card[data-name="loss"] .plot')
    box = plot.bounding_box()
    page.mouse.move(box["x"] + 90, box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + 160, box["y"] + 70, steps=4)
    page.mouse.up()
    page.wait_for_timeout(300)
    zoomed = plot.evaluate("plot => plot.layout.xaxis.range")
    assert zoomed[1] < 9000
    page.keyboard.press("Space")
    play_until(page, 20)
    press(page, "Pause")
    page.wait_for_url("**at=*")
    stopped = frame(page)
    assert link(page) == {"at": str(50 * stopped)}
    assert plot.evaluate("plot => plot.layout.xaxis.range") == zoomed
    assert plot.evaluate("plot => plot.data[0].y.length") == stopped + 1
    page.keyboard.press("ArrowRight")
    page.wait_for_url(f"**at={50 * stopped + 50}")
    press(page, "Skip to end")
    finish(page)
    press(page, "New seed")
    page.wait_for_url("**seed=1")
    play_until(page, 3)


def test_a_change_in_mid_run_is_marked_and_replays_from_the_link(visit):
    page = visit("/?at=2000")
    slide(page, "kappa", -1)
    page.wait_for_url("**changes=*")
    assert link(page) == {"changes": "2000:kappa:0.3", "at": "2000"}
    expect(page.locator('.card[data-name="loss"]')).to_contain_text("κ→0.3")
    press(page, "Skip to end")
    finish(page)
    expected = outcome(changes="2000:kappa:0.3")
    expect(page.locator(".player .caption")).to_have_text(expected)
    expect(visit("/?" + urlsplit(page.url).query).locator(".player .caption")).to_have_text(
        expected
    )


def test_a_fresh_start_keeps_the_previous_run_as_a_trace(visit):
    page = visit()
    finish(page)
    before = error_range(page)
    slide(page, "width", -1)
    expect(card(page, "rates").locator(".labels")).to_contain_text("Previous run")
    expect(card(page, "error").locator(".labels")).to_contain_text("Previous bound")
    expect(card(page, "error").locator(".labels")).to_contain_text("Bound 9.4")  # √(10³/√128)
    assert error_range(page) == before
    expect(page.locator(".player .caption")).to_have_text(outcome(width=128))


@pytest.mark.parametrize(
    "query",
    [
        "width=1&radius=0.01&kappa=0&steps=1&batch_size=1&panel=players",
        "width=16384&radius=100&kappa=100&steps=10&eta_theta=10&panel=export",
        "constraint=none&objective=h-mean&show_surrogates=true&show_orbit=true&panel=challenge"
        "&steps=300",
        "algorithm=dual-ascent&steps=300&width=16&constraint=recall,churn",
    ],
)
def test_extreme_settings_draw_without_nan(visit, query):
    page = visit(f"/?{query}")
    finish(page)
    text = page.locator('[data-testid="stMain"]').text_content().lower()
    assert "nan" not in text.replace("finan", "")
    assert not page.locator('[data-testid="stAlertContentError"]').count()


def test_bad_links_get_messages_and_name_no_file(visit):
    page = visit(f"/?kappa=-1&data={ROOT / 'assets/data/compas.csv.gz'}&widht=3&radius=3")
    for message in ("kappa cannot be", "data cannot be", "Did you mean width"):
        expect(page.get_by_text(message)).to_be_visible()
    assert link(page) == {"radius": "3"}
    expect(visit("/?width=65536&steps=10000000").get_by_text("the limit here is")).to_be_visible()


def test_a_refused_setting_leaves_the_run_alone(visit):
    page = visit("/?constraint=g-mean&steps=300")
    finish(page)
    press(page, "More settings")
    expect(page.get_by_role("switch", name="Eliminate ξ")).to_be_disabled()
    page.locator(".st-key-control_seed input").fill("-1")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing was changed")).to_be_visible()
    expect(page.locator(".player .caption")).to_have_text(outcome(constraint="g-mean", steps=300))
    assert link(page) == {"constraint": "g-mean", "steps": "300"}


def test_a_teachers_link_hides_controls_and_has_no_qr_code_that_cannot_work(visit):
    page = visit("/?hide=width,more,seed&projector=true")
    finish(page)
    assert not page.locator(".st-key-control_width").count()
    expect(page.get_by_role("button", name="New seed")).to_be_hidden()
    page.set_viewport_size(PHONE)
    menu = page.get_by_test_id("stExpandSidebarButton").bounding_box()
    assert menu["x"] + menu["width"] <= page.locator(".st-key-share").bounding_box()["x"]
    press(page, "Copy link")
    expect(page.get_by_text("opens only on this computer")).to_be_visible()
    expect(page.get_by_alt_text("A QR code of the link")).to_have_count(0)
    expect(page.get_by_text("?projector=true&hide=width,more,seed")).to_be_visible()


def test_pins_slow_motion_and_the_challenge(visit):
    page = visit("/?panel=compare&kappa=0")
    press(page, "Pin this run")
    page.wait_for_url("**pins=*")
    slide(page, "kappa", 1)
    press(page, "Pin this run")
    expect(page.get_by_text("B: κ = 0.001").first).to_be_visible()
    page.get_by_text("Challenge", exact=True).click()
    expect(page.get_by_text("No score")).to_be_visible()
    page.get_by_text("The players, in slow motion").click()
    press(page, "Next move")
    expect(page.get_by_text("move 2 of 3")).to_be_visible()
    expect(visit("/?panel=challenge").get_by_text("Hand in this link")).to_be_visible()


def test_downloads_rerun_and_a_saved_run_reopens(visit, tmp_path):
    page = visit("/?panel=export&seed=5&steps=500")
    finish(page)
    for button, name in (("PDF", "figure.pdf"), ("Save this run", "run.ntk")):
        with page.expect_download() as download:
            press(page, button)
        download.value.save_as(tmp_path / name)
        assert rerun((tmp_path / name).read_bytes()).matches
    other = visit("/saved")
    other.locator('input[type="file"]').set_input_files(tmp_path / "run.ntk")
    expect(other.locator(".player .caption")).to_have_text(outcome(seed=5, steps=500))


def test_a_dropped_connection_resumes_the_run(visit):
    page = visit("/_stcore/health", wait=lambda page: None)
    page.add_init_script(
        "window.WebSocket = class extends WebSocket {"
        "constructor(...a) { super(...a); window.lastSocket = this } }"
    )
    page.goto(page.url.removesuffix("_stcore/health"))
    finish(page)
    press(page, "New seed")
    play_until(page, 10)
    page.evaluate("lastSocket.close()")
    play_until(page, frame(page) + 25)
    press(page, "Skip to end")
    expect(page.locator(".player .caption")).to_have_text(outcome(seed=1))


def test_the_first_visit_may_be_a_deep_link(visit):
    with serve() as (address, _):
        page = visit("/saved?projector=true", address)
        page.get_by_role("link", name="Play").click()
        finish(page)
        assert link(page) == {"projector": "true"}


def test_a_verdict_says_on_which_rows_and_can_be_repeated_over_splits(visit):
    page = visit("/?data=compas")
    page.get_by_text("Met on the training rows").wait_for()
    assert "95% interval" in page.get_by_test_id("stAlertContentInfo").inner_text()
    assert not page.get_by_test_id("stAlertContentSuccess").count()
    page.get_by_role("button", name="Repeat over ten splits").click()
    page.get_by_text("Over 10 splits the recall gap on test rows runs").wait_for()


def test_a_level_that_the_constraint_does_not_read_is_refused_and_has_no_control(visit):
    page = visit("/?constraint=recall&slack=0.1&target=0.7")
    page.get_by_text("takes its level from target").wait_for()
    assert "slack" not in page.url and "target=0.7" in page.url
    page.get_by_role("button", name="More settings").click()
    expect(page.locator(".st-key-control_target")).to_be_visible()
    assert not page.locator(".st-key-control_slack").count()


def test_charts_load_under_a_path_or_say_that_they_cannot(visit):
    with serve(base_path="/course/ntk") as (address, _):
        page = visit("/", address)
        page.wait_for_selector(".player .js-plotly-plot")
        assert page.locator('script[src*="/course/ntk/plotly.min.js"]').count() == 1
        assert page.locator(".player .waiting").is_hidden()
        page.route("**/plotly.min.js", lambda route: route.abort())
        page.reload()
        page.get_by_text("The charts could not be loaded").wait_for()


def test_one_press_of_back_undoes_one_thing(visit):
    page = visit()
    finish(page)
    slide(page, "kappa", -1)
    page.get_by_role("link", name="Which model ships?").click()
    page.wait_for_url("**/ship?kappa=0.3")
    settle(page)
    page.go_back()
    expect(page.locator(".player .caption")).to_have_text(outcome(kappa=0.3))
    page.go_back()
    expect(page.locator(".player .caption")).to_have_text(outcome())
    assert link(page) == {}


def test_keys_reach_the_player_after_a_click_and_summaries_follow_the_timeline(visit):
    page = visit("/?at=2000&show_distance=true")
    summary = page.locator('.card[data-name="distance"] details p')
    expect(summary).to_contain_text("from where they began")
    then = ntk.study("run", "loans", at=2050).chart("distance").summary
    page.get_by_text("Compare runs").click()
    page.wait_for_url("**panel=compare*")
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**at=2050*")
    expect(summary).to_have_text(then)
    assert link(page)["panel"] == "compare"
