from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from sira.models.default import DEFAULT_CHAT_MODEL
from support.model import FakeModel, Raw

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
SHOWS = {
    "run.ipynb": ["Standard delivery costs $6", "five years", "paused", "'Name': 'Ada'", "has been placed"],
    "visualise.ipynb": ["image/png", "subgraph planner", "propose → simulate → score → ", "<iframe", "45 days"],
    "embed.ipynb": ["Dear customer: The workshop answers", "Standard delivery costs $6", "The site says: Standard"],
}


def host(request):
    """Calls its tool, then repeats what the tool said."""
    last = request.body["messages"][-1]
    if last["role"] == "tool":
        return f"The site says: {last['content']}"
    function = {"name": "browse", "arguments": '{"goal": "How much does standard delivery cost?"}'}
    message = {"role": "assistant", "tool_calls": [{"id": "call-1", "type": "function", "function": function}]}
    return Raw(body={"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]})


def shown_by(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(output.get("text") or str(output["data"]) for output in outputs)


def test_every_notebook_is_executed():
    elsewhere = {"lavague.ipynb"}  # in tests/chat, with a script for its model
    assert {path.name for path in NOTEBOOKS.glob("*.ipynb")} == SHOWS.keys() | elsewhere


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.name)
def test_the_notebook_ships_with_its_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    keyless = [words for words in SHOWS.get(path.name, ["Next engine"]) if not words.startswith("The site says")]
    assert [words for words in keyless if words not in shown_by(notebook)] == []


@pytest.mark.parametrize("name", SHOWS)
@pytest.mark.heavy
def test_the_notebook_runs_and_shows_what_it_says(name, tmp_path, monkeypatch):
    notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
    with FakeModel(before=host) as model:
        if name == "embed.ipynb":
            for cell in notebook.cells:  # given tools, the default model would want the Responses API
                cell.source = cell.source.replace(DEFAULT_CHAT_MODEL, "gpt-4o")
            monkeypatch.setenv("OPENAI_BASE_URL", model.url)
            monkeypatch.setenv("OPENAI_API_KEY", "test-key")
        NotebookClient(notebook, startup_timeout=200, resources={"metadata": {"path": tmp_path}}).execute()
    shown = shown_by(notebook)
    assert [words for words in SHOWS[name] if words not in shown] == [], shown[:5000]
