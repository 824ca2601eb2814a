"""Why an ending may be wrong. Each check gives its reason, or "" when it leaves no doubt."""

from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import parse_qsl, unquote, urlsplit

from ...ranking import words
from ...state import Page, Step
from .fields import iso_date
from .goal import Task, blanked
from .progress import Progress, Purpose
from .reading import NUMBER, WANTS_PROSE, Reading, expected_of, names_of, unmet_words
from .vocabulary import SUCCESS, coverage, keywords, mentions, pattern, terms, topic_words

_SURE = 0.75  # the score that a sentence needs where it may have the words by chance
_CLOSE = 0.05  # another page's answer that scores within this is a rival
_NEEDS_REASONING = pattern(
    r"^(?!how (do|can|to)\b).*\b(cheap|dear|low|high|larg|bigg|small|long|short|fast|heavi|light|old|new|earli|few)"
    r"(est|er than)\b|^(?!how (do|can|to)\b).*\b(most|least|best|worst)\b|^(compare|count|summari[sz]e|calculate)\b"
)
_HEAD = pattern(r"^(?:what|which) (?:is|was) the (\w+) of\b")
_COUNTED = pattern(r"\bhow many (\w+)")
_SEVERAL = pattern(r"\b(all|each|every|both)\b")
_FIRST_WORD = pattern(r"\W*(?:the |an? )?(\w+)")
_DEEDS = (Purpose.FILL, Purpose.PICK, Purpose.ADVANCE, Purpose.PRESS, Purpose.CONFIRM)


def about_reasoning(task: Task) -> str:
    """A page that calls something the cheapest does not make it so."""
    needs_it = task.kind != "search" and not task.button and _NEEDS_REASONING.search(blanked(task.text))
    return "The embedded model cannot compare, count or add up: it went by the closest words." if needs_it else ""


def about_answer(task: Task, best: Reading, others: Iterable[Reading], site: str) -> str:
    """The quote must have all that was asked about, and be the only one that does."""
    if missing := _missing(task, best):
        return f"The quote may be about something else: it does not mention {_listed(missing)}."
    if _echoes_search(task, best):
        return "The quote may only repeat what was searched for."
    if task.kind == "open":
        return ""
    expected, counted = expected_of(task), _COUNTED.search(task.text)
    if counted and not _states_count(counted[1], best.answer):
        return f"The quote gives no number of {counted[1]}, and the embedded model cannot count."
    only_announces = len(best.quotes) == 1 and best.answer.endswith(":")
    if only_announces or (expected and not expected.search(best.answer)):
        return "The quote is on the subject, but lacks the value that was asked for."
    if WANTS_PROSE.match(task.text):
        return "The quote is on the subject, but the embedded model cannot tell whether it explains what was asked."
    if best.is_one_of_many and best.score < _SURE:
        return "The quote has the question's words, but its meaning is not close enough."
    if best.score >= _SURE and _defines(task, best.opening, site):
        return ""
    close = [other.answer for other in others if other.score > best.score - _CLOSE and not _missing(task, other)]
    rival = next((text for text in [*best.rivals, *close] if not _agree(task, best.answer, text)), None)
    return f"Another passage fits the question as well: {rival[:120]!r}" if rival else ""


def about_errand(task: Task, progress: Progress, page: Page, answer: str, *, may_send: bool) -> str:
    """What was entered, pressed and sent must account for what the task says."""
    deeds = progress.made(*_DEEDS)
    if task.acts and may_send and not (task.button or _took_effect(progress, answer)):
        return "No write reached the site, and its page confirms nothing."
    if stray := next(filter(_entered_title, progress.made(Purpose.FILL)), None):
        return f"Words that name the page were also entered in it, perhaps unasked: {stray.intent}."
    done = "\n".join([answer, *map(_trace, deeds), page.title, *dict.fromkeys(each.heading for each in page.passages)])
    values = [value.text for value in task.values if not value.secret and value.text != "1"]
    missing = [text for text in values if not mentions(done, iso_date(text) or text) and not mentions(done, text)]
    missing += _absent(_SEVERAL.findall(blanked(task.text)), done)
    missing = missing or [word for word in unmet_words(task, done) if not any(word in text for text in values)]
    return f"What was done may not be what was asked: it does not mention {_listed(missing)}." if missing else ""


def about_data(task: Task, data: Mapping[str, str], history: Sequence[Step]) -> str:
    """Data may hold more than a form needs, so only what the task names must have gone somewhere."""
    done = "\n".join(map(_trace, history))
    left = [
        key
        for key, text in data.items()
        if coverage(key, task.text) == 1 and "{{" not in text and not mentions(done, text) and not mentions(done, key)
    ]
    return f"No field took the given {_listed(left)}." if left else ""


def _took_effect(progress: Progress, answer: str) -> bool:
    """A login or an earlier stage writes too, and a page behind a link says "updated" of other things."""
    for step in reversed(progress.steps):
        if step.result.wrote or any(write.fate == "sent" for write in step.writes):
            return not Purpose.LOG_IN.made(step)
        if step.purpose in _DEEDS and not Purpose.CONFIRM.made(step):
            return not (step.target and step.target.href) and bool(SUCCESS.search(answer))
    return False


def _entered_title(step: Step) -> bool:
    """A value that the page's title had before anything was sent tells which record is meant, and is no input."""
    text = str(step.command.args.get("text", ""))
    return len(words(text)) > 1 and mentions(step.title_after, text)


def _echoes_search(task: Task, reading: Reading) -> bool:
    """A page of results has the question's words because they were typed into it."""
    queries = [text for _, text in parse_qsl(urlsplit(reading.url).query)]
    return any(coverage(task.subject, query) == 1 and mentions(reading.answer, query) for query in queries)


def _defines(task: Task, opening: str, site: str) -> bool:
    """The page's first sentence starts with what was asked about. The site's own name starts many a page."""
    asked, first = keywords(task.subject), _FIRST_WORD.match(opening)
    return bool(first and coverage(first[1], task.subject) and not _absent(asked, opening) and _absent(asked, site))


def _missing(task: Task, reading: Reading) -> list[str]:
    """The words of the question that the quote lacks, with its label, heading, title and address."""
    context = f"{reading.context}\n{_path(reading.url)}"
    head = [] if expected_of(task) else _HEAD.findall(task.text)
    unnamed = [name for name in names_of(task) if not mentions(context, name)]
    return unnamed or _absent([*head, *topic_words(task.subject.replace("mail address", "mail"))], context)


def _absent(wanted: Iterable[str], text: str) -> list[str]:
    offered = set(terms(text))
    return [word for word in dict.fromkeys(wanted) if not offered.issuperset(terms(word))]


def _states_count(noun: str, answer: str) -> bool:
    """A count reads "9 chapters" or "Chapters: 9", while "Chapter 9" names one."""
    written = [word for word in answer.split() if words(word)]
    places = [(index, noun.lower() in word.lower()) for index, word in enumerate(written) if coverage(noun, word)]
    spans = [written[max(index - 2, 0) : index + 3 if as_asked else index] for index, as_asked in places]
    return any(NUMBER.search(" ".join(span)) for span in spans)


def _agree(task: Task, one: str, other: str) -> bool:
    """A fact shown twice, as in a list and on its own page, is no rival of itself."""
    asked = set(terms(task.text))
    first, second = set(terms(one)) - asked, set(terms(other)) - asked
    return first <= second or second <= first


def _trace(step: Step) -> str:
    parts = [str(step.command.args.get(name, "")) for name in ("text", "option", "path")]
    parts += [step.target.name, step.target.context] if step.target else []
    for write in step.writes:
        parts += [write.title, *write.records, *(f"{name}: {value}" for name, value in write.fields.items())]
    return "\n".join([*parts, _path(step.url), step.title_after])


def _path(url: str) -> str:
    return unquote(urlsplit(url).path)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names))
