"""LaVague's World Model, to use by itself or as the model of an agent in `instruct` mode."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from langchain_core.runnables import Runnable
from lxml import etree
from pydantic import BaseModel, ValidationError

from ..errors import SetupError
from ..models.chat import ChatReasoner
from ..models.chat.briefing import prompt_file
from ..models.chat.engines import EngineFunction
from ..models.chat.instruct import Case, CurrentState, Instruction, Instructor, Past
from ..models.chat.parsing import describe
from ..models.chat.providers import Models
from ..models.choice import EMBEDDED
from ..models.default import DEFAULT_CHAT_MODEL
from ..models.reasoner import Meter, Proposal, Situation
from ..settings import Settings, resolve_settings
from ..state import ModelCall, Observation
from ..world.knowledge import Knowledge

Shape = TypeVar("Shape", bound=BaseModel)
Function = TypeVar("Function", bound=Callable[..., Any])

_IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8")
_NONE = "[NONE]"
_CONTEXT_ROLES = {"llm": "default", "mm_llm": "world_model", "extraction_llm": "extractor"}


def _with_lavagues_keywords(**ours: str) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        @wraps(function)
        def renaming(*arguments: Any, **keywords: Any) -> Any:
            for theirs in keywords.keys() & ours.keys():
                if ours[theirs] in keywords:
                    raise SetupError(f"{theirs} is another name for {ours[theirs]}: give only one of them.")
                keywords[ours[theirs]] = keywords.pop(theirs)
            return function(*arguments, **keywords)

        return cast(Function, renaming)

    return decorate


class WorldModel(ChatReasoner):
    """Chooses the next instruction towards an objective, and the engine that is to carry it out."""

    TEMPLATE = prompt_file("instructor")
    EXAMPLES = prompt_file("instructor_examples")

    @_with_lavagues_keywords(mm_llm="model")
    def __init__(
        self,
        model: Models = f"openai:{DEFAULT_CHAT_MODEL}",
        *,
        prompt_template: str = TEMPLATE,
        examples: str = EXAMPLES,
        logger: logging.Logger | None = None,
        engines: Mapping[str, EngineFunction] | None = None,
        settings: Settings | Mapping[str, Any] | None = None,
    ) -> None:
        instructor = Instructor(template=prompt_template, examples=examples, logger=logger)
        if EMBEDDED in (model.values() if isinstance(model, Mapping) else [model]):
            raise SetupError("A WorldModel needs a chat model: the embedded reasoner cannot read its template.")
        super().__init__(model, engines=engines)
        self._instructor = instructor
        self._knowledge = Knowledge()
        self._alone = _Alone(resolve_settings("instruct", settings), logger or logging.getLogger("sira"))

    @classmethod
    def from_context(
        cls, context: object, prompt_template: str = TEMPLATE, examples: str = EXAMPLES, **options: Any
    ) -> Self:
        """From an object or mapping with `llm` and `mm_llm`, or the mapping of roles that `create_sira` takes too."""
        return cls(_roles(context), prompt_template=prompt_template, examples=examples, **options)

    @property
    def calls(self) -> list[ModelCall]:
        """The requests that `get_instruction` has sent. A run counts its own."""
        return list(self._alone.calls)

    def add_knowledge(self, file_path: str | Path) -> None:
        """A file or a folder, shown after the examples. Adding a file again reads it afresh."""
        self._knowledge.add(file_path)

    @_with_lavagues_keywords(current_state="state", observations="observation")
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
            knowledge=self._notes(objective, observation, self._alone),
        )
        return self._instructor.ask(self._client, case, self._alone, lambda _: None)[0]

    def propose(self, situation: Situation) -> Proposal:
        if situation.settings.policy != "instruct":
            situation.meter.notice('A WorldModel\'s template and examples are used only with mode="instruct".')
        notes = [situation.knowledge, self._notes(situation.goal, situation.observation, situation.meter)]
        return super().propose(replace(situation, knowledge="\n\n".join(filter(None, notes))))

    def _notes(self, objective: str, observation: Observation, meter: Meter) -> str:
        return self._knowledge.relevant(f"{objective} {observation.title} {observation.url}", meter.notice)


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


def _roles(context: object) -> Models:
    if isinstance(context, str | Runnable):
        return cast(Models, context)
    given: dict[str, Any] = (
        dict(cast(Mapping[str, Any], context))
        if isinstance(context, Mapping)
        else {name: getattr(context, name, None) for name in _CONTEXT_ROLES}
    )
    given.pop("embedding", None)  # nothing here needs one
    roles = {_CONTEXT_ROLES.get(name, name): model for name, model in given.items() if model is not None}
    if given.get("mm_llm") is not None:
        roles.setdefault("default", given["mm_llm"])
    if not roles:
        raise SetupError("The context names no model: it needs an `llm` or an `mm_llm`.")
    return roles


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
