"""From a journal to the script's text. Whatever came from a page or a model enters it only through `repr`."""

import ast
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from ...errors import SetupError
from ...journal.events import Acted, Finished, Observed, Started
from ...journal.store import find_run, read_journal
from ...state import Result, Step
from ...tools.browser.acting import formats, markup
from ...tools.browser.acting.addresses import absolute_url
from ...tools.secrets import URL_PASSWORD, origin_of, without_password
from ...world.procedures import shapes
from ...world.procedures import values as valuing
from ...world.procedures.learning import Learned, learn
from ...world.procedures.values import Value, listed
from ..addresses import concealed
from ..job import Job
from ..run import stored_job
from .lines import step_lines, worth_repeating
from .saves import late_saves

_OWN = ("controls.py", "saving.py", "locating.py", "player.py")
_SHARED = (formats, markup, shapes, valuing)
_CARRIED = [*(Path(each.__file__ or "") for each in _SHARED), *map(Path(__file__).with_name, _OWN)]
_HEADER = '''"""A task that sira solved, as a Playwright script. It needs no model and no sira.

    pip install playwright
    python THIS_FILE [--yes] [--data NAME=VALUE] [--headed] [--help]

It stops before each step marked `irreversible`, unless you agree at the terminal or pass --yes.
Exit codes: 0 done; 1 failed; 2 bad set-up; 3 stopped for want of consent.
"""
'''


def export(run: str | Path | Result) -> str:
    """The text of a Playwright script that repeats a solved run, given by its id, its folder or its `Result`."""
    folder = find_run(run.run_dir if isinstance(run, Result) else run)
    events = read_journal(folder)
    if not events or not isinstance(task := events[0], Started) or not isinstance(end := events[-1], Finished):
        raise SetupError(f"Only a solved run can be exported, and {folder.name} has not ended.")
    if end.result.status != "success":
        raise SetupError(f"Only a solved run can be exported, and {folder.name} ended as {end.result.status}.")
    job, _ = concealed(stored_job(folder) or Job(goal=task.goal))  # an earlier release stored its addresses whole
    start = _start_of(job, next(event.url for event in events if isinstance(event, Observed)), task.secrets)
    if not start.startswith(("http:", "https:", "file:", "about:")):
        raise SetupError(f"Only a run in a browser can be exported, and {folder.name} began at {start}.")
    if "{{" in origin_of(start):
        raise SetupError("This run cannot be exported: the host that it began at is a secret.")
    steps = [event.record for event in events if isinstance(event, Acted)]
    quotes = [each.quote for each in end.result.evidence if not each.url.startswith("tool:")]
    kept = worth_repeating(steps, [each.url for each in end.result.evidence])
    learned = learn(task.goal, task.data, list(kept.values()))
    values = _values_of(learned, job)
    body = [*step_lines(start, learned, list(kept), late_saves(events)), "", 'site.step("Check the outcome")']
    body += [f"site.expect({quote!r})" for quote in quotes]
    imports, player = _player_parts()
    used = [name for name in [*task.secrets, URL_PASSWORD] if _is_in(name, [*body, repr(values)])]
    secrets = {name: _origins(name, steps, start, job) for name in used}
    return "\n".join(
        [
            _HEADER,
            imports,
            f"\nGOAL = {task.goal!r}",
            "# Each is read from the environment variable of its name, and may be typed only at these origins.",
            f"SECRETS = {secrets!r}",
            "# Change one with --data NAME=VALUE.",
            f"VALUES = {values!r}",
            '\n\ndef steps(site: "Site") -> None:',
            *(line and f"    {line}" for line in body),
            "\n\n# The rest is the same in every exported script.\n",
            player,
            '\nif __name__ == "__main__":\n    main(steps, SECRETS, VALUES)\n',
        ]
    )


def _values_of(learned: Learned, job: Job) -> dict[str, Value]:
    given = {name: value for name, value in learned.values.items() if name not in learned.procedure.judged}
    files = [name for line in learned.procedure.lines if line.action == "upload" for name in line.needs]
    return given | {name: [_uploaded(each, job) for each in listed(given[name])] for name in files if name in given}


def _uploaded(written: str, job: Job) -> str:
    """The agent may name a file that was offered to it by its name alone."""
    offered = [Path(path) for path in cast(list[str], job.browser.get("upload_paths", []))]
    paths = [*(path for path in offered if path.name == written), *(path / written for path in offered)]
    return next((str(path) for path in paths if path.is_file()), written)


def _start_of(job: Job, first_seen: str, secrets: Sequence[str]) -> str:
    """A secret that is not set now cannot be found in an address that was stored whole, but the run hid it."""
    given = absolute_url(job.url or "", "")
    is_exposed = any(_is_in(name, [first_seen]) and not _is_in(name, [given]) for name in secrets)
    return without_password(first_seen if not given or (job.version == 1 and is_exposed) else given)[0]


def _player_parts() -> tuple[str, str]:
    """The imports and the code of the files that a script carries, as one module."""
    imports: dict[str, set[str]] = {}
    code: list[str] = []
    for file in _CARRIED:
        source = file.read_text(encoding="utf-8")
        heads = [node for node in ast.parse(source).body if isinstance(node, ast.Import | ast.ImportFrom)]
        for node in heads:
            if isinstance(node, ast.Import):
                imports[ast.unparse(node)] = set()
            elif not node.level:
                imports.setdefault(f"from {node.module} import ", set()).update(alias.name for alias in node.names)
        code.append("\n".join(source.split("\n")[heads[-1].end_lineno :]).strip())
    lines = sorted(imports, key=lambda head: (head.startswith("from"), "playwright" in head, head))
    return "\n".join(head + ", ".join(sorted(imports[head])) for head in lines), "\n\n\n".join(code) + "\n"


def _is_in(secret: str, lines: Sequence[str]) -> bool:
    return any(f"{{{{{secret}}}}}" in line for line in lines)


def _origins(secret: str, steps: Sequence[Step], start: str, job: Job) -> list[str]:
    """Those that the run was given; else those of the pages where it used the secret."""
    given = [spec.partition("@")[2] or start for spec in job.secrets if spec.partition("@")[0] == secret]
    used = [step for step in steps if step.result.ok and _is_in(secret, [str(step.command)])]
    urls = given or [step.url_after if step.command.name == "navigate" else step.url for step in used]
    return sorted({origin_of(url) for url in [*urls, *([start] if _is_in(secret, [start]) else [])]})
