"""One request scores the pages that the options really led to, and proposes the next step from the best."""

import re
from collections.abc import Sequence

from ...state import Candidate, Command, Rehearsal
from ..reasoner import Situation, Weighed
from .briefing import Briefing, compose, page_data
from .client import Client
from .compacting import compacted
from .excerpts import address, clip, excerpt
from .exchange import Question
from .joint import option_line, proposal_of
from .parsing import parse_reply
from .replies import ScoredPlan

_REF = re.compile(r"\[(\d+)(?= [a-z])")
_PAGE_CHARACTERS = 8_000
_REF_BLOCK = 1000
_ASK = (
    'Your options were tried in a spare tab, and nothing is done yet. Add "scores": [{"option": 1, "score": 0.5}] for '
    "each, from 0 (no use) to 1. The best will be carried out: give your options for the step after it, on its page."
)


def weigh(client: Client, situation: Situation, candidates: Sequence[Candidate]) -> Weighed:
    pages = [situation.rehearsals.get(candidate.id) for candidate in candidates]
    offsets = _offsets(pages)

    def parts(brief: Briefing) -> list[str]:
        past = [brief.task(), brief.wanted(), brief.checklist(), brief.findings(), brief.steps(), brief.belief()]
        options = "\n".join(option_line(number, each, situation) for number, each in enumerate(candidates, start=1))
        seen: set[str] = set()
        shown = [
            page_data(f"Page now, after option {number}", _text(page, offset, seen, brief) if page else _untried(each))
            for number, (each, page, offset) in enumerate(zip(candidates, pages, offsets, strict=True), start=1)
        ]
        return [*past, brief.tables(), brief.warnings(), page_data("Options", options), *shown, _ASK, brief.deadline()]

    def read(text: str) -> Weighed:
        plan = parse_reply(text, ScoredPlan)
        proposal, given = proposal_of(plan, situation), {each.option - 1: each.score for each in plan.scores}
        best = _page_meant(proposal.candidates[0].commands, pages, offsets)
        if best is None:
            best = max(range(len(candidates)), key=lambda index: (given.get(index, 0), candidates[index].confidence))
        following = [
            each.model_copy(update={"commands": [_shifted(command, -offsets[best]) for command in each.commands]})
            for each in proposal.candidates
        ]
        scores = [given.get(index) for index in range(len(candidates))]
        return Weighed(scores=scores, best=best, proposal=proposal.model_copy(update={"candidates": following}))

    prompt = compose("policy", situation, parts, world=True, actions=True)
    return client.ask(Question("policy", prompt, read, ScoredPlan), situation)


def _offsets(pages: Sequence[Rehearsal | None]) -> list[int]:
    """No two pages share a ref, so a command says which of them it is for."""
    offsets = [0]
    for page in pages[:-1]:
        highest = max((each.ref for each in page.elements), default=0) if page else -1
        offsets.append(offsets[-1] + (highest // _REF_BLOCK + 1) * _REF_BLOCK)
    return offsets


def _text(page: Rehearsal, offset: int, seen: set[str], brief: Briefing) -> str:
    """Long lines that an earlier option's page has too are left out."""
    lines = compacted(page.text, page).split("\n")
    keys = [_REF.sub("[", line) for line in lines]
    new = [line for line, key in zip(lines, keys, strict=True) if key not in seen or not line.startswith("[")]
    seen.update(keys)
    text = excerpt("\n".join(new), _PAGE_CHARACTERS * brief.fit.scale, brief.situation.goal)
    head = [f"URL: {address(page.url, 300)}", f"Title: {clip(page.title, 300)}", *(f"Alert: {a}" for a in page.alerts)]
    gap = ["(Controls as on an earlier page are left out. Name one to use it.)"] if len(new) < len(lines) else []
    return "\n".join([*head, *gap, _REF.sub(lambda match: f"[{int(match[1]) + offset}", text)])


def _untried(candidate: Candidate) -> str:
    prediction = candidate.prediction
    return f"Not tried. By {prediction.source}: {clip(prediction.summary, 600)}" if prediction else "Not tried."


def _page_meant(commands: Sequence[Command], pages: Sequence[Rehearsal | None], offsets: Sequence[int]) -> int | None:
    """By its first ref, or by the one page that holds its quotes."""
    for command in commands[:1]:
        ref, quotes = command.args.get("ref"), command.args.get("quotes")
        meant = [
            index
            for index, page in enumerate(pages)
            if page
            and (
                (isinstance(ref, int) and page.element(ref - offsets[index]))
                or (quotes and isinstance(quotes, list) and all(str(each) in page.full_text for each in quotes))
            )
        ]
        if len(meant) == 1:
            return meant[0]
    return None


def _shifted(command: Command, by: int) -> Command:
    refs = {key: ref + by for key in ("ref", "to") if isinstance(ref := command.args.get(key), int)}
    return Command(name=command.name, args={**command.args, **refs})
