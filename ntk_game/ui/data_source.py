"""Take in a visitor's table. The other pages switch to it only once it can be trained on."""

from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal, Self

import streamlit as st

from ntk_game.data.builtin import built_in_table
from ntk_game.data.contents import Reading
from ntk_game.data.dataset import load_dataset
from ntk_game.data.groups import NO_GROUP
from ntk_game.data.limits import MAX_ROWS
from ntk_game.data.reading import read_table
from ntk_game.data.table import Table
from ntk_game.data.wording import listed
from ntk_game.errors import InputError
from ntk_game.experiment import FILE_SETTINGS, OWN_DATA, TABLE_SETTINGS, Experiment
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.settings import Settings, setting
from ntk_game.ui.page import Page
from ntk_game.ui.upload import Upload
from ntk_game.ui.visitor import visitor

WITHOUT_GROUPS = "recall"
"""The constraint that stands in while a table has no groups to compare."""


class Source(Settings):
    source: Literal["upload", "draw"] = setting(
        "upload", "Source", "Where your data comes from.",
        names={"upload": "Upload a table", "draw": "Draw points"},
    )  # fmt: skip


@dataclass(frozen=True, eq=False)
class Draft:
    """A table with its table settings, and what keeps it from being used, if anything."""

    data: str
    table: Table | None
    """None if the upload has yet to be read with these settings, or cannot be."""
    settings: dict[str, Any] = field(default_factory=dict)
    upload: Upload | None = None
    fault: str = ""

    @property
    def experiment(self) -> Experiment:
        return Experiment(**self.settings)

    def changed(self, **settings: Any) -> Self:
        """With other settings. Those of `FILE_SETTINGS` have the upload read again."""
        table = None if settings.keys() & set(FILE_SETTINGS) else self.table
        return replace(self, table=table, settings=self.settings | settings, fault="")


def open_draft(page: Page) -> Draft:
    """The table that is being mended, or else the one in use."""
    if draft := st.session_state.get("data_draft"):
        return draft
    bench = page.bench
    settings = {name: getattr(bench.experiment, name) for name in TABLE_SETTINGS}
    upload = visitor().upload if bench.experiment.data == OWN_DATA else None
    return Draft(bench.experiment.data, bench.table, settings, upload)


def discard_draft() -> None:
    st.session_state.pop("data_draft", None)


def switch_data(page: Page, data: str) -> None:
    me = visitor()
    if data != OWN_DATA:
        offer(page, Draft(data, built_in_table(data)))
    elif me.table:
        offer(page, Draft(data, me.table, me.table.origin.reading.settings, me.upload))


def offer(page: Page, draft: Draft) -> None:
    """Use the draft on every page. If that cannot be, keep it here and leave the rest alone."""
    try:
        if draft.upload and not draft.table:
            draft = _read(draft, draft.upload)
        _adopt(page, draft)
    except InputError as error:
        st.session_state.data_draft = replace(draft, fault=str(error))
    else:
        discard_draft()


def _read(draft: Draft, upload: Upload) -> Draft:
    """The draft with its table. Choices about columns that are no longer there go too."""
    chosen = draft.experiment
    table = read_table(upload.content, upload.name, Reading.of(chosen))
    lists = chosen.drop, chosen.keep, chosen.categorical, chosen.flips
    named = filter(None, chain([chosen.label, chosen.group], *lists))
    gone = set(named) - {NO_GROUP, *table.frame.columns}
    if not gone:
        return replace(draft, table=table)
    visitor().messages.append(
        f"Read this way, the file has no column {listed(sorted(gone))}, so what its columns mean "
        "was guessed afresh."
    )
    return replace(draft, table=table, settings=table.origin.reading.settings)


def _adopt(page: Page, draft: Draft) -> None:
    me, state = visitor(), st.session_state
    load_dataset(draft.experiment, draft.table)
    # Try the constraint that an earlier table could not meet, then the present one, then any.
    current, (displaced, stand_in) = page.experiment.constraint, state.get("displaced", ("", ""))
    wanted = displaced if current == stand_in else current
    earlier, refusals = me.table, []
    if draft.data == OWN_DATA:
        me.table = draft.table
    for constraint in dict.fromkeys([wanted, Experiment().constraint, WITHOUT_GROUPS]):
        change = {} if constraint == current else {"constraint": constraint}
        try:
            page.apply({"data": draft.data, **draft.settings, **change})
        except InputError as refusal:
            refusals.append(refusal)
        else:
            state.displaced = (wanted, constraint)
            if draft.data == OWN_DATA:
                me.upload = draft.upload
            return
    me.table = earlier
    raise refusals[-1]


def stand_in_note(page: Page) -> str:
    """Says so if the visitor's constraint had to give way to another."""
    wanted, used = st.session_state.get("displaced", ("", ""))
    if wanted == used or page.experiment.constraint != used:
        return ""
    return (
        f"The constraint “{wanted}” needs groups, rows or columns that this table does not "
        f"give it, so the constraint is now {CATALOGUE[used].title}."
    )


def source_switch(page: Page) -> str:
    def changed() -> None:
        page.choose(source=st.session_state.source)

    names = Source.choices("source")
    st.session_state.source = page.options(Source).source
    st.segmented_control(
        "Source", list(names), format_func=names.__getitem__, key="source", required=True,
        on_change=changed, label_visibility="collapsed",
    )  # fmt: skip
    return page.options(Source).source


def uploader(page: Page) -> None:
    def received() -> None:
        if file := st.session_state.upload:
            offer(page, Draft(OWN_DATA, None, upload=Upload(file.name, file.getvalue())))

    st.file_uploader(
        f"CSV, TSV, Excel, Parquet or ARFF, with up to {MAX_ROWS:,} rows. It is kept in memory, "
        "for this tab alone.",
        key="upload",
        on_change=received,
    )
