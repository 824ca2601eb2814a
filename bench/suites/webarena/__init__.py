"""WebArena: tasks on sites that the user hosts."""

import json
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from ....errors import SetupError
from ...suite import Attempt, Grade, Page, Stage, Suite, Task, Trial
from ..login import log_in
from ..reading import choose_split
from .checks import grade_task
from .tasks import ArenaTask, account, address, paper_sample, read_tasks

_LOGIN_PAGES = {
    "shopping": "/customer/account/login/",
    "shopping_admin": "",
    "reddit": "/login",
    "gitlab": "/users/sign_in",
}
_BRIEF_ANSWER = "If this asks for information, answer with that alone. If it cannot be done, answer N/A."
_STATUSES = [
    "SUCCESS",
    "ACTION_NOT_ALLOWED_ERROR",
    "PERMISSION_DENIED_ERROR",
    "NOT_FOUND_ERROR",
    "DATA_VALIDATION_ERROR",
    "UNKNOWN_ERROR",
]
_VERIFIED_ANSWER = (
    "Answer with one JSON object. task_type: RETRIEVE if this asks for data, MUTATE if for a change, NAVIGATE if to "
    f"show a page. status: one of {', '.join(_STATUSES)}. retrieved_data: for RETRIEVE a list of the values asked "
    "for, with numbers as numbers, else null. error_details: null, or why it could not be done."
)


def load(data: Path | None, split: str | None) -> Suite:
    split = choose_split("webarena", split, ["all", "paper"])
    if data is None:
        raise SetupError("webarena needs --data with its task file, or its folder of task files.")
    sample = paper_sample()
    chosen = [task for task in read_tasks(data) if split == "all" or task.task_id in sample]
    return Suite(
        tasks=[
            Task(
                str(task.task_id),
                partial(_stage, task, data),
                family="" if task.intent_template_id is None else f"template {task.intent_template_id}",
                judged=_is_judged(task),
            )
            for task in chosen
        ],
        live=True,
        max_steps=15,
        scored_elsewhere=any(task.eval is None for task in chosen),
    )


def verified_response(attempt: Attempt) -> str:
    """The answer's JSON object. An agent that gave none has failed, in webarena-verified's terms."""
    try:
        response, _ = json.JSONDecoder().raw_decode(attempt.answer[max(0, attempt.answer.find("{")) :])
    except ValueError:
        response = None
    if not isinstance(response, dict):
        details = attempt.answer or attempt.reason
        response = {
            "task_type": "RETRIEVE",
            "status": "UNKNOWN_ERROR",
            "retrieved_data": None,
            "error_details": details,
        }
    return json.dumps(response, indent=2)


def _is_judged(task: ArenaTask) -> bool:
    return bool(task.eval and task.eval.reference_answers and task.eval.reference_answers.fuzzy_match)


@contextmanager
def _stage(template: ArenaTask, data: Path, stage: Stage) -> Generator[Trial]:
    task = template.with_addresses()
    start, *others = task.start_url.split(" |AND| ")
    # WebArena names its saved logins relative to its checkout, where the task files are one or two levels down.
    saved = [folder / task.storage_state for folder in (Path(), data.parent, data.parent.parent) if task.storage_state]
    storage_state = next((path.absolute() for path in saved if path.is_file()), None)
    locked = [site for site in task.sites if site in _LOGIN_PAGES and task.require_login and storage_state is None]
    logins = [(address(site) + _LOGIN_PAGES[site], *account(site)) for site in locked]
    sites = {site: address(site) for site in task.sites if len(task.sites) > 1}

    def log_in_everywhere(page: Page) -> None:
        for url, user, password in logins:
            log_in(page, url, user, password)

    def grade(attempt: Attempt, page: Page) -> Grade:
        if task.eval is None:
            return Grade(
                success=False, why="not graded here", files={"agent_response.json": verified_response(attempt)}
            )
        return grade_task(task.eval, task.intent, attempt, page, stage.judge)

    notes = [
        *(f"The {site} site is at {url}" for site, url in sites.items()),
        *(f"This page belongs to the task too: {url}" for url in others),
        _BRIEF_ANSWER if task.eval else _VERIFIED_ANSWER,
    ]
    yield Trial(
        goal="\n".join([task.intent, *notes]),
        url=start,
        allowed_domains=sorted({urlsplit(url).hostname or "" for url in (start, *others, *sites.values())}),
        log_in=log_in_everywhere if logins else None,
        storage_state=storage_state,
        har_path=None if task.eval else stage.folder / "network.har",
        passwords=[] if task.eval else [password for *_, password in logins],
        grade=grade,
    )
