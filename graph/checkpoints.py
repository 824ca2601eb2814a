"""The agent's dealings with a checkpointer, whether its own or its host's."""

from collections import deque
from collections.abc import Callable, Mapping
from copy import copy
from functools import wraps
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.types import Overwrite

from ..state import Bookmark, Record
from ..tools.caller import has_async_caller, resolved

Saver = BaseCheckpointSaver[Any]
_NEVER_STORED = ("secrets", "storage_state")


def saver_in(options: Mapping[str, Any]) -> Saver | None:
    """LangGraph lends its checkpointer to nodes and subgraphs in their config."""
    return next((cast(Saver, value) for value in options.values() if isinstance(value, BaseCheckpointSaver)), None)


def storing_plainly(saver: Any) -> Any:
    """A view of the saver that stores records as plain data, which any serializer loads with no warning."""
    if not isinstance(saver, BaseCheckpointSaver):
        return saver
    view: Any = copy(cast(Saver, saver))
    for name in ("put", "put_writes", "aput", "aput_writes"):
        setattr(view, name, _with_plain_arguments(getattr(cast(Saver, saver), name)))
    return view


def went_on(saver: Saver | None, thread: str, run_id: str, events: int) -> bool:
    """Whether the thread has a checkpoint of the run that is past this many events. If so, this is a fork."""
    config: RunnableConfig = {"configurable": {"thread_id": thread}}

    def is_past(saved: CheckpointTuple) -> bool:
        values = saved.checkpoint["channel_values"]
        bookmark = values.get("journal") if values.get("run_id") == run_id else None
        return bookmark is not None and Bookmark.model_validate(bookmark).events > events

    async def search(saver: Saver) -> bool:
        return any([is_past(saved) async for saved in saver.alist(config)])

    if saver is None:
        return False
    # To the end, since a saver holds its lock while it lists.
    return resolved(search(saver)) if has_async_caller() else True in list(map(is_past, saver.list(config)))


def _with_plain_arguments(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def plainly(config: RunnableConfig, stored: Any, *rest: Any, **named: Any) -> Any:
        # LangGraph's server copies a call's context into its config, and that into each checkpoint's metadata.
        options = {key: value for key, value in config.get("configurable", {}).items() if key not in _NEVER_STORED}
        return method({**config, "configurable": options}, _plain(stored), *rest, **named)

    return plainly


def _plain(value: Any) -> Any:
    kind: Any = type(value)  # pyright: ignore[reportUnknownVariableType]
    if kind is dict:
        return {key: _plain(each) for key, each in value.items()}
    if kind in (list, tuple, deque):
        return cast(Any, kind)(map(_plain, value))
    if hasattr(kind, "_make"):  # a named tuple, as which a delta channel's snapshot comes
        return kind._make(map(_plain, value))
    if kind is Overwrite:
        return Overwrite(_plain(value.value))
    return value.model_dump(mode="json", exclude_defaults=True) if isinstance(value, Record) else value
