"""What a reasoner is told: the state, and the page as it is now."""

from collections.abc import Sequence

from ..actions import ASK, EXTRACT, FINISH, GIVE_UP, HAND_OVER, LOOK, QUERY, SCAN, Action
from ..models.reasoner import Situation
from ..state import Candidate, State
from ..tools.app_tools import action_of
from ..tools.environment import Visual
from .history import loops_in
from .parts import Parts
from .run import Run
from .task import task_of


def situation_of(state: State, parts: Parts, run: Run, imagined: Sequence[Candidate] = ()) -> Situation:
    task, steps, page = task_of(state, parts.vault), state.get("steps", []), run.observation
    run.foresight.experience.withhold(task.data.values())
    return Situation(
        goal=task.goal,
        observation=page,
        settings=parts.settings,
        meter=run.accounts,
        world=parts.environment.description,
        actions=offered_actions(parts, run),
        conversation=task.conversation,
        data=task.data | {name: f"{{{{{name}}}}}" for name in parts.vault.offered},
        knowledge=parts.vault.redact(parts.knowledge.relevant(f"{task.goal} {page.title} {page.url}")),
        belief=belief_of(state, run),
        opening=run.opening,
        history=steps,
        findings=state.get("findings", []),
        checklist=state.get("checklist", []),
        warnings=loops_in(steps).warnings(run.fingerprint) if parts.settings.loop_check else [],
        places=run.foresight.places(),
        images=run.images,
        imagined=imagined,
        previews=run.foresight.previews,
        page_loads=run.page_loads,
        scratch=run.scratch,
    )


def belief_of(state: State, run: Run) -> str:
    return "\n".join(filter(None, [state.get("belief"), run.foresight.summary()]))


def offered_actions(parts: Parts, run: Run) -> list[Action]:
    sees = parts.settings.vision != "off" and isinstance(run.session, Visual)
    return [
        *parts.environment.actions,
        *map(action_of, parts.tools.values()),
        *([LOOK, SCAN] if sees else []),
        *([QUERY] if parts.settings.belief == "query" else []),
        *(EXTRACT, ASK, HAND_OVER, FINISH, GIVE_UP),
    ]
