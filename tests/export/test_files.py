"""No command loses a file, and a slip in an output is found before the work."""

import os
import signal
import stat
import subprocess
import sys

import pytest

import ntk_game as ntk
from ntk_game.export.files import write_file
from ntk_game.runner.runner import Runner
from tests.data.tables import people

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes or signals")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people().to_csv("data.csv", index=False)
    people().to_csv("rows.csv", index=False)
    ntk.train("data.csv", steps=10).save("run.ntk")
    (tmp_path / "locked.csv").write_text("keep")
    (tmp_path / "locked.csv").chmod(0o444)
    os.link("data.csv", "alias.csv")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train --data data.csv --out ./data.csv", "it is the data"),
        ("train --data data.csv --out alias.csv", "it is the data"),
        ("study run --data data.csv --out data.csv", "it is the data"),
        ("sweep --data data.csv --plot data.csv", "it is the data"),
        ("sweep --out new.csv --plot new.csv", "it is the table"),
        ("predict run.ntk rows.csv --out rows.csv", "it is the rows"),
        ("predict run.ntk rows.csv --out run.ntk", "it is the saved run"),
        ("predict run.ntk rows.csv --out data.csv", "it is the data"),
        ("train --out locked.csv", "read-only"),
        ("train --out=", "is empty"),
        ("sweep --out=", "is empty"),
        ("sweep --plot=", "is empty"),
        ("study run --out=", "is empty"),
        ("predict run.ntk rows.csv --out=", "is empty"),
        ("study run --out new.jpg", ".pdf"),
        ("study run --show nope --out new.pdf", "no such chart"),
        ("study run --show history --out new.pdf", "Tables, as .csv"),
        ("study table-1 --show nope", "no such chart"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(command, cause, folder, cli, monkeypatch):
    before = contents(folder)
    monkeypatch.setattr(Runner, "of", None)
    code, _, message = cli(*command.split())
    assert code == 2 and cause in message
    assert contents(folder) == before


def test_python_does_not_save_over_the_data_either(folder):
    for made in (ntk.train("data.csv", steps=10), ntk.study("table", "data.csv")):
        with pytest.raises(ntk.InputError, match="it is the data"):
            made.save("data.csv")


def test_a_full_disk_leaves_the_earlier_file(folder, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    before = contents(folder)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ntk.InputError, match="No space left"):
        write_file("run.ntk", b"new")
    assert contents(folder) == before


@posix_only
def test_being_terminated_in_mid_save_leaves_the_earlier_file(folder, cli, monkeypatch):
    before = contents(folder)
    monkeypatch.setattr(os, "fsync", lambda descriptor: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit):
        cli("train", "--steps", 10, "--out", "run.ntk")
    assert contents(folder) == before


@posix_only
def test_a_replaced_file_keeps_its_mode_and_its_link(folder):
    (folder / "rows.csv").chmod(0o600)
    (folder / "link.csv").symlink_to("rows.csv")
    write_file("link.csv", b"new")
    assert (folder / "link.csv").is_symlink() and (folder / "rows.csv").read_bytes() == b"new"
    assert stat.S_IMODE((folder / "rows.csv").stat().st_mode) == 0o600


def command(*words, **environment):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    line = [sys.executable, "-m", "ntk_game", *words]
    return subprocess.Popen(line, env=os.environ | environment, **pipes)


def test_output_that_is_redirected_on_windows_keeps_its_letters():
    process = command("train", "--help", PYTHONIOENCODING="cp1252")
    assert "κ" in process.communicate()[0].decode() and process.returncode == 0


def test_a_reader_may_stop_early(folder):
    people(5000).to_csv("rows.csv", index=False)
    with command("predict", "run.ntk", "rows.csv") as process:
        assert process.stdout.readline().startswith(b"prediction")
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


@pytest.mark.slow
def test_a_cut_off_entry_in_the_compile_cache_is_replaced(tmp_path, monkeypatch):
    monkeypatch.delenv("JAX_COMPILATION_CACHE_MAX_SIZE")  # so that the product's own limit is used

    def train():
        words = "train", "--steps=10", "--kappa=1e-45", "--step-sizes=theorem-corrected"
        return command(*words, JAX_COMPILATION_CACHE_DIR=str(tmp_path)).communicate()[1]

    assert train() == b""
    entry = max(tmp_path.rglob("*-cache"), key=lambda path: path.stat().st_size)
    entry.write_bytes(entry.read_bytes()[:100])
    assert train() == b"" and entry.stat().st_size > 100
