"""New values for a recorded run. Exported scripts carry this file, so it needs nothing else."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple
from urllib.parse import quote

Value = str | list[str]


class Changes(NamedTuple):
    values: dict[str, Value]  # of every parameter
    changed: list[str]  # the parameters
    texts: dict[str, str]  # old to new
    unplaced: list[str]  # old values that no parameter holds


def listed(value: Value) -> list[str]:
    return [value] if isinstance(value, str) else value


def substitute(text: str, changes: Mapping[str, str]) -> str:
    """Whole values only: the 2 in "2 nights", not the one in "2026"."""
    olds = sorted(filter(None, changes), key=len, reverse=True)
    if whole := [old for old in olds if old.casefold() == text.casefold()]:
        return changes[whole[0]]
    pattern = rf"(?<!\w)(?<!\d[.,:/-])({'|'.join(map(re.escape, olds))})(?!\w|[.,:/-]\d)"
    return re.sub(pattern, lambda match: changes[match[0]], text) if olds else text


def changes_of(
    old: Mapping[str, Value], by_name: Mapping[str, str], by_value: Mapping[str, str], fixed: Collection[str] = ()
) -> Changes:
    """A value also changes inside a longer one, but not in a field that merely got the same. A list has commas."""
    by_value = {was: new for was, new in by_value.items() if was != new}
    given: dict[str, Value] = {
        name: new if isinstance(old[name], str) else [each.strip() for each in new.split(",") if each.strip()]
        for name, new in by_name.items()
    }
    texts: dict[str, str] = {}
    for name, new in given.items():
        before, after = listed(old[name]), listed(new)
        if len(before) != len(after):
            before, after = ([joint.join(each) for joint in (", ", " and ")] for each in (before, after))
        texts |= {was: now for was, now in zip(before, after, strict=True) if was != now}

    def changed(text: str) -> str:
        return substitute(
            text, {was: now for was, now in texts.items() if was.casefold() != text.casefold()} | by_value
        )

    free = {name: value for name, value in old.items() if name not in fixed}
    values = {**old, **{n: changed(v) if isinstance(v, str) else [*map(changed, v)] for n, v in free.items()}, **given}
    held = [each for value in free.values() for each in listed(value)]
    unplaced = [was for was, new in by_value.items() if all(substitute(each, {was: new}) == each for each in held)]
    return Changes(values, [name for name in old if values[name] != old[name]], texts | by_value, unplaced)


def spelled(values: Mapping[str, Value]) -> dict[str, str]:
    """For templates: each value, or a list's first, also as it stands in an address."""
    texts: dict[str, str] = {}
    for name, value in values.items():
        first = next(iter(listed(value)), "")
        slug = "-".join(re.findall(r"[^\W_]+", first.casefold()))
        texts |= {name: first, f"{name}__url": quote(first), f"{name}__slug": slug}
    return texts
