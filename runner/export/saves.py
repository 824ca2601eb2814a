"""The writes that a page made some time after the action that set them off."""

from collections.abc import Sequence
from typing import NamedTuple

from ...journal.events import Acted, Acting, Event, Wrote
from ...state import Step, Write


class LateSave(NamedTuple):
    """With places among the run's steps."""

    write: Write
    cause: int
    latest: int  # the last step that had begun when it left


def late_saves(events: Sequence[Event]) -> list[LateSave]:
    steps = [event.record for event in events if isinstance(event, Acted)]
    left_at, fates = dict[str, int](), dict[str, Write]()
    done, is_under_way = 0, False
    for event in events:
        match event:
            case Acting():
                is_under_way = True
            case Acted():
                done, is_under_way = done + 1, False
            case Wrote(write=write) if write.timing in ("autosave", "late"):
                left_at.setdefault(write.id, min(done + is_under_way, len(steps)) - 1)
                fates[write.id] = write
            case _:
                pass
    return [
        LateSave(fates[key], _cause_of(fates[key], steps[: latest + 1]), latest)
        for key, latest in left_at.items()
        if fates[key].fate == "sent" and latest >= 0
    ]


def _cause_of(write: Write, steps: Sequence[Step]) -> int:
    done = [(index, step) for index, step in enumerate(steps) if step.result.ok and step.command.name != "wait"]
    named = [index for index, step in done if step.target and f'"{step.target.name}"' in write.control]
    return (named or [index for index, step in done if not step.result.output] or [0])[-1]
