"""The parts that prompts are made of. What stays the same comes first, so that providers can cache it."""

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import takewhile
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import urldefrag

from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from ...actions import COLLECT
from ...state import Observation, Tab
from ...tables.typed import has_a_list, shape_of
from ..reasoner import Situation
from .compacting import compacted, for_reading
from .excerpts import UNTRUSTED_RULE, address, clip, excerpt, latest, untrusted
from .exchange import Fit
from .history import commands_history, findings_by_source, fresh_outputs, notes_history
from .tables import ADVICE, outlines

PROMPTS = Path(__file__).parent / "prompts"
PAGE_CHARACTERS = 24_000
_OUTPUT_CHARACTERS = 40_000
_FINDINGS_CHARACTERS = 24_000
_NOTES_CHARACTERS = 24_000
_STEPS_CHARACTERS = 5_000
_CONVERSATION_CHARACTERS = 6_000
_PLACES = 5
_LINKS = 3
_LAST_STEPS = 3
_PAGE_BESIDE_DATA = 3_000
_ROWS_WANTED = "The user wants rows: finish with their table. Its columns need no renaming."
_PROCEDURES = (
    "Procedures that worked here. If one fits, call it as your first command, with named values. It runs from any of "
    'its pages, and stops where anything differs. A list may have any length, and "" skips a field'
)


@cache
def prompt_file(name: str) -> str:
    return (PROMPTS / f"{name}.md").read_text(encoding="utf-8").strip()


def today() -> str:
    return f"{date.today():%A %Y-%m-%d}"


def page_data(title: str, text: str) -> str:
    """A titled block of text that a page wrote or may have swayed."""
    return f"{title}:\n{untrusted(text)}" if text.strip() else ""


def user_message(parts: Sequence[str], images: Sequence[bytes], fit: Fit) -> HumanMessage:
    text = "\n\n".join(filter(None, parts))
    if not images:
        return HumanMessage(text)
    if not fit.images:
        return HumanMessage(f"{text}\n\nScreenshots cannot be shown to you. Ask for none, and work from the text.")
    shown = images[: max(1, round(len(images) * fit.scale))]
    if len(images) > 1:
        text += f"\n\nScreenshots of the page from the top, in order: {len(shown)} of {len(images)}."
    blocks: list[str | dict[str, Any]] = [{"type": "text", "text": text}]
    blocks += [{"type": "image_url", "image_url": {"url": _data_url(image)}} for image in shown]
    return HumanMessage(blocks)


def _data_url(image: bytes) -> str:
    kind = "jpeg" if image.startswith(b"\xff\xd8") else "png"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def page_text(observation: Observation, limit: float, query: str, *, compactly: bool = False) -> str:
    """What the model reads, with whatever the observation knows that its text does not say."""
    text = observation.text or observation.full_text
    text = compacted(text, observation) if compactly else text
    beside = [
        ("URL", address(observation.url, 300)),
        ("Title", observation.title),
        ("Open dialog", observation.dialog or ""),
        *(("Downloaded", Path(path).name) for path in observation.downloads[-5:]),
        *(("Alert", alert) for alert in observation.alerts[:5]),
    ]
    said = " ".join(text.split())
    header = [f"{label}: {clip(value, 300)}" for label, value in beside if clip(value, 300).rstrip("…") not in said]
    tabs = tab_lines(observation) if len(observation.tabs) > 1 else []
    return "\n".join([*header, *tabs, excerpt(text, limit, query)])


def tab_lines(observation: Observation) -> list[str]:
    tabs = observation.tabs[:20] or [Tab(index=0, url=observation.url, title=observation.title, active=True)]
    return [f"Tab {tab.index}{' (active)' * tab.active}: {clip(tab.title, 80)} {address(tab.url, 160)}" for tab in tabs]


@dataclass(frozen=True)
class Briefing:
    """Each method gives one part of a prompt, or nothing when there is nothing to say."""

    situation: Situation
    fit: Fit

    @property
    def _query(self) -> str:
        return " ".join([self.situation.goal, *(step.intent for step in self.situation.history[-1:])])

    @property
    def _is_on_data(self) -> bool:
        """The work has moved from the page to a table or a document."""
        done = [step.result for step in self.situation.history if step.result.ok]
        return bool(done and (done[-1].tables or done[-1].document))

    def task(self) -> str:
        situation = self.situation
        knowledge = excerpt(situation.knowledge, len(situation.knowledge) * min(1, self.fit.scale * 4), self._query)
        data = "\n".join(f"{key}: {value}" for key, value in situation.data.items())
        parts = [
            knowledge and f"The user's notes:\n{knowledge}",
            self.conversation(),
            f"Today: {today()}\nTask: {situation.goal}",
            data and f"The user's values:\n{data}",
        ]
        return "\n\n".join(filter(None, parts))

    def conversation(self) -> str:
        limit = _CONVERSATION_CHARACTERS * self.fit.scale
        turns: list[str] = []
        for role, text in self.situation.conversation:
            said = clip(text, limit / 3)
            turns.append(f"{role}: {said if role in ('user', 'human', 'system') else untrusted(said)}")
        shown = latest(turns, limit)
        return "\n".join(["The conversation so far:", *shown]) if shown else ""

    def checklist(self) -> str:
        return page_data("Checklist", "\n".join(f"- {clip(item, 300)}" for item in self.situation.checklist[:20]))

    def findings(self) -> str:
        limit = _FINDINGS_CHARACTERS * self.fit.scale
        return page_data("Findings", findings_by_source(self.situation.findings, limit, self._query))

    def tables(self) -> str:
        return page_data(ADVICE, outlines(self.situation.tables, self.fit.scale))

    def wanted(self) -> str:
        situation = self.situation
        schema = situation.response_format and situation.response_format.model_json_schema()
        can_collect = any(action.name == COLLECT.name for action in situation.actions)
        shape = f"Your answer will fill: {clip(shape_of(schema), 2_000)}" if schema else ""
        wants_rows = can_collect and (situation.settings.rows or (schema and has_a_list(schema)))
        return "\n".join(filter(None, [shape, _ROWS_WANTED if wants_rows else ""]))

    def steps(self) -> str:
        return page_data("Steps so far", commands_history(self.situation.history, _STEPS_CHARACTERS * self.fit.scale))

    def notes(self) -> str:
        situation, limit = self.situation, _NOTES_CHARACTERS * self.fit.scale
        return page_data("Memory", notes_history(situation.history, situation.imagined, limit, situation.goal))

    def history(self) -> str:
        return self.notes() if self.situation.settings.encoder == "separate" else self.steps()

    def outputs(self) -> str:
        texts: list[str] = []
        for step in fresh_outputs(self.situation.history):
            output = excerpt(step.result.output, _OUTPUT_CHARACTERS * self.fit.scale, f"{step.command} {self._query}")
            texts.append(f"{clip(str(step.command), 200)} returned:\n{output}")
        return page_data("Latest output", "\n".join(texts))

    def belief(self, title: str = "Your last belief") -> str:
        return page_data(title, excerpt(self.situation.belief, 500 + 12_000 * self.fit.scale, self._query))

    def state(self) -> str:
        """The belief, or the end of the imagined path when there is one."""
        path = self.situation.imagined
        if not path:
            return self.belief("Current state")
        summary = path[-1].prediction.summary if path[-1].prediction else "Unknown."
        return page_data("Current state (predicted)", excerpt(summary, 500 + 12_000 * self.fit.scale, self._query))

    def places(self) -> str:
        """Only those that look likelier than every link in view, unless the agent is lost or at a dead end."""
        if self._is_on_data:
            return ""
        seen = self.situation.observation
        shown = {int(ref) for ref in re.findall(r"\[(\d{1,9}) ", seen.text)}
        linked = {urldefrag(element.href).url for element in seen.elements if element.href and element.ref in shown}
        history, places = self.situation.history, self.situation.places
        is_lost = bool(self.situation.warnings) or any(
            not s.result.ok or s.command.name == "back" for s in history[-1:]
        )
        if not is_lost and len(linked) > _LINKS:
            places = list(takewhile(lambda place: place.id not in linked, places))
        followed = {step.target.name for step in history if step.target}  # such as "Sign in", at another address
        is_filling = not is_lost and any(step.filled for step in history[-1:])
        elsewhere = [
            place
            for place in places
            if "://" not in place.id or not (place.id in linked or place.label in followed or is_filling)
        ]
        most = _LINKS if any("://" in place.id for place in elsewhere) else _PLACES
        # A link's probability rests on its words alone, and as a number it would sway the model too much.
        lines = [
            f"- {clip(place.label, 80)} {address(place.id, 200)}"
            + f" ({place.probability:.0%})" * ("://" not in place.id)
            for place in elsewhere[: round(most * min(1, self.fit.scale * 4))]
        ]
        return page_data("Not looked at yet, should you need more; likeliest first", "\n".join(lines))

    def procedures(self) -> str:
        return page_data(_PROCEDURES, "\n".join(map(str, self.situation.procedures)))

    def warnings(self) -> str:
        lines = [f"- {address(warning, 300)}" for warning in self.situation.warnings[-10:]]
        return page_data("Warnings from earlier steps", "\n".join(lines))

    def deadline(self) -> str:
        history = self.situation.history
        left = self.situation.settings.max_steps - (history[-1].number if history else 0)
        if not history or left > _LAST_STEPS:
            return ""
        return f"Actions left: {max(0, left)}. When none are, finish or give up, and say what you found."

    def page(self, limit: int = PAGE_CHARACTERS, *, to_act_on: bool = True) -> str:
        page, compactly = self.situation.observation, self.situation.settings.policy == "commands"
        limit = min(limit, _PAGE_BESIDE_DATA) if self._is_on_data else limit
        if not to_act_on and len(page.text) > limit / 3:
            page = page.model_copy(update={"text": for_reading(page.text)})
        return page_data("Page now", page_text(page, limit * self.fit.scale, self._query, compactly=compactly))


def compose(
    name: str,
    situation: Situation,
    parts: Callable[[Briefing], Sequence[str]],
    *,
    world: bool = False,
    actions: bool = False,
    images: Sequence[bytes] = (),
) -> Callable[[Fit], list[BaseMessage]]:
    """The prompt file and the chosen standing facts as the system message, the parts as the user's."""
    standing = [
        Template(prompt_file(name)).safe_substitute(candidates=situation.settings.candidates),
        UNTRUSTED_RULE,
        situation.world if world else "",
        "\n".join(["Actions (? marks an optional argument):", *map(str, situation.actions)]) if actions else "",
    ]
    system = SystemMessage("\n\n".join(filter(None, standing)))
    shown = () if situation.settings.vision == "off" else images
    return lambda fit: [system, user_message(parts(Briefing(situation, fit)), shown, fit)]
