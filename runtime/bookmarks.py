"""Keeps a state and its live run in step, around every node."""

from typing import Any, cast

from ..formats import check_version
from ..state import Bookmark, State
from ..world.elements import digest
from .run import Run
from .task import task_of

STATE_VERSION = 2
_APPENDED = ("steps", "findings")


def caught_up(state: State, run: Run) -> State:
    """The update that adds what the journal has beyond the state, and drops what an edited task has outdated."""
    update, bookmark, move = run.log.missing_from(state), state.get("journal"), state.get("move")
    if bookmark:
        check_version(bookmark.version, STATE_VERSION, "The checkpoint")
    run.aim_at(task_of(state, run.parts.vault).goal)
    if bookmark and bookmark.task != _task_digest(state, run):
        run.accounts.notice("The task was edited, so the agent plans afresh.")
        is_only_planned = move and not (move.result or move.approved or state.get("request"))
        update |= State(checklist=[], choice=None, move=None if is_only_planned else move)
    return update


def merged(first: State, then: State) -> State:
    one, other = cast(dict[str, Any], first), cast(dict[str, Any], then)
    joined = {key: [*one[key], *other[key]] for key in _APPENDED if key in one and key in other}
    return cast(State, one | other | joined)


def bookmarked(state: State, update: State, run: Run) -> State:
    """The update, with whatever has changed of the run's id, context, usage and place in its journal."""
    bookmark = Bookmark(version=STATE_VERSION, events=run.log.count, task=_task_digest(state, run))
    now = State(run_id=run.id, context=run.log.started.context, usage=run.accounts.usage, journal=bookmark)
    return cast(State, {**update, **{key: value for key, value in now.items() if state.get(key) != value}})


def _task_digest(state: State, run: Run) -> str:
    task = task_of(state, run.parts.vault)
    return digest(task.goal, task.data)[:8]
