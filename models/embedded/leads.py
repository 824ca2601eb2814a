"""Where to look next: links, the frontier, menus and tabs, and the search box."""

import heapq
from dataclasses import dataclass, field
from functools import partial

from ...controls import same_control
from ...deeds.words import commanded_deed, plain
from ...links import best_label, describe_link, links_of, page_address, same_site
from ...state import Candidate, Command, Element, Page, Preview
from ..reasoner import Situation
from .embedding import load_embedder
from .fields import is_search_box
from .goal import Task
from .progress import Progress, Purpose
from .relevance import relevance
from .vocabulary import BACKWARD, LOG_IN, NEUTRAL, acts_of, coverage, mentions, pattern, topic_words

_LINKS_WEIGHED = 500
_CONTROLS_WEIGHED = 60
_MAX_SEARCHES = 4
_SHORT_MENU, _A_SECTION = 10, 0.27  # each entry of a short menu leads to a whole part of the site
_PAGER = pattern(r"\W*(next( page)?|(load|show|view|see) (more|all)( \w+)?|more)\W*$|[›»>]$")
_ADORNMENT = pattern(r"(sort\w*|order_?by|dir)=")


@dataclass(frozen=True)
class Lead:
    promise: float
    candidate: Candidate
    url: str = ""


@dataclass
class Trail:
    """The links of the pages passed, for backtracking when there is no frontier."""

    links: dict[str, dict[str, float]] = field(default_factory=dict[str, dict[str, float]])
    titles: dict[str, str] = field(default_factory=dict[str, str])


def find_leads(task: Task, situation: Situation, progress: Progress, trail: Trail) -> list[Lead]:
    page = situation.observation
    here = page_address(page.url)
    closed = progress.addresses | {here}
    seen = set(map(_unadorned, closed))
    leads = {lead.url: lead for lead in link_leads(task, page, progress) if _unadorned(lead.url) not in seen}
    trail.links[here], trail.titles[here] = {url: lead.promise for url, lead in leads.items()}, page.title
    places = [place for place in situation.places if _unadorned(place.id) not in seen]
    for place, promise in zip(
        places, relevance(task.text, [describe_link(p.id, p.label) for p in places]), strict=True
    ):
        near = leads.get(place.id)
        if near is None or promise > near.promise:
            leads[place.id] = Lead(promise, near.candidate if near else visit(place.id, place.label), place.id)
    others = [*_reveals(task, page, progress), *_searches(task, page, progress)]
    return [*leads.values(), *others, *([] if situation.places else _backtracks(trail, closed, here))]


def visit(url: str, label: str, purpose: Purpose = Purpose.FOLLOW) -> Candidate:
    return purpose.by("navigate", label or url, url=url)


def link_leads(task: Task, page: Page, progress: Progress) -> list[Lead]:
    links = links_of(page)
    labels = {url: best_label(found, partial(coverage, task.subject)) for url, found in links.items()}
    texts = {url: describe_link(url, label) for url, label in labels.items()}
    # Once one other site has been refused, the rest are not worth a step each.
    fenced = any(not step.result.ok for step in progress.made(Purpose.FOLLOW))
    urls = [url for url in links if same_site(url, page.url) or not (fenced or isinstance(page, Preview))]
    urls = heapq.nlargest(_LINKS_WEIGHED, urls, key=lambda url: coverage(task.subject, texts[url]))
    menu = {url for url, found in links.items() if any(link.landmark == "nav" for link in found)}
    leads: list[Lead] = []
    for url, promise in zip(urls, relevance(task.text, [texts[url] for url in urls]), strict=True):
        link = min(links[url], key=lambda each: (each.covered, not each.name, "#" in (each.href or "")))
        if "?" in url and _PAGER.match(link.name):
            promise = max(promise, _worth_of_more(task, page))
        if url in menu and len(menu) <= _SHORT_MENU:
            promise = max(promise, _A_SECTION)
        if not same_site(url, page.url):
            promise -= 0.4
        clickable = not (link.covered or isinstance(page, Preview) or progress.tried(link))
        if promise >= 0:
            leads.append(Lead(promise, Purpose.FOLLOW.click(link) if clickable else visit(url, link.name), url))
    return leads


def hidden_worth(task: Task, page: Page) -> float:
    """The promise of what the page keeps behind tabs, menus and folded sections."""
    controls = [control for control in page.elements if _only_reveals(control) and control.landmark in ("", "main")]
    return max(relevance(task.text, [control.name for control in controls[:_CONTROLS_WEIGHED]]), default=0.0)


def search_box(page: Page) -> Element | None:
    boxes = [element for element in page.elements if is_search_box(element)]
    return max(boxes, key=lambda box: (not box.covered, box.landmark != "nav", box.form is not None), default=None)


def search(box: Element, query: str) -> Candidate:
    typing = Purpose.SEARCH.by("type", query, ref=box.ref, text=query)
    return typing.model_copy(update={"commands": [*typing.commands, Command(name="press", args={"keys": "Enter"})]})


def _unadorned(url: str) -> str:
    """Sorted another way, it is still the same page."""
    address, _, query = url.partition("?")
    return "?".join([address, *(part for part in query.split("&") if part and not _ADORNMENT.match(part))])


def _worth_of_more(task: Task, page: Page) -> float:
    """A list goes on, and it may be the right list."""
    return 0.3 + 0.5 * max(load_embedder().similarity(task.text, [_subject_of(page)])[0], 0.0)


def _subject_of(page: Page) -> str:
    return " ".join([page.title, *list(dict.fromkeys(passage.heading for passage in page.passages))[:3]])


def _only_reveals(control: Element) -> bool:
    if control.disabled or not control.name or control.submits:
        return False
    if control.role == "tab" or control.name.endswith("?"):
        return True
    pressable = control.role in ("button", "menuitem", "clickable", "hoverable", "treeitem") or control.href
    acts = acts_of(control.name) or commanded_deed(plain(control.name))
    acts = acts or any(verbs.match(control.name) for verbs in (NEUTRAL, BACKWARD, LOG_IN))
    scrolls = control.href and not control.href.endswith("#")  # a link to "#" runs a script
    return bool(pressable and not acts and not scrolls)


def _reveals(task: Task, page: Page, progress: Progress) -> list[Lead]:
    controls = [control for control in page.elements if _only_reveals(control) and not control.covered]
    # A pager can be pressed again and again, for as long as it changes something.
    spent = [
        step.target for step in progress.made(Purpose.REVEAL) if not (step.result.changed and _is_pager(step.target))
    ]
    controls = [control for control in controls if not any(same_control(target, control) for target in spent)]
    names = [control.name for control in controls]
    texts = {c.ref: f"{c.name}: {c.context[:100]}" if names.count(c.name) > 1 else c.name for c in controls}
    controls = heapq.nlargest(_CONTROLS_WEIGHED, controls, key=lambda each: coverage(task.subject, texts[each.ref]))
    on_topic = _worth_of_more(task, page)
    is_named = any(mentions(_subject_of(page), value.text) for value in task.values)
    leads: list[Lead] = []
    for control, promise in zip(controls, relevance(task.text, [texts[c.ref] for c in controls]), strict=True):
        if _is_pager(control):
            promise = on_topic
        elif control.role == "tab":
            promise += (1 - promise) * (on_topic - 0.3) * (names.count(control.name) == 1)
        # The same tab on a sibling's page is unlikely to do better, unless this is the page that the goal names.
        if not is_named:
            promise *= 0.5 ** sum(target is not None and target.name == control.name for target in spent)
        hovering = Purpose.REVEAL.by("hover", control.name, ref=control.ref)
        leads.append(Lead(promise, hovering if control.role == "hoverable" else Purpose.REVEAL.click(control)))
    return leads


def _is_pager(control: Element | None) -> bool:
    return control is not None and bool(_PAGER.match(control.name))


def _searches(task: Task, page: Page, progress: Progress) -> list[Lead]:
    box = search_box(page)
    past = [step for step in progress.made(Purpose.SEARCH) if step.command.name == "type"]
    if box is None or len(past) >= _MAX_SEARCHES:
        return []
    names = [value.text for value in task.values if not value.secret and not value.cue.endswith("quantity")]
    names = [name for name in names if not mentions(page.full_text, name)]
    words = [] if "{{" in task.subject else topic_words(task.subject)
    rarest = heapq.nlargest(2, words, key=load_embedder().rarity)
    # A site's search mostly wants every word to match, so each try has fewer.
    queries = (
        [*names[:1], " ".join(words[:5]), " ".join(word for word in words if word in rarest), *rarest]
        if task.kind != "do"
        else names[:1] or [" ".join(words[:2])]
    )
    # A name may be in another list than the one searched, but the same words find the same pages.
    tried = {
        str(step.command.args.get("text"))
        for step in past
        if step.command.args.get("text") not in names or step.url == page.url
    } | {box.value}
    query = next((query for query in queries if query and query not in tried), None)
    if query is None:
        return []
    promise = _worth_of_more(task, page) + 0.1 if query in names else 0.3
    return [Lead(promise - 0.05 * len(past), search(box, query))]


def _backtracks(trail: Trail, closed: set[str], here: str) -> list[Lead]:
    leads: list[Lead] = []
    for url, links in trail.links.items():
        left = [promise for link, promise in links.items() if link not in closed and link not in trail.links[here]]
        if url != here and left:
            leads.append(Lead(0.9 * max(left), visit(url, trail.titles[url], Purpose.RETURN)))
    return leads
