"""A browser tab without a browser: the real pages, with an address bar and a history."""

from urllib.parse import parse_qsl

from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from ntk_game.resources import script
from ntk_game.runner.cache import cache

WIDGETS = ("select_slider", "selectbox", "multiselect", "button_group", "toggle", "number_input")


def _app():
    from ntk_game.ui.frame.menu import show_app

    show_app()


class Tab:
    now = None
    """The tab whose script is running. The fixture in conftest.py asks it what a browser tells."""

    def __init__(self, address="play", browser="one"):
        self.browser, self.by_history, self.history = browser, False, []
        page, _, query = address.partition("?")
        self._load(page, dict(parse_qsl(query)))

    def _load(self, page, link):
        self.app = AppTest.from_function(_app, default_timeout=120)
        self.app._page_hash = calc_hash(page)  # AppTest has no public way to start on a deep link
        self.app.query_params = dict(link)
        self._run()

    def _run(self):
        Tab.now = self
        self.app.run()
        self.by_history = False
        assert not self.app.exception, self.app.exception[0].proto
        if self.history[-1:] != [self.address]:
            self.history.append(self.address)
        return self

    @property
    def visitor(self):
        return self.app.session_state["visitor"]

    @property
    def link(self):
        return dict(self.app.query_params)

    @property
    def address(self):
        return self.visitor.path or "play", self.link

    @property
    def runner(self):
        """What the open page trains on."""
        page = self.visitor.page
        return page._resolved[repr(self.visitor.link)][0]

    def go(self, page, link=()):
        """Click in the menu."""
        self.app.switch_page(str(script(page)))
        self.app.query_params = dict(link)
        return self._run()

    def back(self):
        self.history.pop()
        self.by_history = True
        return self.go(*self.history.pop())

    def reload(self):
        self._load(*self.address)
        return self

    def copy(self, browser=None):
        """The same address in a new tab."""
        other = Tab.__new__(Tab)
        other.browser, other.by_history, other.history = browser or self.browser, False, []
        other._load(*self.address)
        return other

    @property
    def controls(self):
        widgets = (
            widget for kind in (*WIDGETS, "text_input") for widget in getattr(self.app, kind)
        )
        return {w.key.removeprefix("control_"): w for w in widgets if w.key and not w.disabled}

    def set(self, **values):
        for name, value in values.items():
            self.controls[name].set_value(value)
            self._run()
        return self

    def open_more(self):
        self.app.session_state["more"] = True
        return self._run()

    def press(self, label):
        next(button for button in self.app.button if label in plain(button.label)).click()
        return self._run()

    def upload(self, name, content):
        content = content.encode() if isinstance(content, str) else content
        self.app.file_uploader[0].set_value((name, content, "application/octet-stream"))
        return self._run()

    def scrub(self, frame):
        """Pause the player on a frame, as its script would report."""
        self.visitor.playback.report(frame, False, 0)
        return self._run()

    def said(self, *kinds):
        kinds = kinds or ("markdown", "caption", "info", "success", "warning", "error")
        return "\n".join(plain(each.value) for kind in kinds for each in getattr(self.app, kind))

    @property
    def screen(self):
        """The page's own words and the state of its controls. Passing messages are not in it."""
        return self.said("markdown", "caption"), {
            name: widget.value for name, widget in self.controls.items()
        }


def plain(markdown):
    return markdown.replace("\\", "").replace("\u2060", "")


def forget_browsers():
    for browser, _ in list(cache._originals):
        cache.forget(browser)
