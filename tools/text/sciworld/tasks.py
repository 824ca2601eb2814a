"""The paper's 24 tasks with their step budgets (which are ETO's), and what a task's text says."""

import re

from .engine import Engine

ROOMS = (
    *("kitchen", "bathroom", "living room", "bedroom", "workshop"),
    *("greenhouse", "art studio", "foundry", "outside", "hallway"),
)
SUCCESS_SCORE = 70

# Name -> first test variation, number of episodes, steps.
TASKS: dict[str, tuple[int, int, int]] = {
    "task-1-boil": (21, 9, 100),
    "task-1-freeze": (21, 9, 80),
    "task-1-melt": (21, 9, 80),
    "task-1-change-the-state-of-matter-of": (21, 9, 80),
    "task-2-power-component": (15, 5, 20),
    "task-2-power-component-(renewable-vs-nonrenewable-energy)": (15, 5, 30),
    "task-2a-test-conductivity": (675, 10, 30),
    "task-2a-test-conductivity-of-unknown-substances": (450, 10, 30),
    "task-3-find-animal": (225, 10, 15),
    "task-3-find-plant": (225, 10, 15),
    "task-3-find-living-thing": (225, 10, 15),
    "task-3-find-non-living-thing": (225, 10, 15),
    "task-4-grow-plant": (93, 10, 30),
    "task-4-grow-fruit": (93, 10, 60),
    "task-5-chemistry-mix": (24, 8, 60),
    "task-5-chemistry-mix-paint-(secondary-color)": (27, 9, 15),
    "task-5-chemistry-mix-paint-(tertiary-color)": (27, 9, 30),
    "task-6-lifespan-(longest-lived)": (93, 10, 10),
    "task-6-lifespan-(shortest-lived)": (93, 10, 10),
    "task-6-lifespan-(longest-lived-then-shortest-lived)": (93, 10, 12),
    "task-7-identify-life-stages-1": (9, 5, 30),
    "task-7-identify-life-stages-2": (6, 4, 30),
    "task-10-use-thermometer": (405, 10, 30),
    "task-10-measure-melting-point-(known-substance)": (327, 10, 120),
}
_ROOM = "|".join(ROOMS)
_TARGETS = (
    r"First, focus on (?:the|an?) (?!thing\b|substance\.)([^.]+)",
    r"life stages of (?:the|an?) ([^,.]+)",
    r"\b(Seed)s can be found",
    r"create (?:the substance )?'?([^.']+)",
    r"Your task is to (?:change the state of matter of|\w+) (?:a\(n\) |the |an? )?([^.,]+)",
)


def variations(task: str, split: str) -> list[int]:
    """The first ten of the split, which is `unseen` (the engine's test) or `seen` (its dev)."""
    first, count, _ = TASKS[task]
    if split == "unseen":
        return list(range(first, first + count))
    with Engine.take() as engine:
        engine.load(task, first)
        return engine.variations("dev")[:10]


def target_of(task: str) -> str:
    """What must be found first."""
    target = next((found[1] for form in _TARGETS if (found := re.search(form, task))), "")
    return target.lower().partition(" with ")[0]


def stated_rooms(task: str) -> dict[str, str]:
    """The things that the text places in a room."""
    forms = (
        rf"(?:of|[Tt]he) ((?:(?! of | the )[^.,])+?)(?:, which)? (?:is|are) (?:located )?(?:around|in) the '?({_ROOM})",
        r"The (\w+) are located (outside)",
        rf"(\w+) can be found in the ({_ROOM})",
        rf"A (recipe) [^.]*found near the ({_ROOM})",
        rf"to the (\w+ box) in the ({_ROOM})",
    )
    found = (pair for form in forms for pair in re.findall(form, task))
    return {re.sub(r"(?<=box)es$|(?<=[dlt])s$", "", thing.lower()): room for thing, room in found}
