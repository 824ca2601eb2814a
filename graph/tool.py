"""The agent as a LangChain tool."""

from typing import Annotated, Any

from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool

from ..state import Result

_DESCRIPTION = "Do a task in a real web browser, and get the answer with its source. Give the whole task in words."
_Goal = Annotated[str, "The task, with any address and values that it needs."]


def as_tool(agent: Runnable[Any, Any], *, name: str = "browse", description: str = _DESCRIPTION) -> BaseTool:
    """The tool's text is for the calling model, and its artifact is the `Result`. A pause pauses the host graph."""

    def browse(goal: _Goal, config: RunnableConfig) -> tuple[str, Result]:
        return _reply(agent.invoke({"messages": goal}, config)["result"])

    async def abrowse(goal: _Goal, config: RunnableConfig) -> tuple[str, Result]:
        return _reply((await agent.ainvoke({"messages": goal}, config))["result"])

    return StructuredTool.from_function(browse, abrowse, name, description, response_format="content_and_artifact")


def _reply(result: Result) -> tuple[str, Result]:
    lines = [result.answer, f"Status: {result.status}. {result.reason}", result.url and f"Source: {result.url}"]
    return "\n".join(filter(None, lines)), result
