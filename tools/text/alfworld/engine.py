"""TextWorld's PDDL engine, driven directly.

Its own environment class compiles a game twice per episode and words every possible command anew at each step.
Here a game is compiled once, rewound for the next episode, and each command is worded once.
"""

import os
import sys
import tempfile
import threading
from dataclasses import dataclass
from typing import Any

from ....errors import SetupError
from ..extras import require

NO_EFFECT = "Nothing happens."

_lock = threading.RLock()  # the engine's parsers are shared by the whole process
_idle: list["Engine"] = []


@dataclass(frozen=True)
class Source:
    """The content of a game file."""

    domain: str
    grammar: str
    problem: str


def alfworld_module(name: str) -> Any:
    with _lock:
        # Without this variable the import makes a cache folder in the user's home.
        unset = "ALFWORLD_DATA" not in os.environ
        os.environ.setdefault("ALFWORLD_DATA", tempfile.gettempdir())
        try:
            return require(f"alfworld.{name}", "alfworld")
        finally:
            if unset:
                del os.environ["ALFWORLD_DATA"]


class Engine:
    """Holds one copy of the planner's library, which can never be unloaded: so engines are reused."""

    def __init__(self) -> None:
        self._library = require("fast_downward", "alfworld").load_lib()
        self._source: Source | None = None
        self._state: Any = None
        self._logic: Any = None
        self._start: set[Any] = set()
        self._entities: dict[str, Any] = {}
        self._wordings: dict[tuple[str, ...], str] = {}

    @classmethod
    def start(cls, source: Source) -> "Engine":
        with _lock:
            engine = next((engine for engine in _idle if engine._source == source), _idle[0] if _idle else cls())
            if engine in _idle:
                _idle.remove(engine)
            try:
                engine._rewind() if engine._source == source else engine._compile(source)
            except BaseException:
                engine.release()
                raise
            return engine

    def release(self) -> None:
        with _lock:
            _idle.append(self)

    @property
    def won(self) -> bool:
        return bool(self._state.check_goal())

    def opening(self) -> str:
        with _lock:
            return self._say("#intro#", {})

    def step(self, command: str) -> str:
        with _lock:
            action = self._possible().get(command)
            if action is None:
                return NO_EFFECT
            self._state.apply(action)
            return self._say(action.feedback_rule, action.mapping)

    def admissible(self) -> set[str]:
        with _lock:
            return set(self._possible())

    def plan(self) -> list[str]:
        """Empty when the game cannot be won."""
        with _lock:
            return self._state.replan(self._entities)

    def _compile(self, source: Source) -> None:
        logic = require("textworld.envs.pddl.logic", "alfworld")
        entity = require("textworld.generator.game", "alfworld").EntityInfo
        demangler = alfworld_module("agents.utils.misc").Demangler
        self._source, arguments = None, sys.argv
        try:
            self._logic = logic.GameLogic(domain=source.domain, grammar=source.grammar)
            self._state = logic.PddlState(self._library, source.problem, self._logic)
        except (Exception, SystemExit) as error:
            raise SetupError(f"The engine cannot load this game: {type(error).__name__}.") from error
        finally:
            sys.argv = arguments  # the translator overwrites it
        self._start = set(self._state.facts)
        self._entities = {v.name: entity(v.name, v.type) for fact in self._start for v in fact.arguments}
        names = demangler(game_infos=self._entities)
        for info in self._entities.values():
            info.name, info.definite, info.indefinite = names.demangle_alfred_name(info.id), "the", "a"
        self._source, self._wordings = source, {}

    def _rewind(self) -> None:
        self._library.load_sas(self._state.sas.encode())
        self._library.load_sas_replan(self._state.sas_replan.encode())
        facts = set(self._state.facts)
        self._state.remove_facts(facts - self._start)
        self._state.add_facts(self._start - facts)

    def _possible(self) -> dict[str, Any]:
        commands: dict[str, Any] = {}
        for action in self._state.all_applicable_actions():
            # Where the agent comes from is no part of a command.
            key = (action.name, *(value.name for slot, value in action.mapping.items() if slot.name != "lstart"))
            if key not in self._wordings:
                self._wordings[key] = self._say(action.command_template, action.mapping, names_only=True)
            commands.setdefault(self._wordings[key], action)
        return commands

    def _say(self, template: str, mapping: dict[Any, Any], *, names_only: bool = False) -> str:
        variables = {slot.name: self._entities[value.name] for slot, value in mapping.items()}
        if names_only and not {"[", "#"} & set(template):
            return template.format(**{slot: info.name for slot, info in variables.items()})
        context = {
            "state": self._state,
            "facts": list(self._state.facts),
            "variables": variables,
            "mapping": mapping,
            "entity_infos": self._entities,
        }
        return self._logic.grammar.derive(template, context)
