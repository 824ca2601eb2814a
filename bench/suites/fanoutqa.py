"""FanOutQA: questions that need facts from many Wikipedia pages, scored by the strings that an answer contains."""

import re
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pydantic import JsonValue, TypeAdapter

from ...errors import SetupError
from ...state import Record
from ..suite import Grade, Stage, Suite, Task, Trial
from .reading import choose_split, read_json

# A word with its inner dots, commas and apostrophes, a possessive ending, or any other single sign.
_TOKEN = re.compile(r"['’]s\b|\w+(?:(?:[.,:]|['’](?!s\b))\w+)*|\S")


class Question(Record):
    id: str
    question: str
    answer: JsonValue


def load(data: Path | None, split: str | None) -> Suite:
    choose_split("fanoutqa", split, ["dev"])
    if data is None:
        raise SetupError("fanoutqa needs --data with the dev set's JSON file.")
    normalise("")  # a missing extra must show before any request is paid for
    tasks = [Task(question.id, partial(_stage, question)) for question in read_questions(data)]
    return Suite(tasks=tasks, live=True, scores=["loose"])


def read_questions(path: Path) -> list[Question]:
    return read_json(path, TypeAdapter(list[Question]), "FanOutQA's dev set, which has answers")


def grade_answer(gold: JsonValue, answer: str) -> Grade:
    """Success is strict accuracy: every target is found. The loose score is the share that is found."""
    text, wanted = normalise(answer), targets(gold)
    missing = [target for target in wanted if not re.search(rf"\b{re.escape(normalise(target))}\b", text)]
    why = f"missing: {'; '.join(missing)}" if missing else ""
    return Grade(success=not missing, why=why, scores={"loose": 1 - len(missing) / max(1, len(wanted))})


def targets(gold: JsonValue) -> list[str]:
    if isinstance(gold, dict):
        return [target for key, value in gold.items() for target in (key, *targets(value))]
    if isinstance(gold, list):
        return [target for item in gold for target in targets(item)]
    return [("yes" if gold else "no") if isinstance(gold, bool) else str(gold)]


def normalise(text: str) -> str:
    """FanOutQA's steps in its order, with a pattern and simplemma's dictionary in place of spaCy's model.

    The ends are trimmed too, or "Apple Inc." would not be found at the end of an answer.
    """
    try:
        import ftfy
        import simplemma
    except ImportError:
        raise SetupError("FanOutQA's scorer is not installed: pip install 'sira-graph[bench]'.") from None
    text = re.sub(r"(?<=\d),(?=\d)", "", ftfy.fix_text(text.lower()))
    lemmas = " ".join(simplemma.lemmatize(t, lang="en").lower() if t.isalpha() else t for t in _TOKEN.findall(text))
    return " ".join(re.sub(r"[,.?!:;]", "", lemmas).split())


@contextmanager
def _stage(question: Question, _: Stage) -> Generator[Trial]:
    yield Trial(
        goal=question.question,
        url=None,
        allowed_domains=None,
        grade=lambda attempt, _: grade_answer(question.answer, attempt.answer if attempt.outcome == "answered" else ""),
    )
