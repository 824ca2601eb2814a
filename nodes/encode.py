"""encode: turn the observation into a belief state, in words and as probabilities over places."""

from ..journal.events import Observed
from ..runtime.run import Run
from ..state import Ending, State
from ..tools.environment import Visual
from ..tools.loop import wait


def encode(state: State, run: Run) -> State:
    observation = run.observation
    for seen in run.unencoded:
        run.foresight.saw(seen)
    run.unencoded.clear()
    number = run.history.round + 1
    screenshot = run.photograph(f"{number}.jpg")
    url, title = observation.url, observation.title
    run.emit(Observed(step=number, url=url, title=title, screenshot=screenshot, page_loads=run.page_loads))
    if ending := _reason_to_stop(run):
        return {"ending": ending}
    run.accounts.check()
    session = run.session
    if run.settings.vision == "always" and not run.images and isinstance(session, Visual):
        run.images = [wait(session.screenshot(refs=True))]
    if run.settings.encoder == "separate":
        return {"session": run.session_id, "belief": run.parts.reasoner.encode(run.situation())}
    return {"session": run.session_id}


def _reason_to_stop(run: Run) -> Ending | None:
    history, settings = run.history, run.settings
    if run.observation.over:
        return Ending(outcome="world_ended", reason="The environment ended the episode.")
    if settings.loop_check and history.loops.stuck:
        return Ending(outcome="stuck", reason="Stuck: the agent kept repeating actions that led nowhere.")
    if history.failures_in_a_row() >= settings.max_failures:
        reason = f"{settings.max_failures} actions failed in a row. The last: {history.steps[-1].result.error}"
        return Ending(outcome="action_errors", reason=reason)
    if sum(not step.refused for step in history.since_last_action()) >= settings.max_queries:
        return Ending(outcome="query_loop", reason=f"{settings.max_queries} queries were made without an action.")
    return None
