import re
import shutil
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from ntk_game.experiment import Experiment
from ntk_game.lessons.course import find_file, read_lesson
from ntk_game.lessons.departures import mathematics
from ntk_game.lessons.seeded_lesson import SeededLesson
from ntk_game.runner.runner import Runner
from ntk_game.settings import as_text
from tests.browser.harness import (
    PHONE,
    finish,
    press_and_play_before_the_answer,
    serve,
    settle,
)

expect.set_options(timeout=90_000)


def explanation(page):
    return page.locator(".st-key-card_explanation")


def errors(page):
    return page.get_by_test_id("stAlertContentError")


def parameters(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def control(page):
    return page.locator(".st-key-card_control")


def stop(page, label):
    return page.locator(".st-key-control_value").get_by_role("radio", name=label, exact=True)


def predict(page, number):
    page.locator(".st-key-control_guess").get_by_test_id("stRadioOption").nth(number - 1).click()
    expect(control(page)).to_contain_text("to open the explanation")


@pytest.mark.parametrize(
    "names", [("unfair", "referee"), ("bound", "reach", "lazy"), ("hide", "coin", "every-way")]
)
def test_a_student_goes_from_one_lesson_to_the_next(visit, names):
    page = visit(f"/lessons?lesson={names[0]}")
    for name in names:
        lesson = read_lesson(name)
        goal = stop(page, lesson.control.positions[as_text(lesson.control.after)])
        expect(page.locator("h1")).to_contain_text(lesson.title)
        expect(control(page)).to_contain_text("Make your prediction first")
        settle(page)
        expect(goal).to_be_disabled()
        predict(page, lesson.prediction.answer)
        goal.click()
        expect(explanation(page)).to_contain_text("You predicted it")
        settle(page)
        expect(page.locator(".js-plotly-plot")).to_have_count(len(lesson.live + lesson.charts))
        expect(errors(page)).to_have_count(0)
        if name != names[-1]:
            page.get_by_role("button", name="Next lesson").click()


def test_the_explanation_has_this_seeds_numbers_and_travels_in_the_link(visit):
    page = visit("/lessons?lesson=kappa&seed=2", viewport=PHONE)
    predict(page, 1)
    stop(page, "0.1").click()
    page.wait_for_url(re.compile("value=0.1"))
    expect(control(page)).to_contain_text("Choose “100”")
    stop(page, "100").click()
    expect(explanation(page)).to_contain_text("You said “Fairer, but less accurate”")
    stop(page, "0").click()
    page.wait_for_url(re.compile("value=0&"))
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    again = visit("/lessons?" + urlsplit(page.url).query)
    seeded = SeededLesson(read_lesson("kappa"), 2, Runner.of(Experiment()))
    for conclusion in seeded.conclusions():
        expect(explanation(again)).to_contain_text(conclusion.text)
    for reading in seeded.gauges(0).values():
        expect(again.locator(".st-key-gauges")).to_contain_text(reading)


def test_lessons_and_the_play_page_leave_each_other_alone(visit):
    page = visit("/?data=screening&constraint=recall&width=16&seed=1")
    chosen = parameters(page)
    page.get_by_role("link", name="Lessons").click()
    seeded = SeededLesson(read_lesson("unfair"), 0, Runner.of(Experiment()))
    expect(page.locator(".st-key-gauges")).to_contain_text(seeded.gauges(16)["Training recall gap"])
    settle(page)
    for seed in (1, 2):
        page.locator(".st-key-player_lessons").get_by_role("button", name="New seed").click()
        page.wait_for_url(re.compile(f"lessons\\?seed={seed}"))
        settle(page)
    page.get_by_role("link", name="Play").click()
    page.wait_for_url(re.compile("constraint=recall"))
    assert parameters(page) == chosen


def test_bad_links_get_messages(visit):
    page = visit("/lessons?lesson=kappa&guess=9&value=7&width=5")
    for words in ("guess cannot be 9", "Choose from 0, 0.03", "its own settings, such as width"):
        expect(errors(page).filter(has_text=words)).to_have_count(1)
    expect(page.locator("h1")).to_contain_text("What does κ buy?")
    expect(errors(visit("/lessons?lesson=kapa"))).to_contain_text("There is no lesson 'kapa'")
    expect(errors(visit("/departures?topic=x"))).to_contain_text("Choose from surrogates")


def test_a_teachers_faulty_file_spoils_only_itself_and_is_mended_without_a_restart(visit, tmp_path):
    shutil.copy(find_file("kappa"), tmp_path)
    text, own = find_file("referee").read_text("utf-8"), tmp_path / "01-own.toml"
    own.write_text(text.replace("answer = 2", "answer = 5"), "utf-8")
    with serve(env={"NTK_GAME_LESSONS": str(tmp_path)}) as (address, _):
        expect(errors(visit("/lessons?lesson=own", address))).to_contain_text(
            "01-own.toml has a fault"
        )
        expect(errors(visit("/lessons?lesson=kappa", address))).to_have_count(0)
        own.write_text(text.replace("after.gap < 0.02", "after.gap > 0.5"), "utf-8")
        card = explanation(visit("/lessons?lesson=own&guess=2&value=0.005", address))
        expect(card).to_contain_text("This seed is an exception")
        expect(card).not_to_contain_text("You predicted it")


def test_every_departure_is_shown_and_the_main_ones_run(visit):
    page, departures = visit("/departures"), mathematics().departures

    def open_part(label):
        page.get_by_role("radio", name=label, exact=True).click()

    for name, departure in departures.items():
        if departure.demonstration:
            open_part(departure.title)
            expect(page.locator(f".st-key-card_departure_{name}")).to_be_visible()
            settle(page)
            expect(page.locator(".js-plotly-plot")).to_have_count(
                len(departure.demonstration.charts)
            )
            assert not errors(page).count() + page.locator(".katex-error").count()
    for label, words in {
        "The smaller ones": "A factor of d",
        "The model and the game": "The bookkeeper",
        "Glossary": "The cap: the highest price",
    }.items():
        open_part(label)
        expect(page.get_by_test_id("stMain")).to_contain_text(words)
        settle(page)
        assert not page.locator(".katex-error").count()


def test_an_arrow_key_after_a_vote_steps_the_player_and_leaves_the_vote(visit):
    page = visit("/lessons?lesson=referee")
    page.wait_for_selector('.player[data-finished="true"]')
    predict(page, 1)
    page.keyboard.press("ArrowLeft")
    page.wait_for_selector('.player[data-frame="199"]')
    assert parameters(page)["guess"] == "1"


def test_a_vote_counts_though_it_leaves_together_with_a_request_for_frames(visit):
    page = visit("/lessons?lesson=referee")
    finish(page)
    page.evaluate(
        """() => {
          document.querySelector('.player [data-action="play"]').click();
          document.querySelector('.st-key-control_guess input').click();
        }"""
    )
    page.wait_for_url("**guess=1*", timeout=12_000)  # before the run ends and redraws the page


def test_a_request_for_frames_from_before_next_lesson_does_not_lead_back(visit):
    page = visit("/lessons?lesson=referee&guess=2&value=0.005")
    press_and_play_before_the_answer(page, "Next lesson")
    expect(page.locator("h1")).to_contain_text("What does κ buy?", timeout=10_000)
