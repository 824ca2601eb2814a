"""Finds the passage of a page that best answers a question."""

import heapq
import re
from dataclasses import dataclass, replace

from ...links import links_of
from ...state import Page
from .buttons import rival_words
from .embedding import load_embedder
from .fields import is_search_box
from .goal import Task
from .vocabulary import coverage, keywords, mentions, pattern, terms, topic_words

_SHORTLIST = 8
_LIKE_MEANING = 0.4
_COMMON_WORDS = 5000
_MAX_QUOTE = 600
_MAX_LABEL = 40
_LABEL_WORDS = 4
_SENTENCE_WORDS = 10
WANTS_PROSE = pattern(r"why|how (do|can|to|are|is)\b")
_TIME = r"\d|\b(mon|tues|wednes|thurs|fri|satur|sun)day|\b(today|tomorrow|daily|day|week|month|year|hour|minute)s?\b"
NUMBER = pattern(r"\d|\b(no|one|two|three|four|five|six|seven|eight|nine|ten|twelve)\b")
# What a question asks for, and what an answer to it must then contain.
_EXPECTED = [
    (pattern(asked), pattern(shown))
    for asked, shown in (
        (
            r"^how much (is|are|does|do)\b(?!.*\b(weigh|hold))|\b(price|cost|fee)s?\b",
            r"[$€£¥₹]|\d\.\d\d\b|\b(free|eur|usd|gbp)",
        ),
        (r"\b(tele)?phone\b.*\b(number|of|for)\b|number.*\bcall\b", r"\d[\d ().-]{5,}\d"),
        (r"^(what|which|find|tell).*\be-?mail\b", r"\w@\w"),
        (r"^(when|what time|how (long|soon))\b|\bopening (hours|times)\b", _TIME),
        (r"^how (many|much|old|heavy|big)\b", NUMBER.pattern),
    )
]


@dataclass(frozen=True)
class Reading:
    url: str
    answer: str
    quotes: tuple[str, ...]
    context: str  # the answer with its heading and the page's title
    score: float
    exact: bool  # it names the very thing asked about, and has the value asked for
    is_one_of_many: bool  # a sentence with no label, on a long page
    opening: str  # the passage that says what the page is about, when the answer has it
    rivals: tuple[str, ...]  # the page's other passages that have as much of the question


@dataclass(frozen=True)
class _Unit:
    index: int
    quote: str
    answer: str  # the quote with its label or column names
    heading: str
    points_away: bool = False  # an entry of a list of links
    opens_page: bool = False  # the first full sentence, which says what the page is about

    @property
    def text(self) -> str:
        return f"{self.heading}: {self.answer}" if self.heading else self.answer


def read(task: Task, page: Page) -> Reading | None:
    """The page's best answer, scored from 0 to about 1."""
    units = _headings(page) if task.kind == "open" else _units(task, page)
    if not units:
        return None
    question = task.subject if task.kind == "open" else task.text
    shortlist = _shortlist(task, units, page.title)
    embedder = load_embedder()
    topic = embedder.similarity(question, [page.title or units[0].heading])[0]
    fits = embedder.similarity(question, [unit.text[:300] for unit in shortlist])
    # On a short page that covers several subjects, a section's heading says more than the title.
    sections = embedder.similarity(question, [unit.heading for unit in shortlist]) if shortlist is units else []
    topics = [max(topic, 0.85 * section) for section in sections] or [topic] * len(shortlist)
    scored = [
        (_score(task, unit, page.title, fit, about), -unit.index, unit)
        for fit, about, unit in zip(fits, topics, shortlist, strict=True)
    ]
    score, _, best = max(scored, key=lambda entry: entry[:2])
    section = _section(task, best, units, page.title)
    answer = "\n".join(unit.answer for unit in section)
    if len(answer.split()) <= _LABEL_WORDS and ":" not in answer:
        answer = best.text
    return Reading(
        page.url,
        answer,
        tuple(unit.quote for unit in section),
        f"{page.title}\n{best.heading}\n{answer}",
        score,
        _is_exact(task, best, page.title),
        shortlist is not units and ": " not in best.answer[:_MAX_LABEL] and " | " not in best.quote,
        next((unit.quote for unit in section if unit.opens_page), ""),
        _rivals(task, best, [unit for unit in units if unit not in section]),
    )


def _rivals(task: Task, best: _Unit, others: list[_Unit]) -> tuple[str, ...]:
    shared, expected = set(terms(task.subject)).intersection(terms(best.text)), expected_of(task)
    names = [name for name in names_of(task) if name.isdigit() and mentions(best.text, name)]  # not a date's digits
    alike = [u for u in others if shared.issubset(terms(u.text)) and all(mentions(u.text, name) for name in names)]
    return tuple(unit.answer for unit in alike if expected is None or expected.search(unit.answer))


def unmet_words(task: Task, context: str) -> list[str]:
    """The question's words for which the answer has nothing of a like meaning. One common word in three may lack it."""
    offered = list(dict.fromkeys(word.lower() for word in keywords(context)))[:80]
    missing = [word for word in topic_words(task.subject) if not coverage(word, context) and not word.isdigit()]
    embedder = load_embedder()
    unmet = [word for word in missing if max(embedder.similarity(word.lower(), offered), default=0) < _LIKE_MEANING]
    if len(keywords(task.subject)) >= 3 * len(unmet):
        unmet = [word for word in unmet if embedder.rarity(word) > _COMMON_WORDS]
    return unmet + [name for name in names_of(task) if not mentions(context, name)]


def _shortlist(task: Task, units: list[_Unit], title: str) -> list[_Unit]:
    """Embedding is the costly part, so only the opening and the passages that share rare words get it."""
    if len(units) <= 3 * _SHORTLIST:
        return units
    wanted = set(terms(task.subject))
    shared = [wanted.intersection(terms(unit.text)) for unit in units]
    rarity = {term: 1 / (1 + sum(term in found for found in shared)) ** 0.3 for term in wanted}
    expected = expected_of(task)
    worth = [
        sum(rarity[term] for term in found)
        + 0.5 * bool(expected and expected.search(unit.answer))
        - 0.3 * unit.points_away
        for unit, found in zip(units, shared, strict=True)
    ]
    best = heapq.nlargest(_SHORTLIST, range(len(units)), key=lambda index: worth[index])
    opening = [unit for unit in units if unit.opens_page]
    return list(dict.fromkeys([*(units[index] for index in best), *opening]))


def _is_exact(task: Task, unit: _Unit, title: str) -> bool:
    names, expected = names_of(task), expected_of(task)
    if WANTS_PROSE.match(task.text) or not names or not all(mentions(f"{title}\n{unit.text}", name) for name in names):
        return False
    labels = " ".join(re.findall(r"(?:^|; )([\w ]{1,30}): ", unit.answer))
    focus = next((term for term in terms(task.subject) if term not in terms(" ".join(names))), "")
    return focus in terms(labels) and (expected is None or bool(expected.search(unit.answer)))


def names_of(task: Task) -> list[str]:
    return [value.text for value in task.values if not value.cue.endswith("quantity")]


def expected_of(task: Task) -> re.Pattern[str] | None:
    return next((shown for asked, shown in _EXPECTED if asked.search(task.text)), None)


def _score(task: Task, unit: _Unit, title: str, fit: float, topic: float) -> float:
    context = f"{title}\n{unit.heading}\n{unit.answer}"
    covered = 0.75 * coverage(task.subject, context) + 0.25 * coverage(task.subject, unit.text)
    names = names_of(task)
    expected = expected_of(task)
    shows_it = bool(expected and expected.search(unit.answer))
    # A row or a value stands by itself. Prose counts for more on a page about the subject.
    standalone = " | " in unit.quote or shows_it
    score = 0.45 * fit + 0.3 * (max(topic, fit) if standalone else topic) + 0.25 * covered
    if expected:
        score = score + 0.1 if shows_it else score * 0.7
    if not all(mentions(context, name) for name in names):
        score *= 0.6
    label, colon, _ = unit.answer.partition(": ")
    # "Which customer…" is answered by "Customer: …".
    if colon and any(term in terms(label[:40]) for term in terms(task.subject)[:1]):
        score += 0.06
    if unit.opens_page:
        score += 0.1 * max(topic, 0.0)
    if unit.points_away and not standalone:
        score *= 0.75
    if (expected or " | " in unit.quote) and _is_about_a_sibling(task, unit, title):
        score *= 0.35
    return score


def _is_about_a_sibling(task: Task, unit: _Unit, title: str) -> bool:
    """The price of the red kettle is no answer about the blue one."""
    is_prose = len(unit.answer.split()) >= _SENTENCE_WORDS and " | " not in unit.quote
    naming = f"{title}\n{unit.heading}\n{'' if is_prose else unit.answer}"
    rivals = rival_words(terms(" ".join(topic_words(task.subject))), naming)
    return any(load_embedder().similarity(wanted, [found])[0] >= _LIKE_MEANING + 0.1 for wanted, found in rivals)


def _section(task: Task, best: _Unit, units: list[_Unit], title: str) -> list[_Unit]:
    """When the question is about the heading itself, or the passage ends in a colon, what follows belongs to it."""
    wanted = set(terms(task.subject))
    about_heading = (
        wanted.intersection(terms(best.answer)) <= set(terms(best.heading))
        and coverage(task.subject, best.heading) > 0.5
    )
    is_the_price = expected_of(task) is _EXPECTED[0][1] and _EXPECTED[0][1].search(best.answer)
    if task.kind == "open" or is_the_price or not (about_heading or best.quote.endswith(":")):
        return [best]
    section, by_index = [best], {unit.index: unit for unit in units}
    for step in (1, -1) if about_heading else (1,):
        index = best.index + step
        while (unit := by_index.get(index)) and unit.heading == best.heading:
            if sum(len(part.answer) for part in section) + len(unit.answer) > _MAX_QUOTE:
                break
            section.append(unit)
            index += step
    return sorted(section, key=lambda unit: unit.index)


def _headings(page: Page) -> list[_Unit]:
    texts = [passage.text for passage in page.passages if passage.heading and passage.text.startswith(passage.heading)]
    return [_Unit(index, text, text, "") for index, text in enumerate(texts[:2] or [p.text for p in page.passages[:1]])]


def _units(task: Task, page: Page) -> list[_Unit]:
    """Every passage that says something: not a heading, a menu, a label or an echo of the question."""
    controls = {element.name for element in page.elements}
    links = {link.name for found in links_of(page).values() for link in found if len(link.name) > 2}
    control_terms = {term for name in controls for term in terms(name)}
    asked = set(terms(task.text))
    queries = [box.value for box in page.elements if box.value and is_search_box(box)]
    units: list[_Unit] = []
    columns: list[str] = []
    label, opened = "", False
    for index, passage in enumerate(page.passages):
        text, heading = passage.text, passage.heading.rstrip("¶# ")
        cells = text.split(" | ")
        if len(text.split()) >= _SENTENCE_WORDS and not label.endswith("?"):
            label = ""
        is_heading = text.rstrip("¶# ") == heading
        is_header = len(cells) > 1 and not columns and not re.search(r"\d|@", text) and not _is_pair(cells, page, index)
        own = set(terms(text))
        # The search box shows the question's own words.
        is_echo = any(query in text and own - set(terms(query)) <= control_terms for query in queries)
        is_menu = is_echo or (len(own - control_terms) <= 2 and _is_only_controls(text, controls))
        if not (is_heading or is_header or is_menu or own <= asked or text.endswith("?")):
            answer = _labelled(cells, columns) if len(cells) > 1 else f"{label} {text}".strip()
            leads_with_link = _starts_with_link(text, links) or (index > 0 and page.passages[index - 1].text in links)
            opens_page = (
                not (opened or leads_with_link)
                and len(text.split()) >= _SENTENCE_WORDS
                and bool(heading)
                and text.endswith(".")
            )
            opened = opened or opens_page
            unit = _Unit(index, text, answer, heading, leads_with_link, opens_page)
            units.append(unit if len(text) <= _MAX_QUOTE else _shortened(unit, asked))
        columns = cells if is_header else columns if len(cells) > 1 else []
        is_label = (
            not label and len(text.split()) <= _LABEL_WORDS and len(cells) == 1 and not re.search(r"\d|[.!]$", text)
        )
        label = (
            ""
            if is_heading or (is_menu and text not in links and not text.endswith("?"))
            else text
            if text.endswith("?")
            else f"{text.rstrip(':')}:"
            if is_label
            else ""
        )
    return units


def _is_pair(cells: list[str], page: Page, index: int) -> bool:
    """A two-column table is mostly a list of properties, with no header."""
    return len(cells) == 2 or index + 1 == len(page.passages) or " | " not in page.passages[index + 1].text


def _labelled(cells: list[str], columns: list[str]) -> str:
    if len(cells) == 2 and not columns:
        return ": ".join(cells)
    if len(columns) != len(cells):
        return f"{' | '.join(cells)} ({', '.join(columns)})" if columns else " | ".join(cells)
    return "; ".join(
        f"{column}: {cell}" if column else cell for column, cell in zip(columns, cells, strict=True) if cell
    )


def _is_only_controls(text: str, names: set[str]) -> bool:
    held = [name for name in names if name and name in text] if len(text) < 300 else []
    return " | " not in text and sum(map(len, held)) > 0.7 * len(text)


def _starts_with_link(text: str, links: set[str]) -> bool:
    parts = text[:120].split()
    return any(" ".join(parts[:count]).rstrip(":,") in links for count in range(1, len(parts) + 1))


def _shortened(unit: _Unit, asked: set[str]) -> _Unit:
    """A long passage from its most fitting sentence on."""
    sentences = re.split(r"(?<=[.!?]) ", unit.quote)
    start = max(range(len(sentences)), key=lambda index: len(asked.intersection(terms(sentences[index]))))
    cut = " ".join(sentences[start:])[:_MAX_QUOTE]
    cut = cut[: cut.rfind(". ") + 1] or cut
    return replace(unit, quote=cut, answer=cut)
