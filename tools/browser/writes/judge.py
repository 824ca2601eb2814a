"""Whether a request may change something. It is judged here alone, from the request and its cause."""

import secrets
from urllib.parse import parse_qsl

from ....state import Write
from ...secrets import Vault
from ..risk.rules import url_reason
from ..tabs.connection import Connection
from ..tabs.tracker import Tabs
from .outgoing import Cause, Outgoing, Verdict


class Judge:
    def __init__(self, connection: Connection, tabs: Tabs, vault: Vault) -> None:
        self._vault = vault
        self.cause: Cause | None = None

    def began(self, cause: Cause) -> None:
        self.cause = cause

    def has_unreadable_socket(self, cause: Cause) -> bool:
        return False

    def verdict(self, outgoing: Outgoing) -> Verdict:
        """Called for every request, so it is quick and asks the page nothing."""
        cause = self.cause
        if outgoing.method not in ("GET", "HEAD", "OPTIONS"):
            return Verdict("write", f"it is a {outgoing.method} request")
        is_suspect = cause and cause.is_suspect and not cause.ended and not outgoing.is_redirected
        reason = url_reason(outgoing.url) or (is_suspect and "the model judged that it cannot be undone")
        return Verdict("write", reason) if reason else Verdict("harmless")

    async def describe(self, outgoing: Outgoing, verdict: Verdict) -> Write:
        cause, redact = self.cause, self._vault.redact
        content = dict(parse_qsl(redact(outgoing.body.decode(errors="replace"))))
        return Write(
            id=secrets.token_hex(4),
            method=outgoing.method,
            url=redact(outgoing.url),
            reason=verdict.reason,
            fields=cause.risk.form if cause else {},
            kind=f"{outgoing.method} {redact(outgoing.url)}",
            content=content,
            control=cause.risk.target if cause else "",
            action=cause.id if cause else "",
            timing="late" if cause and cause.ended else "at_once",
        )
