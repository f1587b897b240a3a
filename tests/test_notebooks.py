import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent.parent / "notebooks"
each_notebook = pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*.ipynb")), ids=lambda p: p.stem
)


def pictures(cells):
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return sum("image/png" in output.get("data", {}) for output in outputs)


@each_notebook
def test_it_is_saved_with_its_figures_and_conclusion(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    assert pictures(cells) > 0
    assert "".join(cells[-1]["source"]).startswith("## Conclusion\n\n")


@pytest.mark.extras
@pytest.mark.filterwarnings("default")
@each_notebook
def test_it_runs_at_a_small_size(path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("NOTEBOOK_SIZE", "small")
    notebook = nbformat.read(path, 4)
    saved = pictures(notebook.cells)
    nbclient.execute(notebook, cwd=FOLDER, timeout=600)
    assert pictures(notebook.cells) == saved
