"""The requests behind one question: each is counted, and a failure is waited out, worked around or named."""

import json
import random
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage
from pydantic import BaseModel

from ...errors import ModelError, SetupError, UnusableReply
from ...settings import Settings
from ...state import ModelCall
from ..reasoner import Meter
from .dialects import ModelRequest
from .endings import is_cut_off, refusal_of
from .endpoint import Endpoint, count_images, culprit_of, has_turn_cap
from .failures import Failure, Kind, classify
from .parsing import strict_schema, without_thinking
from .prices import Tokens, tokens_of
from .threads import Slots, in_background, linger

T = TypeVar("T")

MAX_REQUESTS = 8
_TRIES: dict[Kind, int] = {
    "busy": MAX_REQUESTS,
    "overloaded": MAX_REQUESTS,
    "broken": 5,
    "unreachable": 4,
    "timeout": 3,
}
_LONGEST_WAIT = 120
_CHARACTERS_PER_TOKEN = 4
_CHARACTERS_PER_IMAGE = 4_000
_SAMPLE_LIMIT = re.compile(r"(?:<=|at most|less than or equal to) ?(\d+)")
_NOTICES = {
    "cache": "takes no cache marks, so caching is left to the provider",
    "images": "takes no images, so it works from the page's text alone",
    "n": "gives one sample at a time, so samples are asked for separately",
    "response_format": "takes no JSON schema, so the prompt alone describes the reply",
    "system": "takes no system message, so that text goes in the user's message",
    "max_tokens": "does not honour max_tokens, so max_completion_tokens is sent",
    "max_completion_tokens": "does not honour max_completion_tokens, so max_tokens is sent",
}


class Caller(Protocol):
    """A Situation is one."""

    @property
    def settings(self) -> Settings: ...

    @property
    def meter(self) -> Meter: ...


@dataclass(frozen=True)
class Fit:
    """How a prompt must adapt to the model."""

    scale: float = 1.0  # the share of its usual room that each part may take
    images: bool = True


@dataclass(frozen=True)
class Question(Generic[T]):
    role: str
    prompt: Callable[[Fit], Sequence[BaseMessage]]
    read: Callable[[str], T]  # gets the reply without its thinking; a ValueError tells the model what to correct
    schema: type[BaseModel] | None = None
    stop: Sequence[str] = ()
    top_p: float | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool = False


class Exchange(Generic[T]):
    def __init__(
        self, chain: Sequence[Endpoint], slots: Slots, question: Question[T], caller: Caller, count: int
    ) -> None:
        """`count` is the number of samples that the question needs in all, from this exchange and others."""
        self._slots, self._question, self._count = slots, question, count
        self._settings, self._meter = caller.settings, caller.meter
        self._chain, self._endpoint = list(chain), chain[0]
        self._failures: list[Kind] = []
        # Left out for now; remembered only if the request then succeeds.
        self._suspects_of = {endpoint: set[str]() for endpoint in chain}
        self._known_faults = len(chain[-1].faults)
        self.requests = 0
        self.wants_variety = count > 1

    @property
    def spent(self) -> bool:
        return self.requests >= MAX_REQUESTS

    @property
    def model_name(self) -> str:
        return self._endpoint.name

    @property
    def samples_at_once(self) -> int:
        return self._endpoint.samples_at_once(self._count, self._endpoint.refused | self._suspects)

    @property
    def _suspects(self) -> set[str]:
        return self._suspects_of[self._endpoint]

    def complete(self, samples: int, correction: Sequence[BaseMessage] = ()) -> list[Completion]:
        """At least one completion."""
        while True:
            with self._slots.take(self._settings.concurrency):
                faults = self._endpoint.faults if len(self._suspects_of) == 1 else []
                if len(faults) > self._known_faults:  # met by another request while this one waited
                    raise SetupError(faults[-1])
                self._meter.check()
                request = self._request(samples, correction)
                outcome = self._send(request)
                if isinstance(outcome, Failure) and (cause := self._setup_fault(outcome)):
                    if self._fall_back(outcome):
                        continue
                    self._endpoint.faults.append(cause)
                    raise SetupError(cause)
            if isinstance(outcome, Failure):
                self._recover(request, outcome)
                continue
            self._learn(request, outcome)
            replies = [reply for reply in outcome[:samples] if not refusal_of(reply)]
            if outcome and not replies:
                raise self._declined(refusal_of(outcome[0]))
            completions = [self._completion(reply) for reply in replies] or [Completion("")]
            if not self._reasoned_past_the_cap(completions[0]):
                return completions

    def _request(self, samples: int, correction: Sequence[BaseMessage]) -> ModelRequest:
        question, refused = self._question, self._endpoint.refused | self._suspects
        samples = min(samples, self.samples_at_once)
        if self._count > 1 and "n" in self._endpoint.refused:
            self._notice("n")
        wanted: dict[str, Any] = {
            "temperature": 1.0 if self.wants_variety else 0.0,
            "top_p": question.top_p,
            "n": samples if samples > 1 else None,
            "stop": list(question.stop) or None,
        }
        if question.schema:
            schema = {"name": question.role, "strict": True, "schema": strict_schema(question.schema)}
            wanted["response_format"] = {"type": "json_schema", "json_schema": schema}
        parameters = self._endpoint.parameters(wanted, self._settings, refused)
        messages = self._fitted("images" not in refused, correction)
        takes_marks = self._endpoint.takes_cache_marks and "cache" not in refused
        return ModelRequest(
            role=question.role,
            messages=messages,
            parameters=parameters,
            timeout=self._endpoint.timeout(self._settings),
            system="system" not in refused,
            cached=self._lasting(messages[: len(messages) - len(correction)]) if takes_marks else None,
        )

    def _lasting(self, prompt: Sequence[BaseMessage]) -> list[int]:
        """The messages that end a prefix which a later request repeats. Writing any other to a cache only costs."""
        last = len(prompt) - 1
        ends = {0} if last else set[int]()
        if self.samples_at_once < self._count:
            ends.add(last)
        if not (isinstance(prompt[0], SystemMessage) or self._settings.turn_window or self._endpoint.room):
            # A conversation only grows, but for its last message. The older mark is read, and the newer written.
            ends |= {index for index in (last - 4, last - 2) if index > 0}
        return sorted(ends)

    def _fitted(self, images: bool, correction: Sequence[BaseMessage]) -> list[BaseMessage]:
        room, scale = self._endpoint.room, 1.0
        while True:
            messages = [*self._question.prompt(Fit(scale, images)), *correction]
            if room is None or _size(messages) <= room or not scale:
                break
            scale = scale * 0.75 if scale > 0.005 else 0
        if scale < 1:
            self._meter.notice(f"The prompt overflowed the context of {self._endpoint.name}, so pages are shortened.")
        if not images and count_images(self._question.prompt(Fit())) and not self._suspects:
            self._notice("images")
        return messages

    def _send(self, request: ModelRequest) -> list[AIMessage] | Failure:
        self.requests += 1
        started = time.monotonic()
        replies: list[AIMessage] = []
        try:
            # Not every model takes a timeout, and a trickling reply outlasts one.
            future = in_background(lambda: self._endpoint.send(request, self._settings))
            linger(request.timeout, self._meter, until=future)
            replies = future.result(0)
        except Exception as error:
            return classify(error)
        finally:
            self._meter.count(self._call(request, replies, time.monotonic() - started))
        return replies

    def _call(self, request: ModelRequest, replies: Sequence[AIMessage], seconds: float) -> ModelCall:
        schema = request.parameters.get("response_format")
        characters = sum(len(message.text) for message in request.messages) + (len(json.dumps(schema)) if schema else 0)
        tokens = Tokens()
        if replies and (usage := replies[0].usage_metadata) and usage["total_tokens"]:  # each repeats the whole usage
            tokens = tokens_of(usage)
        elif replies:  # estimated, so that budgets hold on a server that reports nothing
            received = sum(len(reply.text) for reply in replies)
            tokens = Tokens(_size(request.messages) // _CHARACTERS_PER_TOKEN, received // _CHARACTERS_PER_TOKEN)
        return ModelCall(
            role=request.role,
            model=self._endpoint.name,
            samples=len(replies),
            input_tokens=tokens.sent,
            output_tokens=tokens.received,
            characters=characters,
            cost=self._endpoint.cost(tokens, replies[0].response_metadata) if replies else 0.0,
            seconds=seconds,
        )

    def _completion(self, reply: AIMessage) -> Completion:
        text = without_thinking(reply.text.encode(errors="replace").decode())
        for word in self._question.stop:  # not every server stops there
            text = text.partition(word)[0]
        return Completion(text.strip(), cut_off=is_cut_off(reply))

    def _reasoned_past_the_cap(self, completion: Completion) -> bool:
        """Whether a model with no profile has just shown that it reasons, and so must be asked without the cap."""
        if completion.text or not completion.cut_off or self._endpoint.reasons or not has_turn_cap(self._settings):
            return False
        self._endpoint.reasons = True
        self._meter.notice(f"{self._endpoint.name} spent a turn's whole output cap on reasoning, so the cap is lifted.")
        return not self.spent

    def _declined(self, reason: str) -> UnusableReply:
        """Asking again would cost as much and end alike."""
        said = " ".join(self._endpoint.without_keys(reason).split())[:300].rstrip(".")
        return UnusableReply(f"{self._endpoint.name} refused the {self._question.role}'s request: {said}.")

    def _learn(self, request: ModelRequest, replies: Sequence[AIMessage]) -> None:
        asked = request.parameters.get("n", 1)
        if 0 < len(replies) < asked:
            self._suspects.add("n")
        cap, usage = request.parameters.get("max_tokens"), replies[0].usage_metadata if replies else None
        if cap and usage and usage["output_tokens"] > 2 * cap * asked and self._settings.output_cap_field == "auto":
            self._suspects.add("max_tokens")
        if usage:
            self._endpoint.learn_caching(tokens_of(usage))
        for name in self._suspects:
            self._endpoint.refuse(name)
            self._notice(name)
        self._suspects.clear()
        self._endpoint.answered[request.role] = request.parameters

    def _notice(self, name: str) -> None:
        self._meter.notice(f"{self._endpoint.name} {_NOTICES.get(name, f'does not accept {name}, so it is left out')}.")

    def _said(self, failure: Failure) -> str:
        return self._endpoint.without_keys(failure.message)[:300].rstrip(".")

    def _setup_fault(self, failure: Failure) -> str | None:
        """The cause, when only the user can mend it."""
        name, provider = self._endpoint.name, self._endpoint.address or "The provider"
        why = "check the key and its permissions" if "key" in failure.wording else self._said(failure)  # no echo
        return {
            "key": f"{provider} refused the API key for {name}: {why}.",
            "access": f"{provider} denies access to {name}: {self._said(failure)}.",
            "model": f"{provider} has no model {name!r}: check the model's name and the base URL.",
            "quota": f"The quota for {name} is spent: {self._said(failure)}.",
        }.get(failure.kind)

    def _recover(self, request: ModelRequest, failure: Failure) -> None:
        """Returns when another request is worth sending."""
        endpoint = self._endpoint
        self._meter.check()
        if not self.spent and (self._adapt(request, failure) or self._fall_back(failure) or self._wait(failure)):
            return
        if failure.kind == "blocked":
            raise self._declined(failure.message)
        cause = {
            "overflow": "has too small a context for the prompt",
            "rejected": "rejected the request",
            "busy": "is rate-limited",
            "overloaded": "is overloaded",
            "timeout": f"did not answer within {request.timeout:g} s",
            "unreachable": f"cannot be reached at {endpoint.address or 'its provider'}",
        }.get(failure.kind, "keeps failing")
        raise ModelError(f"{endpoint.name} {cause} (request {self.requests}): {self._said(failure)}.")

    def _adapt(self, request: ModelRequest, failure: Failure) -> bool:
        if failure.kind == "overflow":
            size = _size(request.messages)
            least = _size(self._question.prompt(Fit(0, images=count_images(request.messages) > 0)))
            if size > least:
                self._endpoint.room = least + int((size - least) * 0.4)
            return size > least
        if failure.kind in ("rejected", "broken"):
            culprit = culprit_of(request, failure, self._settings, self._endpoint.refused | self._suspects)
            limit = _SAMPLE_LIMIT.search(failure.wording) if culprit == "n" else None
            if limit and 1 < int(limit[1]) < request.parameters["n"]:
                self._endpoint.most_samples = int(limit[1])
            elif culprit:
                self._suspects.add(culprit)
            return culprit is not None
        return False

    def _fall_back(self, failure: Failure) -> bool:
        """Turns to the next model, if there is one. A model that waiting cannot help is not asked again."""
        failed = self._endpoint
        later = self._chain[self._chain.index(failed) + 1 :]
        if self.spent or not later or not issubclass(failure.error_class, failed.yields_on):
            return False
        if failure.kind not in _TRIES:
            self._chain.remove(failed)
        self._endpoint = later[0]
        self._meter.notice(f"{failed.name} failed ({failure.kind}), so its fallback {later[0].name} is asked.")
        return True

    def _wait(self, failure: Failure) -> bool:
        self._failures.append(failure.kind)
        tries = self._failures.count(failure.kind)
        delay = min(30, 2**tries / 4 * random.uniform(1, 1.5)) if failure.retry_after is None else failure.retry_after
        if tries >= _TRIES.get(failure.kind, 0) or delay > _LONGEST_WAIT:
            return False
        linger(delay, self._meter)
        self._endpoint = self._chain[0]
        return True


def _size(messages: Sequence[BaseMessage]) -> int:
    return sum(len(message.text) for message in messages) + _CHARACTERS_PER_IMAGE * count_images(messages)
