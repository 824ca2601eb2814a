"""One request, with all that is known of it and of its cause. The judge decides on this, and describes it."""

import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from ...secrets import Vault
from .noise import is_noise
from .operations import Operation, operation_of
from .outgoing import Cause, Outgoing
from .payload import Payload, payload_of
from .recollection import Entry, Recollection, Visit


@dataclass
class Case:
    outgoing: Outgoing
    vault: Vault
    page: str
    visit: Visit | None
    recollection: Recollection
    entries: list[Entry]
    cause: Cause | None  # the last action on this page, or the one that opened it
    is_untouched: bool  # the agent has done nothing to this page but open it
    is_first: bool  # its cause has set off no write yet

    @property
    def times_seen(self) -> int:
        return self.recollection.times_seen(self.shape, self.values)

    @property
    def is_at_once(self) -> bool:
        return self.cause is not None and self.cause.ended is None

    @cached_property
    def payload(self) -> Payload:
        return payload_of(self.outgoing)

    @cached_property
    def operation(self) -> Operation:
        return operation_of(
            self.outgoing, self.payload, {each.text.casefold() for each in self.entries if each.is_typed}
        )

    @cached_property
    def carried(self) -> dict[str, Entry]:
        """The latest entry that each value holds, by the value's name."""
        values = {name: self.vault.redact(value) for name, value in self.payload.flat.items()} if self.entries else {}
        return {name: entry for name, value in values.items() for entry in self.entries if value and entry.is_in(value)}

    @property
    def has_entered(self) -> bool:
        """It carries text of the agent's that is content, and too long to be there by chance."""
        return any(each.is_content and len(each.text) > 2 for each in self.carried.values())

    @cached_property
    def values(self) -> dict[str, str]:
        """Without noise. A call's own number only pairs it with its answer."""
        flat = self.payload.flat
        is_call = self.outgoing.method == "SOCKET" and self.operation.names
        numbers = {re.sub(r"jsonrpc$", "id", name) for name in flat if name.endswith("jsonrpc")}
        if is_call and any(name.startswith(("params", "payload", "arguments")) for name in flat):
            numbers |= {"id", "ref", "invocationId"}
        return {
            name: value
            for name, value in flat.items()
            if self._is_entered(name) or not (name in numbers or is_noise(name, value))
        }

    @cached_property
    def kind(self) -> str:
        parts = urlsplit(self.outgoing.url)
        address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{self.operation.place}"
        return " ".join([self.payload.method, address, *self.operation.names])

    @property
    def shape(self) -> str:
        return f"{self.kind} {self.payload.path} {sorted(self.values)}"

    def _is_entered(self, name: str) -> bool:
        return name in self.carried and not self.payload.flat[name].startswith(("/", "http"))
