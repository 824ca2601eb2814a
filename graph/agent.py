"""The factory, and the agent's wiring."""
# LangGraph's own signatures hold unparameterised generics.
# pyright: reportUnknownMemberType=false

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool, tool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START
from langgraph.store.base import BaseStore
from pydantic import BaseModel

from ..actions import OWN_ACTIONS
from ..errors import SetupError
from ..models.choice import reasoner_for
from ..models.reasoner import Reasoner
from ..nodes.actor import actor
from ..nodes.approve import approve
from ..nodes.begin import begin
from ..nodes.encode import encode
from ..nodes.finish import finish
from ..nodes.ground import ground
from ..nodes.guard import guard
from ..nodes.record import record
from ..runtime.parts import Approver, Check, Critic, Parts, Predictor
from ..settings import Mode, Settings, resolve_settings
from ..tools.browser import Browser
from ..tools.environment import Environment
from ..world.knowledge import Knowledge
from . import routes
from .binding import Node
from .compiled import Agent, Builder
from .planner import Planner


def create_sira(
    model: BaseChatModel | str | Mapping[str, BaseChatModel | str] | Reasoner | None = None,
    environment: Environment | None = None,
    *,
    mode: Mode = "adaptive",
    settings: Settings | Mapping[str, Any] | None = None,
    knowledge: str | Path | Sequence[str | Path] = (),
    tools: Sequence[BaseTool | Callable[..., Any]] = (),
    response_format: type[BaseModel] | None = None,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    approve: Approver | None = None,
    check: Check | None = None,
    engines: Mapping[str, Any] | None = None,
    store: BaseStore | None = None,
    name: str = "sira",
    critic: Critic | None = None,
    predictor: Predictor | None = None,
) -> Agent:
    """Build the agent. Call it with `{"messages": goal}`, and read `["result"]`.

    Args:
        model: A chat model, a name such as "openai:NAME", "embedded", or a model per role.
            Left out, it is OpenAI's default if a key or base URL is set, and otherwise "embedded".
        environment: Where it acts: a `Browser`, by default on a blank page.
        mode: A preset of settings.
        settings: Changes to that preset.
        knowledge: Text files or folders that advise the agent.
        tools: The app's own tools, offered as actions under the same guard.
        response_format: A pydantic model for `["structured_response"]`.
        checkpointer: Lets a paused or killed run be resumed.
        approve: Decides on a risky action in advance: True, False, a `Decision`, or None to ask a person.
        check: Has the last word on an answer: True, False, or the reason why it is wrong.
        engines: Replacements for the engines of `instruct` mode.
        store: Keeps journals, logins and memory, so that workers need share no disk.
        name: The graph's name, in traces and in a host graph.
        critic: Scores each candidate from 0 to 1, in place of the model.
        predictor: Says what each candidate leads to, in place of the model's imagination.
    """
    environment = _checked(environment)
    if response_format is not None and not (
        isinstance(cast(object, response_format), type) and issubclass(cast(type, response_format), BaseModel)
    ):
        raise SetupError("response_format must be a pydantic model class.")
    parts = Parts(
        settings=resolve_settings(mode, settings),
        reasoner=reasoner_for(model, engines),
        environment=environment,
        mode=mode,
        knowledge=Knowledge([knowledge] if isinstance(knowledge, str | os.PathLike) else knowledge),
        tools=_by_name(tools, environment),
        response_format=response_format,
        approve=approve,
        check=check,
        critic=critic,
        predictor=predictor,
    )
    return _wired(parts, name).compile(checkpointer, store=store)


def _wired(parts: Parts, name: str) -> Builder:
    graph = Builder(parts, name)
    graph.add_node("begin", Node("begin", begin, parts))
    graph.add_node("planner", Planner(parts))
    for node in (encode, ground, guard, approve, actor, record, finish):
        graph.add_node(node.__name__, Node(node.__name__, node, parts))

    graph.add_edge(START, "begin")
    graph.add_edge("begin", "encode")
    graph.add_conditional_edges("encode", routes.after_encode)
    graph.add_edge("planner", "ground")
    graph.add_edge("ground", "guard")
    graph.add_conditional_edges("guard", routes.after_guard)
    graph.add_conditional_edges("approve", routes.after_approve)
    graph.add_conditional_edges("actor", routes.after_actor)
    graph.add_conditional_edges("record", routes.after_record)
    graph.add_edge("finish", END)
    return graph


def _checked(environment: object) -> Environment:
    if isinstance(environment, str):
        raise SetupError(f"The environment must be a Browser, not a URL: write Browser({environment!r}).")
    if environment is not None and (isinstance(environment, type) or not hasattr(environment, "session")):
        raise SetupError(f"The environment must be a Browser(...) or another Environment, but is {environment!r:.80}.")
    return Browser() if environment is None else cast(Environment, environment)


def _by_name(tools: Sequence[BaseTool | Callable[..., Any]], environment: Environment) -> dict[str, BaseTool]:
    taken = OWN_ACTIONS | {action.name for action in environment.actions}
    named: dict[str, BaseTool] = {}
    for given in tools:
        each = given if isinstance(given, BaseTool) else tool(given)
        name = each.name.replace("-", "_")
        if name in taken or name in named or not name.isidentifier():
            raise SetupError(f"Rename the tool {each.name!r}: that name is taken, or is not a plain identifier.")
        named[name] = each.model_copy(update={"name": name})
    return named
