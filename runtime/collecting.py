"""collect: read a list through all its pages, as one step.

It sends no write itself: it stands still at one that a pager makes, until guard and actor have dealt with it.
"""

import time
from collections.abc import Callable, Coroutine, Generator
from contextlib import suppress
from typing import Any, Literal, TypeVar

from ..errors import BudgetSpent, SessionLost
from ..links import without_credentials
from ..state import ActionResult, Command, Move
from ..tables.gathering import Gathering
from ..tables.room import MAX_CELLS, TableError
from ..tables.table import Table, table_of
from ..tools.lists import Found, ListError, Listing, Lists, Opening, Pager, Total, Turner
from ..tools.loop import wait
from . import holding
from .consent import ruling_on
from .questions import name_of
from .recovery import asks_for_login
from .run import Run
from .tables import result_with

T = TypeVar("T")
_Paging = Generator[None, ActionResult, T]  # it yields at a held write, and is sent what came of the press

MAX_PAGES, MAX_ROWS, MAX_MINUTES = 2_000, 100_000, 30
MAX_LOADS = 300  # of a list that keeps growing, and states no total
_PATIENCE_SECONDS = 3.0  # for rows that should come, and of which there is no sign
_OTHERS_NAMED = 3
_QUOTED = 120  # characters


class _Stop(Exception):
    """Why the list is not read to its end."""


def collect(move: Move, run: Run) -> ActionResult:
    if not isinstance(run.session, Listing):
        return ActionResult.failure("lists cannot be collected here")
    lists = run.session.lists
    paging = _collecting(move, lists, run)

    def go_on(pressed: ActionResult | None) -> ActionResult:
        run.paging = None
        lists.abridge(True)
        try:
            next(paging) if pressed is None else paging.send(pressed)
        except StopIteration as end:
            return end.value
        except TableError as error:
            return ActionResult.failure(run.parts.vault.redact(str(error)))
        finally:
            lists.abridge(False)
        run.paging = go_on
        return holding.HELD_BACK

    return go_on(None)


def _collecting(move: Move, lists: Lists, run: Run) -> _Paging[ActionResult]:
    session, ref = run.session, move.command.args.get("ref")
    if ref is not None and not str(ref).isdecimal():
        raise TableError("ref must be the number of a control in the list")
    start = run.observation.url
    wait(session.act("wait", seconds=0))
    if run.writes:
        wait(run.writes.wait_for_saves())
    if holding.held(run):
        raise TableError("the page is saving something, which comes first: collect again")
    collection = _Collection(run, lists, move.model_copy(update={"began": True}))
    result = result_with([(yield from collection.table(None if ref is None else int(str(ref))))], run)
    if not collection.turns:
        return result
    now = collection.address()
    where = f"the browser is now at {without_credentials(now)}" if now != start else "the list is left where it ended"
    return result.model_copy(
        update={"summary": f"{result.summary}; {where}", "changed": True, "navigated": now != start}
    )


class _Collection:
    def __init__(self, run: Run, lists: Lists, move: Move) -> None:
        self._run, self._lists, self._move, self._rows = run, lists, move, Gathering()
        self._deadline = time.monotonic() + 60 * MAX_MINUTES
        self._totals: list[Total] = []
        self._doubts: list[str] = []  # why rows may be missing, unless the page's total says that none is
        self._remarks: list[str] = []
        self._dropped = ""  # the write that was kept back since rows last came
        self._unsent: set[str] = set()
        self._loads = self._cells = self.turns = 0
        self._is_all_drawn = False
        self._origin = run.observation.url

    def table(self, ref: int | None) -> _Paging[Table]:
        try:
            found = self._ask(lambda: self._lists.find(ref))
        except _Stop as stop:
            raise TableError(str(stop)) from None
        stopped = ""
        try:
            yield from self._go_to_first_page()
            yield from self._read_pages()
            self._ask(self._lists.rewind)
        except (_Stop, BudgetSpent, SessionLost) as stop:
            stopped = str(stop)
        if stopped and not self._rows.count:
            raise TableError(stopped)
        return self._told(found, stopped)

    def address(self) -> str:
        with suppress(SessionLost):
            return wait(self._run.session.observe()).url
        return self._origin

    def _go_to_first_page(self) -> _Paging[None]:
        self._open(None)
        pager, marks, reached = self._pager(), set[str](), self._origin
        turner = pager["first"] or pager["previous"]
        try:
            while turner and (yield from self._turn(turner, "next", is_due=pager["isLater"])) == "new":
                pager, reached = self._pager(), self.address()
                turner = pager["previous"] or (pager["first"] if pager["isLater"] else None)
                if pager["mark"] in marks:
                    break
                marks.add(pager["mark"])
            self._doubts += ["the earlier pages could not be reached"] * pager["isLater"]
        except (_Stop, BudgetSpent) as stop:
            self._doubts.append(f"the earlier pages were not read: {stop}")
        if self.turns and self.address() != reached:
            yield from self._press({"name": "the way back", "url": reached})

    def _read_pages(self) -> _Paging[None]:
        self._open(None)
        self._rows.begin_page()
        self._sweep()
        while True:
            pager = self._pager()
            turner = pager["more"] or pager["next"]
            if pager["more"] and (yield from self._load_more(pager["more"])):
                continue
            if not turner and self._is_short() and self._waits_for(self._has_more_rows):
                continue
            if not self._rows.end_page(pager["start"]):
                return self._doubts.append("the pager led back to a page that was read already")
            if not pager["next"] or (yield from self._turn(pager["next"], "next", is_due=pager["isEarlier"])) == "same":
                return self._note_end(pager, turner)
            self._rows.begin_page()
            self._sweep()

    def _load_more(self, turner: Turner) -> _Paging[bool]:
        before = self._rows.count
        if (yield from self._turn(turner, "more", is_due=False)) == "new":
            if not self._rows.end_page():
                raise _Stop(f"{turner['name']!r} led back to rows that were read already")
            self._rows.begin_page()
        self._count_load()
        self._sweep()
        return self._rows.count > before or self._waits_for(self._has_more_rows)

    def _has_more_rows(self) -> bool:
        before = self._rows.count
        self._sweep()
        return self._rows.count > before

    def _sweep(self) -> None:
        """Scrolls to the list's end, which may recede."""
        self._read()
        while True:
            before, moved = self._rows.count, self._ask(self._lists.scroll)
            if not moved or self._read() or moved == "bottom":
                self._ask(self._lists.settle)
                self._read()
            if not moved and self._rows.count == before:
                return
            if self._rows.count > before and (moved in ("", "bottom") or self._is_all_drawn):
                self._count_load()
            self._check_limits()

    def _read(self) -> bool:
        """Whether more may be about to be drawn."""
        drawn = self._ask(self._lists.read)
        self._rows.add(drawn)
        self._is_all_drawn = drawn["isAll"]
        if any(row["isNew"] for row in drawn["rows"]):
            self._dropped = self._lists.trouble = ""
        self._cells += sum(len(row.get("cells") or row.get("fields", ())) + 2 for row in drawn["rows"])
        return drawn["isDoubtful"]

    def _pager(self) -> Pager:
        pager = self._ask(lambda: self._lists.pager(max(self._rows.pages, 1)))
        self._totals = pager["totals"] or self._totals
        return pager

    def _open(self, after: Literal["next", "more"] | None) -> Opening:
        opening = self._ask(lambda: self._lists.open(after))
        if opening != "new" and after is None:
            raise _Stop("the list is no longer on the page")
        return opening

    def _turn(self, turner: Turner, way: Literal["next", "more"], *, is_due: bool) -> _Paging[Opening]:
        """The list is the "same" if no other page came. `is_due` says that there is one."""
        has_changed, name = (yield from self._press(turner)).changed, repr(turner["name"])
        opening = self._open(way)

        def has_come() -> bool:
            nonlocal opening
            return (opening := self._open(way)) == "new" or (way == "more" and opening == "same")

        if opening != "new" and (opening != "same" or (way == "next" and (is_due or has_changed))):
            self._waits_for(has_come)
        if opening != "gone":
            return "new" if opening == "new" else "same"
        page = wait(self._run.session.observe())
        if asks_for_login(page):
            raise _Stop(f"{name} led to a login page: the session has ended")
        raise _Stop(f"{name} led to a page without the list: {self._cause() or repr(page.text[-_QUOTED:])}")

    def _press(self, turner: Turner) -> _Paging[ActionResult]:
        """It is screened as any action is."""
        run, name = self._run, repr(turner["name"])
        command = Command(name="click", args={"ref": turner.get("ref")})
        if "url" in turner:
            command = Command(name="navigate", args={"url": turner["url"]})
        self._check_limits()
        if self.turns >= MAX_PAGES:
            raise _Stop(f"collect turns at most {MAX_PAGES:,} pages: filter the list, or show more rows on a page")
        if (limit := run.parts.settings.max_page_loads) and run.page_loads >= limit:
            raise BudgetSpent(f"The limit of {limit} page loads was reached.")
        reason = wait(run.session.risk(command)).reason
        if reason and not (run.writes and wait(run.writes.can_tell(command))):
            raise _Stop(f"{name} was not pressed, as {reason}")
        self.turns += 1
        result = wait(run.session.act(command.name, **command.args))
        while write := holding.held(run):
            if write.timing == "unprompted":
                self._dropped, result = name_of(write), holding.skip(write, run)
                continue
            ruling = ruling_on(write, self._move, run)
            if ruling.verdict in ("refuse", "stop"):  # the guard would end the step, and the rows would be lost
                holding.take_back(run)
                why = ruling.reason or "this is a dry run"
                raise _Stop(f"{name} sends {name_of(write)}, which may change something and was not sent: {why}")
            left = self._deadline - time.monotonic()
            result = yield
            self._deadline = time.monotonic() + left
        if not result.ok:
            raise _Stop(f"{name} failed: {result.error}")
        return result

    def _waits_for(self, has_come: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._cause() and time.monotonic() < deadline:
            time.sleep(0.1)
            if has_come():
                return True
        return False

    def _ask(self, question: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """What the page would write as it is scrolled is dropped."""
        while True:
            try:
                return wait(question())
            except ListError as error:
                if not (write := holding.held(self._run)):
                    raise _Stop(str(error)) from None
            self._dropped = name_of(write)
            if write.timing == "unprompted":
                holding.skip(write, self._run)
            elif self._run.writes:
                self._unsent.add(self._dropped)
                wait(self._run.writes.skip(write))
            self._check_limits()

    def _cause(self) -> str:
        return f"{self._dropped} may change something and was not sent" if self._dropped else self._lists.trouble

    def _count_load(self) -> None:
        self._loads += 1
        if self._loads > MAX_LOADS + self._rows.pages and not self._is_short():
            self._pager()
            if not self._is_short():
                raise _Stop(f"the list states no total, and was still growing after {MAX_LOADS} loads")

    def _check_limits(self) -> None:
        self._run.accounts.check()
        if self._rows.count >= MAX_ROWS or self._cells >= MAX_CELLS * 0.9:
            raise _Stop(f"collect reads at most {MAX_ROWS:,} rows or {MAX_CELLS:,} cells: filter the list")
        if time.monotonic() > self._deadline:
            raise _Stop(f"collect reads for at most {MAX_MINUTES} minutes: filter the list")

    def _note_end(self, pager: Pager, turner: Turner | None) -> None:
        if cause := self._cause():
            self._doubts.append(f"no more rows came after {cause}")
        elif pager["isEarlier"] or (turner and pager["more"]):
            self._doubts.append(
                f"{turner['name']!r} brought no more rows" if turner else "a later page is out of reach"
            )
        elif turner:
            self._remarks.append(f"it ended when {turner['name']!r} brought no more rows")
        if pager["passedOver"]:
            self._doubts.append(f"{pager['passedOver']!r} seems to lead to something else, and was not followed")
        if pager["isCut"]:
            self._doubts.append("the page grew too large to find its pager")

    def _total(self) -> Total | None:
        return next((total for total in self._totals if total["isSure"]), None)

    def _is_short(self) -> bool:
        total = self._total()
        return total is not None and self._rows.count < total["count"]

    def _told(self, found: Found, stopped: str) -> Table:
        total = self._total()
        headers, cells, repeats = self._rows.table(total and total["count"])
        count, pages, redact = len(cells), self._rows.pages, self._run.parts.vault.redact
        total = total or next((each for each in self._totals if each["count"] == count and not stopped), None)
        about = [f"from {pages:,} pages"] * (pages > 1)
        shortfall = [stopped.rstrip(".")] * bool(stopped) + self._doubts
        if total is None:
            larger = [each["text"] for each in self._totals if each["count"] > count]
            about.append(
                f"the page says {larger[0]!r}, which may be its total" if larger else "the page states no total"
            )
        elif total["count"] == count:
            about.append(f"as many as the page's own total ({total['text']})")
            shortfall = shortfall if self._is_cut_off(stopped, total) else []
        elif total["count"] > count:
            shortfall.insert(0, f"the page's own total is {total['count']:,} ({total['text']})")
        else:
            about.append(f"more than the page's own total of {total['count']:,} ({total['text']})")
        about += self._remarks * (total is None)
        about += [f"{repeats:,} that a later page showed again were left out"] * bool(repeats)
        about += [f"left out its footer {redact(line)[:_QUOTED]!r}" for line in self._rows.sums[-1:]]
        about += [f"the page's {name} was not sent" for name in sorted(self._unsent)[:_OTHERS_NAMED]]
        about += ["rows inside collapsed rows were not read"] * self._rows.has_shut_rows
        if others := found.get("others", [])[:_OTHERS_NAMED]:
            about.append(f"this is {_named(found)}, and other lists here are {', '.join(map(_named, others))}")
        return table_of(
            headers,
            cells,
            redact,
            origin=without_credentials(self._origin),
            about="; ".join(about),
            shortfall=without_credentials("; ".join(shortfall)),
        )

    def _is_cut_off(self, stopped: str, total: Total) -> bool:
        """A grid's own count may be of the rows that it has so far, or of this page's."""
        return bool(stopped or self._doubts) and (total["text"].startswith("aria-") or not total["isSure"])


def _named(found: Found) -> str:
    return f"'{found['name'] or 'a list'}'" + (f" (ref={found['ref']})" if found["ref"] else "")
