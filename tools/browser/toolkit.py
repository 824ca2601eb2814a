"""The browser's actions as plain LangChain tools."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from typing import Any, Self

from langchain_core.tools import BaseTool, StructuredTool
from pydantic import create_model

from ...actions import Action
from ...errors import SessionLost
from .. import loop
from .acting.catalogue import ACTIONS, DESCRIPTION
from .session import BrowserSession

_OBSERVE = Action("observe", help=f"Show the current page. {DESCRIPTION}")
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("ref", "index"), int),
    **dict.fromkeys(("x", "y", "seconds"), float),
    **dict.fromkeys(("option", "path"), str | list[str]),
    "accept": bool,
    "to": int | list[float],
}


class Toolkit(list[BaseTool]):
    """The browser starts at the first call. It ends with `close()`, with a `with` block, or when Python exits."""

    def __init__(self, open_session: Callable[[], AbstractAsyncContextManager[BrowserSession]]) -> None:
        super().__init__(self._tool(action) for action in (_OBSERVE, *ACTIONS))
        self._open_session = open_session
        self._stack = AsyncExitStack()
        self._session: BrowserSession | None = None
        self._turn = asyncio.Lock()  # a model may call several tools at once

    def close(self) -> None:
        loop.wait(self._close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await asyncio.wrap_future(loop.submit(self._close()))

    def _tool(self, action: Action) -> BaseTool:
        def run(**args: Any) -> str:
            return loop.wait(self._use(action.name, args))

        async def run_async(**args: Any) -> str:
            return await asyncio.wrap_future(loop.submit(self._use(action.name, args)))

        fields: dict[str, Any] = {name: (_TYPES.get(name, str), ...) for name in action.required}
        fields |= {name: (_TYPES.get(name, str) | None, None) for name in action.optional}
        if action.name == "drag":
            fields["ref"] = fields["to"]
        return StructuredTool(
            name=action.name,
            description=action.help if action is _OBSERVE else f"In the browser, {action}",
            args_schema=create_model(action.name, **fields),
            func=run,
            coroutine=run_async,
        )

    async def _use(self, name: str, args: dict[str, Any]) -> str:
        async with self._turn:
            self._session = self._session or await self._stack.enter_async_context(self._open_session())
            outcome = ""
            if name != _OBSERVE.name:
                result = await self._session.act(name, **args)
                if name == "read" and result.ok:
                    return result.output or result.summary
                outcome = f"{result.summary}\n\n" if result.ok else f"Failed: {result.error}\n\n"
            try:
                seen = await self._session.observe()
            except SessionLost as error:
                self._session = None
                await self._stack.aclose()
                return f"Failed: {error} The next call starts a new browser."
            return f"{outcome}{seen.title} ({seen.url})\n{seen.text}"

    async def _close(self) -> None:
        async with self._turn:
            self._session = None
            await self._stack.aclose()
