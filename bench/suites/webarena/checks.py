"""WebArena's three checks: on the answer, on the last address, and on what pages hold afterwards."""

import html
import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import parse_qs, urlsplit

from ...judge import Judge
from ...suite import Attempt, Grade, Page, ScriptError
from .helpers import call_helper
from .tasks import Checks, Expected, PageCheck

_OR = " |OR| "
_DRAWING_SECONDS = 3  # what WebArena gives a page's scripts after it opens


def grade_task(checks: Checks, intent: str, attempt: Attempt, page: Page, judge: Judge) -> Grade:
    last_url = str(page.evaluate("location.href"))
    answer = {"answered": attempt.answer, "gave_up": "N/A"}.get(attempt.outcome, "")
    verdicts: dict[str, Callable[[], bool]] = {
        "string_match": partial(answer_matches, checks, intent, answer, judge),
        "url_match": partial(url_matches, checks.reference_url or "", last_url),
        "program_html": lambda: all(_page_matches(check, page, last_url) for check in checks.program_html or []),
    }
    failed = next((kind for kind in checks.eval_types if not verdicts[kind]()), None)
    return Grade(success=failed is None, why=f"{failed} failed" if failed else "")


def answer_matches(checks: Checks, intent: str, answer: str, judge: Judge) -> bool:
    expected = checks.reference_answers or Expected()

    def judged(prompt: str, reference: str) -> bool:
        return judge.ask(prompt, ["correct"], question=intent, reference=reference, answer=answer)[0]["correct"]

    if not answer.strip() or not _holds(expected, answer, whole_word=len(expected.must_include) == 1):
        return False
    if expected.fuzzy_match == "N/A":
        return _clean(answer) == "n/a" or judged("same_obstacle", checks.string_note)
    return all(judged("same_meaning", reference) for reference in expected.fuzzy_match)


def url_matches(reference: str, url: str) -> bool:
    """One reference's host and path lie within the address's, and the query has a wanted value for each key."""
    references = [urlsplit(option.rstrip("/")) for option in reference.split(_OR)]
    actual = urlsplit(url.rstrip("/"))
    wanted, given = parse_qs("&".join(option.query for option in references)), parse_qs(actual.query)
    on_path = any((option.netloc + option.path).rstrip("/") in actual.netloc + actual.path for option in references)
    return on_path and all(set(values) & set(given.get(key, [])) for key, values in wanted.items())


def _page_matches(check: PageCheck, page: Page, last_url: str) -> bool:
    if check.url != "last":
        page.open(call_helper(check.url, page, last_url) if check.url.startswith("func:") else check.url)
    deadline = time.monotonic() + (0 if check.url == "last" else _DRAWING_SECONDS)
    if check.prep_actions:
        time.sleep(max(0, deadline - time.monotonic()))
    with suppress(ScriptError):
        for action in check.prep_actions:
            page.evaluate(action)
    while not _holds(check.required_contents, html.unescape(_locate(check.locator, page, last_url))):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.25)
    return True


def _locate(locator: str, page: Page, last_url: str) -> str:
    try:
        if locator.startswith("func:"):
            return call_helper(locator, page, last_url)
        value = page.evaluate(locator.strip() or "document.documentElement.outerHTML")
    except ScriptError:
        return ""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else str(value)


def _holds(expected: Expected, text: str, *, whole_word: bool = False) -> bool:
    if expected.exact_match is not None and _clean(expected.exact_match) != _clean(text):
        return False
    return all(
        any(_includes(_clean(text), _clean(option), whole_word) for option in phrase.split(_OR))
        for phrase in expected.must_include
    )


def _includes(text: str, phrase: str, whole_word: bool) -> bool:
    # A lone "0" must not be found in "10" or "0.5".
    return phrase in (re.findall(r"\w+(?:[.,:/-]\w+)*|\S", text) if whole_word and len(phrase) == 1 else text)


def _clean(text: str) -> str:
    text = text.strip()
    return (text[1:-1] if text[:1] in ("'", '"') and text.endswith(text[0]) else text).lower()
