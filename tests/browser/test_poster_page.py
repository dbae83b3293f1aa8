from playwright.sync_api import expect

from tests.browser.harness import PHONE, settle, slide

QUICK = "width=8&steps=300"


def open_section(page, title):
    page.locator(".st-key-control_section").get_by_text(title).click()
    settle(page)


def test_it_opens_on_the_toy_and_the_price_picks_a_model(visit):
    page = visit("/poster")
    card = page.locator(".st-key-card_duality_sets")
    expect(card).to_contain_text("φ = 0.25, which meets the constraint, and φ = 0.5, which breaks")
    slide(page, "price", 1)
    expect(card).to_contain_text("It touches φ = 1, which breaks")
    assert "price=0" in page.url


def test_every_section_on_a_network_draws_and_prints_no_gamma(visit):
    page = visit(f"/poster?{QUICK}&widths=2,8&seeds=2&game_steps=1000", viewport=PHONE)
    for title, card in {
        "Last, random or best": "last-iterate_residual",
        "Flip one row": "flip_flip",
        "Wider networks": "richness_violation",
        "Against the game": "game-or-dual_accuracy",
    }.items():
        open_section(page, title)
        expect(page.locator(f".st-key-card_{card} .js-plotly-plot")).to_be_attached()
        assert "Γ" not in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_limit_and_the_flipped_columns_go_into_the_link(visit):
    page = visit(f"/poster?section=flip&{QUICK}")
    expect(page.get_by_text("uses those proxies")).to_be_visible()
    slide(page, "kl_limit", 1)
    assert "slack=0.003" in page.url
    page.locator(".st-key-flip_columns input").press("Backspace")
    page.wait_for_url("**flips=sex*")


def test_the_live_run_shows_prices_and_infeasible_rounds(visit):
    page = visit(f"/poster?section=live&{QUICK}")
    for title in (
        "Is the largest KL on target?",
        "What does the referee charge?",
        "Infeasible iterates",
    ):
        expect(page.get_by_text(title, exact=True).first).to_be_visible(timeout=60_000)


def test_a_curved_constraint_gets_a_message(visit):
    page = visit(f"/poster?section=last&{QUICK}&constraint=g-mean")
    expect(page.get_by_text("linear in their rates")).to_be_visible()
