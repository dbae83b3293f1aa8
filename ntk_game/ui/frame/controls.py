"""The widget for a setting, made from its declaration."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args, get_origin

import streamlit as st

from ntk_game.settings import Settings, as_text
from ntk_game.ui.frame.binding import bound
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
    label: str = "",
    key: str = "",
) -> None:
    """Show ``value``. When the visitor changes it, call ``choose(name=new value)``.

    ``refused`` holds the choices that cannot be made, each with why.
    """
    field = kind.model_fields[name]
    refused = refused or {}
    types = get_args(field.annotation) or (field.annotation,)
    is_list = get_origin(field.annotation) is tuple
    names = kind.choices(name)
    reasons = {names.get(choice, kind.title_of(name)): why for choice, why in refused.items()}

    def changed(new: Any) -> None:
        choose(**{name: None if new == AUTOMATIC else new})

    def showing(shown: Any, stops: Sequence[Any] = ()) -> dict[str, Any]:
        return {
            "label": plain(label or field.title),
            "label_visibility": "collapsed" if name == "section" else "visible",
            "help": plain(field.description) + not_available(reasons),
            **bound(key or f"control_{name}", shown, changed, stops),
        }

    if names:
        allowed = {choice: title for choice, title in names.items() if choice not in refused}
        _choice(allowed, is_list, buttons, showing(list(value) if is_list else value))
    elif is_list or str in types:
        st.text_input(**showing("" if value is None else as_text(value)))
    elif bool in types:
        st.toggle(disabled=bool(refused), **showing(value))
    elif stops := kind.stops(name):
        positions = _positions(stops, types, value)
        shown = AUTOMATIC if value is None else value
        st.select_slider(options=positions, format_func=_number, **showing(shown, positions))
    else:
        _number_box(types, showing(value))


def _choice(titles: dict[Any, str], is_list: bool, buttons: bool, common: dict[str, Any]) -> None:
    options = list(titles)
    if buttons:
        st.pills(
            options=options, format_func=lambda key: plain(titles[key]), required=True, **common
        )
    elif is_list:
        st.multiselect(options=options, format_func=titles.__getitem__, **common)
    else:
        st.selectbox(options=options, format_func=titles.__getitem__, **common)


def _positions(stops: list[float], types: tuple[Any, ...], value: float | None) -> list[Any]:
    """A link may hold a value between two stops; it gets a stop of its own."""
    numbers = {int(stop) if int in types else float(stop) for stop in stops}
    if value is not None:
        numbers.add(value)
    automatic = [AUTOMATIC] if type(None) in types else []
    return [*automatic, *sorted(numbers)]


def _number_box(types: tuple[Any, ...], common: dict[str, Any]) -> None:
    if type(None) in types:
        common["value"] = None  # which lets the box be emptied
    if int in types:
        st.number_input(step=1, format="%d", placeholder=AUTOMATIC, **common)
    else:
        st.number_input(step=0.01, format="%g", placeholder=AUTOMATIC, **common)
