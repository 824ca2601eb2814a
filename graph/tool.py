"""The agent as a LangChain tool."""

from typing import Annotated, Any

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool

from ..errors import RefusedAddress
from ..state import Result
from ..tables.wording import first_rows
from .binding import TOOL_URL_KEY

_DESCRIPTION = "Do a task in a real web browser, and get the answer with its source. Give the whole task in words."
_Goal = Annotated[str, "The task, with any address and values that it needs."]
_Url = Annotated[str | None, "The page to start on, if not the usual one."]
_Data = Annotated[dict[str, str] | None, "Values for forms, by field name."]

_ROWS_CHARACTERS = 8_000


def as_tool(agent: Runnable[Any, Any], *, name: str = "browse", description: str = _DESCRIPTION) -> BaseTool:
    """The tool's text is for the calling model, and its artifact is the `Result`. A pause pauses the host graph."""

    def browse(goal: _Goal, config: RunnableConfig, url: _Url = None, data: _Data = None) -> tuple[str, Result]:
        try:
            return _reply(agent.invoke({"messages": goal, "data": data or {}}, _starting_at(url, config))["result"])
        except RefusedAddress as error:
            return _refusal(error)

    async def abrowse(goal: _Goal, config: RunnableConfig, url: _Url = None, data: _Data = None) -> tuple[str, Result]:
        try:
            output = await agent.ainvoke({"messages": goal, "data": data or {}}, _starting_at(url, config))
        except RefusedAddress as error:
            return _refusal(error)
        return _reply(output["result"])

    return StructuredTool.from_function(browse, abrowse, name, description, response_format="content_and_artifact")


def _starting_at(url: str | None, config: RunnableConfig) -> RunnableConfig:
    return {**config, "configurable": {**config.get("configurable", {}), TOOL_URL_KEY: url or None}}


def _refusal(error: RefusedAddress) -> tuple[str, Result]:
    """The calling model chose the address, so it is told and can choose another."""
    return _reply(Result(status="failed", outcome="setup_error", reason=str(error)))


def _reply(result: Result) -> tuple[str, Result]:
    rows = first_rows(result.rows, _ROWS_CHARACTERS)
    lines = [result.answer, rows, f"Status: {result.status}. {result.reason}", result.url and f"Source: {result.url}"]
    return "\n".join(filter(None, lines)), result
