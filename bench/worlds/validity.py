"""Rules learned on some ALFWorld games and tested on others, with random commands at states along the engine's plan."""

import random
import sys
from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...settings import resolve_settings
from ...state import ActionResult, Command, Observation
from ...tools.text import AlfWorld
from ...tools.text.alfworld.games import trial_of
from ...world.rules import Rules
from ..statistics import wilson

_FORMS = (
    *("go to {place}", "open {place}", "close {place}", "examine {place}", "examine {thing}", "use {thing}"),
    *("take {thing} from {place}", "{put}", "slice {thing} with {other}"),
    *("clean {thing} with {place}", "heat {thing} with {place}", "cool {thing} with {place}"),
)


@dataclass(frozen=True)
class Draw:
    command: Command
    seen: Observation
    valid: bool  # by the engine
    planned: bool
    paper_refuses: bool


async def validity_table(training: Sequence[Path], held_out: Sequence[Path], per_state: int) -> str:
    rules, tried = Rules(resolve_settings(overrides={"memory": "off"}), "alfworld"), 0
    for game in training:
        async for draw in draws(game, per_state):
            rules.learn(draw.command, draw.seen, ActionResult() if draw.valid else ActionResult.failure("refused"))
            tried += 1
    totals, refused = Counter[str](), Counter[tuple[str, str]]()
    for game in held_out:
        async for draw in draws(game, per_state):
            group = "planned" if draw.planned else "valid" if draw.valid else "invalid"
            totals[group] += 1
            refused["Learned", group] += rules.objection(draw.command, draw.seen) is not None
            refused["WALL-E's", group] += draw.paper_refuses

    def share(name: str, group: str) -> str:
        count, total = refused[name, group], totals[group]
        low, high = wilson(count, total)
        return f"{count} of {total}, {count / max(1, total):.1%} ({low:.1%} to {high:.1%})"

    return "\n".join(
        [
            f"{len(rules.book.rules)} rules from {tried} commands in {len(training)} games, tested on {len(held_out)}.",
            "",
            "| Rules | Invalid commands caught | Valid commands refused | The plan's commands refused |",
            "|---|---|---|---|",
            *(
                f"| {n} | {' | '.join(share(n, g) for g in ('invalid', 'valid', 'planned'))} |"
                for n in ("Learned", "WALL-E's")
            ),
            "",
            *(f"- {rule} ({rule.failures} failures)" for rule in rules.book.rules),
        ]
    )


async def draws(game: Path, per_state: int) -> AsyncGenerator[Draw]:
    """Any verb, with any place and any thing seen so far in the slots that take one; then the plan's own command."""
    world, chance = AlfWorld(game), random.Random(trial_of(game))
    put = "put {thing} in/on {place}" if "in/on" in world.description else "move {thing} to {place}"
    async with world.session() as session:
        for planned in session.solution():
            seen, admissible = await session.observe(), session.engine.admissible()
            places, things = ([e.name for e in seen.elements if e.role == role] for role in ("place", "thing"))
            forms = [form.replace("{put}", put) for form in _FORMS]
            forms = [form for form in forms if things or "{thing}" not in form]
            texts = [
                form.format(
                    place=chance.choice(places),
                    thing=chance.choice(things or [""]),
                    other=chance.choice(things or [""]),
                )
                for form in chance.choices(forms, k=per_state)
            ]
            for index, text in enumerate([*texts, planned]):
                command = Command(name="do", args={"command": text})
                yield Draw(
                    command, seen, text in admissible, index == per_state, bool(await session.objection(command))
                )
            await session.act("do", command=planned)
        print(
            f"{trial_of(game)}: the plan {'won' if (await session.observe()).won else 'did not win'}", file=sys.stderr
        )
