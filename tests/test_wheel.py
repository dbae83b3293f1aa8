"""The built wheel holds all that the command line and the app need, away from a checkout."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from ntk_game.resources import ROOT

OPEN_EVERY_PAGE = """
from streamlit.testing.v1 import AppTest
import ntk_game
from ntk_game.resources import ROOT, script
from ntk_game.ui.frame.menu import MENU

app = AppTest.from_string("from ntk_game.ui.frame.menu import show_app; show_app()")
app.run(timeout=120)
for section in MENU.values():
    for page in section:
        app.switch_page(str(script(page))).run(timeout=120)
        assert not app.exception, (page, app.exception)
assert (ROOT / "app.py").is_file() and (ROOT / ".streamlit" / "config.toml").is_file()
print(ROOT)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs Python in an empty folder, with the unpacked wheel first on its path."""
    folder, elsewhere = tmp_path_factory.mktemp("wheel"), tmp_path_factory.mktemp("elsewhere")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = folder.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder)

    def python(*words):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        done = subprocess.run(
            [sys.executable, *words], cwd=elsewhere, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    python.folder = folder
    return python


@pytest.mark.slow
def test_its_commands_find_their_data_and_lessons(installed):
    trained = json.loads(installed("-m", "ntk_game", "train", "--steps=100", "--json"))
    assert trained["data"]["rows"] == 6172
    assert str(installed.folder) in installed("-m", "ntk_game", "lessons")
    (entry_points,) = installed.folder.glob("*.dist-info/entry_points.txt")
    assert "ntk-game = ntk_game.cli.main:main" in entry_points.read_text()


@pytest.mark.slow
def test_every_page_opens(installed):
    assert installed("-c", OPEN_EVERY_PAGE).strip() == str(installed.folder / "ntk_game" / "bundle")
