"""Which browser a tab belongs to, and whether it came by Back."""

import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.runtime.scriptrunner import get_script_run_ctx

COOKIE = "ntk_game_browser"


class BrowserCookie:
    """Give each browser a random name that no script can read, so that its tables stay its own."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # Only on the page itself: a proxy may cache scripts, and hand them to everyone.
                if headers.get("content-type", "").startswith("text/html"):
                    name = secrets.token_urlsafe(24)
                    headers.append("Set-Cookie", f"{COOKIE}={name}; Path=/; HttpOnly; SameSite=Lax")
                    headers["Cache-Control"] = "no-store"
            await send(message)

        is_new = scope["type"] == "http" and COOKIE not in HTTPConnection(scope).cookies
        await self.app(scope, receive, send_with_cookie if is_new else send)


def browser_name() -> str:
    """Without the cookie, each tab counts as a browser of its own."""
    return st.context.cookies.get(COOKIE) or secrets.token_urlsafe(24)


def came_by_history() -> bool:
    """Whether Back or Forward started this run. Streamlit has no public way to tell."""
    return getattr(get_script_run_ctx(), "is_history_navigation", False)
