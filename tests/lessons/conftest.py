import re

import pytest

from ntk_game.resources import ROOT


@pytest.fixture
def own_lesson(tmp_path, monkeypatch):
    """Add the guide's example to the lessons, after some (old, new) replacements."""
    guide = (ROOT / "docs" / "teaching.md").read_text("utf-8")
    monkeypatch.setenv("NTK_GAME_LESSONS", str(tmp_path))

    def write(*edits):
        text = re.search(r"```toml\n(.*?)```", guide, re.DOTALL)[1]
        for old, new in edits:
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "50-slack.toml").write_text(text, "utf-8")
        return tmp_path / "50-slack.toml"

    return write
