"""The widget for a setting, made from its declaration."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args, get_origin

import streamlit as st

from ntk_game.data.builtin import BUILT_IN, built_in_table
from ntk_game.experiment import OWN_DATA
from ntk_game.problems.catalogue import CATALOGUE
from ntk_game.settings import Settings, as_text
from ntk_game.ui.text import plain
from ntk_game.ui.visitor import visitor

AUTOMATIC = "auto"


def _names(kind: type[Settings], name: str) -> dict[Any, str]:
    if name == "data":
        own = visitor().table
        titles = {key: built_in_table(key).story.title for key in BUILT_IN}
        return titles | ({OWN_DATA: own.story.title} if own else {})
    if name == "constraint":
        return {key: entry.title for key, entry in CATALOGUE.items()}
    return kind.choices(name)


def _number(value: Any) -> str:
    return value if value == AUTOMATIC else f"{value:,.10g}"


def control(
    kind: type[Settings],
    name: str,
    value: Any,
    choose: Callable[..., Any],
    buttons: bool = False,
    idle: str = "",
) -> None:
    """Show ``value``. When the visitor changes it, call ``choose(name=new value)``.

    ``idle`` disables the control, and says why.
    """
    field, key = kind.model_fields[name], f"control_{name}"
    types = get_args(field.annotation) or (field.annotation,)
    is_list, names, stops = (
        get_origin(field.annotation) is tuple,
        _names(kind, name),
        kind.stops(name),
    )

    def changed() -> None:
        new = st.session_state[key]
        if name == "constraint":
            new = ",".join(new) or "none"
        choose(**{name: None if new == AUTOMATIC else new})

    common: dict[str, Any] = {
        "label": plain(field.title),
        "help": plain(idle or field.description),
        "disabled": bool(idle),
        "key": key,
        "on_change": changed,
    }
    if name == "section":
        common["label_visibility"] = "collapsed"
    if name == "constraint":
        value, is_list = [item for item in value.split(",") if item != "none"], True
    if names:
        st.session_state[key] = list(value) if is_list else value
        options = list(dict.fromkeys([*names, *(value if is_list else [value])]))
        widget: Any = st.multiselect if is_list else st.selectbox
        labels = {item: names.get(item, str(item)) for item in options}
        if buttons:
            widget, labels = (
                partial(st.pills, required=True),
                {k: plain(v) for k, v in labels.items()},
            )
        widget(options=options, format_func=labels.__getitem__, **common)
    elif is_list or str in types:
        st.session_state[key] = "" if value is None else as_text(value)
        st.text_input(**common)
    elif bool in types:
        st.session_state[key] = value
        st.toggle(**common)
    elif stops:
        # A link may hold a value between two stops; it gets a stop of its own.
        cast = int if int in types else float
        positions = sorted({cast(stop) for stop in stops} | {value} - {None})
        st.session_state[key] = AUTOMATIC if value is None else value
        automatic = [AUTOMATIC] if type(None) in types else []
        st.select_slider(options=[*automatic, *positions], format_func=_number, **common)
    else:
        st.session_state[key] = value
        step, layout = (1, "%d") if int in types else (0.01, "%g")
        optional: dict[str, Any] = {"value": None} if type(None) in types else {}
        st.number_input(step=step, format=layout, placeholder=AUTOMATIC, **optional, **common)
