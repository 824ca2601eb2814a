"""propose: the policy's candidates, and whether they are worth simulating."""

from collections.abc import Sequence
from contextlib import suppress

from ..actions import FINISH, GIVE_UP
from ..models.reasoner import Proposal
from ..runtime.each.driving import unfinished_pass
from ..runtime.evidence import table_saying
from ..runtime.parts import Parts
from ..runtime.prepared import prepared_proposal
from ..runtime.run import Run
from ..runtime.screening import objection
from ..runtime.situation import situation_of
from ..runtime.tree import path_to
from ..settings import Settings
from ..state import Candidate, Finding, PlannerState, Step
from ..world.findings import standing
from ..world.loops import did_nothing
from ..world.naming import named
from ..world.sightings import says


def propose(state: PlannerState, parts: Parts, run: Run) -> PlannerState:
    tree, parent = state.get("candidates", []), state.get("expanding")
    run.foresight.has_news = False
    proposal = (unfinished_pass(run) or prepared_proposal(state.get("steps", []), run)) if parent is None else None
    if proposal is None:
        proposal = parts.reasoner.propose(situation_of(state, parts, run, path_to(tree, parent)))
        run.remarks = []
    options = sorted(proposal.candidates, key=lambda candidate: -candidate.confidence)
    if parent is None:
        options = [_with_its_first_ref(each, parts, run) for each in options]
        # When all are ruled out the guard refuses the best, which tells the policy why.
        possible = [each for each in options if not (each.commands and objection(each.commands[0], state, parts, run))]
        tree, options, run.foresight.rehearsals = [], possible or options[:1], {}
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
        "findings": _new_findings(proposal, standing(state.get("findings", [])), run),
        "contested": _why_simulate(fresh, state.get("steps", []), parts.settings),
    }


def _with_its_first_ref(candidate: Candidate, parts: Parts, run: Run) -> Candidate:
    with suppress(ValueError):  # `ground` will say why
        if candidate.commands and candidate.commands[0].name not in parts.tools:
            first, *rest = candidate.commands
            return candidate.model_copy(update={"commands": [named(first, run.observation), *rest]})
    return candidate


def _new_findings(proposal: Proposal, known: Sequence[Finding], run: Run) -> list[Finding]:
    new: list[Finding] = []
    for finding in proposal.findings:
        if finding.withdrawn:
            new += [Finding(text=each.text, withdrawn=True) for each in known if says(each.text, finding.text)]
        elif evidence := run.sightings.find(finding.quote):
            new.append(Finding(text=finding.text, quote=evidence.quote, url=evidence.url))
        elif table := table_saying(finding.quote, run):
            new.append(Finding(text=finding.text, quote=finding.quote, url=table.origin))
        elif run.images:
            new.append(Finding(text=f"{finding.text} (from a screenshot)", url=run.observation.url))
        else:
            run.remarks.append(f"A finding was not kept, as no page held its quote: {finding.text}")
    return [finding for finding in dict.fromkeys(new) if finding not in known]


def _why_simulate(options: Sequence[Candidate], steps: Sequence[Step], settings: Settings) -> str | None:
    best = options[0]
    if len(options) < 2 or settings.simulate == "never":
        return None
    if settings.simulate == "always":
        return "every step is simulated"
    if best.commands and best.commands[0].name in (FINISH.name, GIVE_UP.name):
        return None
    if best.confidence - options[1].confidence < settings.margin:
        return "the choice is close"
    return "the last step surprised" if steps and _surprised(steps[-1]) else None


def _surprised(step: Step) -> bool:
    return step.matched is False or not step.result.ok or did_nothing(step)
