"""Behind jupyter-server-proxy, in both ways that the manual gives."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.harness import settle
from tests.browser.proxies import TOKEN, jupyter, use_the_app

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def hub(browser, tmp_path_factory):
    with jupyter(tmp_path_factory.mktemp("jupyter")) as address:
        yield address


@pytest.mark.parametrize("way", ["from the launcher", "by its port"])
def test_the_whole_app_works(way, visit, hub, server):
    path = "/ntk-game" if way == "from the launcher" else f"/proxy/{urlsplit(server).port}"

    def log_in_and_open(link):
        page = visit(f"/api/status?token={TOKEN}", hub, wait=lambda page: None)
        page.goto(hub + path + link)
        settle(page)
        return page

    use_the_app(log_in_and_open)
