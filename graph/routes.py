"""Where the graph goes next. Each router is a pure function of the state."""

from typing import Literal

from ..state import PlannerState, State


def after_encode(state: State) -> Literal["planner", "finish"]:
    return "finish" if state.get("ending") else "planner"


def after_guard(state: State) -> Literal["actor", "approve", "record", "finish"]:
    move = state.get("move")
    if state.get("ending"):
        return "finish"
    if state.get("request"):
        return "approve"
    return "actor" if move and move.result is None else "record"


def after_approve(state: State) -> Literal["guard", "record"]:
    """An approval goes back through the guard, which checks that it still fits the page."""
    move = state.get("move")
    return "record" if move and move.result and not state.get("ending") else "guard"


def after_actor(state: State) -> Literal["guard", "record"]:
    """A held write goes back through the guard."""
    move = state.get("move")
    return "guard" if move and move.result is None else "record"


def after_record(state: State) -> Literal["guard", "encode"]:
    return "guard" if state.get("move") else "encode"


def after_propose(state: PlannerState) -> Literal["simulate", "select"]:
    return "simulate" if state.get("contested") and not state.get("ending") else "select"


def after_score(state: PlannerState) -> Literal["propose", "select"]:
    goes_on = state.get("expanding") is not None or not state.get("candidates")  # deeper, or afresh
    return "propose" if goes_on and not state.get("ending") else "select"
