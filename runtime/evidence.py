"""What an answer rests on: words that were observed, and tables."""

from typing import NamedTuple

from ..state import Ending, Evidence, State
from ..tables import proof
from ..tables.table import Table
from ..world.backing import lines_behind
from ..world.sightings import says
from .results import result_so_far
from .run import Run
from .tables import table_named, tables_of


class Grounds(NamedTuple):
    evidence: list[Evidence]
    invented: list[str]  # the quotes that nothing holds
    doubt: str  # about a table


def grounds_of(ending: Ending, state: State, run: Run) -> Grounds:
    tables, quotes = tables_of(run), [quote for quote in ending.quotes if quote.strip()]
    used = [table_named(ending.table, run)] if ending.table else _computed(ending.answer, run)
    evidence, invented = list[Evidence](), list[str]()
    for quote in quotes:
        if seen := run.sightings.find(quote):
            evidence.append(seen)
        elif table := table_saying(quote, run):
            used.append(table)
        elif found := _found_earlier(quote, state):
            evidence.append(found)
        else:
            invented.append(quote)
    if not (quotes or used):  # an answer may be its own quote, or rest on what was gathered
        own = run.sightings.find(ending.answer) or _found_earlier(ending.answer, state)
        evidence = [own] if own else result_so_far(state, run, "unverified", "answered", "").evidence
        if not evidence and run.parts.settings.policy == "intentions":  # its prompts ask for no quotes
            evidence = lines_behind(ending.answer, run.goal, run.sightings.texts)
    results = {table.name for table in used}
    behind = {each.name: each for table in used for each in proof.with_sources(table, tables)}
    evidence += [
        Evidence(url=table.origin, quote=proof.quoted(table, is_the_result=name in results))
        for name, table in behind.items()
    ]
    doubts = (proof.doubt_about(table, is_handed_over=bool(ending.table) and table is used[0]) for table in used)
    return Grounds(list(dict.fromkeys(evidence)), invented, next(filter(None, doubts), ""))


def table_saying(quote: str, run: Run) -> Table | None:
    latest_first = reversed(tables_of(run).values())
    return next((table for table in latest_first if any(says(text, quote) for text in proof.quotable(table))), None)


def _computed(answer: str, run: Run) -> list[Table]:
    """The latest table whose result or count the answer gives, whatever it quotes."""
    return [table for table in tables_of(run).values() if proof.is_stated_in(answer, table)][-1:]


def _found_earlier(quote: str, state: State) -> Evidence | None:
    """A finding's quote was checked when its page was open, so it holds after a kill or a fork too."""
    holding = (each for each in state.get("findings", []) if says(each.quote, quote))
    return next((Evidence(url=each.url, quote=quote) for each in holding), None)
