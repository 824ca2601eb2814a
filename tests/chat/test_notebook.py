from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from support.model import FakeModel, instruct

pytestmark = pytest.mark.heavy

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "lavague.ipynb"


def test_the_walkthrough_runs_with_no_key(monkeypatch, tmp_path):
    steps = [
        instruct("Navigation Engine", f"click {name}") for name in ["Customer care"] * 4 + ["Repairs and warranty"]
    ]
    with FakeModel(instructor=[*steps, instruct("COMPLETE", "Five years.", "for five years")]) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        notebook = NotebookClient(nbformat.read(NOTEBOOK, 4), timeout=240).execute(cwd=tmp_path)
    printed = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))
    assert "success Five years." in printed
    assert "lacks {examples}" in printed
    asked = model.asked("instructor")
    assert all(len(request.images) == 1 for request in asked)
    assert ["tent poles" in request.text for request in asked[:2]] == [False, True]
