"""Nodes work in threads of their own. The app's coroutines go back to the loop from which it called the graph."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar, cast

from langgraph.runtime import Runtime, get_runtime

from .loop import wait

T = TypeVar("T")

# Not the loop's default executor, which is the host's and has a handful of threads. One is made only when none is free.
_THREADS = ThreadPoolExecutor(10_000, "sira-node")
_caller: ContextVar[tuple[asyncio.AbstractEventLoop, Future[None]] | None] = ContextVar("caller", default=None)


async def off_the_loop(work: Callable[[], T]) -> T:
    """Cancelling this cancels what the work awaits on this loop."""
    loop, context, ended = asyncio.get_running_loop(), copy_context(), Future[None]()
    context.run(_caller.set, (loop, ended))
    try:
        return await loop.run_in_executor(_THREADS, context.run, work)
    finally:
        ended.set_result(None)


def in_this_thread(work: Callable[[], T]) -> T:
    """A caller that blocks has no loop to go back to, though one further out may have."""
    context = copy_context()
    context.run(_caller.set, None)
    return context.run(work)


def has_async_caller() -> bool:
    return _caller.get() is not None


def resolved(value: T | Awaitable[T]) -> T:
    """What one of the app's functions returned, awaited if need be."""
    if not inspect.isawaitable(value):
        return value

    async def awaiting() -> T:
        return await cast(Awaitable[T], value)

    if (caller := _caller.get()) is None:
        return wait(awaiting())
    loop, ended = caller
    future = asyncio.run_coroutine_threadsafe(awaiting(), loop)
    ended.add_done_callback(lambda _: future.cancel())  # at once, if the caller has left already
    return future.result()


def current_runtime() -> Runtime[Any]:
    """A blank one outside any graph."""
    try:
        return get_runtime() or Runtime()
    except (RuntimeError, KeyError):
        return Runtime()
