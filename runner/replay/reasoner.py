"""A reasoner that proposes the recorded steps, so that a replay passes the same guard as any run."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from urllib.parse import urlsplit

from pydantic import BaseModel

from ...actions import FINISH
from ...models.marks import REPLAYED, with_marks
from ...models.reasoner import Proposal, Reasoner, Situation, Verdict
from ...ranking import bm25
from ...state import Candidate, Command, Evidence, Finding, Observation, Prediction, Step
from ...tools.secrets import origin_of
from ...world.elements import fingerprint, retarget
from .reading import todays_answer
from .script import Script

_LABEL = "Replay: "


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

    def propose(self, situation: Situation) -> Proposal:
        if _is_replaying(situation):
            try:
                return Proposal(candidates=[self._next(situation)], belief="Repeating a recorded run.")
            except _Drift as drift:
                situation.meter.notice(f"Replay hands over to the planner: {drift}.")
                situation.scratch["handed over"] = True
        return self._planner.propose(_unmarked(situation))

    def _next(self, situation: Situation) -> Candidate:
        steps, done, page = self._script.steps, len(situation.history), situation.observation
        pages: dict[int, Observation] = situation.scratch.setdefault("pages", {})
        pages[done] = page
        if done:
            _check(steps[done - 1], situation.history[-1], page, pages.get(done - 1))
        if done == len(steps):
            return self._answer(pages)
        step = _as_recorded(steps[done])
        if step.command.name == "click_at":
            raise _Drift(f"step {done + 1} goes by position")
        start = situation.history[0].url if done else page.url
        command = retarget(_moved(step.command, self._script.start_url, start), step.target, page)
        command = command and retarget(command, step.onto, page, "to")
        if command is None:
            names = " or ".join(repr(each.name) for each in (step.target, step.onto) if each)
            raise _Drift(f"the site has changed, and {names} cannot be found")
        intent, purpose = _LABEL + step.intent, REPLAYED + step.purpose
        return Candidate(intent=intent, purpose=purpose, part=step.part, commands=[command], risky=step.risky)

    def _answer(self, pages: dict[int, Observation]) -> Candidate:
        script = self._script
        urls = [script.start_url, *(step.url_after for step in script.steps)]
        states = [script.steps[0].state if script.steps else "", *(step.state_after for step in script.steps)]
        last_at = {url: index for index, url in enumerate(urls)}
        sources = [last_at.get(evidence.url, -1) for evidence in script.result.evidence]
        site_changed = any(index not in pages or fingerprint(pages[index]) != states[index] for index in sources)
        reading = todays_answer(script, [pages[index] for index in sources if index in pages], site_changed)
        if reading is None:
            raise _Drift("the answer must be reasoned afresh")
        answer, quotes = reading
        command = Command(name=FINISH.name, args={"answer": answer, "quotes": [*quotes]})
        return Candidate(intent=f"{_LABEL}answer with today's values", purpose=REPLAYED, commands=[command])

    def predict(self, situation: Situation, candidates: Sequence[Candidate]) -> list[Prediction | None]:
        if not _is_replaying(situation):
            return self._planner.predict(situation, candidates)
        recorded = self._script.steps[len(situation.history)]
        return [Prediction(source="experience", summary=f"When recorded: {recorded.result.summary}")]

    def encode(self, situation: Situation) -> str:
        return "" if _is_replaying(situation) else self._planner.encode(situation)

    def remember(self, situation: Situation, candidate: Candidate) -> str:
        return "" if _is_replaying(situation) else self._planner.remember(situation, candidate)

    def verify(self, situation: Situation, answer: str, evidence: Sequence[Evidence]) -> Verdict:
        if not _is_replaying(situation):
            return self._planner.verify(situation, answer, evidence)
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


def _is_replaying(situation: Situation) -> bool:
    purposes = (with_marks(step).purpose for step in situation.history)
    return "handed over" not in situation.scratch and all(purpose.startswith(REPLAYED) for purpose in purposes)


def _unmarked(situation: Situation) -> Situation:
    """The planner takes the repeated steps for its own."""
    return replace(situation, history=[_as_recorded(step) for step in situation.history])


def _as_recorded(step: Step) -> Step:
    step = with_marks(step)
    plain = {"intent": step.intent.removeprefix(_LABEL), "purpose": step.purpose.removeprefix(REPLAYED)}
    return step.model_copy(update=plain)


def _moved(command: Command, recorded_start: str, start: str) -> Command:
    """A replay that starts on another copy of the site stays on that copy."""
    url = command.args.get("url")
    if not isinstance(url, str) or origin_of(url) != origin_of(recorded_start):
        return command
    here = urlsplit(start)
    return Command(
        name=command.name, args={"url": urlsplit(url)._replace(scheme=here.scheme, netloc=here.netloc).geturl()}
    )


def _check(recorded: Step, repeated: Step, page: Observation, page_before: Observation | None) -> None:
    if not repeated.result.ok:
        raise _Drift(f"step {repeated.number} failed: {repeated.result.error}")
    if recorded.result.navigated and not (repeated.result.navigated or repeated.result.changed):
        raise _Drift(f"step {repeated.number} no longer leads anywhere")
    if page_before and (errors := set(page.alerts) - set(page_before.alerts)):
        raise _Drift(f"the page shows an error: {' '.join(errors)}")
