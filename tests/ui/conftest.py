import sys

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager

from ntk_game.ui.frame import browser
from ntk_game.ui.player import player
from tests.ui.tab import Tab, forget_browsers


@pytest.fixture(autouse=True)
def without_a_browser(monkeypatch):
    monkeypatch.setattr(browser, "browser_name", lambda: Tab.now.browser)
    monkeypatch.setattr(browser, "came_by_history", lambda: Tab.now.by_history)
    # No script asks for more frames, so a page computes them all at once, and draws none.
    monkeypatch.setattr(player, "OPENING_SECONDS", 100)
    monkeypatch.setattr(player, "ANSWER_SECONDS", 100)
    monkeypatch.setattr(player, "_component", lambda **_: None)
    # Streamlit puts each script in its place, which a process that is spawned later would run.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    # Each new tab would search every installed package for components, and we use none of those.
    monkeypatch.setattr(
        BidiComponentManager, "discover_and_register_components", lambda *_, **__: None
    )
    forget_browsers()
