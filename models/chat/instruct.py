"""LaVague's World Model: from an objective and a screenshot to thoughts, an engine and an instruction."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

import yaml
from langchain_core.messages import BaseMessage
from pydantic import JsonValue

from ...errors import SetupError
from ...state import Observation, Record
from .briefing import PAGE_CHARACTERS, page_data, page_text, prompt_file, tab_lines, today, user_message
from .client import Client
from .excerpts import UNTRUSTED_RULE, address, clip, excerpt, latest, untrusted
from .exchange import Caller, Fit, Question
from .parsing import json_objects

T = TypeVar("T")
Engine = Literal["navigation", "controls", "extraction", "complete", "give_up"]

ENGINE_NAMES: dict[str, str] = {
    "controls": "Navigation Controls",
    "navigation": "Navigation Engine",
    "extraction": "Extraction Engine",
    "complete": "COMPLETE",
    "give_up": "GIVE_UP",
}
# In this order, since "Navigation Controls" holds both of the first two. LaVague's name for extraction is Python.
_ENGINE_WORDS: dict[str, Engine] = {
    "control": "controls",
    "navigation": "navigation",
    "extract": "extraction",
    "python": "extraction",
    "complete": "complete",
    "give": "give_up",
}
_CONTROLS = {
    "SCROLL_DOWN": 'scroll("down")',
    "SCROLL_UP": 'scroll("up")',
    "WAIT": "wait(1.5)",
    "BACK": "back()",
    "SCAN": "scan()",
    "MAXIMIZE_WINDOW": "maximize()",
    "SWITCH_TAB": "switch_tab({})",
}
_CONTROL = re.compile(r"\b(?:SCROLL_DOWN|SCROLL_UP|WAIT|BACK|SCAN|MAXIMIZE|SWITCH(?:_TO)?_TAB\D{0,12}(\d+))(?![A-Z])")
_LABEL = re.compile(r"^[ \t*#_>]*(thoughts|next[ _]engine|instruction|evidence)[*_ ]*:(?:\*\*|__)?", re.I | re.M)
_VARIABLE = re.compile(r"(?<!\{)\{(\w+)\}(?!\})")
_REQUIRED = ("examples", "objective", "previous_instructions", "last_engine", "current_state", "tab_info")
_OPTIONAL = ("date", "url", "page")
_NONE = "[NONE]"


class Instruction(Record):
    thoughts: str
    engine: Engine
    instruction: str
    evidence: list[str] = []  # the page's words that prove a completed objective

    def __str__(self) -> str:
        return f"Thoughts:\n{self.thoughts}\nNext engine: {ENGINE_NAMES[self.engine]}\nInstruction: {self.instruction}"


class CurrentState(Record):
    user_inputs: list[JsonValue] = []
    agent_outputs: list[JsonValue] = []


class Past(Record):
    previous_instructions: list[str] = []
    last_engine: str = _NONE


@dataclass(frozen=True, kw_only=True)
class Case:
    """What one instruction is chosen from."""

    objective: str
    state: CurrentState
    past: Past
    observation: Observation
    tab_info: str = ""  # in place of the observation's tabs
    images: Sequence[bytes] = ()
    knowledge: str = ""
    extras: Sequence[str] = ()  # further parts of the prompt


@dataclass(frozen=True, kw_only=True)
class Instructor:
    template: str = field(default_factory=lambda: prompt_file("instructor"))
    examples: str = field(default_factory=lambda: prompt_file("instructor_examples"))
    logger: logging.Logger | None = None

    def __post_init__(self) -> None:
        used = _VARIABLE.findall(self.template)
        if missing := [name for name in _REQUIRED if name not in used]:
            raise SetupError(f"The prompt template lacks {_braced(missing)}.")
        if unknown := [name for name in used if name not in _REQUIRED + _OPTIONAL]:
            raise SetupError(
                f"The prompt template has the unknown {_braced(unknown)}: use {_braced(_REQUIRED + _OPTIONAL)}."
            )

    def ask(
        self, client: Client, case: Case, caller: Caller, accept: Callable[[Instruction], T]
    ) -> tuple[Instruction, T]:
        """A ValueError from `accept` goes back to the model."""

        def prompt(fit: Fit) -> list[BaseMessage]:
            return [user_message(self._parts(case, fit), case.images, fit)]

        def read(text: str) -> tuple[Instruction, T]:
            reply = read_instruction(text)
            return reply, accept(reply)

        instruction, accepted = client.ask(Question("instructor", prompt, read), caller)
        if self.logger:
            sent = prompt(Fit(images=client.sees_images("instructor")))[0].text
            details = {"objective": case.objective, "url": case.observation.url, "prompt": sent, "reply": instruction}
            self.logger.info("%s: %s", ENGINE_NAMES[instruction.engine], instruction.instruction, extra=details)
        return instruction, accepted

    def _parts(self, case: Case, fit: Fit) -> list[str]:
        seen = case.observation
        page = page_text(seen, PAGE_CHARACTERS * fit.scale, case.objective)
        sighted = bool(case.images) and fit.images
        past = latest([f"- {clip(text, 400)}" for text in case.past.previous_instructions], 500 + 6_000 * fit.scale)
        values = {
            "examples": "\n\n".join(filter(None, [self.examples, case.knowledge])),
            "objective": case.objective,
            "previous_instructions": untrusted("\n".join(past)) if past else _NONE,
            "last_engine": ENGINE_NAMES.get(case.past.last_engine, case.past.last_engine),
            "current_state": _state(case, fit),
            "tab_info": untrusted(case.tab_info or "\n".join(tab_lines(seen))),
            "date": today(),
            "url": untrusted(address(seen.url, 300)),
            "page": untrusted(page),
        }
        return [
            _VARIABLE.sub(lambda match: values[match[1]], self.template),
            *case.extras,
            # No screenshot shows these two.
            page_data("A dialog is open", clip(seen.dialog or "", 500)),
            page_data("Downloaded", "\n".join(Path(path).name for path in seen.downloads[-5:])),
            "" if sighted or "{page}" in self.template else page_data("There is no screenshot. The page as text", page),
            UNTRUSTED_RULE,
        ]


def _state(case: Case, fit: Fit) -> str:
    def dump(values: Mapping[str, JsonValue]) -> str:
        return yaml.safe_dump(dict(values), allow_unicode=True, width=10_000).strip()

    outputs = dump({"agent_outputs": case.state.agent_outputs})
    if case.state.agent_outputs:
        outputs = untrusted(excerpt(outputs, 500 + 40_000 * fit.scale, case.objective))
    return f"{dump({'user_inputs': case.state.user_inputs})}\n{outputs}"


def _braced(names: Sequence[str]) -> str:
    return ", ".join(f"{{{name}}}" for name in names)


def read_instruction(text: str) -> Instruction:
    parts = _labelled(text) or _from_json(text)
    named = parts.get("next_engine", parts.get("engine", "")).strip().partition("\n")[0].lower()
    word = next((word for word in _ENGINE_WORDS if word in named), None)
    if word is None:
        raise ValueError(f"it needs a line 'Next engine:' with one of {', '.join(ENGINE_NAMES.values())}")
    engine = _ENGINE_WORDS[word]
    instruction = re.sub(r"^```\w*\n|\n?```$", "", parts.get("instruction", "").strip()).strip()
    if engine != "complete":
        instruction = " ".join(_items(instruction))
    if not instruction and engine != "complete":
        raise ValueError("it needs a line 'Instruction:'")
    quotes = [quote.strip('"“”') for quote in _items(parts.get("evidence", "")) if quote not in (_NONE, "```")]
    return Instruction(
        thoughts=parts.get("thoughts", "").strip(),
        engine=engine,
        instruction="" if instruction == _NONE and engine == "complete" else instruction,
        evidence=quotes,
    )


def _labelled(text: str) -> dict[str, str]:
    pieces = _LABEL.split(text)
    parts: dict[str, str] = {}
    for label, body in zip(pieces[1::2], pieces[2::2], strict=True):
        parts.setdefault(label.lower().replace(" ", "_"), body)  # a model may run on into a further example
    return parts


def _from_json(text: str) -> dict[str, str]:
    try:
        found = json_objects(text)[0]
    except ValueError:
        return {}
    return {
        key.lower().replace(" ", "_"): "\n".join(map(str, value)) if isinstance(value, list) else str(value or "")
        for key, value in found.items()
    }


def _items(text: str) -> list[str]:
    return [re.sub(r"^[-*•] +", "", line.strip()) for line in text.split("\n") if line.strip()]


def control_command(instruction: str) -> str:
    """The command for one of the navigation controls, however it is spelt."""
    spelt = instruction.upper().replace("MAXIMISE", "MAXIMIZE")
    match = _CONTROL.search(re.sub(r"(SCROLL|SWITCH|(?<=SWITCH.)TO)[ -]", r"\1_", spelt))
    if match is None:
        raise ValueError(f"{instruction[:80]!r} is not a control: use one of {', '.join(_CONTROLS)} (with a number)")
    if match[1]:
        return _CONTROLS["SWITCH_TAB"].format(int(match[1]))
    return next(command for name, command in _CONTROLS.items() if name.startswith(match[0]))
