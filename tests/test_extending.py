"""The examples of docs/extending.md, applied to a copy of the project as a reader would."""

import re
import shutil
import subprocess
import sys

import pytest

from ntk_game.resources import ROOT

EXAMPLE = re.compile(r"^```py\n# ([\w/.]+)(?:, in (\w+))?\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.mark.slow
def test_one_file_and_one_line_add_each_kind_of_part(tmp_path):
    for folder in ("ntk_game", "pages", "assets", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)

    examples = EXAMPLE.findall((ROOT / "docs" / "extending.md").read_text("utf-8"))
    assert [table for _, table, _ in examples] == ["", "MODELS", "", "REFEREES", "", "ALGORITHMS"]
    for name, table, code in examples:
        path = tmp_path / name
        if table:
            start = f"{table} = {{\n"
            code = path.read_text("utf-8").replace(start, start + code)
        path.write_text(code, "utf-8")

    command = [sys.executable, "-m", "pytest", "-q", "tests/ui/with_added_parts.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
