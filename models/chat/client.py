"""Asking a question until it has a usable answer: repair of bad replies, and samples from any server."""

import logging
import math
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from ...errors import ModelError, SetupError, UnusableReply
from ...settings import Settings
from .endpoint import Endpoint
from .exchange import Caller, Completion, Exchange, Question
from .providers import Models, models_by_role
from .threads import Slots, in_background
from .wrappers import unwrap

T = TypeVar("T")
Item = TypeVar("Item")

_READINGS = 4  # of one question, before its replies count as unusable
_WORTH_A_WARNING = 10  # more requests in a round of planning than a provider with no limit on samples takes


class Client:
    def __init__(self, models: Models) -> None:
        by_role = models_by_role(models)
        distinct = {id(model): model for model in by_role.values()}
        chains = {key: [Endpoint(each) for each in unwrap(model)] for key, model in distinct.items()}
        self._chains = {role: chains[id(model)] for role, model in by_role.items()}  # a model, then its fallbacks
        self._slots = Slots()

    def model_name(self, role: str) -> str:
        return self._chains[role][0].name

    def sees_images(self, role: str) -> bool:
        return "images" not in self._chains[role][0].refused

    def last_sent(self, role: str) -> dict[str, Any] | None:
        return self._chains[role][0].answered.get(role)

    def ask(self, question: Question[T], caller: Caller) -> T:
        return self.sample(question, caller, 1)[0]

    def sample(self, question: Question[T], caller: Caller, count: int) -> list[T]:
        """At least one answer and at most `count`. A sample that stays unusable is left out."""
        self._warn_of_split_samples(caller.settings)
        first = self._exchange(question, caller, count)
        answers = self._first_answers(first, question, count)
        self._warn_of_split_samples(caller.settings)  # the server may just have shown its limit
        missing, most = count - len(answers), first.samples_at_once
        batches = [(self._exchange(question, caller, count), min(most, left)) for left in range(missing, 0, -most)]

        def more(batch: tuple[Exchange[T], int]) -> list[T]:
            exchange, size = batch
            with suppress(ModelError):
                return _read(question, exchange.complete(size))[0]
            return []

        return answers + [answer for batch in self.each([question.role], more, batches) for answer in batch]

    def each(self, roles: Sequence[str], work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        """Concurrently, in the caller's context. A model that is yet to answer gets one request first."""
        alone = len(items) == 1 or not all(any(each.answered for each in self._chains[role]) for role in roles)
        done = [work(item) for item in items[:1]] if alone else []
        futures = [in_background(partial(work, item)) for item in items[len(done) :]]
        wait(futures)  # also after one has failed, so that every request is counted
        return done + [future.result() for future in futures]

    def _warn_of_split_samples(self, settings: Settings) -> None:
        scored = 0 if settings.simulate == "never" else settings.candidates if settings.critic == "sampled" else 1
        wanted = {"policy": (1, settings.proposals), "critic": (scored, settings.critic_samples)}
        requests, names = 0, dict[str, None]()
        for role, (questions, samples) in wanted.items():
            endpoint = self._chains[role][0]
            parts = math.ceil(samples / endpoint.samples_at_once(samples, endpoint.refused))
            requests += questions * parts
            names |= {endpoint.name: None} if questions and parts > 1 else {}
        if requests - (1 + scored) >= _WORTH_A_WARNING:
            _warn_once(
                f"With {' and '.join(names)}, a step's samples can take {requests} paid requests in place of "
                f"{1 + scored}. To spend less, lower proposals and critic_samples, or set max_cost."
            )

    def _exchange(self, question: Question[T], caller: Caller, count: int) -> Exchange[T]:
        return Exchange(self._chains[question.role], self._slots, question, caller, count)

    def _first_answers(self, exchange: Exchange[T], question: Question[T], count: int) -> list[T]:
        correction: list[BaseMessage] = []
        problem, given = "", set[str]()
        for _ in range(_READINGS):
            completions = exchange.complete(count, correction)
            answers, problem = _read(question, completions)
            if answers:
                return answers
            if exchange.spent:
                break
            reply = completions[-1].text
            # At temperature 0, a small model that is shown its mistake copies it.
            is_copy = bool(reply) and reply in given
            given.add(reply)
            exchange.wants_variety |= is_copy
            correction = [
                AIMessage("(the same reply)" if is_copy else reply[:1500] or "(nothing)"),
                HumanMessage(
                    f"That reply cannot be used: {problem}. Give the whole reply again, in the form asked for."
                ),
            ]
        model = exchange.model_name
        raise UnusableReply(f"{model} gave no usable {question.role} reply in {exchange.requests} requests: {problem}.")


@cache
def _warn_once(text: str) -> None:
    """In the log, since a run's notices reach nobody in a batch, a benchmark or a plain `invoke`."""
    logging.getLogger("sira").warning(text)


def _read(question: Question[T], completions: Sequence[Completion]) -> tuple[list[T], str]:
    """The usable answers, and what was wrong with the last unusable one."""
    answers: list[T] = []
    problem = ""
    for completion in completions:
        try:
            answers.append(question.read(completion.text))
        except SetupError:
            raise
        except ValueError as error:
            reason = "it was cut off at the output limit, so it must be shorter" if completion.cut_off else str(error)
            problem = " ".join(reason.split())[:500].rstrip(".")
    return answers, problem
