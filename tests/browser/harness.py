"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest

# The shell is the same engine without the browser's own windows, and takes a third less time.
CHROMIUM = (
    os.environ.get("CHROMIUM")
    or shutil.which("chromium-headless-shell")
    or shutil.which("chromium")
)
PROJECTOR = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
CAMPUS = "campus.test"
"""Chromium finds it on loopback. Streamlit trusts localhost, which would hide a proxy's faults."""
CLASSROOM = ("--classroom", "--address=localhost")


def program(*names):
    """The first of these that is installed. Without one, a test is skipped, or in CI fails."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    if not (found := next(filter(None, (shutil.which(name, path=path) for name in names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no {names[0]} on PATH")
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running(command, answering_at, **popen):
    """Start a server and wait until it answers. Yields its process, and ends its children too."""
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | popen.pop("env", {})
    process = psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, **popen)
    try:
        for _ in range(1200):
            with suppress(OSError):
                urllib.request.urlopen(answering_at, timeout=5).close()
                break
            assert process.poll() is None, "the server stopped"
            time.sleep(0.05)
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            for each in [process, *process.children(recursive=True)]:
                each.kill()
        process.wait()


@contextmanager
def serve(command=(sys.executable, "-m", "ntk_game"), base_path="", flags=(), **popen):
    """Start the app on a free loopback port. Yields its address and its process."""
    port = free_port()
    address = f"http://localhost:{port}{base_path}"
    words = [*command, "app", f"--port={port}", f"--base-path={base_path}", *flags]
    with running(words, f"{address}/_stcore/health", **popen) as process:
        yield address, process


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", f"--host-resolver-rules=MAP {CAMPUS} 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser
        browser.close()


def settle(page):
    """Wait until the page's script has finished, and fail if it raised."""
    page.wait_for_selector(".st-key-frame", state="attached")
    page.wait_for_timeout(300)
    page.wait_for_selector('[data-testid="stApp"][data-test-script-state="notRunning"]')
    assert not page.locator('[data-testid="stException"]').all_inner_texts()


def shown(page):
    """Wait until a page of the site shows what its link says."""
    page.wait_for_selector('main[aria-busy="false"]')


def slide(page, setting, stops):
    """Move a setting's slider by some stops, with the keyboard."""
    slider = page.locator(f".st-key-control_{setting}").get_by_role("slider")
    slider.focus()
    for _ in range(abs(stops)):
        page.keyboard.press("ArrowRight" if stops > 0 else "ArrowLeft")
    page.wait_for_timeout(300)
    settle(page)


def finish(page):
    """Wait until the player stands at the end of its run, with everything measured."""
    page.wait_for_selector('.player[data-finished="true"]')
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def link(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def card(page, name):
    return page.locator(f'.card[data-name="{name}"]')


@contextmanager
def answers_held(page, wait_until_ready):
    """Reload the page, and keep the server's answers from it until the block ends."""
    sockets = []
    held = []
    holding = False

    def relay(browser):
        server = browser.connect_to_server()
        server.on_message(lambda message: (held.append if holding else browser.send)(message))
        sockets.append(browser)

    page.route_web_socket("**/stream", relay)
    page.reload()
    wait_until_ready(page)
    holding = True
    yield
    holding = False
    for message in held:
        sockets[-1].send(message)
    page.wait_for_timeout(1000)
    settle(page)


def press_and_play_before_the_answer(page, name):
    """Press a button, and ask for frames while the server's answer is still on its way."""
    with answers_held(page, finish):
        press(page, name)
        page.wait_for_timeout(3000)
        page.locator(".player .primary").click()
        page.wait_for_timeout(2000)
