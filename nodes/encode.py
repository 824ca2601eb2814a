"""encode: turn the observation into a belief state, in words and as probabilities over places."""

from collections.abc import Sequence

from ..journal.events import Observed
from ..runtime.history import failures_in_a_row, loops_in, since_last_action
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.situation import situation_of
from ..settings import Settings
from ..state import Ending, Observation, Page, State, Step


def encode(state: State, parts: Parts, run: Run) -> State:
    page, settings, number = run.observation, parts.settings, run.log.round + 1
    run.update_beliefs()
    screenshot = run.photograph(f"{number}.jpg")
    run.log.emit(
        Observed(step=number, url=page.url, title=page.title, screenshot=screenshot, page_loads=run.page_loads)
    )
    update = State(page=Page(url=page.url, title=page.title), session=run.session_id)
    if ending := _reason_to_stop(page, state.get("steps", []), settings):
        return {**update, "ending": ending}
    run.accounts.check()
    if settings.vision == "always" and not run.images:
        run.look(whole_page=False)
    if settings.encoder == "separate":
        update["belief"] = parts.reasoner.encode(situation_of({**state, "belief": ""}, parts, run))
    return update


def _reason_to_stop(page: Observation, steps: Sequence[Step], settings: Settings) -> Ending | None:
    if page.over:
        return Ending(outcome="world_ended", reason="The environment ended the episode.")
    if settings.loop_check and loops_in(steps).stuck:
        return Ending(outcome="stuck", reason="Stuck: the agent kept repeating actions that led nowhere.")
    if failures_in_a_row(steps) >= settings.max_failures:
        reason = f"{settings.max_failures} actions failed in a row. The last: {steps[-1].result.error}"
        return Ending(outcome="action_errors", reason=reason)
    if sum(not step.refused for step in since_last_action(steps)) >= settings.max_queries:
        return Ending(outcome="query_loop", reason=f"{settings.max_queries} queries were made without an action.")
    return None
