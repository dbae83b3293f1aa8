"""Pointing at terms, neurons and people, and the dots that widths leave."""

import numpy as np
import pytest
from playwright.sync_api import expect

import ntk_game as ntk
from ntk_game.charts.grid_2d import encode_points
from tests.browser.harness import card, finish, link, press, settle

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)

SMALL = "/?steps=1000&width=8"


def plot(page, name):
    return card(page, name).locator(".plot")


def pixel_of(page, name, x, y):
    """Where a point of a chart is on the screen, by Plotly's own reckoning."""
    return plot(page, name).evaluate(
        """(plot, [x, y]) => {
          const {left, top} = plot.getBoundingClientRect(), {xaxis, yaxis} = plot._fullLayout;
          return [left + xaxis._offset + xaxis.d2p(x), top + yaxis._offset + yaxis.d2p(y)];
        }""",
        [x, y],
    )


def trace(page, name, series):
    return plot(page, name).evaluate(
        """(plot, name) => {
          const {x, y, rows} = plot.data.find(trace => trace.name === name);
          return {x: Array.from(x), y: Array.from(y), rows};
        }""",
        series,
    )


def test_a_term_explains_itself_on_hover_and_focus_until_escape(visit):
    page = visit(SMALL)
    finish(page)
    tip = page.locator("#term-meaning")
    card(page, "error").locator(".note").get_by_text("linear twin").hover()
    expect(tip).to_contain_text("just where it was at the start")
    page.locator(".st-key-headline .term").first.focus()
    expect(tip).to_contain_text("the highest price")
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()


def test_a_click_follows_a_place_or_a_person_and_the_link_keeps_them(visit):
    page = visit(SMALL)
    finish(page)
    page.mouse.click(*pixel_of(page, "boundary", 20, 17))
    page.wait_for_url("**across=*")
    expect(card(page, "followed")).to_contain_text("Income (thousands) 20")
    star = trace(page, "boundary", "★")
    np.testing.assert_allclose([star["x"][0], star["y"][0]], [20, 17], atol=0.3)

    people = trace(page, "boundary", "Locals, repays")
    richest = np.argmax(people["x"])
    page.mouse.click(*pixel_of(page, "boundary", people["x"][richest], people["y"][richest]))
    page.wait_for_url(f"**person={people['rows'][richest]}*")
    assert "across" not in link(page)
    page.reload()
    expect(card(page, "followed")).to_contain_text("Locals; in truth “repays”")
    expect(card(page, "followed").locator(".number")).to_have_text("“repays”")
    press(page, "Let go")
    expect(card(page, "followed")).to_have_count(0)


def test_on_a_table_a_person_is_picked_from_their_scores(visit):
    page = visit(f"{SMALL}&data=compas")
    finish(page)
    assert len(trace(page, "neurons", "Neuron")["x"]) == 8
    press(page, "Each person's scores")
    expect(plot(page, "people")).to_be_in_viewport()
    plot(page, "people").click()
    page.wait_for_url("**person=*")
    expect(card(page, "followed")).to_contain_text("y⁰ =")
    page.get_by_text("Loan applicants").click()
    page.wait_for_url("**data=loans*")
    assert "person" not in link(page)


def test_the_picture_works_by_keyboard(visit):
    page = visit(SMALL)
    finish(page)
    plot(page, "boundary").focus()
    page.keyboard.press("n")
    expect(card(page, "boundary").get_by_role("status")).to_contain_text("Neuron 1 ")
    for key in ("ArrowRight", "ArrowUp"):
        page.keyboard.press(key)
    page.wait_for_url("**across=0.55&up=0.55*")
    expect(card(page, "followed")).to_be_visible()
    expect(plot(page, "boundary")).to_be_focused()
    page.keyboard.press("p")
    page.wait_for_url("**person=*")
    assert "at" not in link(page)


def test_pointing_at_a_crease_shades_the_side_on_which_its_neuron_is_on(visit):
    page = visit("/?steps=100&width=1&seed=3")
    finish(page)
    trained = ntk.train("loans", steps=100, width=1, seed=3)
    x, y = np.meshgrid(np.linspace(25, 80, 200), np.linspace(3, 17, 200))
    rows = encode_points(trained.dataset, x, y)
    sums = rows @ np.asarray(trained.run.model.initial + trained.run.state.theta)[:, 0]
    on, off, crease = (
        (x.flat[i], y.flat[i]) for i in (sums.argmax(), sums.argmin(), abs(sums).argmin())
    )
    assert sums.min() < 0 < sums.max()

    page.mouse.move(*pixel_of(page, "boundary", *crease))
    expect(card(page, "boundary").get_by_role("status")).to_contain_text("Neuron 1 votes")

    def greenness(place):
        red, green, *_ = (
            card(page, "boundary")
            .locator("canvas")
            .evaluate(
                """(canvas, [x, y]) => {
              const {left, top} = canvas.getBoundingClientRect();
              return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
            }""",
                pixel_of(page, "boundary", *place),
            )
        )
        return green - red

    assert greenness(on) > 60 > greenness(off)


def test_each_width_leaves_a_dot_that_the_lab_measures_again(visit):
    page = visit("/?steps=300&width=32&radius=3")
    finish(page)
    press(page, "Try m = 8")
    page.wait_for_url("**tried=32*")
    page.reload()
    finish(page)
    dots = trace(page, "widths", "Measured")
    assert dots["x"] == [8, 32]
    expect(card(page, "error").locator(".number")).to_have_text(f"{dots['y'][0]:.2g}")
    press(page, "Open in the lab")
    page.wait_for_url("**/lab?*")
    settle(page)
    figure = page.locator(".st-key-plot_lab_error .js-plotly-plot")
    in_lab = figure.evaluate(
        "plot => Array.from(plot._fullData.find(trace => trace.name.startsWith('Trained')).y)"
    )
    assert in_lab == pytest.approx(dots["y"], rel=1e-4)


def test_a_click_on_the_kinks_places_the_star(visit):
    page = visit("/mechanism?widths=8,16&steps=100")
    assert not page.locator(".st-key-control_across").count()
    plot(page, "kinks-2").locator(".scatterlayer").wait_for(state="attached")
    page.mouse.click(*pixel_of(page, "kinks-2", 12, 100))
    page.wait_for_url("**across=*")
    settle(page)
    star = trace(page, "kinks-1", "★")
    assert [star["x"][0], star["y"][0]] == pytest.approx([12, 100], rel=0.02)
    expect(page.get_by_text("At the star, m = 16")).to_be_visible()
