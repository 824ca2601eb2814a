"""Validity rules: learned from failed actions, kept as data, and retired when an action contradicts them."""

from collections import defaultdict
from itertools import combinations
from urllib.parse import urlsplit

from langgraph.store.base import BaseStore
from pydantic import BaseModel

from ...settings import Settings
from ...state import ActionResult, Command, Observation, Record
from ..shelf import Shelf, Stored
from .facts import Case, accepted, case_of, remedy

_ENOUGH = 3  # failures that a rule must explain, and successes that its verb must have
_MOST_FAILURES = 2000  # distinct ones kept per verb


class Rule(Record):
    verb: str
    when: list[str]  # all must hold
    failures: int
    remedy: str

    def __str__(self) -> str:
        return f"`{self.verb}` fails when {' and '.join(self.when)}. {self.remedy}"


class _Tried(BaseModel):
    facts: frozenset[str]
    causes: frozenset[str] = frozenset()
    times: int = 0  # counted up to _ENOUGH, so that a familiar case writes nothing


class _Verb(BaseModel):
    successes: list[_Tried] = []
    failures: list[_Tried] = []
    rules: list[Rule] = []


class Rulebook(Stored):
    verbs: dict[str, _Verb] = {}

    @property
    def rules(self) -> list[Rule]:
        return [rule for verb in self.verbs.values() for rule in verb.rules]


RULEBOOKS = Shelf("rules", Rulebook)


def scope_of(observation: Observation) -> str:
    """The site, or the text world's name."""
    return urlsplit(observation.url).netloc.rpartition("@")[2]


class Rules:
    """With memory off or read-only, what is learned lasts for the run."""

    def __init__(self, settings: Settings, scope: str, store: BaseStore | None = None) -> None:
        self._settings, self._scope, self._store = settings, scope, store
        self.book = RULEBOOKS.load(settings, scope, store)

    def objection(self, command: Command, observation: Observation) -> str | None:
        case = case_of(command, observation)
        if case is None or case.verb not in self.book.verbs:
            return None
        return next((str(rule) for rule in self.book.verbs[case.verb].rules if case.facts.issuperset(rule.when)), None)

    def learn(self, command: Command, before: Observation, result: ActionResult) -> None:
        """Call it for each command that was really carried out."""
        case = case_of(command, before)
        worked = None if case is None else accepted(case, result)
        if case is None or worked is None:
            return
        if _record(self.book, case, worked) and self._settings.memory == "on":
            kept = RULEBOOKS.change(self._settings, self._scope, lambda book: _record(book, case, worked), self._store)
            self.book = kept or self.book


def _record(book: Rulebook, case: Case, worked: bool) -> bool:
    """Returns whether the book changed."""
    verb = book.verbs.setdefault(case.verb, _Verb())
    blocked = any(case.facts.issuperset(rule.when) for rule in verb.rules)
    log = verb.successes if worked else verb.failures
    tried = next((tried for tried in log if tried.facts == case.facts), None)
    if tried is None:
        tried = _Tried(facts=case.facts, causes=frozenset() if worked else case.causes)
        log.append(tried)
        del verb.failures[:-_MOST_FAILURES]
    if tried.times >= _ENOUGH:
        return False
    tried.times += 1
    if blocked == worked or not verb.rules:
        verb.rules = _induce(case.verb, verb)
    return True


def _induce(name: str, verb: _Verb) -> list[Rule]:
    """Conjunctions of one or two facts that block no success, chosen greedily by the failures that they explain."""
    if sum(tried.times for tried in verb.successes) < _ENOUGH:
        return []
    allowed = {when for tried in verb.successes for when in _conjunctions(tried.facts)}
    explains: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    for index, tried in enumerate(verb.failures):
        for when in _conjunctions(tried.facts):
            if when not in allowed and not tried.causes.isdisjoint(when):
                explains[when].add(index)
    rules: list[Rule] = []
    while explains:
        counts = {when: sum(verb.failures[index].times for index in cases) for when, cases in explains.items()}
        best = min(counts, key=lambda when: (-counts[when], len(when), _specificity(when), when))
        if counts[best] < _ENOUGH:
            break
        rules.append(Rule(verb=name, when=list(best), failures=counts[best], remedy=remedy(list(best))))
        explained = explains[best]
        explains = defaultdict(set, {when: left for when, cases in explains.items() if (left := cases - explained)})
    return rules


def _conjunctions(facts: frozenset[str]) -> list[tuple[str, ...]]:
    return [*((fact,) for fact in facts), *combinations(sorted(facts), 2)]


def _specificity(when: tuple[str, ...]) -> int:
    """Among equals, a state is a likelier cause than the kind of thing."""
    return sum("of kind" in fact for fact in when)
