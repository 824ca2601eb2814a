"""The manual's code runs, with the demo shop standing in for example.com."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import sira
from sira.bench.sites.shop import serve_shop
from sira.journal.store import read_journal
from sira.settings import MODES, Settings
from support.model import FakeModel, click, finish, instruct

ROOT = Path(sira.__file__).parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
RUN_WITH_AWAIT = """
import ast, asyncio, inspect, sys
code = compile(sys.stdin.read(), sys.argv[1], "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
if inspect.iscoroutine(running := eval(code, {"__name__": "__main__"})):
    asyncio.run(running)
"""


PRINTS = {
    "README.md": ["success You have 45 days", "/help/returns"],
    "running.md": ["success You have 45 days", "['click"],
    "safety.md": ["POST ", "/orders", "Name: Ada"],
    "graph.md": ["Tarn Outfitters next: "],
    "browser.md": ["Tarn Outfitters"],
}


READ_OFF = instruct("COMPLETE", "Camping gear.", "Light gear for long walks")


def find_the_policy(request):
    if "45 days" in request.page:
        return finish("You have 45 days.", "You have 45 days")
    return click("Return policy" if "Return policy" in request.page else "Customer care")


def with_code(page):
    return pytest.param(page, id=page.name, marks=[pytest.mark.heavy] * (page.name != "README.md"))


@pytest.mark.parametrize("page", [with_code(page) for page in PAGES if CODE.search(page.read_text())])
def test_the_code_does_what_the_page_says(page, home, tmp_path, monkeypatch):
    with serve_shop() as url, FakeModel(policy=find_the_policy, instructor=READ_OFF) as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        monkeypatch.setenv("OPENAI_API_KEY", "test-key")
        code = "\n".join(CODE.findall(page.read_text())).replace("https://example.com", url.rstrip("/"))
        command = [sys.executable, "-c", RUN_WITH_AWAIT, page.name]
        done = subprocess.run(command, input=code, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [words for words in PRINTS.get(page.name, []) if words not in done.stdout] == [], done.stdout
    endings = [read_journal(folder)[-1] for folder in home.glob("runs/*")]
    assert endings or not re.search(r"agent\.a?(invoke|stream)\(", code)
    assert [each for each in endings if each.type != "finished" or each.result.status != "success"] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_mode_and_setting_is_documented():
    text = (ROOT / "docs" / "settings.md").read_text()
    assert [name for name in [*MODES, *Settings.model_fields] if f"`{name}`" not in text] == []
