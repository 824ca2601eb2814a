"""What can be told about a command without running it."""

from typing import NamedTuple

from ..actions import OWN_ACTIONS
from ..state import Command, Refuser, Risk
from ..tools import app_tools
from ..tools.environment import Gated
from ..tools.loop import wait
from ..world.elements import target_of
from .run import Run


class Refusal(NamedTuple):
    by: Refuser
    reason: str


def risk_of(run: Run, command: Command) -> Risk:
    if tool := run.parts.tools.get(command.name):
        return app_tools.risk_of(tool, command)
    return Risk() if command.name in OWN_ACTIONS else wait(run.session.risk(command))


def objection(run: Run, command: Command) -> Refusal | None:
    """Why the command cannot work, as far as the agent itself can tell."""
    observation = run.observation
    target = target_of(command, observation)
    if target is None and command.args.get("ref") is not None and command.name not in run.parts.tools:
        return Refusal("guard", f"there is no element {command.args['ref']} on this page")
    if run.settings.loop_check and (reason := run.history.loops.objection(command, target, observation.url, run.state)):
        return Refusal("loop", reason)
    if (
        run.settings.gate == "learned"
        and _is_gated(run, command)
        and (reason := run.foresight.rules(observation).objection(command, observation))
    ):
        return Refusal("gate", reason)
    return None


def world_objection(run: Run, command: Command) -> Refusal | None:
    """The environment's own check. It may be an oracle, so only the command that was chosen is put to it."""
    session = run.session
    if run.settings.gate == "paper" and _is_gated(run, command) and isinstance(session, Gated):
        reason = wait(session.objection(command))
        return Refusal("gate", reason) if reason else None
    return None


def _is_gated(run: Run, command: Command) -> bool:
    # A refused action yields no counter-example to a wrong rule, so in the end one is let through.
    refusals = sum(step.refused_by == "gate" for step in run.history.since_last_action())
    return refusals < run.settings.max_refusals and command.name not in OWN_ACTIONS.union(run.parts.tools)
