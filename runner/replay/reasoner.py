"""A reasoner that proposes the steps of a run's procedure, so that a replay passes the same guard as any run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from pydantic import BaseModel

from ...actions import DATA_NAMES, FINISH
from ...models.marks import REPLAYED, with_marks
from ...models.reasoner import Proposal, Reasoner, Situation, Verdict
from ...ranking import bm25
from ...state import Candidate, Command, Evidence, Finding, Observation, Prediction, Step
from ...tables.proof import quotable
from ...world.elements import fingerprint
from ...world.procedures.calling import Call, aimed, check_page, from_here, sends_of
from ...world.procedures.shapes import places_of
from ...world.procedures.values import listed, substitute
from ...world.sightings import says
from .reading import todays_answer
from .script import Script

_LABEL = "Replay: "
_AT = "#"  # ends a step's purpose, with the place of its call


class _Drift(Exception):
    """Why the recording no longer serves."""


class Replayer:
    name = "replay"

    def __init__(self, script: Script, planner: Callable[[], Reasoner]) -> None:
        self._script, self._make_planner = script, planner

    @cached_property
    def _planner(self) -> Reasoner:
        """Made only on a hand-over, so that a replay needs no key."""
        return self._make_planner()

    @property
    def proposes_for_free(self) -> bool:
        return "_planner" in vars(self) and getattr(self._planner, "proposes_for_free", False)

    @property
    def always_verifies(self) -> bool:
        return "_planner" in vars(self) and getattr(self._planner, "always_verifies", False)

    def propose(self, situation: Situation) -> Proposal:
        if _is_replaying(situation):
            try:
                return Proposal(candidates=[self._next(situation)], belief="Repeating a recorded run.")
            except _Drift as drift:
                situation.meter.notice(f"Replay hands over to the planner: {drift}.")
                situation.scratch["handed over"] = True
        return self._planner.propose(_unmarked(situation))

    def _next(self, situation: Situation) -> Candidate:
        script, page, history = self._script, situation.observation, situation.history
        pages: dict[int, Observation] = situation.scratch.setdefault("pages", {})  # by the lines done
        done = _calls_done(script, history)
        before, lines_done = situation.scratch.get("page"), script.calls[done - 1].place + 1 if done else 0
        situation.scratch["page"] = pages[lines_done] = page
        if history:
            _check(script.learned.steps[lines_done - 1][0], history[-1], page, before)
        elif any(call.line.signs_in for call in script.calls):
            with suppress(ValueError):  # it may be signed in already
                done = script.calls.index(from_here(script.calls, page, [])[0])
        for index, call in list(enumerate(script.calls))[done:]:
            step = _as_recorded(script.learned.steps[call.place][0])
            if command := _aimed(call, script, page):
                return Candidate(
                    intent=_LABEL + substitute(step.intent, script.changes.texts),
                    purpose=f"{REPLAYED}{step.purpose}{_AT}{index}",
                    part=step.part,
                    commands=[command],
                    risky=step.risky,
                    sends=sends_of(call.line, script.changes.values) if _ends_its_line(index, script) else [],
                )
        if script.tables:
            return _answer_from_tables(script, situation, list(pages.values()))
        return self._answer({**pages, len(script.learned.steps): page})

    def _answer(self, pages: dict[int, Observation]) -> Candidate:
        script, steps = self._script, [each[-1] for each in self._script.learned.steps]
        urls = [script.start_url, *(step.url_after for step in steps)]
        states = [steps[0].state if steps else "", *(step.state_after for step in steps)]
        last_at = {url: index for index, url in enumerate(urls)}
        sources = [last_at.get(evidence.url, -1) for evidence in script.result.evidence]
        site_changed = any(index not in pages or fingerprint(pages[index]) != states[index] for index in sources)
        reading = todays_answer(script, [pages[index] for index in sources if index in pages], site_changed)
        if reading is None or not all(places_of(old, "\n".join(script.contexts)) for old in script.changes.unplaced):
            raise _Drift("the answer must be reasoned afresh")
        answer, quotes = reading
        command = Command(name=FINISH.name, args={"answer": answer, "quotes": [*quotes]})
        return Candidate(intent=f"{_LABEL}answer with today's values", purpose=REPLAYED, commands=[command])

    def predict(self, situation: Situation, candidates: Sequence[Candidate]) -> list[Prediction | None]:
        if _is_replaying(situation):
            return [None] * len(candidates)
        return self._planner.predict(situation, candidates)

    def encode(self, situation: Situation) -> str:
        return "" if _is_replaying(situation) else self._planner.encode(situation)

    def remember(self, situation: Situation, candidate: Candidate) -> str:
        return "" if _is_replaying(situation) else self._planner.remember(situation, candidate)

    def verify(self, situation: Situation, answer: str, evidence: Sequence[Evidence]) -> Verdict:
        if not _is_replaying(situation):
            return self._planner.verify(_unmarked(situation), answer, evidence)
        return Verdict(met=True, reason="Every step went as recorded, and the answer was read from today's pages.")

    def structure(self, situation: Situation, answer: str, schema: type[BaseModel]) -> BaseModel:
        recorded = self._script.result
        if _is_replaying(situation) and answer == recorded.answer and recorded.structured is not None:
            try:
                return schema.model_validate(recorded.structured)
            except ValueError:
                pass  # another schema, or one with gaps
        situation.meter.notice("Replay asks the model for the typed result.")
        return self._planner.structure(situation, answer, schema)

    def relevance(self, goal: str, texts: Sequence[str]) -> list[float]:
        if "_planner" in vars(self):
            return self._planner.relevance(goal, texts)
        return [score / (score + 10) for score in bm25(goal, texts)]

    def judge(self, situation: Situation, candidates: Sequence[Candidate]) -> list[float | None]:
        return self._planner.judge(_unmarked(situation), candidates)

    def ground(self, situation: Situation, candidate: Candidate) -> list[Command]:
        return self._planner.ground(_unmarked(situation), candidate)

    def extract(self, situation: Situation, question: str) -> Finding | None:
        return self._planner.extract(situation, question)


def _answer_from_tables(script: Script, situation: Situation, pages: Sequence[Observation]) -> Candidate:
    """Code cannot tell what an answer made of other rows would say."""
    then, now = ([(each.names, each.cells) for each in tables] for tables in (script.tables, situation.tables))
    if then != now or script.changes.texts or script.finish is None:
        raise _Drift("the tables are not as they were, so the answer must be reasoned afresh")
    texts = [*(each.full_text for each in pages), *(text for each in situation.tables for text in quotable(each))]
    quotes = script.finish.args.get("quotes") or []
    for quote in quotes if isinstance(quotes, list) else [quotes]:
        if not any(says(text, str(quote)) for text in texts):
            raise _Drift("the answer must be reasoned afresh")
    return Candidate(intent=f"{_LABEL}answer from the same rows", purpose=REPLAYED, commands=[script.finish])


def _is_replaying(situation: Situation) -> bool:
    purposes = (with_marks(step).purpose for step in situation.history)
    return "handed over" not in situation.scratch and all(purpose.startswith(REPLAYED) for purpose in purposes)


def _unmarked(situation: Situation) -> Situation:
    """The planner takes the repeated steps for its own."""
    return replace(situation, history=[_as_recorded(step) for step in situation.history])


def _as_recorded(step: Step) -> Step:
    step = with_marks(step)
    purpose = step.purpose.removeprefix(REPLAYED).partition(_AT)[0]
    return step.model_copy(update={"intent": step.intent.removeprefix(_LABEL), "purpose": purpose})


def _calls_done(script: Script, history: Sequence[Step]) -> int:
    """A write that comes late is a step too, and repeats no call."""
    marked = [(step, step.purpose.partition(_AT)[2]) for step in history]
    if history and not any(place for _, place in marked):
        raise _Drift("an earlier release began it")
    places = [int(at) for step, at in marked if at and step.command.name == script.calls[int(at)].line.action]
    return max(places, default=-1) + 1


def _ends_its_line(index: int, script: Script) -> bool:
    return all(each.place != script.calls[index].place for each in script.calls[index + 1 :])


def _aimed(call: Call, script: Script, page: Observation) -> Command | None:
    """None if there is nothing to do."""
    line, changes, procedure = call.line, script.changes, script.learned.procedure
    if call.command is None:
        raise _Drift(f"step {call.place + 1} {'goes by position' if line.by_hand else 'lacks a value'}")
    if line.action in DATA_NAMES and any(places_of(old, str(call.command.args)) for old in changes.texts):
        raise _Drift(f"step {call.place + 1}, {line.action}, was written for the old values")
    judged = [name for name in line.needs if name in procedure.judged and name not in changes.changed]
    if changes.unplaced and (judged or (line.changes and not line.signs_in)):
        raise _Drift(f"no recorded step says what to do with {changes.texts[changes.unplaced[0]]!r}")
    picks = [each for name in judged for each in listed(changes.values[name])]
    earlier = {name for each in procedure.lines[: call.place] if not each.signs_in for name in each.needs}
    if picks and (earlier & {*changes.changed} or any(places_of(old, each) for old in changes.texts for each in picks)):
        raise _Drift(f"what step {call.place + 1} acts on was picked for the old values")
    try:
        if call.check in call.commands:
            check_page(call.check, page)
        return aimed(call.command, page)
    except ValueError as error:
        raise _Drift(f"the site has changed at step {call.place + 1}: {error}") from None


def _check(recorded: Step, repeated: Step, page: Observation, page_before: Observation | None) -> None:
    if not repeated.result.ok:
        raise _Drift(f"step {repeated.number} failed: {repeated.result.error}")
    if recorded.result.navigated and not (repeated.result.navigated or repeated.result.changed):
        raise _Drift(f"step {repeated.number} no longer leads anywhere")
    if page_before and (errors := set(page.alerts) - set(page_before.alerts)):
        raise _Drift(f"the page shows an error: {' '.join(errors)}")
