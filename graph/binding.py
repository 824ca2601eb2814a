"""A node as LangGraph runs it: it is given its live run, and a named failure becomes an ending."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langgraph.graph import add_messages

from ..errors import BudgetSpent, ModelError, SessionLost, SetupError, SiraError, UnusableReply
from ..files import full_disk_behind
from ..runtime.bookmarks import bookmarked, caught_up, merged
from ..runtime.context import context_of
from ..runtime.opening import Call
from ..runtime.parts import Parts
from ..runtime.run import Run
from ..runtime.visit import Visit
from ..settings import sira_home
from ..state import Ending, Outcome, State
from ..tools.caller import current_runtime, in_this_thread, off_the_loop
from .checkpoints import saver_in, went_on

# LangGraph leaves keys with two underscores out of traces and checkpoints.
VISIT_KEY, PLANNING_KEY, TOOL_URL_KEY = "__sira_visit", "__sira_planning", "__sira_tool_url"
_OUTCOMES: dict[type[SiraError], Outcome] = {  # the most specific first
    BudgetSpent: "budget",
    UnusableReply: "unusable_reply",
    ModelError: "model_error",
    SessionLost: "session_lost",
    SiraError: "setup_error",
}

Work = Callable[[Any, Parts, Run], Any]


class Node(Runnable[Any, Any]):
    def __init__(self, name: str, work: Work, parts: Parts) -> None:
        self.name, self._work, self._parts = name, work, parts

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return in_this_thread(partial(self._visit, input, config))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await off_the_loop(partial(self._visit, input, config))

    def _visit(self, state: Any, config: RunnableConfig | None) -> State:
        options = ensure_config(config).get("configurable", {})
        if visit := options.get(VISIT_KEY):
            return self._update(state, visit, options)
        visit = Visit(self._parts, is_one_node=True)
        try:
            return self._update({**state, "messages": add_messages([], state.get("messages", []))}, visit, options)
        finally:
            visit.end()

    def _update(self, given: Any, visit: Visit, options: dict[str, Any]) -> State:
        state = cast(State, given)
        if state.get("ending") and self.name not in ("begin", "finish"):
            return {}  # until a router reaches `finish`
        with visit.busy, _naming_a_full_disk():
            run = visit.run_of(state, _call(visit, options), begins=self.name == "begin")
            if self.name == "begin":
                return bookmarked(state, self._work(state, run.parts, run), run)
            mended = caught_up(state, run)
            current = merged(state, mended)
            update = self._work(current, run.parts, run) if self.name == "finish" else self._attempt(current, run)
            return bookmarked(state, merged(mended, update), run)

    def _attempt(self, state: State, run: Run) -> State:
        try:
            return self._work(state, run.parts, run)
        except SiraError as error:
            if (isinstance(error, SetupError) and run.log.was_resumed) or full_disk_behind(error):
                raise  # a site that is down, a missing key or a full disk must not cost a run that has work behind it
            outcome = _OUTCOMES[next(kind for kind in _OUTCOMES if isinstance(error, kind))]
            return {"ending": Ending(outcome=outcome, reason=run.parts.vault.redact(str(error)))}


class PlannerNode(Node):
    """Inside the agent it works within the `planner` node, which has done the rest already."""

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        run = (config or {}).get("configurable", {}).get(PLANNING_KEY)
        if run is None:
            return super().invoke(input, config)
        return {} if input.get("ending") else self._attempt(input, run)


@contextmanager
def _naming_a_full_disk() -> Generator[None]:
    try:
        yield
    except (OSError, SiraError) as error:
        if (cause := full_disk_behind(error)) is None:
            raise
        place = cause.filename or f"in {sira_home()}"
        raise SetupError(f"Cannot write {place}: {cause.strerror}. Make room, and resume the run.") from None


def _call(visit: Visit, options: dict[str, Any]) -> Call:
    runtime, saver, context = current_runtime(), saver_in(options), copy_context()
    thread = str(options.get("thread_id", ""))
    return Call(
        context=context_of(runtime.context),
        store=runtime.store,
        thread=thread,
        resumable=saver is not None,
        is_embedded=visit.is_embedded,
        run_id=options.get("sira_run_id") and str(options["sira_run_id"]),
        tool_url=visit.tool_url,
        # Events also come from the threads of concurrent requests.
        listener=lambda event: context.copy().run(runtime.stream_writer, event),
        went_on=partial(went_on, saver, thread),
    )
