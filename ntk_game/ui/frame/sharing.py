"""Copy link: the address of what is on screen, its QR code, and the teacher's switches."""

from collections.abc import Collection
from urllib.parse import urlencode

import segno
import streamlit as st

from ntk_game.experiment import OWN_DATA, Experiment
from ntk_game.settings import Settings
from ntk_game.ui.frame.binding import bound
from ntk_game.ui.frame.choices import Choices
from ntk_game.ui.frame.controls import control
from ntk_game.ui.frame.visitor import View, visitor

QR_CHARACTERS = 1000


def current_address() -> str:
    """The whole URL of what is on screen."""
    query = urlencode(visitor().link, safe=",:")
    return (st.context.url or "/") + (f"?{query}" if query else "")


def share_button(choices: Choices, offered: Collection[str]) -> None:
    """``offered`` names the controls that the page has, which are those that a link can hide."""
    popover = st.popover("Copy link", icon=":material/link:", key="share", on_change="rerun")
    if not popover.open:
        return
    me = visitor()
    address = current_address()
    with popover:
        st.code(address, language=None, wrap_lines=True, width=340)
        if len(address) < QR_CHARACTERS:
            code = segno.make(address, micro=False).png_data_uri(scale=8, border=3)
            st.image(code, width=240, alt="A QR code of the link")
        if me.link.get("data") == OWN_DATA:
            st.caption("The link holds none of your data, so it opens only in this browser.")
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
