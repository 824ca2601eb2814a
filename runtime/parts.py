"""What `create_sira` binds. LangGraph's `context` is lost on resume, so the factory holds these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from langchain_core.tools import BaseTool
from pydantic import BaseModel

from ..models.reasoner import Reasoner
from ..settings import Settings
from ..state import Decision, Observation, Request, Result
from ..tools.environment import Environment
from ..tools.secrets import KeepsSecrets, Vault
from ..world.knowledge import Knowledge

Approver = Callable[[Request], bool | Decision | None]
Check = Callable[[Result, Observation], bool | str]


@dataclass(frozen=True, kw_only=True)
class Parts:
    reasoner: Reasoner
    environment: Environment
    mode: str
    settings: Settings
    knowledge: Knowledge
    tools: Mapping[str, BaseTool]
    response_format: type[BaseModel] | None
    approve: Approver | None
    check: Check | None

    @property
    def vault(self) -> Vault:
        return self.environment.vault if isinstance(self.environment, KeepsSecrets) else Vault()
