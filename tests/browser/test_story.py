import pytest
from playwright.sync_api import expect

from ntk_game.lessons.story import story
from tests.browser.harness import (
    card,
    finish,
    link,
    press,
    press_and_play_before_the_answer,
    settle,
    slide,
)

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


def test_it_can_be_read_from_play_to_the_lab_by_keyboard_with_one_picture_throughout(visit):
    page = visit(reduced_motion="reduce")
    page.get_by_role("link", name="three-minute story").press("Enter")
    page.wait_for_url("**/story")
    outcome = page.locator(".st-key-outcome")
    expect(outcome).to_contain_text("Is anything wrong?")
    finish(page)
    picture = card(page, "boundary").element_handle()
    turns = {
        3: ("start_price", 14, "Too much!"),
        4: ("kappa", -3, "stuck at the cap"),
        5: ("radius", -4, "cannot learn"),
        6: ("width", 1, "With 32 neurons"),
    }
    for number, step in enumerate(story().steps[1:], 2):
        page.get_by_role("button", name="Next").press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text(step.title)
        settle(page)
        if number in turns:
            setting, stops, finding = turns[number]
            for _ in range(abs(stops)):
                slide(page, setting, 1 if stops > 0 else -1)
            expect(outcome).to_contain_text(finding)
        expect(page.locator(".player .primary")).to_contain_text("Play")  # nothing moves unasked
    finish(page)
    assert picture.evaluate("card => card.isConnected")
    dots = card(page, "widths").locator(".plot").evaluate("plot => Array.from(plot.data[0].x)")
    assert dots == [8, 32, 512]
    page.get_by_role("link", name="Make your figure").press("Enter")
    page.wait_for_url("**/lab?*")
    assert link(page)["widths"] == "8,32,512"


def test_a_step_plays_by_itself_and_back_returns_to_the_one_before(visit):
    page = visit("/story")
    page.wait_for_function(
        "(f => f > 0 && f < 100)(document.querySelector('.player').dataset.frame)"
    )
    press(page, "Next")
    expect(card(page, "recalls").locator(".labels")).to_contain_text("%")
    finish(page)
    for recall in card(page, "recalls").locator(".labels > span").all_inner_texts():
        expect(page.locator(".st-key-outcome")).to_contain_text(recall)
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text(story().steps[0].title)


def test_the_last_steps_slider_does_not_move_the_next_ones(visit):
    page = visit("/story?step=4", reduced_motion="reduce")
    press_and_play_before_the_answer(page, "Next")
    assert link(page) == {"step": "5"}
