"""What a provider's error means. Providers disagree on codes and classes, so their wording counts too."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal, cast

Kind = Literal[
    "key",
    "access",
    "model",
    "quota",
    "blocked",
    "overflow",
    "rejected",
    "busy",
    "overloaded",
    "timeout",
    "unreachable",
    "broken",
]

_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|contextoverflow|(prompt|input|request) (is )?too (long|large)"
    r"|input token count|maximum (model|prompt) length|too many (input )?tokens(?!.*wait)|reduce the length"
)
_SPENT = re.compile(r"insufficient[_ ](quota|credits|balance|funds)|credit balance|billing_hard_limit")
_BAD_KEY = re.compile(
    r"(invalid|incorrect|missing)[_ ](x-)?api[_ -]key|api[_ ]key[_ ](not valid|invalid)|authenticat"
    r"|security token"
)
_BLOCKED = re.compile(r"content[_ ](filter|policy|management policy)|moderation|was flagged|invalid_prompt")
_NO_MODEL = re.compile(
    r"model_?not_?found|deploymentnotfound|(unknown|invalid|no such|not a valid) model"
    r"|model\W+\S+ (was |is )?(does not exist|not found)"
)
_DELAY = re.compile(r"(?:retrydelay\W+|(?:retry|try again) (?:in|after) )(\d+(?:\.\d+)?) ?(ms|s)")


@dataclass(frozen=True)
class Failure:
    kind: Kind
    message: str  # the provider's, on one line
    wording: str  # the message with its code and parameter, in lower case
    error_class: type[Exception]
    retry_after: float | None = None


def classify(raised: Exception) -> Failure:
    # LangChain's Google and AWS packages raise errors of their own, and the status stays with the cause.
    cause = raised.__cause__
    error = cause if isinstance(cause, Exception) and not _status(raised) and _status(cause) else raised
    body = _body(error)
    message = " ".join(str(body.get("message") or error).split()) or type(error).__name__
    wording = " ".join([message, *(str(body.get(key) or "") for key in ("code", "type", "param", "metadata"))]).lower()
    classes = " ".join(kind.__name__ for kind in (*type(raised).__mro__, *type(error).__mro__)).lower()
    delay = _retry_after(error, f"{wording} {body}".lower())
    return Failure(_kind(_status(error), f"{wording} {classes}", classes, delay), message, wording, type(raised), delay)


def _status(error: Exception) -> int | None:
    aws: dict[str, Any] = _aws_response(error).get("ResponseMetadata", {})
    codes = (
        getattr(error, "status_code", None),
        aws.get("HTTPStatusCode"),
        _body(error).get("code"),
        getattr(error, "code", None),
    )
    return next((int(str(code)) for code in codes if re.fullmatch(r"[45]\d\d", str(code))), None)


def _aws_response(error: Exception) -> dict[str, Any]:
    response = getattr(error, "response", None)
    return cast(dict[str, Any], response) if isinstance(response, dict) else {}


def _kind(status: int | None, wording: str, classes: str, delay: float | None) -> Kind:
    # Gemini words its limit per minute as a quota, but then says how long to wait.
    if status == 402 or _SPENT.search(wording) or ("exceeded your current quota" in wording and delay is None):
        return "quota"
    if (status in (400, 403) and _BLOCKED.search(wording)) or "content filter being triggered" in wording:
        return "blocked"
    if status == 401 or (status in (400, 403, None) and _BAD_KEY.search(wording)):
        return "key"
    if status == 403:
        return "access"
    if "throttling" in wording:  # Bedrock's speaks of too many tokens
        return "busy"
    if status == 413 or _OVERFLOW.search(wording):
        return "overflow"
    if "image" in wording and "support" in wording:  # a 404 from OpenRouter, a 500 from llama.cpp
        return "rejected"
    if status == 404 or _NO_MODEL.search(wording):
        return "model"
    if status == 429 or re.search(r"rate[_ ]?limit", wording):
        return "busy"
    if status == 529 or re.search(r"overloaded|high demand", wording):
        return "overloaded"
    if status == 408 or "timeout" in classes:
        return "timeout"
    if "connect" in classes:
        return "unreachable"
    if (status and status < 500 and status != 409) or (not status and re.search(r"invalid_?request", wording)):
        return "rejected"
    return "broken"


def _body(error: Exception) -> Mapping[str, Any]:
    """The error object. LangChain raises one that came inside a 200 as the argument of a ValueError."""
    if aws := _aws_response(error).get("Error"):
        return {"message": aws.get("Message"), "code": aws.get("Code")}
    body: Any = getattr(error, "body", None) or getattr(error, "details", None) or next(iter(error.args), None)
    if isinstance(body, str) and hasattr(error, "body"):  # OpenRouter's SDK leaves it unparsed
        with suppress(ValueError):
            body = json.loads(body)
    if isinstance(body, list) and body:
        body = cast(Any, body[0])
    if not isinstance(body, dict):
        return {}
    outer = cast(dict[str, Any], body)
    inner = outer.get("error", outer)
    return cast(dict[str, Any], inner) if isinstance(inner, dict) else {"message": inner}


def _retry_after(error: Exception, wording: str) -> float | None:
    headers: Mapping[str, str] = getattr(getattr(error, "response", None), "headers", None) or {}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    except ValueError:
        match = _DELAY.search(wording)
        return float(match[1]) / (1000 if match[2] == "ms" else 1) if match else None
