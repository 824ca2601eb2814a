"""A task's verdict, and the two files that verdicts are written to as they come."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import unquote

from ...files import append_line, whole_lines, write_atomically
from ...formats import check_stored_version
from ...runtime.holding import told
from ...state import Result
from ...tables.saving import without_formulas
from ...tools.secrets import Vault
from .tasks import Expected, Task, hidden_url

FORMAT_VERSION = 2
JSON_FILE, CSV_FILE = "results.jsonl", "results.csv"

_COLUMNS = ("row", "passed", "status", "goal", "answer", "reason", "unmet", "url", "start_url", "structured")
_COSTS = ("steps", "page_loads", "requests", "input_tokens", "output_tokens", "cost", "seconds", "run_id")
_LONGEST_CELL, _CUT = 32_000, f" [cut: see {JSON_FILE}]"


class TaskResult(Result):
    """A run's result with its task."""

    version: int = FORMAT_VERSION
    row: int | None = None  # None once the task has left the file
    goal: str = ""
    start_url: str = ""
    data: dict[str, str] = {}
    passed: bool = False
    unmet: list[str] = []
    seconds: float = 0.0
    dry_run: bool = False  # so its task is still to be done

    def hidden(self, vault: Vault) -> "TaskResult":
        """What came from the sheet, or from an error about it."""
        return self.model_copy(
            update={
                "goal": vault.redact(self.goal),
                "start_url": hidden_url(self.start_url, vault),
                "url": hidden_url(self.url, vault),
                "data": {name: vault.redact(value) for name, value in self.data.items()},
                "reason": vault.redact(self.reason),
                "unmet": [*map(vault.redact, self.unmet)],
            }
        )

    def judged(self, task: Task) -> "TaskResult":
        unmet = _unmet(task.expected, self)
        data = {name: value for name, value in task.data.items() if value}
        about = {"row": task.row, "goal": task.goal, "start_url": task.url, "data": data}
        return self.model_copy(update={**about, "passed": not unmet, "unmet": unmet})


def _unmet(expected: Expected, result: Result) -> list[str]:
    # A run that could not be made shows nothing, even where failure is expected.
    if result.status != expected.status or was_cut_short(result) or result.outcome == "dry_run":
        return [f"{result.status}: {result.reason}"]
    unmet = [f"the answer lacks {text!r}" for text in expected.texts if not _holds(result.answer, text)]
    if unquote(expected.url).casefold() not in unquote(result.url).casefold():
        unmet.append(f"the address {result.url} lacks {expected.url!r}")
    return unmet


def was_cut_short(result: Result) -> bool:
    """By its surroundings, rather than by the task."""
    return result.outcome in ("setup_error", "model_error", "session_lost")


def _holds(answer: str, text: str) -> bool:
    """As whole words and numbers: 5 is not in 15, nor in 5.99. Scripts that use no spaces have no such bounds."""
    answer, text = (" ".join(unicodedata.normalize("NFKC", each).casefold().split()) for each in (answer, text))
    letter = r"[^\W\d\u0e00-\U0010ffff]"
    before = r"(?<!\d)(?<!\d[.,])" if text[0].isdigit() else rf"(?<!{letter})" * bool(re.match(letter, text[0]))
    after = r"(?!\d|,\d|\.\d*[1-9])" if text[-1].isdigit() else rf"(?!{letter})" * bool(re.match(letter, text[-1]))
    return re.search(before + re.escape(text) + after, answer) is not None


def read_results(folder: Path) -> dict[str, TaskResult]:
    """By run id. A line that a crash cut off is left out: its run still has the result."""
    path = folder / JSON_FILE
    results: dict[str, TaskResult] = {}
    for line in whole_lines(path):
        check_stored_version(line, FORMAT_VERSION, path)
        try:
            result = TaskResult.model_validate_json(line)
        except ValueError:
            continue
        results[result.run_id] = result
    return results


class ResultFiles:
    def __init__(self, folder: Path, data_columns: Sequence[str]) -> None:
        self._json, self._csv, self._data_columns = folder / JSON_FILE, folder / CSV_FILE, data_columns

    def replace(self, results: Iterable[TaskResult]) -> None:
        """In the order of the task file."""
        ordered = sorted(results, key=lambda result: (result.row is None, result.row or 0))
        write_atomically(self._json, "".join(f"{_json_line(result)}\n" for result in ordered))
        header = _csv_line([*_COLUMNS, *_COSTS, *(f"data.{name}" for name in self._data_columns), "writes"])
        rows = [self._csv_row(result) for result in ordered if result.row is not None]
        write_atomically(self._csv, "".join(["\ufeff", header, *rows]))  # the mark tells Excel that it is UTF-8

    def add(self, result: TaskResult) -> None:
        append_line(self._json, _json_line(result))
        with self._csv.open("a", encoding="utf-8") as file:
            file.write(self._csv_row(result))

    def _csv_row(self, result: TaskResult) -> str:
        values = result.model_dump() | result.usage.model_dump(exclude={"seconds"})
        values["unmet"] = " | ".join(result.unmet)
        values["structured"] = "" if result.structured is None else json.dumps(result.structured, ensure_ascii=False)
        data = map(result.data.get, self._data_columns)
        return _csv_line([*(values[name] for name in (*_COLUMNS, *_COSTS)), *data, told(result.writes)])


def _json_line(result: TaskResult) -> str:
    return json.dumps(result.model_dump(mode="json"))  # in ASCII, so no reader sees a line end inside it


def _csv_line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_as_cell, values))
    return line.getvalue()


def _as_cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = " ".join(re.sub(r"[\x00-\x1f]", " ", value).split())
    cell = without_formulas(text)
    return cell if len(cell) <= _LONGEST_CELL else f"{cell[: _LONGEST_CELL - len(_CUT)]}{_CUT}"
