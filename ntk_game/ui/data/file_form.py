"""The controls that say how an uploaded file is read."""

import streamlit as st

from ntk_game.data.read.contents import AUTOMATIC
from ntk_game.experiment import Experiment
from ntk_game.ui.data.source import Draft, offer
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.page import Page
from ntk_game.ui.frame.text import plain
from ntk_game.ui.frame.upload import Upload

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "mac-roman": "Old Mac",
}
_GUESSED = ""
"""No sheet has this name. A select box would take None for "nothing chosen"."""


def show_file_form(page: Page, draft: Draft, upload: Upload) -> None:
    """Folded away, unless the file cannot be read as it is or has sheets to choose from."""
    names, sheets = upload.choices
    if not names:
        return
    options = {
        "sheet": {_GUESSED: "The largest"} | {sheet: sheet for sheet in sheets},
        "header": Experiment.choices("header"),
        "encoding": {_GUESSED: "Guess it"} | ENCODINGS,
        "decimal": {_GUESSED: "Guess it"} | Experiment.choices("decimal"),
    }
    is_needed = not draft.table or len(sheets) > 1 or draft.table.origin.reading != AUTOMATIC
    with st.expander("How the file is read", expanded=is_needed):
        for name in names:
            _control(page, draft, name, options[name])


def _control(page: Page, draft: Draft, name: str, labels: dict[str, str]) -> None:
    def changed(new: str) -> None:
        offer(page, draft.changed(**{name: new or None}))

    field = Experiment.model_fields[name]
    st.selectbox(
        plain(field.title),
        list(labels),
        format_func=labels.__getitem__,
        help=plain(field.description),
        **bound(f"control_{name}", getattr(draft.experiment, name) or _GUESSED, changed),
    )
