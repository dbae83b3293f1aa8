"""Tie a widget to a value, though the browser and the server may each be a step behind."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from cachetools import TTLCache

from ntk_game.ui.frame.visitor import visitor

ECHO_SECONDS = 10


def bound(
    key: str, value: Any, changed: Callable[[Any], object], stops: Sequence[Any] = ()
) -> dict[str, Any]:
    """The arguments that make a widget show ``value``, and tell ``changed`` of a new one.

    The player's requests carry every widget's value, and may have left the browser before the
    latest one arrived. So a value that was only just replaced does not count if it comes with one.
    Any late request may also carry a widget that has left the page. Streamlit takes its value for
    a new one, though nobody touched it.

    A slider gives its ``stops``. While they stay the same, a value that the visitor has just
    chosen is not sent back to them, where it would undo the keys that they have pressed since.
    """
    state = st.session_state
    replaced = state.setdefault("replaced", TTLCache(100, ECHO_SECONDS))
    if key in state and state[key] != value:
        replaced[key, repr(state[key])] = True
    moved_among = state.pop(f"{key}_moved", None)
    is_their_own = stops and moved_among == stops and state.get(key) == value
    if not is_their_own:
        state[key] = value
    latest = value

    def on_change() -> None:
        nonlocal latest
        if state[key] == latest:
            return
        if visitor().player_request and (key, repr(state[key])) in replaced:
            state[key] = value
            return
        replaced[key, repr(value)] = True
        state[f"{key}_moved"] = stops
        latest = state[key]
        changed(latest)

    return {"key": key, "on_change": on_change}
