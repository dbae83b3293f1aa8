"""The address of the open page, as another device would have to write it."""

from typing import Literal
from urllib.parse import urlsplit

import segno
import streamlit as st

from ntk_game.classroom.network import is_this_computer, network_addresses
from ntk_game.ui.frame.visitor import visitor


def reachable_addresses() -> dict[str, str]:
    """Address → the interface that it is on, the likeliest first. Empty if none can work."""
    own = st.context.url or ""
    parts = urlsplit(own)
    if not is_this_computer(parts.hostname or ""):
        return {own: ""}
    if st.get_option("server.address") not in ("0.0.0.0", "::"):
        return {}
    # A proxy on this computer may have another port and path, so this goes round it.
    pieces = st.get_option("server.baseUrlPath"), visitor().path
    path = "/".join(filter(None, pieces))
    port = st.get_option("server.port")
    return {f"http://{host}:{port}/{path}": name for host, name in network_addresses().items()}


def show_qr_code(address: str, alt: str, width: int | Literal["stretch"]) -> None:
    """Black on white, in either theme."""
    code = segno.make(address, micro=False).png_data_uri(scale=12, border=3)
    st.image(code, width=width, alt=alt)
