"""Searches a site for one task, and decides when the best answer so far is good enough."""

from dataclasses import dataclass, field, replace

from ...links import page_address
from ...state import Candidate, Page, Preview
from ..reasoner import Situation
from .buttons import find_button
from .embedding import load_embedder
from .forms import find_filling
from .goal import Task, Value
from .leads import Lead, Trail, find_leads, hidden_worth, visit
from .login import login_form
from .progress import Progress, Purpose, give_up
from .reading import Reading, read, unmet_words
from .vocabulary import mentions

MAX_LOADS = 56
_ENOUGH = 0.35  # below this a passage is not about the question
_BEYOND_DOUBT = 0.55  # below this, each word of the question must have its like in the answer
_GOOD_LEAD = 0.5
_ANY_LEAD = 0.4  # a link can hide the answer whatever its words, so a middling passage ends no search early
_CAUTION = 0.25  # how far an answer must beat the best lead at first
_TIRING = 0.015  # by how much that falls with each page that brings nothing better
_ALREADY_READ = 0.3  # scripts or a login may show more than the preview did


@dataclass
class Exploration:
    """What has been read for one task. After a resume it starts afresh from the open page."""

    task: Task
    data: list[Value]
    trail: Trail = field(default_factory=Trail)
    readings: dict[str, tuple[Reading, int]] = field(default_factory=dict[str, tuple[Reading, int]])
    foreseen: dict[str, tuple[Reading | None, float, int]] = field(
        default_factory=dict[str, tuple[Reading | None, float, int]]
    )
    weighed: set[str] = field(default_factory=set[str])  # foreseen pages that the policy's ranking already allows for
    site: str = ""  # the first page's title
    login_page: str = ""
    looks: int = 0
    last_page: Page | None = None

    def take_in(self, situation: Situation) -> None:
        page = situation.observation
        self.site = self.site or page.title
        if self.last_page is None and not situation.history and self.task.kind == "ask":
            # The site's own name, or the subject of the page started on, need not be repeated by an answer.
            named = [value for value in self.task.values if value.identifies or not mentions(page.title, value.text)]
            self.task = replace(self.task, values=tuple(named))
        for url, preview in situation.previews.items():
            if url not in self.foreseen:
                self.looks += _has_prose(preview)
                self.foreseen[url] = (self._read(preview), self._worth_of_visit(preview), self.looks)
        if page is not self.last_page:
            self.last_page = page
            self.looks += 1
            self.login_page = page.url if login_form(page) else self.login_page
            here = page_address(page.url)
            known = self.readings.get(here)
            reading = self._read(page)
            if reading and (known is None or reading.score > known[0].score):
                foreseen = self.foreseen.get(here)
                self.readings[here] = reading, foreseen[2] if foreseen and not known else self.looks

    def next_moves(self, situation: Situation, progress: Progress) -> list[Candidate] | Reading:
        """The leads worth weighing, or the answer when the search is over."""
        self.take_in(situation)
        leads = self._leads(situation, progress)
        self.weighed = set(self.foreseen)
        spent = _is_spent(situation)
        best, found_at, observed = self._best(situation, progress)
        patience = _CAUTION - _TIRING * (self.looks - found_at)
        if best and (spent or best.exact or not leads or best.score >= max(leads[0].promise, _ANY_LEAD) + patience):
            return self._settle(best, observed, situation, progress, leads)
        if spent or not leads:
            return [give_up(self._why_not())]
        return [lead.candidate.model_copy(update={"confidence": round(lead.promise, 3)}) for lead in leads[:8]]

    def all_readings(self) -> list[Reading]:
        return [entry[0] for entry in (*self.readings.values(), *self.foreseen.values()) if entry[0]]

    def has_good_lead(self, situation: Situation, progress: Progress) -> bool:
        self.take_in(situation)
        return any(lead.promise > _GOOD_LEAD for lead in self._leads(situation, progress))

    def worth(self, url: str) -> float | None:
        """What a foreseen page offers by itself."""
        if url not in self.foreseen:
            return None
        reading, worth, _ = self.foreseen[url]
        return min(1.0, max(worth, reading.score if reading else 0.0))

    def _read(self, page: Page) -> Reading | None:
        if self.task.kind == "do" or login_form(page):
            return None
        reading = read(self.task, page)
        if reading is None or reading.score < _ENOUGH:
            return None
        return reading if reading.score >= _BEYOND_DOUBT or not unmet_words(self.task, reading.context) else None

    def _worth_of_visit(self, page: Preview) -> float:
        task = self.task
        if task.kind == "do" and (find_filling(task, self.data, page) or find_button(task, page)):
            return 0.95
        if task.kind != "open" and find_filling(task, self.data, page, "some"):
            return _GOOD_LEAD
        headings = [] if _has_prose(page) else [passage.text for passage in page.passages]
        outline = max(load_embedder().similarity(task.text, [page.title, *headings])) if headings else 0.0
        return max(outline, hidden_worth(task, page))

    def _leads(self, situation: Situation, progress: Progress) -> list[Lead]:
        leads = {
            lead.url or lead.candidate.intent + str(lead.candidate.commands): lead
            for lead in find_leads(self.task, situation, progress, self.trail)
        }
        closed = progress.addresses | {page_address(situation.observation.url)}
        for url, (_, worth, _) in self.foreseen.items():
            preview = situation.previews[url]
            lead = leads.pop(url, None) or Lead(0.0, visit(url, preview.title), url)
            if url not in closed and page_address(preview.url) not in closed:
                leads[url] = Lead(max(_ALREADY_READ * lead.promise, worth), lead.candidate, url)
        return sorted(leads.values(), key=lambda lead: -lead.promise)

    def _best(self, situation: Situation, progress: Progress) -> tuple[Reading | None, int, bool]:
        """The best reading, when it was found, and whether it was really observed."""
        closed = progress.addresses | {page_address(situation.observation.url)}
        options = [(reading, at, True) for reading, at in self.readings.values()]
        if _can_travel(situation):
            options += [
                (reading, at, False)
                for url, (reading, _, at) in self.foreseen.items()
                if reading and url not in closed and page_address(reading.url) not in closed
            ]
        return max(options, key=lambda option: option[0].exact + option[0].score, default=(None, 0, False))

    def _settle(
        self, best: Reading, observed: bool, situation: Situation, progress: Progress, leads: list[Lead]
    ) -> list[Candidate] | Reading:
        url = page_address(best.url)
        if not observed:
            title = best.context.partition("\n")[0]
            return [next((lead.candidate for lead in leads if lead.url == url), visit(url, title))]
        returned = any(step.command.args.get("url") == best.url for step in progress.made(Purpose.RETURN)[-1:])
        if url != page_address(situation.observation.url) and _can_travel(situation) and not returned:
            return [visit(best.url, best.context.partition("\n")[0], Purpose.RETURN)]
        return best

    def _why_not(self) -> str:
        what = "way to do this" if self.task.kind == "do" else "passage that answers this"
        login = f" {self.login_page} asks for a login, which was not given." if self.login_page else ""
        return f"Found no {what} after {self.looks} looks at the site: {self.task.text}{login}"


def _has_prose(page: Page) -> bool:
    """Memory keeps only a page's outline."""
    return any(passage.text != passage.heading for passage in page.passages)


def _steps_left(situation: Situation) -> int:
    return situation.settings.max_steps - (situation.history[-1].number if situation.history else 0)


def _can_travel(situation: Situation) -> bool:
    limit = situation.settings.max_page_loads
    return _steps_left(situation) > 0 and (limit is None or situation.page_loads < limit)


def _is_spent(situation: Situation) -> bool:
    """One step and one load are kept for going to the best page."""
    return _steps_left(situation) <= 1 or situation.page_loads + 1 >= (
        situation.settings.max_page_loads or MAX_LOADS - 1
    )
