"""Take in a visitor's table. The other pages switch to it only once it can be trained on."""

from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Literal, Self

import streamlit as st

from ntk_game.data.dataset import load_dataset
from ntk_game.data.limits import MAX_ROWS
from ntk_game.data.read.contents import Reading
from ntk_game.data.read.names import unused
from ntk_game.data.read.reading import read_table
from ntk_game.data.schema.groups import group_names
from ntk_game.data.table import Table
from ntk_game.errors import InputError
from ntk_game.experiment import FILE_SETTINGS, OWN_DATA, TABLE_SETTINGS, Experiment
from ntk_game.resources import script
from ntk_game.settings import Settings, setting
from ntk_game.ui.frame.address import TABLE, GoneError, own_data
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.table_store import KEPT_HOURS, OwnData
from ntk_game.ui.frame.upload import Upload
from ntk_game.ui.frame.visitor import visitor
from ntk_game.wording import listed


class Source(Settings):
    """Which half of the data page is open."""

    source: Literal["upload", "draw"] = setting(
        "upload",
        "Source",
        "Where your data comes from.",
        names={"upload": "Upload a table", "draw": "Draw points"},
    )


@dataclass(frozen=True, eq=False)
class Draft:
    """A table with its table settings, and what keeps it from being used, if anything."""

    data: str
    table: Table | None
    """None if the upload has yet to be read with these settings, or cannot be."""
    settings: dict[str, Any] = field(default_factory=dict)
    upload: Upload | None = None
    earlier: OwnData | None = None
    """The version in the store that this one follows."""
    fault: str = ""

    @property
    def experiment(self) -> Experiment:
        """One that has the draft's table settings."""
        return Experiment(**self.settings)

    def changed(self, **settings: Any) -> Self:
        """With other settings. Those of `FILE_SETTINGS` have the upload read again."""
        table = None if settings.keys() & set(FILE_SETTINGS) else self.table
        return replace(self, table=table, settings=self.settings | settings, fault="")


def open_draft(page: Page) -> Draft:
    """The table that is being mended, or else the one in use."""
    me = visitor()
    if me.draft:
        return me.draft
    try:
        runner = page.runner
    except GoneError as error:
        return Draft(OWN_DATA, None, fault=str(error))
    settings = {name: getattr(runner.experiment, name) for name in TABLE_SETTINGS}
    own = own_data(me.link, me.tables)
    return Draft(runner.experiment.data, runner.table, settings, own.upload if own else None, own)


def discard_draft() -> None:
    """Go back to the table that is in use."""
    visitor().draft = None


def store_table(own: OwnData) -> str:
    """Keep a table for this browser, under a title that no other of its tables has."""
    me = visitor()
    others = [other.title for other in me.tables.latest().values() if other.source != own.source]
    key = me.tables.put(replace(own, title=unused(own.title, others)))
    if gone := me.tables.trim():
        me.tell(f"To make room, the app has let go of {listed(gone)}.")
    return key


def offer(page: Page, draft: Draft) -> None:
    """Use the draft on every page. If that cannot be, keep it here and leave the rest alone."""
    try:
        if draft.upload and not draft.table:
            draft = _read(draft, draft.upload)
        _adopt(page, draft)
    except InputError as error:
        visitor().draft = replace(draft, fault=str(error))
    else:
        discard_draft()


def _read(draft: Draft, upload: Upload) -> Draft:
    """The draft with its table. Choices about columns that are no longer there go too."""
    chosen = draft.experiment
    table = read_table(upload.content, upload.name, Reading.of(chosen))
    visitor().tables.claim(table)
    lists = chosen.drop, chosen.keep, chosen.categorical, chosen.flips
    groups = group_names(chosen.group, table) if chosen.group else []
    named = filter(None, chain([chosen.label, chosen.weight, chosen.split], groups, *lists))
    gone = set(named) - set(table.frame.columns)
    if not gone:
        return replace(draft, table=table)
    visitor().tell(
        f"Read this way, the file has no column {listed(sorted(gone))}, so what its columns mean "
        "was guessed afresh."
    )
    return replace(draft, table=table, settings=table.origin.reading.settings)


def _adopt(page: Page, draft: Draft) -> None:
    assert draft.table
    load_dataset(draft.experiment, draft.table)
    if draft.data != OWN_DATA:
        page.apply({"data": draft.data, **draft.settings})
        return
    own = draft.earlier or OwnData(draft.table, draft.table.story.title, upload=draft.upload)
    own = replace(own, table=draft.table).with_roles(draft.settings)
    page.apply({"data": OWN_DATA, TABLE: store_table(own)})


def train_on_it(page: Page) -> None:
    """Go to Play. Data that was only this page's default now counts as chosen."""
    if "data" not in visitor().link:
        page.choose(data=page.experiment.data)
    st.switch_page(script("play"))


def forget_own_data(page: Page) -> None:
    """Drop this browser's tables and drawing, and every link that names them."""
    me = visitor()
    me.tables.clear()
    me.left_at = {path: link for path, link in me.left_at.items() if TABLE not in link}
    discard_draft()
    if me.link.get("data") == OWN_DATA:
        page.choose(data=page.page_settings.defaults["data"])
    me.tell("Your tables and your drawing are forgotten.")


def source_switch(page: Page) -> str:
    """Draw the choice between uploading and drawing, and give what is chosen."""
    names = Source.choices("source")
    source = page.options(Source).source
    st.segmented_control(
        "Source",
        list(names),
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound("source", source, lambda new: page.choose(source=new)),
    )
    return source


def uploader(page: Page) -> None:
    """A file that is dropped here is read at once, and used if it can be."""

    def received() -> None:
        if file := st.session_state.upload:
            offer(page, Draft(OWN_DATA, None, upload=Upload(file.name, file.getvalue())))

    st.file_uploader(
        f"CSV, TSV, Excel, Parquet or ARFF, with up to {MAX_ROWS:,} rows. It is kept in memory, "
        f"for this browser alone, until {KEPT_HOURS} hours after your last visit.",
        key="upload",
        on_change=received,
    )
