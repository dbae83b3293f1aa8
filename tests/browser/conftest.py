import os
from urllib.parse import urlsplit

import pytest

from tests.browser.harness import CAMPUS, CHROMIUM, PROJECTOR, chromium, serve, settle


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
def visit(browser, request):
    """Open a link as a new visitor. The test fails on a script error or an outside request."""
    contexts, faults = [], []

    def note_outside(asked):
        if urlsplit(asked.url).hostname not in ("localhost", CAMPUS, None):
            faults.append(f"request to {asked.url}")

    def open_link(link="/", address=None, wait=settle, **context):
        contexts.append(browser.new_context(**{"viewport": PROJECTOR, **context}))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("request", note_outside)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto((address or request.getfixturevalue("server")) + link)
        wait(page)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not faults
