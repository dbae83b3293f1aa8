"""What the projector shows so that students can join."""

import streamlit as st

from ntk_game.classroom.room import Room
from ntk_game.ui.frame.reach import reachable_addresses, show_qr_code
from ntk_game.ui.frame.text import plain

UNREACHABLE = (
    "There is no QR code, since no address is known that a phone could reach. Join a network, or, "
    "behind a proxy, open this page by the address that your students use."
)


def show_invitation(room: Room) -> None:
    """The QR code, and the address and code to type instead."""
    addresses = reachable_addresses()
    with st.container(key="invitation"):
        code = st.container()
        st.markdown(f"Room code **{room.code}**")
        address = next(iter(addresses), "")
        if len(addresses) > 1:
            with st.popover("Phones cannot connect?", type="tertiary"):
                address = st.radio(
                    "This computer has several addresses. Try another.",
                    addresses,
                    format_func=lambda each: plain(f"{addresses[each]}: {each}"),
                    key="address",
                )
    with code:
        if address:
            show_qr_code(f"{address}?room={room.code}", "A QR code that joins the room", "stretch")
            st.markdown(plain(address.removeprefix("http://")))
        else:
            st.warning(UNREACHABLE)
