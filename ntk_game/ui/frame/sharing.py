"""Copy link: the address of what is on screen, its QR code, and the teacher's switches."""

from collections.abc import Collection
from urllib.parse import urlencode

import streamlit as st

from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.settings import Settings
from ntk_game.ui.frame.address import without
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.choices import Choices
from ntk_game.ui.frame.controls import control
from ntk_game.ui.frame.reach import reachable_addresses, show_qr_code
from ntk_game.ui.frame.visitor import View, visitor

QR_CHARACTERS = 1000


def current_address(leaving_out: Collection[str] = ()) -> str:
    """The whole URL of what is on screen. It is one that others can reach, if there is any."""
    link = visitor().link
    # A visitor's own table stays with the name by which their browser knows this server.
    others = [] if link.get("data") == OWN_DATA else reachable_addresses()
    page = next(iter(others), st.context.url or "/")
    query = urlencode(without(link, leaving_out), safe=",:")
    return f"{page}?{query}" if query else page


def _show_code() -> None:
    """The QR code, or why there can be none."""
    address = current_address(leaving_out=["projector"])
    if visitor().link.get("data") == OWN_DATA:
        st.caption("The link holds none of your data, so it opens only in this browser.")
    elif not reachable_addresses():
        st.caption(
            "The link opens only on this computer. For a QR code that phones can use, start the "
            "app with `ntk-game app --classroom`.",
            width=340,
        )
    elif len(address) < QR_CHARACTERS:
        show_qr_code(address, "A QR code of the link", 240)


def share_button(choices: Choices, offered: Collection[str]) -> None:
    """``offered`` names the controls that the page has, which are those that a link can hide."""
    popover = st.popover("Copy link", icon=":material/link:", key="share", on_change="rerun")
    if not popover.open:
        return
    me = visitor()
    with popover:
        st.code(current_address(), language=None, wrap_lines=True, width=340)
        _show_code()
        control(View, "projector", me.view.projector, choices.choose)
        kinds: list[type[Settings]] = [Experiment, *choices.page_settings.option_classes]
        titles = {"more": "Everything under More settings"} | {
            name: field.title or name for kind in kinds for name, field in kind.model_fields.items()
        }
        titles = {name: title for name, title in titles.items() if name in offered}
        elsewhere = [name for name in me.view.hide if name not in titles]
        here = [name for name in me.view.hide if name in titles]
        st.multiselect(
            "Controls to hide",
            list(titles),
            format_func=titles.__getitem__,
            width=340,
            **bound("hidden_controls", here, lambda new: choices.choose(hide=elsewhere + new)),
        )
