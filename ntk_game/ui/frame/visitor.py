"""One tab: its address, and what it remembers so that the menu can lead back."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import streamlit as st

from ntk_game.settings import Settings, setting
from ntk_game.typed_lists import CommaList
from ntk_game.ui.frame import browser
from ntk_game.ui.frame.table_store import TableStore, tables_of

if TYPE_CHECKING:
    from ntk_game.ui.data.source import Draft
    from ntk_game.ui.frame.page import Page
    from ntk_game.ui.player.playback import Playback

Link = dict[str, str]
"""The parameters of an address."""


class View(Settings):
    """How pages look. A teacher's link sets these."""

    projector: bool = setting(False, "Projector mode", "Large type and thick lines.")
    hide: CommaList[str] = setting(
        (), "Controls to hide", "People who open the link will not see these.", max_length=100
    )


@dataclass
class Visitor:
    """What is on screen depends on ``link`` and the browser's tables alone."""

    browser: str
    path: str = ""
    """Of the page that was asked for."""
    link: Link = field(default_factory=dict)
    link_path: str | None = None
    """The page that the link belongs to. None in a new tab."""
    has_acted: bool = False
    """Whether a control has changed the link, which the browser's address has yet to show."""
    carried: Link = field(default_factory=dict)
    """The settings that follow the visitor from page to page."""
    left_at: dict[str, Link] = field(default_factory=dict)
    """Path → the link with which that page was left."""
    roles: dict[str, Link] = field(default_factory=dict)
    """Built-in data set → the table settings with which it was last used."""
    page: "Page | None" = None
    playback: "Playback | None" = None
    """Their place in the run that the open page is playing."""
    draft: "Draft | None" = None
    """A table that is being mended on the data page."""
    messages: list[tuple[Literal["error", "warning", "info"], str]] = field(default_factory=list)
    """What has yet to be said, each with its kind of box."""

    @property
    def tables(self) -> TableStore:
        """Those of this browser, which its tabs share."""
        return tables_of(self.browser)

    @property
    def view(self) -> View:
        """How the link wants pages to look."""
        return View.of(self.link)

    @property
    def player_key(self) -> str:
        """Of the open page's player."""
        return f"player_{self.path}"

    @property
    def player_request(self) -> dict[str, Any] | None:
        """What the player's script has sent, if that is what started this run."""
        return st.session_state.get(self.player_key, {}).get("pull")

    def tell(self, text: str) -> None:
        """Say what became of something that they had set."""
        self.messages.append(("info", text))


def visitor() -> Visitor:
    """The tab whose script is running."""
    if "visitor" not in st.session_state:
        st.session_state.visitor = Visitor(browser.browser_name())
    return st.session_state.visitor
