"""A visitor wanders at random. Wherever they are, the page works and its address reproduces it."""

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from ntk_game.settings import Settings
from ntk_game.studies.guarantees import comparators
from ntk_game.studies.guarantees import studies as guarantees
from ntk_game.ui.frame import page
from ntk_game.ui.frame.address import PageSettings
from ntk_game.ui.frame.menu import MENU
from tests.data.tables import people
from tests.ui.tab import Tab, forget_browsers

PAGES = [name for section in MENU.values() for name in section if name != "departures"]
CHOICES = {
    "data": ["loans", "screening", "compas"],
    "width": [8, 16],
    "radius": [1, 30],
    "kappa": [0.1, 3],
    "seed": [1],
    "steps": [100, 300],
    "constraint": [["recall"], ["equal-opportunity", "churn"]],
    "slack": [0.05],
    "target": [0.7],
    "panel": ["compare", "players", "challenge"],
    "kl_limit": [0.01],
}
SMALL_RUNS = {"steps": 200, "width": 8, "checkpoints": 10}
SMALL_OPTIONS = {"widths": "8,16", "seeds": 2, "repeats": 1, "radii": "1,2", "game_steps": 1000}


class Visit(RuleBasedStateMachine):
    @initialize(first=st.sampled_from(PAGES))
    def arrive(self, first):
        forget_browsers()
        self.tab = Tab(first)
        self.roles = {}

    @rule(name=st.sampled_from(PAGES))
    def use_the_menu(self, name):
        if name != self.tab.address[0]:
            self.tab.go(name)

    @rule(draws=st.data())
    def turn_a_control(self, draws):
        controls = self.tab.controls
        if names := sorted(controls.keys() & CHOICES.keys()):
            name = draws.draw(st.sampled_from(names))
            value = draws.draw(st.sampled_from(CHOICES[name]))
            if name != "constraint" or "Equal opportunity" in controls[name].options:
                self.tab.set(**{name: value})

    @precondition(lambda self: self.tab.address[0] in ("ship", "poster", "guarantees", "lab"))
    @rule(draws=st.data())
    def open_a_section(self, draws):
        sections = self.tab.visitor.page.page_settings.owner("section").choices("section")
        self.tab.set(section=draws.draw(st.sampled_from(list(sections))))

    @rule(threshold=st.sampled_from([30, 50]))
    def upload_and_choose_roles(self, threshold):
        if self.tab.address[0] != "data":
            self.tab.go("data")
        self.tab.upload(f"{len(self.roles)}.csv", people(200).to_csv(index=False))
        self.tab.set(label="age", threshold=threshold, drop=["town"])
        self.roles[self.tab.link["table"]] = ("age", threshold, ["town"])
        self.tab.press("Train on it")
        assert self.tab.link["table"] in self.roles

    @precondition(lambda self: self.tab.address[0] == "play")
    @rule(frame=st.integers(0, 9), kappa=st.sampled_from([0, 0.3]))
    def fork(self, frame, kappa):
        self.tab.scrub(frame).set(kappa=kappa)

    @precondition(lambda self: len(self.tab.history) > 1)
    @rule()
    def go_back(self):
        earlier = self.tab.history[-2]
        assert self.tab.back().address == earlier

    @rule()
    def reload(self):
        address = self.tab.address
        assert self.tab.reload().address == address

    @invariant()
    def no_page_shows_an_error(self):
        assert not self.tab.said("error")
        assert "own settings" not in " ".join(button.label for button in self.tab.app.button)

    @invariant()
    def a_table_keeps_its_roles(self):
        if chosen := self.roles.get(self.tab.link.get("table")):
            summary = self.tab.runner.dataset.summary
            assert (summary["label"], summary["threshold"], list(summary["left_out"])) == chosen

    @invariant()
    def the_address_reproduces_the_screen(self):
        assert self.tab.copy().screen == self.tab.screen


@pytest.fixture
def small_work(monkeypatch):
    """Every page's defaults are made small. Nothing else about them changes."""
    of = Settings.of.__func__

    def page_settings(options, defaults, pinned, sections):
        return PageSettings(options, {**defaults, **SMALL_RUNS}, pinned, sections)

    monkeypatch.setattr(page, "PageSettings", page_settings)
    monkeypatch.setattr(Settings, "of", classmethod(lambda c, v: of(c, SMALL_OPTIONS | dict(v))))
    monkeypatch.setattr(comparators, "SEARCH_ROUNDS", 2)
    monkeypatch.setitem(guarantees.GRIDS, "steps", (100, 200))
    monkeypatch.setitem(guarantees.GRIDS, "width", (8, 16))


@pytest.mark.slow
@pytest.mark.usefixtures("small_work")
def test_a_random_walk():
    walks = settings(
        max_examples=4,
        stateful_step_count=20,
        deadline=None,
        derandomize=True,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Visit, settings=walks)
