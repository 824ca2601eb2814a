"""Questions about what was really seen: is the task done, and what does the page say?"""

from collections.abc import Sequence
from contextlib import suppress

from ...errors import UnusableReply
from ...ranking import bm25
from ...state import Evidence, Finding
from ..reasoner import Situation, Verdict
from .briefing import PAGE_CHARACTERS, Briefing, compose, page_data
from .client import Client
from .excerpts import address, excerpt
from .exchange import Question
from .parsing import parse_reply
from .replies import Check, Extraction

_FINAL_PAGE_CHARACTERS = 6_000
_TABLE_EVIDENCE = "Evidence. Code read the tables and ran the queries, and only their first rows are shown"
_MAX_PARTS = 4
_IMAGES_AT_ONCE = 5


def verify(client: Client, situation: Situation, answer: str, evidence: Sequence[Evidence]) -> Verdict:
    def parts(brief: Briefing) -> list[str]:
        quotes = "\n".join(f'- "{item.quote.strip()}" ({address(item.url, 200)})' for item in evidence)
        return [
            brief.task(),
            brief.checklist(),
            brief.findings(),
            brief.steps(),
            brief.page(_FINAL_PAGE_CHARACTERS, to_act_on=False),
            page_data(
                _TABLE_EVIDENCE if situation.tables else "Evidence, found on those pages",
                excerpt(quotes, 500 + 12_000 * brief.fit.scale, answer),
            ),
            page_data("The agent's answer", answer or "(none)"),
        ]

    prompt = compose("verifier", situation, parts, images=situation.images)
    check = client.ask(Question("verifier", prompt, lambda text: parse_reply(text, Check), Check), situation)
    return Verdict(met=check.met, reason=check.reason)


def extract(client: Client, situation: Situation, question: str) -> Finding | None:
    images = situation.images
    if images and (situation.settings.vision == "off" or not client.sees_images("extractor")):
        return None
    batches = [("", images[start : start + _IMAGES_AT_ONCE]) for start in range(0, len(images), _IMAGES_AT_ONCE)]
    text = situation.observation.full_text or situation.observation.text
    for part, shown in batches or [(part, ()) for part in _likeliest_parts(text, question)]:
        with suppress(UnusableReply):
            if finding := _extract_from(client, situation, question, part, shown):
                return finding
    return None


def _likeliest_parts(text: str, question: str) -> list[str]:
    """A long page in parts of a prompt's size. Stretches that match the question come first, each with its context."""
    stretches = [""]
    for line in filter(str.strip, text.split("\n")):
        for start in range(0, len(line), 2000):
            if len(stretches[-1]) > 1000:
                stretches.append("")
            stretches[-1] += f"{line[start : start + 2000]}\n"
    scores = bm25(question, stretches)
    parts: list[list[int]] = [[]]
    for index in sorted(range(len(stretches)), key=lambda index: (index > 0, -scores[index])):
        if sum(len(stretches[kept]) for kept in [*parts[-1], index]) > PAGE_CHARACTERS:
            if len(parts) == _MAX_PARTS:
                break
            parts.append([])
        parts[-1].append(index)
    return ["".join(stretches[index] for index in sorted(part)) for part in parts] if text.strip() else []


def _extract_from(
    client: Client, situation: Situation, question: str, text: str, images: Sequence[bytes]
) -> Finding | None:
    def parts(brief: Briefing) -> list[str]:
        shown = excerpt(text, PAGE_CHARACTERS * brief.fit.scale, question)
        return [f"Task: {situation.goal}", page_data("Page", shown), page_data("Question", question)]

    def read(reply: str) -> Finding | None:
        found = parse_reply(reply, Extraction)
        if not found.found or not found.answer.strip():
            return None
        if text and (not found.quote.strip() or _letters(found.quote) not in _letters(text)):
            raise ValueError("the quote is not on the page: copy one short run of its words exactly")
        return Finding(text=found.answer, quote=found.quote, url=situation.observation.url)

    prompt = compose("extractor", situation, parts, images=images)
    finding = client.ask(Question("extractor", prompt, read, Extraction), situation)
    # A model that turned out to take no images has seen nothing.
    return finding if text or client.sees_images("extractor") else None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
