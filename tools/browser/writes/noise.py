"""What differs from one sending to the next although the write is the same: tokens, clocks and referrers."""

import re
import time
from contextlib import suppress
from datetime import datetime

from ..risk.assessor import TOKEN_NAME
from .payload import leaf_of

_RECENT_SECONDS = 900
_ALWAYS_A_TOKEN = re.compile(r"csrf|xsrf|nonce|viewstate|eventvalidation|captcha|idempoten|token$|sesskey|form key")
_REFERRER = re.compile(
    r"(.* )?referr?er|referredby|(back|return|redirect)( (url|to|uri|path))?|(current|page|continue) url|utf8"
)
_MINTED = re.compile(
    r"(client \w+|temp|tmp|local|optimistic|mutation|txn|req|operation) (uu)?id"
    r"|dedup\w*( \w+)?|security|state|cache ?bust\w*|cb|rand(om)?|rnd|"
)
_COUNTER = re.compile(r"seq(uence)?( \w+)?|tick|beat|uptime|elapsed|client mutation id|jsonrpc")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:-]{8,}|0\.\d{8,}")
_SCHEDULED = re.compile(r"\b(due|start|end|until|from|expir\w+|remind\w*|schedul\w+|deadline)")


def is_noise(name: str, value: str) -> bool:
    """For a value that the agent did not enter."""
    leaf = leaf_of(name)
    if re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d.*", value) and _is_now(value):
        return not _SCHEDULED.search(leaf)
    if _ALWAYS_A_TOKEN.search(leaf):
        return True
    if TOKEN_NAME.search(leaf.replace(" ", "_")):  # `max_tokens` and `session` may be the record's own
        return not value or bool(_RANDOM.fullmatch(value) or re.fullmatch(r"\d{8,}|[a-f]{8,}", value))
    if _REFERRER.fullmatch(leaf):
        return not value or "/" in value or leaf == "utf8"
    return bool(_COUNTER.fullmatch(leaf) or (_MINTED.fullmatch(leaf) and _RANDOM.fullmatch(value)))


def _is_now(value: str) -> bool:
    with suppress(ValueError, OverflowError, OSError):
        seconds = datetime.fromisoformat(value).timestamp() if "-" in value else float(value[:10])
        return abs(seconds - time.time()) < _RECENT_SECONDS
    return False
