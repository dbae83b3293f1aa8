"""Proxies on loopback, set up with the very text of docs/serving.md."""

import os
import re
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from ntk_game.resources import ROOT
from tests.browser.harness import CAMPUS, finish, free_port, link, press, program, running, slide

TOKEN = "for-this-test"
ROWS = "".join(
    f"{n % 37},{'ab'[n % 2] * 60},{'yes' if n % 37 > 15 else 'no'}\n" for n in range(20_000)
)
"""More than the 1 MB that nginx takes by default."""


def from_the_manual(language):
    manual = (ROOT / "docs" / "serving.md").read_text("utf-8")
    return re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1]


@contextmanager
def nginx(app_port, folder):
    """Yields its port."""
    port = free_port()
    location = from_the_manual("nginx").replace("8501", str(app_port))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    server = f"server {{ listen 127.0.0.1:{port}; {location} }}"
    (folder / "nginx.conf").write_text(
        f"daemon off; pid nginx.pid; events {{}} http {{ access_log off; {scratch} {server} }}"
    )
    command = [program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with running(command, f"http://localhost:{port}/course/_stcore/health"):
        yield port


@contextmanager
def jupyter(folder):
    """Yields its address, which has a path, as on a hub."""
    port = free_port()
    (folder / "config.py").write_text(from_the_manual("py"))
    command = [
        *(sys.executable, "-m", "jupyter_server", f"--config={folder / 'config.py'}"),
        *(f"--port={port}", "--ip=127.0.0.1", "--allow-root", f"--IdentityProvider.token={TOKEN}"),
        *("--ServerApp.base_url=/user/one/", f"--ServerApp.local_hostnames={CAMPUS}"),
        "--log-level=ERROR",
    ]
    environment = {f"JUPYTER_{kind}_DIR": str(folder) for kind in ("CONFIG", "DATA", "RUNTIME")}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with running(command, f"http://127.0.0.1:{port}/user/one/api", env=environment, cwd=folder):
        yield f"http://{CAMPUS}:{port}/user/one"


def use_the_app(open_link):
    """All that a proxy can break: charts, the socket, links, a download, an upload and a reload."""
    page = open_link("/?panel=export")
    home = page.url.partition("?")[0]
    finish(page)
    slide(page, "kappa", -1)
    finish(page)
    expect(page.locator('[data-name="rates"] .scatterlayer .trace').first).to_be_attached()
    with page.expect_download() as download:
        press(page, "Save this run")
    assert download.value.path().read_bytes().startswith(b"PK")
    press(page, "Copy link")
    expect(
        page.get_by_text(re.compile(re.escape(home.rstrip("/")) + r"/?\?kappa="))
    ).to_be_visible()

    page.goto(f"{home}data")
    table = {"name": "a.csv", "mimeType": "text/csv", "buffer": f"years,sex,hired\n{ROWS}".encode()}
    page.locator('input[type="file"]').set_input_files(table)
    page.wait_for_url("**data=own*")
    page.reload()
    expect(page.get_by_text("20,000").first).to_be_visible()
    page.get_by_role("link", name="Lessons").click()
    finish(page)
    assert page.url == f"{home}lessons" and not link(page)
