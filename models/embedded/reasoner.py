"""The reasoner's roles, played by the embedding model."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from ...errors import SiraError
from ...links import page_address
from ...state import Candidate, Command, Evidence, Finding, Page, Prediction
from ..marks import with_marks
from ..reasoner import Proposal, Situation, Verdict
from . import policy, text_worlds
from .fields import is_field
from .goal import Task
from .leads import link_leads
from .progress import Progress, give_up
from .reading import read
from .relevance import relevance
from .typed_result import fill_schema

_CANNOT_IMAGINE = (
    "The embedded model cannot imagine a page, so nothing is simulated and it takes its first choice. "
    "Use a chat model, or adaptive mode."
)
_ONE_STEP_FURTHER = 0.85
_EXTRACTABLE = 0.3


class EmbeddedReasoner:
    """Keeps nothing between calls, so one serves any number of runs at once."""

    name = "embedded"
    proposes_for_free = True
    always_verifies = True  # it costs no request, and without it every quote would be a success

    def encode(self, situation: Situation) -> str:
        page = situation.observation
        if text_worlds.applies(situation):
            return page.text
        links, fields = sum(bool(each.href) for each in page.elements), sum(map(is_field, page.elements))
        alerts = f" It says: {' '.join(page.alerts)}" if page.alerts else ""
        return f'On "{page.title or page.url}", with {links} links and {fields} fields.{alerts}'

    def propose(self, situation: Situation) -> Proposal:
        if text_worlds.applies(situation):
            return text_worlds.propose(situation)
        if situation.imagined:
            return Proposal(candidates=self._follow_ups(situation))
        return policy.propose(_marked(situation)).model_copy(update={"belief": self.encode(situation)})

    def predict(self, situation: Situation, candidates: Sequence[Candidate]) -> list[Prediction | None]:
        if set(situation.settings.sources) == {"imagination"}:
            situation.meter.notice(_CANNOT_IMAGINE)
        return [None] * len(candidates)

    def judge(self, situation: Situation, candidates: Sequence[Candidate]) -> list[float | None]:
        if text_worlds.applies(situation):
            return text_worlds.judge(situation, candidates)
        situation = _marked(situation)
        policy.exploration_of(situation).take_in(situation)
        return [self._progress(situation, candidate) for candidate in candidates]

    def ground(self, situation: Situation, candidate: Candidate) -> list[Command]:
        """Its own candidates are exact already, so only another policy's intention comes here."""
        return candidate.commands or self.propose(situation).candidates[0].commands

    def remember(self, situation: Situation, candidate: Candidate) -> str:
        return f'On "{situation.observation.title}": {candidate.intent}'

    def verify(self, situation: Situation, answer: str, evidence: Sequence[Evidence]) -> Verdict:
        doubt = "" if text_worlds.applies(situation) else policy.doubt_about(_marked(situation))
        return Verdict(met=not doubt, reason=doubt or "What was observed accounts for the goal's words.")

    def extract(self, situation: Situation, question: str) -> Finding | None:
        reading = read(Task("ask", question, question), situation.observation)
        if reading is None or reading.score < _EXTRACTABLE:
            return None
        return Finding(text=reading.answer, quote=reading.quotes[0], url=reading.url)

    def structure(self, situation: Situation, answer: str, schema: type[BaseModel]) -> BaseModel:
        try:
            return fill_schema(schema, answer, situation.observation)
        except ValidationError as error:
            missing = ", ".join(dict.fromkeys(str(problem["loc"][0]) for problem in error.errors() if problem["loc"]))
            raise SiraError(f"the embedded model found nothing for {missing or 'the schema'}.") from None

    def relevance(self, goal: str, texts: Sequence[str]) -> list[float]:
        return relevance(goal, texts)

    def _follow_ups(self, situation: Situation) -> list[Candidate]:
        """One step deeper: the links of the page that was foreseen."""
        page = _foreseen_page(situation, situation.imagined[-1].prediction)
        task = policy.exploration_of(situation).task
        leads = sorted(link_leads(task, page, Progress([], 0)), key=lambda lead: -lead.promise) if page else []
        options = [lead.candidate.model_copy(update={"confidence": lead.promise}) for lead in leads[:8]]
        return options or [give_up("Nothing is known beyond this step.").model_copy(update={"confidence": 0.0})]

    def _progress(self, situation: Situation, candidate: Candidate) -> float | None:
        prediction = candidate.prediction
        if prediction is None or prediction.source in ("belief", "imagination"):
            return None  # the belief's prior is this policy's own ranking
        if prediction.effect in ("fails", "nothing"):
            return 0.0
        exploration = policy.exploration_of(situation)
        page = _foreseen_page(situation, prediction)
        if page is None:
            return max(candidate.confidence, *relevance(exploration.task.text, prediction.summary.split("; ")))
        asked_for = next(url for url, preview in situation.previews.items() if preview is page)
        if asked_for in exploration.weighed:
            return candidate.confidence
        progress = Progress(situation.history, policy.notes_of(situation).part)
        known = {page_address(situation.observation.url), *progress.addresses, *situation.previews}
        beyond = [lead.promise for lead in link_leads(exploration.task, page, progress) if lead.url not in known]
        return round(max(exploration.worth(asked_for) or 0.0, _ONE_STEP_FURTHER * max(beyond, default=0.0)), 3)


def _marked(situation: Situation) -> Situation:
    return replace(situation, history=[with_marks(step) for step in situation.history])


def _foreseen_page(situation: Situation, prediction: Prediction | None) -> Page | None:
    return next((page for page in situation.previews.values() if prediction and page.url == prediction.url), None)
