"""When two controls are the same one, since refs change with every load."""

from urllib.parse import urlsplit

from .state import Element


def same_control(one: Element | None, other: Element, *, exactly: bool = False) -> bool:
    """Unless `exactly`, a link may lead elsewhere by now, as a pager's does, and a field's surroundings may differ."""
    if one is None or one.name != other.name or one.role != other.role:
        return False
    if exactly:
        return identity_of(one) == identity_of(other)
    return one.field == other.field and (bool(one.field) or one.context == other.context)


def identity_of(element: Element) -> tuple[str, str, str, str]:
    """Memory's keys are made of this, so it must not change."""
    return element.role, element.name, path_of(element.href), element.context


def path_of(href: str | None) -> str:
    return urlsplit(href)._replace(scheme="", netloc="").geturl() if href else ""
