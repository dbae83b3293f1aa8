import os
from urllib.parse import urlsplit

import pytest

from tests.browser.harness import CHROMIUM, PROJECTOR, chromium, serve, settle


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        reason = "no chromium on PATH; install it or set CHROMIUM to its path"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(browser):
    with serve() as (address, _):
        yield address


@pytest.fixture
def visit(browser, server):
    """Open a link as a new visitor. The test fails on a script error or an outside request."""
    contexts, faults = [], []

    def note_outside(request):
        if urlsplit(request.url).hostname not in ("localhost", None):
            faults.append(f"request to {request.url}")

    def open_link(link="/", address=server, **context):
        contexts.append(browser.new_context(**{"viewport": PROJECTOR, **context}))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("request", note_outside)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address + link)
        settle(page)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not faults
