"""A browser agent, built as a LangGraph graph, that simulates its options before it acts.

The names here are the public interface. They load on first use, so importing `sira` is quick and changes nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .errors import SetupError, SiraError
    from .graph.agent import create_sira
    from .graph.tool import as_tool
    from .journal.events import Event
    from .journal.report import report
    from .models.reasoner import Reasoner
    from .runner.export import export
    from .runner.repeat import replay
    from .runner.world_model import WorldModel
    from .runtime.context import Context
    from .settings import Settings
    from .state import Decision, Request, Result
    from .tools.browser import Browser
    from .tools.environment import Environment
    from .tools.secrets import Secret

__all__ = [
    "Browser",
    "Context",
    "Decision",
    "Environment",
    "Event",
    "Reasoner",
    "Request",
    "Result",
    "Secret",
    "Settings",
    "SetupError",
    "SiraError",
    "WorldModel",
    "as_tool",
    "create_sira",
    "export",
    "replay",
    "report",
]

_MODULES = {
    "Browser": "tools.browser",
    "Decision": "state",
    "Context": "runtime.context",
    "Environment": "tools.environment",
    "Event": "journal.events",
    "Reasoner": "models.reasoner",
    "Request": "state",
    "Result": "state",
    "Secret": "tools.secrets",
    "Settings": "settings",
    "SetupError": "errors",
    "SiraError": "errors",
    "WorldModel": "runner.world_model",
    "as_tool": "graph.tool",
    "create_sira": "graph.agent",
    "export": "runner.export",
    "replay": "runner.repeat",
    "report": "journal.report",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
