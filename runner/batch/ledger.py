"""Which run belongs to which task. A task is known by what it says, not by where it stands in the file."""

import secrets
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from pathlib import Path

from ...errors import SetupError
from ...files import write_atomically
from ...formats import loaded
from ...state import Record
from ...tools.secrets import Vault
from .tasks import Task, hidden_url

FORMAT_VERSION = 2
_FILE = "batch.json"


class _Entry(Record):
    goal: str
    url: str
    data: dict[str, str]

    def hidden(self, vault: Vault) -> "_Entry":
        data = {name: vault.redact(value) for name, value in self.data.items()}
        return _Entry(goal=vault.redact(self.goal), url=hidden_url(self.url, vault), data=data)


class _Stored(Record):
    version: int = FORMAT_VERSION
    runs: dict[str, _Entry] = {}
    secrets: list[str] = []  # the names of those whose values the sheet holds


class Ledger:
    def __init__(self, folder: Path, vault: Vault | None = None) -> None:
        self._vault = vault or Vault()
        self._path = folder / _FILE
        text = self._path.read_bytes() if self._path.exists() else "{}"
        stored = loaded(_Stored, text, self._path, "choose another folder with --out")
        if missing := sorted(set(stored.secrets) - set(self._vault.names)):  # its rows would pass for new ones
            raise SetupError(
                f"This batch's rows held the secret {missing[0]}: give --secret {missing[0]} again, or another --out."
            )
        self._runs = {run_id: entry.hidden(self._vault) for run_id, entry in stored.runs.items()}  # format 1 hid none
        self._secrets = set(stored.secrets)

    def match(self, tasks: Sequence[Task]) -> list[str]:
        """A run id for each task: the one that it had before, else a new one. Identical rows get one each."""
        free, found = dict(self._runs), dict[int, str]()
        columns = frozenset(tasks[0].data)
        earlier = {frozenset(entry.data) for entry in free.values()}
        # A column that was added or removed since does not make every row a new task.
        shared = {each & columns for each in earlier if each < columns or each > columns}
        for compared in [None, *sorted(shared, key=len, reverse=True)]:
            queues: defaultdict[object, deque[str]] = defaultdict(deque)
            for run_id, entry in free.items():
                if compared is None or (entry.data.keys() != columns and columns.intersection(entry.data) == compared):
                    queues[_key(entry, compared)].append(run_id)
            # Nor does a better reading of its cells.
            for index, task in [
                *enumerate(tasks),
                *((at, each.former) for at, each in enumerate(tasks) if each.former),
            ]:
                if index not in found and (queue := queues.get(_key(task.hidden(self._vault), compared))):
                    found[index] = queue.popleft()
                    del free[found[index]]
        return [found.get(index) or new_id() for index in range(len(tasks))]

    def save(self, runs: dict[str, Task], *, dropped: Collection[str]) -> None:
        """Before any of them starts. Rows that left the file stay known, since they may come back."""
        absent = {run_id: entry for run_id, entry in self._runs.items() if run_id not in runs and run_id not in dropped}
        present = {run_id: _Entry(goal=task.goal, url=task.url, data=task.data) for run_id, task in runs.items()}
        hidden = {run_id: entry.hidden(self._vault) for run_id, entry in present.items()}
        before, after = (_Stored(runs=entries).model_dump_json() for entries in (present, hidden))
        held = {name for name in self._vault.names if after.count(f"{{{{{name}}}}}") > before.count(f"{{{{{name}}}}}")}
        write_atomically(
            self._path, _Stored(runs=hidden | absent, secrets=sorted(self._secrets | held)).model_dump_json()
        )


def new_id() -> str:
    return f"batch-{secrets.token_hex(8)}"


def _key(task: Task | _Entry, columns: frozenset[str] | None) -> object:
    data = frozenset(pair for pair in task.data.items() if pair[1] and (columns is None or pair[0] in columns))
    return task.goal, task.url, data
