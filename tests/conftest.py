import os
import tempfile
from pathlib import Path

import pytest

# Tests leave the user's own cache alone.
os.environ["XDG_CACHE_HOME"] = str(Path(tempfile.gettempdir()) / "ntk-game-tests")

from ntk_game.runtime import configure_jax

configure_jax()

from ntk_game.cli.main import main  # noqa: E402


@pytest.fixture
def cli(capsys):
    """Run a command in this process: ``code, out, err = cli("train", "--json")``."""

    def call(*words):
        capsys.readouterr()
        code = main([str(word) for word in words])
        return code, *capsys.readouterr()

    return call


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
