"""From a task file to its tasks."""

import re
import zipfile
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import cast, get_args
from urllib.parse import quote

from pydantic import Field

from ...documents.content import RowError
from ...errors import SetupError
from ...files import reading_of
from ...state import Record, Status
from ...tools.secrets import Vault, without_password
from .delimited import read_delimited
from .documents import read_json_lines, read_yaml
from .rows import MAX_BYTES, Row, column_name

_FIELD = re.compile(r"(?<!\{)\{([^{}]+)\}(?!\})")  # {{NAME}} is a secret
_NOT_DATA = {"goal", "url", "expect", "expect_url", "expect_status"}
_OTHER_WORKBOOKS = {".xls", ".xlsb", ".ods", ".numbers"}


class Expected(Record):
    texts: list[str] = []
    url: str = ""
    status: Status = "success"


class Task(Record):
    row: int
    goal: str
    url: str
    data: dict[str, str] = {}  # every data column of the file, empty ones too
    expected: Expected = Expected()
    former: "Task | None" = Field(default=None, exclude=True)  # as its row may have been read before, and run

    def hidden(self, vault: Vault) -> "Task":
        """As it may be shown and stored."""
        expected = {"texts": [*map(vault.redact, self.expected.texts)], "url": hidden_url(self.expected.url, vault)}
        return Task(
            row=self.row,
            goal=vault.redact(self.goal),
            url=hidden_url(self.url, vault),
            data={name: vault.redact(value) for name, value in self.data.items()},
            expected=self.expected.model_copy(update=expected),
        )


def hidden_url(url: str, vault: Vault) -> str:
    return without_password(vault.redact(url))[0]


def read_tasks(
    path: Path,
    *,
    goal: str | None = None,
    url: str | None = None,
    data: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    notice: Callable[[str], None] = lambda text: None,
) -> list[Task]:
    """`goal`, `url` and `data` serve the rows that have none of their own. `{column}` in a goal or URL is filled in."""
    shared = {column_name(name): value for name, value in (data or {}).items()}
    needed = {column_name(name) for name in _FIELD.findall(goal)} - shared.keys() if goal else {"goal"}
    addresses = {"url", "expect_url", *([column_name(field[1])] if (field := _FIELD.fullmatch(url or "")) else [])}

    def tasks_in(text: str | None) -> list[Task]:
        try:
            rows = [row for row in _read_rows(path, text, needed, sheet, addresses) if any(row.cells.values())]
            if not rows:
                raise SetupError("there are no tasks in it.")
            defaults = dict.fromkeys((name for row in rows for name in row.cells), "") | shared
            return [_task(row, defaults, goal or "", url or "") for row in rows]
        except SetupError as error:
            raise SetupError(f"{path}{',' if isinstance(error, RowError) else ':'} {error}") from None

    if _is_workbook(path):
        return tasks_in(None)
    reading = reading_of(path, MAX_BYTES, encoding)
    if reading.is_guessed:
        notice(f"{path} is not in UTF-8, and was read as Windows-1252. If --list shows wrong letters, give --encoding.")
    tasks, former = tasks_in(reading.text), dict[int, Task]()
    if encoding:
        with suppress(SetupError):
            former = {task.row: task for task in tasks_in(reading_of(path, MAX_BYTES).text)}
    return [task.model_copy(update={"former": former.get(task.row)}) for task in tasks] if former else tasks


def _is_workbook(path: Path) -> bool:
    if path.suffix.lower() in _OTHER_WORKBOOKS and path.is_file():
        raise SetupError(f"{path} is a kind of workbook that cannot be read: save it as xlsx or CSV.")
    return path.is_file() and (path.suffix.lower() in {".xlsx", ".xlsm"} or zipfile.is_zipfile(path))


def _read_rows(
    path: Path, text: str | None, needed: Collection[str], sheet: str | None, addresses: Collection[str]
) -> list[Row]:
    if text is None:
        from .workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(path, needed, sheet, addresses)
    if path.suffix.lower() in {".yaml", ".yml"}:
        return read_yaml(text)
    if path.suffix.lower() in {".jsonl", ".ndjson", ".json"} or text.lstrip().startswith('{"'):
        return read_json_lines(text)
    return read_delimited(text, needed)


def _task(row: Row, defaults: dict[str, str], goal: str, url: str) -> Task:
    cells = defaults | {name: value for name, value in row.cells.items() if value}
    if not (cells.get("goal") or goal):
        raise RowError(row.number, "the goal is empty. Fill it in, remove the row, or give a template with --goal.")
    if not (cells.get("url") or url):
        raise RowError(row.number, "there is no url. Add one, or give --url for the rows that have none.")
    status = cells.get("expect_status", "").lower() or "success"
    if status not in get_args(Status):
        raise RowError(row.number, f"expect_status is {status!r}: choose from {', '.join(get_args(Status))}.")

    def fill(column: str, template: str, escape: Callable[[str], str] = str) -> str:
        def value(field: re.Match[str]) -> str:
            name = column_name(field[1])
            if name not in cells and cells.get(column):
                return field[0]  # a cell may have braces of its own
            if not cells.get(name):
                raise RowError(row.number, f"the {column} needs {field[0]}, and this row has no value for it.")
            return cells[name] if field[0] == field.string else escape(cells[name])

        return _FIELD.sub(value, cells.get(column) or template)

    return Task(
        row=row.number,
        goal=fill("goal", goal),
        url=fill("url", url, lambda text: quote(text, safe="/")),
        data={name: value for name, value in cells.items() if name not in _NOT_DATA},
        expected=Expected(
            texts=[line.strip() for line in fill("expect", "").split("\n") if line.strip()],
            url=fill("expect_url", ""),
            status=cast(Status, status),
        ),
        former=_task(Row(row.number, row.former), defaults, goal, url) if row.former else None,
    )
