"""LaVague's World Model, to use by itself or as the model of an agent in `instruct` mode."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from lxml import etree
from pydantic import BaseModel, ValidationError

from ..errors import SetupError
from ..models.chat import ChatReasoner
from ..models.chat.briefing import prompt_file
from ..models.chat.engines import EngineFunction
from ..models.chat.instruct import Case, CurrentState, Instruction, Instructor, Past
from ..models.chat.parsing import describe
from ..models.chat.providers import Model, Models
from ..models.reasoner import Proposal, Situation
from ..settings import Settings, resolve_settings
from ..state import ModelCall, Observation
from ..world.knowledge import Knowledge

Shape = TypeVar("Shape", bound=BaseModel)

_IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8")
_NONE = "[NONE]"


class WorldModel(ChatReasoner):
    """Chooses the next instruction towards an objective, and the engine that is to carry it out."""

    TEMPLATE = prompt_file("instructor")
    EXAMPLES = prompt_file("instructor_examples")

    def __init__(
        self,
        model: Models = "openai:gpt-4o",
        *,
        prompt_template: str = TEMPLATE,
        examples: str = EXAMPLES,
        logger: logging.Logger | None = None,
        engines: Mapping[str, EngineFunction] | None = None,
        settings: Settings | Mapping[str, Any] | None = None,
    ) -> None:
        instructor = Instructor(template=prompt_template, examples=examples, logger=logger)
        super().__init__(model, engines=engines)
        self._instructor = instructor
        self._knowledge = Knowledge()
        self._alone = _Alone(resolve_settings("instruct", settings), logger or logging.getLogger("sira"))

    @classmethod
    def from_context(cls, context: Mapping[str, Model], **options: Any) -> Self:
        """From the mapping of roles to models that `create_sira` takes too."""
        return cls(context, **options)

    @property
    def calls(self) -> list[ModelCall]:
        """The requests that `get_instruction` has sent. A run counts its own."""
        return list(self._alone.calls)

    def add_knowledge(self, file_path: str | Path) -> None:
        """A file or a folder, shown after the examples. Adding a file again reads it afresh."""
        self._knowledge.add(file_path)

    def get_instruction(
        self,
        objective: str,
        state: CurrentState | Mapping[str, Any] | None,
        past: Past | Mapping[str, Any] | None,
        observation: Observation | Mapping[str, Any],
        *,
        screenshots: bytes | Sequence[bytes] = (),
    ) -> Instruction:
        """With no screenshot the model reads the page's text. LaVague's dictionaries are accepted as they are."""
        if not objective.strip():
            raise SetupError("The objective is empty.")
        images = [screenshots] if isinstance(screenshots, bytes) else list(screenshots)
        tab_info = ""
        if not isinstance(observation, Observation):
            observation = _mapping("observation", observation)
            tab_info = str(observation.get("tab_info") or "")
            images += _images_at(observation.get("screenshots_path"))
            observation = _observation(observation)
        if not all(map(_is_image, images)):
            raise SetupError("A screenshot must be the bytes of a PNG or JPEG image.")
        case = Case(
            objective=objective,
            state=state if isinstance(state, CurrentState) else _state(_mapping("state", state or {})),
            past=past if isinstance(past, Past) else _past(_mapping("past", past or {})),
            observation=observation,
            tab_info=tab_info,
            images=[] if self._alone.settings.vision == "off" else images,
            knowledge=self._notes(objective, observation),
        )
        return self._instructor.ask(self._client, case, self._alone, lambda _: None)[0]

    def propose(self, situation: Situation) -> Proposal:
        if situation.settings.policy != "instruct":
            situation.meter.notice('A WorldModel\'s template and examples are used only with mode="instruct".')
        notes = [situation.knowledge, self._notes(situation.goal, situation.observation)]
        return super().propose(replace(situation, knowledge="\n\n".join(filter(None, notes))))

    def _notes(self, objective: str, observation: Observation) -> str:
        return self._knowledge.relevant(f"{objective} {observation.title} {observation.url}")


class _Alone:
    """Stands in for a run and its meter."""

    def __init__(self, settings: Settings, logger: logging.Logger) -> None:
        self.settings, self.meter = settings, self
        self.calls: list[ModelCall] = []
        self._logger = logger
        self._noticed: set[str] = set()

    def check(self) -> None:
        """Budgets belong to runs."""

    def seconds_left(self) -> None:
        return None

    def count(self, call: ModelCall) -> None:
        self.calls.append(call)

    def notice(self, text: str) -> None:
        if text not in self._noticed:
            self._noticed.add(text)
            self._logger.warning("%s", text)


def _validated(shape: type[Shape], name: str, fields: Mapping[str, Any]) -> Shape:
    if unknown := sorted(fields.keys() - shape.model_fields.keys()):
        raise SetupError(f"The {name} has the unknown key {unknown[0]!r}: use {', '.join(shape.model_fields)}.")
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise SetupError(f"Bad {name}: {describe(error)}.") from None


def _mapping(name: str, given: object) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        raise SetupError(f"The {name} must be a dictionary or sira's own record, but is {type(given).__name__}.")
    return cast(Mapping[str, Any], given)


def _state(given: Mapping[str, Any]) -> CurrentState:
    return _validated(CurrentState, "state", given.get("internal_state", given))


def _past(given: Mapping[str, Any]) -> Past:
    earlier = given.get("previous_instructions", [])
    if isinstance(earlier, str):
        earlier = [line.strip().removeprefix("- ") for line in earlier.split("\n") if line.strip() not in ("", _NONE)]
    return _validated(Past, "past", {**given, "previous_instructions": earlier})


def _observation(given: Mapping[str, Any]) -> Observation:
    lavague = {"html", "screenshots_path", "date", "tab_info"}
    fields = {"url": "", **{key: value for key, value in given.items() if key not in lavague}}
    if html := str(given.get("html") or "").strip():
        page = etree.fromstring(f"<body>{html}".encode(), etree.HTMLParser(encoding="utf-8"))
        shown: Any = page.xpath("//text()[not(ancestor::script or ancestor::style)]")
        fields.setdefault("text", "\n".join(filter(None, map(str.strip, shown))))
    return _validated(Observation, "observation", fields)


def _is_image(image: object) -> bool:
    return isinstance(image, bytes) and image.startswith(_IMAGE_STARTS)


def _images_at(path: str | Path | None) -> list[bytes]:
    if not path:
        return []
    place = Path(path)
    files = [file for file in sorted(place.glob("*")) if file.suffix.lower() in (".png", ".jpg", ".jpeg")]
    try:
        return [file.read_bytes() for file in (files if place.is_dir() else [place])]
    except OSError as error:
        raise SetupError(f"Cannot read the screenshots at {place}: {error.strerror}.") from None
