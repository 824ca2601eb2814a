"""Questions on a real static site. A hit is an answer that rests on a page that answers the question."""

from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ...errors import SetupError
from ...state import Record
from ..sites.serve import serve
from ..suite import Attempt, Grade, Page, Stage, Suite, Task, Trial
from .reading import choose_split

_QUESTIONS = Path(__file__).parent.parent / "questions"
# Where Debian's packages put each site.
_SITES = {
    "python": Path("/usr/share/doc/python3.11-doc/html"),
    "git": Path("/usr/share/doc/git-doc"),
    "django": Path("/usr/share/doc/python-django-doc/html"),
}


class Question(Record):
    id: str
    goal: str
    pages: list[str]


def load(data: Path | None, split: str | None) -> Suite:
    split = choose_split("docs", split, list(_SITES))
    folder = data or _SITES[split]
    if not (folder / "index.html").is_file():
        package = _SITES[split].parts[4]
        raise SetupError(
            f"{folder} has no index.html: install Debian's {package}, or name its HTML folder with --data."
        )
    lines = (_QUESTIONS / f"{split}.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [Question.model_validate_json(line) for line in lines]
    if not any((folder / page).is_file() for question in questions for page in question.pages):
        raise SetupError(f"{folder} has none of the pages that answer the {split} questions: check --split.")
    return Suite(tasks=[Task(question.id, partial(_stage, folder, question)) for question in questions])


@contextmanager
def _stage(folder: Path, question: Question, stage: Stage) -> Generator[Trial]:
    with serve(folder, stage.port) as origin:
        yield Trial(goal=question.goal, url=f"{origin}/index.html", grade=partial(_grade, question))


def _grade(question: Question, attempt: Attempt, _: Page) -> Grade:
    path = unquote(urlsplit(attempt.url).path)
    page = (f"{path}index.html" if path.endswith("/") else path).lstrip("/")
    return Grade(success=attempt.outcome == "answered" and page in question.pages, why=f"ended on {page or 'no page'}")
