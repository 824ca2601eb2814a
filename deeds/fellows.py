"""One action on several rows may send a request for each."""

from ..state import Write


def look_alike(one: Write, other: Write) -> bool:
    """To a person, for whom the start of an id that the page does not show tells nothing apart."""
    return _face(one) == _face(other)


def _face(write: Write) -> tuple[str, list[str], dict[str, str]]:
    fields = {
        name: "" if name in write.unshown and value.endswith("…") else value for name, value in write.fields.items()
    }
    return write.kind, write.records, fields
