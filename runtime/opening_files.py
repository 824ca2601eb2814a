"""`open_file`, and `read`, `look` and `extract` while a document is open: until the next action on the web page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..documents import showing
from ..documents.content import Content, FileError, Grid
from ..documents.document import Document, document_of
from ..documents.isolated import draw_pages, read_file
from ..models.reasoner import Situation
from ..state import ActionResult, Command, Finding, Observation, Passage
from ..tables.room import Room, TableError
from ..tables.table import Table, table_of
from ..tools.loop import wait
from .finding_files import Found, file_named
from .run import Run
from .tables import result_with

READ = "read"
_PAGES = r"(\d{1,6})(?: ?[-–] ?(\d{1,6}))?"
_NAMED_PAGES = re.compile(rf"(.*)#page={_PAGES}", re.DOTALL)
_ASKED_PAGES = re.compile(rf"(?:pages?|p\.) ?=?{_PAGES}", re.IGNORECASE)
_NOTE_CHARACTERS, _PICTURES = 200, 4
_HOW = (
    'read(query) now searches this document, and read("page 7") shows a page of it. '
    "Any action on the web page, such as wait(0), closes it."
)


def open_file(written: object, run: Run) -> ActionResult:
    name, span = str(written or "").strip(), None
    if match := _NAMED_PAGES.fullmatch(name):
        name, span = match[1], (match[2], match[3])
    try:
        if span and not name and (last := _open_document(run)):
            return _turn_to(span, last.document, run)
        found = file_named(name, run)
        name = found.path.name
        stamp = _stamp(found.path)
        key = next((key for key, each in run.library.latest_first().items() if each.stamp == stamp), None)
        if key is None:
            content = read_file(found.path, Room(), run.accounts.check)
            if content.grids:
                return _as_tables(content, found, run)
            redact = run.parts.vault.redact
            key = run.library.add(document_of(content, redact, name=name, address=found.address, stamp=stamp))
        return _turn_to(span, key, run) if span else _opened(key, found, run)
    except (FileError, TableError) as error:
        return ActionResult.failure(run.parts.vault.redact(f"cannot open {name or 'a file'}: {error}"))


def read(command: Command, run: Run) -> ActionResult:
    """The open document first, or else the web page. What matches nothing there is sought in the others."""
    query, last = str(command.args.get("query") or "").strip(), _open_document(run)
    if last and (asked := _ASKED_PAGES.fullmatch(query)):
        try:
            return _turn_to((asked[1], asked[2]), last.document, run)
        except FileError as error:
            return ActionResult.failure(str(error))
    if last and (found := _search(query, last.document, run)):
        return found
    on_the_page = wait(run.session.act(command.name, **command.args))
    if on_the_page.ok and not on_the_page.output:
        others = (key for key in run.library.latest_first() if not last or key != last.document)
        if found := next(filter(None, (_search(query, key, run) for key in others)), None):
            return found
    if not (last and on_the_page.ok):
        return on_the_page
    document = _document(last.document, run)
    scans = f" (its page {showing.ranges(document.scanned)} is scanned, and not searched)" if document.scanned else ""
    summary = f"nothing in {document.name} matches{scans}; on the web page: {on_the_page.summary}"
    return on_the_page.model_copy(update={"summary": summary})


def look(run: Run) -> ActionResult | None:
    """At the pages of the open PDF that were shown last. None if there is none."""
    last = _open_document(run)
    if last is None or not (document := _document(last.document, run)).is_pdf or run.parts.settings.vision == "off":
        return None
    told = _draw(document, last.pages or [1], run)
    if not run.images:
        return ActionResult.failure(told)
    return ActionResult(summary=f"looked at {document.name}", output=told, document=last.document, pages=last.pages)


def extract(question: str, situation: Situation, run: Run) -> Finding | None:
    """From the open document, if there is one."""
    if (last := _open_document(run)) is None:
        return None
    document = _document(last.document, run)
    text = Observation(url=document.name, passages=[Passage(text=page) for page in document.pages])
    return run.parts.reasoner.extract(replace(situation, observation=text), question)


def _open_document(run: Run) -> ActionResult | None:
    """The result that showed it last."""
    for step in reversed(run.log.steps):
        if step.result.document:
            return step.result if run.library.get(step.result.document) else None
        if not (step.refused or step.command.name in {READ, *run.parts.own_actions}) or step.result.navigated:
            break
    return None


def _document(key: str, run: Run) -> Document:
    document = run.library.get(key)
    assert document
    return document


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {path}"


def _file_of(document: Document, run: Run) -> Path:
    """A resume on another worker moves a download."""
    size, _, written = document.stamp.split(" ", 2)
    moved = (path for path in map(Path, run.downloads) if path.name == document.name)
    if path := next((path for path in (*moved, Path(written)) if _stamp(path).startswith(f"{size} ")), None):
        return path
    raise FileError("it has changed, or is not on this machine.")


def _as_tables(content: Content, found: Found, run: Run) -> ActionResult:
    def table(grid: Grid) -> Table:
        redact = run.parts.vault.redact
        notes = (_clipped(redact(note)) for note in (found.note, *content.notes, *grid.notes) if note)
        about = "; ".join([" ".join(filter(None, [f"from {found.path.name}", grid.part])), *notes])
        return table_of(grid.headers, grid.cells, redact, origin=found.path.name, about=about, shortfall=grid.shortfall)

    return result_with([table(grid) for grid in content.grids], run)


def _clipped(note: str) -> str:
    return note if len(note) <= _NOTE_CHARACTERS else f"{note[: _NOTE_CHARACTERS - 1]}…"


def _opened(key: str, found: Found, run: Run) -> ActionResult:
    document = _document(key, run)
    shown = showing.overview(document, run.goal)
    pictures = _draw(document, document.scanned, run) if document.scanned else ""
    summary = "; ".join(filter(None, [f"opened {document.name}: {showing.headline(document)}", found.note]))
    output = "\n".join(filter(None, [shown.text, pictures, _HOW]))
    return ActionResult(
        summary=summary, output=output, document=key, pages=[*document.scanned[:_PICTURES], *shown.pages]
    )


def _turn_to(span: tuple[str, str | None], key: str, run: Run) -> ActionResult:
    document = _document(key, run)
    count, first = len(document.pages), int(span[0])
    if not 1 <= first <= count:
        raise FileError(f"there is no page {first}: {document.name} has {count:,}.")
    shown = showing.pages_of(document, range(first, max(first, min(count, int(span[1] or first))) + 1))
    scanned = [number for number in shown.pages if number in document.scanned]
    output = "\n".join(filter(None, [shown.text, _draw(document, scanned, run) if scanned else ""])) or "It is blank."
    summary = f"page {showing.ranges(shown.pages)} of {count:,} in {document.name}"
    return ActionResult(summary=summary, output=output, document=key, pages=shown.pages)


def _search(query: str, key: str, run: Run) -> ActionResult | None:
    document = _document(key, run)
    if not (shown := showing.matches(document, query)).pages:
        return None
    scans = f"; scanned, and not searched: page {showing.ranges(document.scanned)}" if document.scanned else ""
    summary = f"found text in {document.name}, page {showing.ranges(sorted(shown.pages))}{scans}"
    return ActionResult(summary=summary, output=shown.text, document=key, pages=shown.pages)


def _draw(document: Document, numbers: Sequence[int], run: Run) -> str:
    """Gives the model pictures of the first few of these pages, and says which."""
    if run.parts.settings.vision == "off":
        return "A scanned page cannot be read, since screenshots are off."
    drawn = sorted([number for number in dict.fromkeys(numbers) if number not in document.withheld][:_PICTURES])
    if not drawn:
        return "No picture is shown, since it would show a secret."
    try:
        run.images = draw_pages(_file_of(document, run), drawn, run.accounts.check)
    except FileError as error:
        return f"No picture of {document.name} can be shown: {error}"
    return f"The pictures are page {showing.ranges(drawn)} of {document.name}."
