import pandas as pd
from playwright.sync_api import expect

from tests.browser.harness import PHONE, press, settle, slide


def open_section(page, title):
    page.locator(".st-key-control_section").get_by_text(title).click()
    settle(page)


def click_on(page, point):
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*centre)
    page.wait_for_timeout(200)
    page.mouse.click(*centre)
    settle(page)


def test_clicking_a_point_opens_that_model_and_the_link_keeps_it(visit):
    page = visit("/ship?data=loans&steps=2000&opened=shrunk")
    expect(page.get_by_text("Where its members decide")).to_be_visible()
    points = page.locator(".st-key-plot_checkpoints .scatterlayer .trace").nth(1).locator(".point")
    expect(points).to_have_count(180, timeout=30_000)
    heights = points.evaluate_all("all => all.map(point => point.getBoundingClientRect().y)")
    lowest = heights.index(max(heights))
    click_on(page, points.nth(lowest))
    step = 210 + 10 * lowest
    expect(page.get_by_text(f"Step {step:,}. ")).to_be_visible()
    assert f"opened={step}" in page.url

    second = heights.index(sorted(heights)[-2])
    click_on(page, points.nth(second))
    assert f"opened={210 + 10 * second}" in page.url


def test_more_room_shrinks_the_mixture_to_one_model(visit):
    page = visit("/ship?data=loans&steps=2000&epsilon=0.5")
    slide(page, "epsilon", 1)
    expect(page.get_by_text("The shrunk mixture keeps 1 of")).to_be_visible()
    assert "epsilon=1" in page.url


def test_table_1_offers_the_papers_problem_and_then_quotes_it(visit):
    page = visit("/ship?section=table&data=loans&steps=2000&seeds=2")
    page.get_by_role("button", name="Use the paper's problem").click()
    expect(page.get_by_text("What agrees with the paper")).to_be_visible(timeout=90_000)
    settle(page)
    expect(page.locator(".st-key-card_figure-2_without-xi .js-plotly-plot")).to_be_attached()


def test_the_other_sections_fit_a_phone(visit):
    sections = {
        "/ship?data=loans&steps=300&repeats=1": {
            "Other referees": "referees_orbit-4",
            "The price of randomness": "randomness_map",
            "The price of the constraint": "trade-off_curve",
        },
        "/guarantees?steps=300&seeds=1&values=201": {
            "Promised and measured": "guarantees_feasibility-bounds",
            "Equal opportunity is not covered": "certificate_empty-set",
            "Biased gradients": "mirror-descent_path",
            "A network's regret": "regret-terms_terms",
            "Three regrets": "regrets_lam",
        },
    }
    for link, cards in sections.items():
        page = visit(link, viewport=PHONE)
        for title, card in cards.items():
            open_section(page, title)
            expect(page.locator(f".st-key-card_{card} .js-plotly-plot")).to_be_attached()
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_gap_gets_no_bound_and_a_way_to_one(visit):
    page = visit("/guarantees?section=bounds&constraint=equal-opportunity&seeds=1&values=300")
    expect(page.get_by_text("compare with an empty set")).to_be_visible()
    page.get_by_role("button", name="Use a recall floor").click()
    expect(page.get_by_text("Proposition 4 holds in 1 of")).to_be_visible(timeout=90_000)


def test_a_model_is_saved_opened_again_and_applied(visit):
    page = visit("/ship?data=loans&steps=2000")
    with page.expect_download() as report:
        press(page, "Its one-page report")
    assert "Averaged network: Loan applicants" in report.value.path().read_text("utf-8")
    with page.expect_download() as model:
        press(page, "Save this model")

    page = visit("/saved")
    page.locator('input[type="file"]').set_input_files(model.value.path())
    rows = b"name,Income (thousands),Credit history (years)\n=a,80,18\nb,20,2\n"
    file = {"name": "rows.csv", "mimeType": "text/csv", "buffer": rows}
    page.locator('.st-key-new_rows input[type="file"]').set_input_files(file)
    with page.expect_download() as decisions:
        press(page, "Download the decisions")
    found = pd.read_csv(decisions.value.path())
    assert found[["name", "outcome"]].to_numpy().tolist() == [["'=a", "repays"], ["b", "defaults"]]
