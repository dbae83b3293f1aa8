"""Which browser a tab belongs to, and whether it came by Back."""

import secrets
from collections.abc import Iterator, Mapping

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ntk_game.classroom.network import is_classroom

COOKIE = "ntk_game_browser"
ROOM_COOKIE = "ntk_game_room"
ROOM_COOKIE_SECONDS = 365 * 24 * 3600
"""A phone may close its browser in mid-class, which would end a cookie that has no age."""


class BrowserCookie:
    """Give each browser random names that no script can read: for its tables, and for rooms."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookies(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Only on the page itself: a proxy may cache scripts, and hand them to everyone.
                if headers.get("content-type", "").startswith("text/html"):
                    for cookie in _cookies_to_set(HTTPConnection(scope).cookies):
                        headers.append("Set-Cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Lax")
                        headers["Cache-Control"] = "no-store"
            await send(message)

        await self.app(scope, receive, send_with_cookies)


def _cookies_to_set(sent: Mapping[str, str]) -> Iterator[str]:
    if COOKIE not in sent:
        yield f"{COOKIE}={secrets.token_urlsafe(24)}"
    if is_classroom() and ROOM_COOKIE not in sent:
        yield f"{ROOM_COOKIE}={secrets.token_urlsafe(24)}; Max-Age={ROOM_COOKIE_SECONDS}"


def browser_name() -> str:
    """Without the cookie, each tab counts as a browser of its own."""
    return st.context.cookies.get(COOKIE) or secrets.token_urlsafe(24)


def name_in_rooms() -> str:
    """Empty if the browser keeps no cookie."""
    return st.context.cookies.get(ROOM_COOKIE, "")


def came_by_history() -> bool:
    """Whether Back or Forward started this run. Streamlit has no public way to tell."""
    return getattr(get_script_run_ctx(), "is_history_navigation", False)
