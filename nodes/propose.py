"""propose: the policy's candidates, and whether they are worth simulating."""

from collections.abc import Sequence

from ..actions import FINISH, GIVE_UP
from ..models.reasoner import Proposal
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.screening import objection, risk_of
from ..runtime.situation import situation_of
from ..runtime.tree import path_to
from ..state import Candidate, Finding, PlannerState, Step
from ..world.loops import did_nothing
from ..world.sightings import Sightings


def propose(state: PlannerState, parts: Parts, run: Run) -> PlannerState:
    tree, parent = state.get("candidates", []), state.get("expanding")
    run.foresight.has_news = False
    proposal = parts.reasoner.propose(situation_of(state, parts, run, path_to(tree, parent)))
    options = sorted(proposal.candidates, key=lambda candidate: -candidate.confidence)
    if parent is None:
        # When all are ruled out the guard refuses the best, which tells the policy why.
        possible = [each for each in options if not (each.commands and objection(each.commands[0], state, parts, run))]
        tree, options = [], possible or options[:1]
    fresh = [
        candidate.model_copy(update={"id": len(tree) + index, "parent": parent})
        for index, candidate in enumerate(options[: parts.settings.candidates])
    ]
    if parent is not None:  # an imagined page yields no belief and no finding
        return {"candidates": tree + fresh}
    return {
        "candidates": fresh,
        "belief": proposal.belief or state.get("belief", ""),
        "checklist": state.get("checklist") or proposal.checklist,
        "findings": _new_findings(proposal, state.get("findings", []), run.sightings),
        "contested": _why_simulate(fresh, state.get("steps", []), parts, run),
    }


def _new_findings(proposal: Proposal, known: Sequence[Finding], sightings: Sightings) -> list[Finding]:
    sourced = (
        Finding(text=finding.text, quote=evidence.quote, url=evidence.url)
        for finding in proposal.findings
        if (evidence := sightings.find(finding.quote))
    )
    return [finding for finding in dict.fromkeys(sourced) if finding not in known]


def _why_simulate(options: Sequence[Candidate], steps: Sequence[Step], parts: Parts, run: Run) -> str | None:
    settings, best = parts.settings, options[0]
    if settings.simulate != "contested":
        return "every step is simulated" if settings.simulate == "always" and len(options) > 1 else None
    if best.commands and best.commands[0].name in (FINISH.name, GIVE_UP.name):
        return None
    if best.risky or any(risk_of(command, parts, run).reason for command in best.commands):
        return "the action cannot be undone"
    if len(options) > 1 and best.confidence - options[1].confidence < settings.margin:
        return "the choice is close"
    if len(options) > 1 and steps and _surprised(steps[-1]):
        return "the last step surprised"
    return None


def _surprised(step: Step) -> bool:
    return step.matched is False or not step.result.ok or did_nothing(step)
