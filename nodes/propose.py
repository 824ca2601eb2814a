"""propose: the policy's candidates, and whether they are worth simulating."""

from collections.abc import Sequence

from ..actions import FINISH, GIVE_UP
from ..models.reasoner import Proposal
from ..runtime.run import Run
from ..runtime.screening import objection, risk_of
from ..runtime.tree import path_to
from ..state import Candidate, Finding, PlannerState, Step
from ..world.loops import did_nothing


def propose(state: PlannerState, run: Run) -> PlannerState:
    tree, parent = state.get("candidates", []), state.get("expanding")
    run.foresight.has_news = False
    proposal = run.parts.reasoner.propose(run.situation(state.get("belief", ""), path_to(tree, parent)))
    options = sorted(proposal.candidates, key=lambda candidate: -candidate.confidence)
    if parent is None:
        # When all are ruled out the guard refuses the best, which tells the policy why.
        options = [each for each in options if not (each.commands and objection(run, each.commands[0]))] or options[:1]
    fresh = [
        candidate.model_copy(update={"id": len(tree) + index, "parent": parent})
        for index, candidate in enumerate(options[: run.settings.candidates])
    ]
    if parent is not None:  # an imagined page yields no belief and no finding
        return {"candidates": tree + fresh}
    _keep_what_was_learned(run, proposal)
    belief = proposal.belief or state.get("belief", "")
    return {"candidates": fresh, "belief": belief, "contested": _why_simulate(run, fresh)}


def _keep_what_was_learned(run: Run, proposal: Proposal) -> None:
    run.history.checklist = run.history.checklist or proposal.checklist
    for finding in proposal.findings:
        if evidence := run.sightings.find(finding.quote):
            sourced = Finding(text=finding.text, quote=evidence.quote, url=evidence.url)
            if sourced not in run.history.findings + run.unrecorded:
                run.unrecorded.append(sourced)


def _why_simulate(run: Run, options: Sequence[Candidate]) -> str | None:
    settings, best = run.settings, options[0]
    if settings.simulate != "contested":
        return "every step is simulated" if settings.simulate == "always" and len(options) > 1 else None
    if best.commands and best.commands[0].name in (FINISH.name, GIVE_UP.name):
        return None
    if best.risky or any(risk_of(run, command).reason for command in best.commands):
        return "the action cannot be undone"
    if len(options) > 1 and best.confidence - options[1].confidence < settings.margin:
        return "the choice is close"
    if len(options) > 1 and run.history.steps and _surprised(run.history.steps[-1]):
        return "the last step surprised"
    return None


def _surprised(step: Step) -> bool:
    return step.matched is False or not step.result.ok or did_nothing(step)
