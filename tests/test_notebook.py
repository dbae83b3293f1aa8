import shutil

import pytest

from ntk_game.resources import ROOT


@pytest.mark.slow
def test_the_notebook_runs_and_writes_its_figure(tmp_path):
    import nbformat
    from nbclient import NotebookClient

    notebook = nbformat.read(shutil.copy(ROOT / "docs" / "fair-model.ipynb", tmp_path), 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    (*_, shown) = notebook.cells[-1].outputs
    assert "application/vnd.plotly.v1+json" in shown.data
    assert (tmp_path / "bound.pdf").read_bytes().startswith(b"%PDF")
