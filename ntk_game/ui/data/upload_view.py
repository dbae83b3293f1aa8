"""The data page for a table: its controls, and how it was read."""

from contextlib import suppress
from functools import partial

import streamlit as st

from ntk_game.data.table import Table
from ntk_game.studies.data.overview import TableOverview
from ntk_game.ui.data.column_form import Form
from ntk_game.ui.data.file_form import show_file_form
from ntk_game.ui.data.rows_form import show_rows_form
from ntk_game.ui.data.source import (
    Draft,
    discard_draft,
    forget_own_data,
    open_draft,
    train_on_it,
    uploader,
)
from ntk_game.ui.frame.address import GoneError
from ntk_game.ui.frame.layout import dock
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.problem_controls import data_control
from ntk_game.ui.frame.show import show_chart, show_table
from ntk_game.ui.frame.text import bullets, plain
from ntk_game.ui.frame.visitor import visitor

PREVIEW_ROWS = 100
DEFAULT_DATA = "loans"


def show_in_use(page: Page) -> None:
    """The table that the other pages train on, and how it was read."""
    result = page.result(TableOverview)
    summary = page.runner.dataset.summary
    with st.container(horizontal=True, vertical_alignment="center"):
        title = page.runner.table.story.title
        size = result.report.notes["size"]
        st.markdown(f"In use: **{plain(title)}**. {plain(size)}", width="stretch")
        if st.button("Train on it", type="primary"):
            train_on_it(page)
    st.caption(plain(f"{page.runner.table.story.text} {result.report.notes['split']}".strip()))
    if warnings := [*summary["warnings"], *page.stand_ins]:
        st.warning(bullets(warnings))
    if remarks := summary["notes"] + summary["guesses"]:
        st.info(bullets(remarks))
    rate = st.column_config.NumberColumn(format="percent")
    show_table(result, "groups", "Groups", column_config={"Base rate": rate})
    show_table(result, "columns", "How each column was read")
    show_chart(result, "base_rates", height=300)


def show_fault(page: Page, draft: Draft) -> None:
    """Why a table cannot be used yet, and the way back to the last one that could."""
    if not visitor().draft:
        st.warning(plain(draft.fault))
        return
    st.error(plain(draft.fault))
    st.markdown("Until this is mended, the other pages keep the data and settings that they had.")
    with suppress(GoneError):
        st.button(f"Go back to {plain(page.runner.table.story.title)}", on_click=discard_draft)
    if draft.table and (notes := draft.table.notes(draft.table.frame)):
        st.info(bullets(notes))


def show_columns(page: Page, draft: Draft, table: Table) -> None:
    """What the columns mean."""
    with st.container(border=True, key="card_form"):
        st.markdown(f"**What the columns of {plain(table.story.title)} mean**")
        Form(page, draft, table).show()


def show_first_rows(table: Table) -> None:
    """As they were read."""
    frame = table.frame
    st.caption(f"The first {min(PREVIEW_ROWS, len(frame))} of {len(frame):,} rows, as read")
    st.dataframe(frame.head(PREVIEW_ROWS), height=280, hide_index=True, placeholder="–")


def switch(page: Page, **data: str) -> None:
    """Use another table, and drop the one that was being mended."""
    discard_draft()
    page.choose(**data)


def show_upload(page: Page) -> None:
    """The controls on the left, and what they lead to on the right."""
    draft = open_draft(page)
    choices, results = st.columns([2, 3], gap="large")
    with choices, dock("table"):
        uploader(page)
        if page.shows("data"):
            data_control(partial(switch, page), visitor().link.get("data", DEFAULT_DATA))
        if draft.upload:
            show_file_form(page, draft, draft.upload)
        if draft.table:
            show_columns(page, draft, draft.table)
            show_rows_form(page, draft, draft.table)
        if visitor().tables.latest():
            st.button("Forget my tables and drawing", on_click=forget_own_data, args=(page,))
    with results:
        if draft.fault:
            show_fault(page, draft)
        else:
            show_in_use(page)
    if draft.table:
        show_first_rows(draft.table)
