"""What can be told about a command without running it."""

from typing import NamedTuple

from ..state import Command, Refuser, Risk, State
from ..tools import app_tools
from ..tools.environment import Gated
from ..tools.loop import wait
from ..world.elements import target_of
from .history import loops_in, since_last_action
from .parts import Parts
from .run import Run


class Objection(NamedTuple):
    by: Refuser
    reason: str


def risk_of(command: Command, parts: Parts, run: Run) -> Risk:
    if tool := parts.tools.get(command.name):
        return app_tools.risk_of(tool, command)
    return Risk() if command.name in parts.own_actions else wait(run.session.risk(command))


def objection(command: Command, state: State, parts: Parts, run: Run) -> Objection | None:
    """Why the command cannot work, as far as the agent itself can tell."""
    page, settings = run.observation, parts.settings
    target = target_of(command, page)
    if target is None and command.args.get("ref") is not None and command.name not in parts.tools:
        return Objection("guard", f"there is no element {command.args['ref']} on this page")
    may_loop = settings.loop_check and not run.log.passes.open
    if may_loop and (reason := loops_in(state.get("steps", [])).objection(command, target, page.url, run.fingerprint)):
        return Objection("loop", reason)
    if (
        settings.gate == "learned"
        and _is_gated(command, state, parts)
        and (reason := run.foresight.rules(page).objection(command, page))
    ):
        return Objection("gate", reason)
    return None


def world_objection(command: Command, state: State, parts: Parts, run: Run) -> Objection | None:
    """The environment's own check. It may be an oracle, so only the command that was chosen is put to it."""
    session = run.session
    if parts.settings.gate == "paper" and _is_gated(command, state, parts) and isinstance(session, Gated):
        reason = wait(session.objection(command))
        return Objection("gate", reason) if reason else None
    return None


def _is_gated(command: Command, state: State, parts: Parts) -> bool:
    # A refused action yields no counter-example to a wrong rule, so in the end one is let through.
    refusals = sum(step.refused_by == "gate" for step in since_last_action(state.get("steps", [])))
    return refusals < parts.settings.max_refusals and command.name not in parts.own_actions.union(parts.tools)
