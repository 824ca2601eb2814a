"""A write against what the policy said that it would carry."""

import re
from collections.abc import Sequence

from .scene import Scene, holds, is_about, is_equal, number_in

_ABOUT = "about"


def unlike_what_was_foretold(sends: Sequence[str], scene: Scene) -> str | None:
    abouts, values = _read(sends)
    slips = [_wrong_record(abouts, scene), *(wrong_value(label, value, scene) for label, value in values)]
    return "; ".join(filter(None, slips)) or None


def is_as_foretold(sends: Sequence[str], scene: Scene) -> bool:
    """Every entry was found in the request itself, or in the name of the page that sends it."""
    abouts, values = _read(sends)
    has_the_values = all(scene.carries(value) or all(map(scene.carries, parts_of(value))) for _, value in values)
    is_complete = bool(sends) and has_the_values and all(_concerns(about, scene) for about in abouts)
    return is_complete and unlike_what_was_foretold(sends, scene) is None


def wrong_value(label: str, value: str, scene: Scene) -> str | None:
    if fields := scene.labelled(label):
        slips = [_wrong_field(name, held, value, scene) for name, held in fields.items()]
        return slips[0] if all(slips) else None
    if scene.carries(value):
        return None
    # Words of the policy's own, such as "Action: delete", need not be found anywhere.
    asked = [part for part in parts_of(value) if holds(scene.task, part)]
    missing = [part for part in asked if not (scene.carries(part) or scene.shows(part) or scene.has_entered(part))]
    return f"it carries no {label} {missing[0]!r}" if missing else None


def parts_of(value: str) -> list[str]:
    return [part for part in re.split(r", | and ", value) if part.strip()]


def _read(sends: Sequence[str]) -> tuple[list[str], list[tuple[str, str]]]:
    pairs = [re.split(r":(?:\s+|$)| ?= ?", entry.strip(), maxsplit=1) for entry in sends if entry.strip()]
    pairs = [(pair[0].strip(), pair[1].strip().strip("\"'")) if pair[1:] else ("", pair[0]) for pair in pairs]
    abouts = [value for label, value in pairs if label.casefold() == _ABOUT]
    return abouts, [(label, value) for label, value in pairs if label.casefold() != _ABOUT]


def _wrong_field(name: str, held: str, value: str, scene: Scene) -> str | None:
    slip, parts = f"{name} is {held!r}, not {value!r}", parts_of(value)
    if is_equal(held, value):
        return None
    if "…" in held or "…" in value or "..." in value or "\n" in held:  # only a part of it is known
        is_absent = not (scene.carries(value) or scene.shows(value) or scene.has_entered(value))
        return slip if is_absent and holds(scene.task, value) else None
    if any(target.role == "textbox" and is_equal(text, held) for target, text in scene.entries):
        is_a_part = holds(held, value) and not holds(scene.task, value)
        return None if is_a_part or (holds(scene.task, held) and holds(held, value)) else slip
    if all(holds(held, part) for part in parts) or (held and holds(value, held) and len(parts) == 1):
        chosen = [each for each in held.split(", ") if scene.has_entered(each) and not holds(value, each)]
        return slip if len(held.split(", ")) > len(parts) and chosen else None
    is_a_code = number_in(held) is not None and number_in(value) is None  # the id of what was chosen
    return None if is_a_code else slip


def _wrong_record(abouts: Sequence[str], scene: Scene) -> str | None:
    records = scene.write.records
    for about in abouts:
        is_another_row = bool(records) and any(is_about(row, about) for row in scene.rows)
        is_elsewhere = is_about(scene.task, about) and not is_about(f"{scene.page.full_text} {scene.page.text}", about)
        if not _concerns(about, scene) and (is_another_row or is_elsewhere):
            return f"it is not about {about!r}" + (f", but about {'; '.join(records)[:300]!r}" if records else "")
    others = [record for record in records if not any(is_about(record, about) for about in abouts)]
    return f"it is also about {others[0]!r}" if 0 < len(others) < len(records) else None


def _concerns(about: str, scene: Scene) -> bool:
    write = scene.write
    headings = {passage.heading for passage in scene.page.passages[:40]} if not write.records else ()
    return any(is_about(text, about) for text in [*scene.carried, write.title, write.page, *headings])
