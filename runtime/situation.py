"""What a reasoner is told: the state, and the page as it is now."""

from collections.abc import Sequence

from ..actions import ASK, EXTRACT, FINISH, FINISH_WITH_ROWS, GIVE_UP, HAND_OVER, LOOK, QUERY, SCAN, Action
from ..models.reasoner import Situation
from ..state import Candidate, State, Step
from ..tools.app_tools import action_of
from ..tools.environment import Visual
from ..world.findings import standing
from ..world.procedures import book
from .history import loops_in
from .parts import Parts
from .procedures import offered
from .run import Run
from .tables import tables_of
from .task import task_of

_READ_ONLY = "This run is read-only: whatever would change something is refused. If the task needs that, give up."
_RELOADED = "The page was reloaded. What you had entered was entered again where that was possible: check it."


def situation_of(state: State, parts: Parts, run: Run, imagined: Sequence[Candidate] = ()) -> Situation:
    task, steps, page = task_of(state, parts.vault), state.get("steps", []), run.observation
    run.foresight.experience.withhold(task.data.values())
    knowledge = parts.knowledge.relevant(f"{task.goal} {page.title} {page.url}", run.accounts.notice)
    return Situation(
        goal=task.goal,
        observation=page,
        settings=parts.settings,
        meter=run.accounts,
        world=" ".join([parts.environment.description, *([_READ_ONLY] if parts.settings.read_only else [])]),
        actions=offered_actions(parts, run),
        procedures=[book.action_of(each) for each in offered(task.goal, parts, run)],
        conversation=task.conversation,
        data=task.data | {name: f"{{{{{name}}}}}" for name in parts.vault.offered},
        knowledge=parts.vault.redact(knowledge),
        belief=belief_of(state, run),
        opening=run.opening,
        history=steps,
        findings=standing(state.get("findings", [])),
        tables=list(tables_of(run).values()),
        response_format=parts.response_format,
        checklist=state.get("checklist", []),
        warnings=_warnings(steps, parts, run),
        places=run.foresight.places(),
        images=run.images,
        imagined=imagined,
        previews=run.foresight.previews,
        rehearsals=run.foresight.rehearsals,
        page_loads=run.page_loads,
        scratch=run.scratch,
    )


def _warnings(steps: Sequence[Step], parts: Parts, run: Run) -> list[str]:
    is_news = run.reloaded_at is not None and len(steps) <= run.reloaded_at + 1
    loops = loops_in(steps).warnings(run.fingerprint) if parts.settings.loop_check else []
    return [*loops, *run.remarks, *([_RELOADED] if is_news else [])]


def belief_of(state: State, run: Run) -> str:
    return "\n".join(filter(None, [state.get("belief"), run.foresight.summary()]))


def offered_actions(parts: Parts, run: Run) -> list[Action]:
    sees = parts.settings.vision != "off" and isinstance(run.session, Visual)
    return [
        *parts.environment.actions,
        *map(action_of, parts.tools.values()),
        *([LOOK, SCAN] if sees else []),
        *([QUERY] if parts.settings.belief == "query" else []),
        *parts.data_actions,
        *(EXTRACT, ASK, HAND_OVER, FINISH_WITH_ROWS if parts.data_actions else FINISH, GIVE_UP),
    ]
