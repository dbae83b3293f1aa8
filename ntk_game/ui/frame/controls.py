"""The widget for a setting, made from its declaration."""

from collections.abc import Callable, Mapping
from typing import Any, get_args, get_origin

import streamlit as st

from ntk_game.settings import Settings, as_text
from ntk_game.ui.frame.text import plain

AUTOMATIC = "auto"


def _number(value: Any) -> str:
    return value if value == AUTOMATIC else f"{value:,.10g}"


def not_available(reasons: Mapping[str, str]) -> str:
    """For a control's help: each choice that is left out, with why."""
    return "".join(f"\n\n**Not available: {plain(n)}.** {plain(why)}" for n, why in reasons.items())


def control(
    kind: type[Settings],
    name: str,
    value: Any,
    choose: Callable[..., Any],
    buttons: bool = False,
    refused: Mapping[Any, str] | None = None,
    **looks: str,
) -> None:
    """Show ``value``. When the visitor changes it, call ``choose(name=new value)``.

    ``refused`` holds the choices that cannot be made, each with why. ``looks`` may give the widget
    another ``label`` or ``key``.
    """
    field, refused = kind.model_fields[name], refused or {}
    key = looks.get("key", f"control_{name}")
    types = get_args(field.annotation) or (field.annotation,)
    is_list = get_origin(field.annotation) is tuple
    names = kind.choices(name)

    def changed() -> None:
        new = st.session_state[key]
        choose(**{name: None if new == AUTOMATIC else new})

    reasons = {names.get(choice, str(field.title)): why for choice, why in refused.items()}
    common: dict[str, Any] = {
        "label": plain(looks.get("label", field.title)),
        "help": plain(field.description) + not_available(reasons),
        "key": key,
        "on_change": changed,
    }
    if name == "section":
        common["label_visibility"] = "collapsed"
    if names:
        st.session_state[key] = list(value) if is_list else value
        options = [choice for choice in names if choice not in refused]
        if buttons:
            st.pills(
                options=options, format_func=lambda c: plain(names[c]), required=True, **common
            )
        else:
            widget: Any = st.multiselect if is_list else st.selectbox
            widget(options=options, format_func=names.__getitem__, **common)
    elif is_list or str in types:
        st.session_state[key] = "" if value is None else as_text(value)
        st.text_input(**common)
    elif bool in types:
        st.session_state[key] = value
        st.toggle(disabled=bool(refused), **common)
    elif stops := kind.stops(name):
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
