"""What one visitor has chosen. It follows them from page to page, and no one else can see it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import streamlit as st
from cachetools import TTLCache

from ntk_game.settings import CommaList, Settings, setting

if TYPE_CHECKING:
    from ntk_game.data.table import Table
    from ntk_game.ui.playback import Playback
    from ntk_game.ui.upload import Upload

ECHO_SECONDS = 5


class View(Settings):
    """How pages look. A teacher's link sets these."""

    projector: bool = setting(False, "Projector mode", "Large type and thick lines.")
    hide: CommaList[str] = setting(
        (), "Controls to hide", "People who open the link will not see these.", max_length=100
    )


@dataclass
class Visitor:
    settings: dict[str, Any] = field(default_factory=dict)
    """The experiment settings that they chose. Each page has its own defaults for the rest."""
    options: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Page → the options that they chose there."""
    view: View = field(default_factory=View)
    table: "Table | None" = None
    """Their own data. It lives here and nowhere else."""
    upload: "Upload | None" = None
    """The file behind that table, so that it can be read again in another way."""
    playback: "Playback | None" = None
    """Their place in the run that the open page is playing."""
    messages: list[str] = field(default_factory=list)
    """Refusals that have yet to be shown."""
    page: str | None = None
    link: dict[str, str] = field(default_factory=dict)
    """The parameters that the app last wrote into the address bar."""
    _replaced: TTLCache[frozenset[tuple[str, str]], bool] = field(
        default_factory=lambda: TTLCache(50, ECHO_SECONDS)
    )

    def arrive(self, page: str) -> None:
        if page != self.page:
            self.page, self.playback = page, None
            self.replace_link({})

    def replace_link(self, link: dict[str, str]) -> None:
        self._replaced[frozenset(self.link.items())] = True
        self.link = link

    def is_new_link(self, link: dict[str, str]) -> bool:
        """A quick second click arrives with the address from before the first, which is not new."""
        return bool(link) and link != self.link and frozenset(link.items()) not in self._replaced

    @property
    def page_options(self) -> dict[str, Any]:
        return self.options.setdefault(self.page or "", {})

    def forget_settings(self) -> None:
        self.settings = {}
        self.page_options.clear()


def visitor() -> Visitor:
    if "visitor" not in st.session_state:
        st.session_state.visitor = Visitor()
    return st.session_state.visitor
