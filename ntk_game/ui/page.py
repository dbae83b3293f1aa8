"""What a script in pages/ is written with."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ntk_game.analysis.bench import Bench
from ntk_game.analysis.results import cautions
from ntk_game.experiment import OWN_DATA
from ntk_game.export.findings import Findings
from ntk_game.problems.unused import LEVELS, unused_levels, why_unused
from ntk_game.resources import ROOT
from ntk_game.settings import Settings
from ntk_game.studies.study import Study
from ntk_game.ui.choices import Choices
from ntk_game.ui.controls import control
from ntk_game.ui.sharing import share_button
from ntk_game.ui.text import bullets, plain
from ntk_game.ui.visitor import visitor

PROGRESS_AFTER_SECONDS = 0.4
PROJECTOR_CSS = "<style>html { font-size: 20px !important; }</style>"


class Page(Choices):
    def controls(
        self,
        *names: str,
        columns: int | None = None,
        choose: Callable[..., Any] | None = None,
        buttons: bool = False,
    ) -> None:
        """Widgets for these settings, side by side, except those that the link hides.

        With ``buttons``, a choice is a row of buttons instead of a list that drops down.
        """
        shown = [name for name in names if name not in visitor().view.hide]
        per_row = columns or max(len(shown), 1)
        for first in range(0, len(shown), per_row):
            cells = st.columns(per_row, gap="medium") if per_row > 1 else [st.container()]
            for cell, name in zip(cells, shown[first:], strict=False):
                with cell:
                    kind, value = self.owner(name), self.value(name)
                    control(kind, name, value, choose or self.choose, buttons, self._idle(name))

    def _idle(self, name: str) -> str:
        """Why a control would do nothing, if it would."""
        is_idle = name in LEVELS and name in unused_levels(self.experiment)
        return why_unused(self.experiment) if is_idle else ""

    def more_controls(self, *names: str, choose: Callable[..., Any] | None = None) -> None:
        """The same, folded away under More settings."""
        if "more" not in visitor().view.hide:
            with st.expander("More settings"):
                self.controls(*names, columns=4, choose=choose)

    def offer(self, label: str, /, **settings: Any) -> None:
        """A button that applies some settings."""
        st.button(label, on_click=partial(self.choose, **settings))

    @contextmanager
    def working(self) -> Iterator[Bench]:
        """The page's bench, with a progress bar that appears if the work takes a while."""
        bar, began = st.empty(), time.perf_counter()
        drawn = began + PROGRESS_AFTER_SECONDS

        def progress(share: float, text: str) -> None:
            nonlocal drawn
            now = time.perf_counter()
            if now > drawn + 0.1:
                # Drawing is also where Streamlit stops the script when a control moves.
                left = (
                    f" About {(now - began) * (1 / share - 1):,.0f} s left." if share > 0.03 else ""
                )
                bar.progress(min(share, 1.0), plain(f"{text or 'Working'}.{left}"))
                drawn = now

        try:
            yield replace(self.bench, progress=progress)
        finally:
            bar.empty()

    def findings(self, study: type[Study] | Study, **settings: Any) -> Findings:
        """Run a study with these settings changed. A class gets the visitor's options."""
        with self.working() as bench:
            chosen = self.options(study) if isinstance(study, type) else study
            return Findings.compute(chosen, bench.using(**settings))


def _show_cautions(page: Page) -> None:
    """What the results on a visitor's own table rest on, such as a column that was left out."""
    sentences = cautions(page.bench.dataset) if page.experiment.data == OWN_DATA else []
    if not sentences:
        return
    first, *others = sentences
    more = f" And {len(others)} more." if others else ""
    with st.expander(plain(f"{first}{more}"), icon=":material/warning:"):
        st.markdown(bullets(others))
        st.page_link(ROOT / "pages" / "data.py", label="Change how the table is read")


def open_page(
    title: str,
    introduction: str,
    *options: type[Settings],
    defaults: Mapping[str, Any] | None = None,
    pinned: Mapping[str, Any] | None = None,
    shows_results: bool = True,
) -> Page:
    """Read the link, draw the heading, and show any refusal. Every page starts with this."""
    page = Page(options, defaults or {}, pinned or {})
    page.read_link()
    page.write_link()
    me = visitor()
    with st.container(key="frame"):
        share_button(page)
        if me.view.projector:
            st.html(PROJECTOR_CSS)
    # One container, whatever is in it, so that what follows keeps its place and is not redrawn.
    with st.container(key="heading"):
        if title:
            st.title(title, anchor=False)
            st.markdown(introduction)
        while me.messages:
            st.error(plain(me.messages.pop(0)))
        if shows_results:
            _show_cautions(page)
    return page
