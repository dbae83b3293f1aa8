"""The static site, from disk and from a plain web server."""

import csv
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ntk_game.cli.main import main
from ntk_game.lessons.story import story
from tests.browser.harness import PHONE, card, finish, link, press, shown

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The folder of a small site."""
    folder = tmp_path_factory.mktemp("host") / "a course"
    grid = "--data=loans", "--widths=201", "--radii=10", "--caps=0,1", "--frames=10"
    assert main(["site", str(folder), *grid, "--lessons=kappa"]) == 0
    return folder


@pytest.fixture
def on_disk(visit, site):
    return lambda link, **context: visit(f"/{link}", site.as_uri(), shown, **context)


def at_the_end(page):
    page.wait_for_selector('.player[data-finished="true"]')


def numbers(page):
    at_the_end(page)
    return page.locator(".card .number, .player .caption").all_text_contents()


def choose(page, control, label):
    page.locator(f'[data-control="{control}"]').get_by_role(
        "button", name=label, exact=True
    ).click()
    shown(page)


def test_the_story_says_what_the_apps_says(on_disk, visit):
    page, app = (
        on_disk("story.html", reduced_motion="reduce"),
        visit("/story", reduced_motion="reduce"),
    )
    for number, step in enumerate(story().steps, 1):
        for each in (page, app):
            if number > 1:
                press(each, "Next")
            expect(each.get_by_role("heading", level=1)).to_have_text(step.title)
        shown(page)
        if outcome := "".join(page.locator(".outcome p").all_text_contents()):
            expect(app.locator(".st-key-outcome")).to_contain_text(outcome)
        expect(app.locator(".card .number, .player .caption")).to_have_text(numbers(page))
    page.get_by_role("link", name="Lessons →").click()
    shown(page)


def test_a_lesson_says_what_the_apps_says(on_disk, visit):
    page = on_disk("lessons.html?lesson=kappa")
    expect(page.get_by_role("button", name="100")).to_be_disabled()
    choose(page, "guess", "Just the same")
    choose(page, "value", "100")
    app = visit(f"/lessons?{page.url.partition('?')[2]}")
    finish(app)
    said = page.locator(".explanation p:not(:empty), .gauges span").all_text_contents()
    assert "You predicted it" in said[0] and len(said) == 8
    for sentence in said:
        expect(app.locator(".stMain")).to_contain_text(sentence)
    assert numbers(page) == numbers(app)


def test_homework_done_on_the_site_gets_full_marks_and_a_copy_does_not(visit, site, cli, tmp_path):
    cli("lessons", "homework", "kappa", "--seeds=1", "--site", site, "--out", tmp_path / "sheets")
    page = visit("/sheets/seed-1.html", tmp_path.as_uri(), wait=lambda page: None)
    page.get_by_role("link").click()
    choose(page, "guess", "Training will blow up")
    answers = []
    for stop, gauge in [("0.1", "gap"), ("0.03", "gap"), ("100", "accuracy")]:
        choose(page, "value", stop)
        answers.append(page.locator(".gauges span", has_text=gauge).locator("strong").inner_text())

    with (tmp_path / "sheets" / "form.csv").open("a", newline="", encoding="utf-8") as form:
        csv.writer(form).writerows([["A", 1, *answers, "Because"], ["B", 2, *answers, "Because"]])
    own, copied = json.loads(cli("lessons", "mark", form.name, "--json")[1])["marks"]
    assert own["marks"] == own["out_of"] == 3 and copied["marks"] < 2


def test_play_replays_and_keeps_everything_in_the_link(on_disk, visit):
    page = on_disk("index.html?kappa=0.5")
    expect(page.get_by_role("alert")).to_contain_text("no run here with kappa = 0.5")
    fair = numbers(page)
    page.get_by_role("slider", name="Multiplier cap").press("ArrowLeft")
    expect(page.locator(".player .caption")).to_contain_text("κ = 0")
    app = visit("/?kappa=0")
    finish(app)
    assert set(numbers(page)) - {""} <= set(numbers(app))
    page.go_back()
    shown(page)
    expect(page.locator(".card .number, .player .caption")).to_have_text(fair)

    press(page, "▶︎ Play")
    page.wait_for_function(
        "(f => f > 1 && f < 10)(document.querySelector('.player').dataset.frame)"
    )
    page.locator(".player input").fill("5")
    page.wait_for_url("**at=5000")
    page.reload()
    expect(page.locator(".counter")).to_have_text("Step 5,000 of 10,000")
    press(page, "Copy link")
    page.get_by_role("checkbox", name="Multiplier cap").check()
    expect(page.locator('[data-control="kappa"]')).to_be_hidden()
    assert link(page) == {"at": "5000", "hide": "kappa"}


def test_under_a_path_the_first_chart_is_light_and_a_lesson_can_be_embedded(visit, site):
    sent = []

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, target):
            sent.append(target.write(source.read()))

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site.parent)) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        address = f"http://localhost:{host.server_port}"
        page = visit("/a%20course/", address, at_the_end)
        assert sum(sent) < 2_500_000
        page.goto(f"{address}/a%20course/lessons.html?lesson=kappa")
        shown(page)
        frame = page.get_by_label("To embed it").input_value()
        (site.parent / "own.html").write_text(f'<meta charset="utf-8">{frame}', "utf-8")
        page.goto(f"{address}/own.html")
        inside = page.frame_locator("iframe")
        expect(card(inside, "rates").locator(".labels")).to_contain_text("Newcomers")
        expect(inside.locator("nav")).to_be_hidden()
        host.shutdown()


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_and_a_phone_does_not_scroll_sideways(on_disk, theme):
    for address in ("play.html", "story.html?step=3", "lessons.html?guess=1&value=100", "lab.html"):
        page = on_disk(address, color_scheme=theme, viewport=PHONE, reduced_motion="reduce")
        page.locator(".scatterlayer .trace").first.wait_for(state="attached")
        faults = Axe().run(page, options={}).response["violations"]
        assert not [(fault["id"], fault["nodes"][0]["html"]) for fault in faults]
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
