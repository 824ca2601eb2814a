# pyright: reportUnknownMemberType=false
"""Reads folders in the paper's layout, ours or the published ones: a table averaged over runs, and success by step."""

import math
import os
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import SetupError
from ..statistics import wilson
from .catalogue import BUDGETS, WORLDS
from .metrics import mean, metrics_of
from .pooling import terms_in
from .records import Ending, Played, is_episode_file, read_folder

_COLUMNS = (
    *("World", "Split", "Model", "Agent", "Condition", "Runs", "Episodes", "Success, %", "Reward"),
    *("Steps", "Steps if solved", "Queries", "Refusals", "Requests"),
)
_FRACTIONS = 20  # points on ScienceWorld's curve


class Cell(NamedTuple):
    world: str
    split: str
    model: str
    agent: str
    permutation: str


def read_results(folder: Path) -> dict[Cell, list[list[Played]]]:
    """The episodes of each run of each cell, at or anywhere below the folder."""
    cells: defaultdict[Cell, list[list[Played]]] = defaultdict(list)
    models: dict[Cell, str] = {}
    for root, _, names in sorted(os.walk(folder.expanduser().absolute())):
        parts = Path(root).parts
        parts = parts[:-1] if re.fullmatch(r"run\d+", parts[-1]) else parts
        if len(parts) > 5 and parts[-5] in WORLDS and any(map(is_episode_file, names)):
            world, agent, permutation, model, split = parts[-5:]
            cell = Cell(world, split, model, agent, permutation)
            if (terms := terms_in(Path(root))) and models.setdefault(cell, terms.model) != terms.model:
                raise SetupError(
                    f"{root} was played by {terms.model}, and a run beside it by {models[cell]}: "
                    f"move one to a model folder other than {model}."
                )
            cells[cell].append(read_folder(Path(root)))
    if not cells:
        raise SetupError(f"{folder} holds no episodes in the layout WORLD/AGENT/CONDITION/MODEL/SPLIT.")
    return dict(sorted(cells.items()))


def summarise_worlds(folder: Path, *, plots: Path | None = None, charge: bool = False) -> str:
    """A Markdown table. Plots go into `plots` or the folder; in them, `charge` counts free turns as steps."""
    cells = read_results(folder)
    rows = [_COLUMNS, ("---",) * len(_COLUMNS), *(_row(cell, runs) for cell, runs in cells.items())]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines += ["", "Means per episode, averaged over runs, with 95% intervals over episodes."]
    if any("oracle" in cell.permutation for cell in cells):
        lines.append("A condition with `oracle` in its name asks the simulator whether an action is valid.")
    try:
        for world, split in dict.fromkeys(cell[:2] for cell in cells):
            path = (plots or folder).expanduser() / f"success_by_step_{world}_{split}.png"
            _plot({cell: runs for cell, runs in cells.items() if cell[:2] == (world, split)}, path, charge)
            lines.append(f"Plot: {path}")
    except ImportError:
        lines.append("No plot: it needs `pip install 'sira-graph[bench]'`.")
    except OSError as error:
        lines.append(f"No plot: {error.strerror}. Choose another folder with --plots.")
    return "\n".join(lines)


def curve(world: str, runs: Sequence[Sequence[Played]], *, charge: bool = False) -> list[tuple[float, float]]:
    """The share of all episodes solved within each number of steps; on ScienceWorld, the score by share of budget."""
    endings = [[played.ending for played in run] for run in runs]
    if world == "sciworld":
        points = [index / _FRACTIONS for index in range(_FRACTIONS + 1)]
    else:
        longest = max(_cost(ending, charge) for run in endings for ending in run if ending.success or ending is run[0])
        points = list(range(max(BUDGETS[world], longest) + 1))

    def height(ending: Ending, point: float) -> float:
        if world != "sciworld":
            return ending.success and _cost(ending, charge) <= point
        # The files do not say when the free turns fell, so they are spread evenly.
        pace = ending.steps / max(1, _cost(ending, charge))
        steps = math.floor(point * (ending.max_steps or BUDGETS[world]) * pace + 1e-9)
        trace = ending.reward_trace or [0] * (ending.steps - 1) + [float(ending.reward or 0)]
        return max([0, *trace[:steps]]) / 100

    return [(x, statistics.fmean(statistics.fmean(height(e, x) for e in run) for run in endings)) for x in points]


def with_interval(values: Sequence[float], count: float | None = None) -> str:
    """`count` is the number of independent values, where runs repeat the same episodes."""
    if len(values) < 2:
        return f"{values[0]:.1f}" if values else "-"
    return f"{statistics.fmean(values):.1f} ± {1.96 * statistics.stdev(values) / math.sqrt(count or len(values)):.1f}"


def _cost(ending: Ending, charge: bool) -> int:
    return ending.steps + charge * (ending.query_steps + ending.walle_rejections)


def _row(cell: Cell, runs: Sequence[Sequence[Played]]) -> tuple[str, ...]:
    metrics = [metrics_of(run) for run in runs]
    endings = [played.ending for run in runs for played in run]
    count, rate = len(endings) / len(runs), statistics.fmean(each.sr_at_1 for each in metrics)
    low, high = wilson(rate * count, count)
    solved = [ending.steps for ending in endings if ending.success]
    totals = ("total_queries", "total_walle_rejections", "total_requests")
    return (
        *cell,
        str(len(runs)),
        f"{count:g}",
        f"{100 * rate:.1f} ({100 * low:.0f}-{100 * high:.0f})",
        f"{mean([each.avg_reward or 0 for each in metrics]):.2f}",
        with_interval([ending.steps for ending in endings], count),
        with_interval(solved, len(solved) / len(runs)),
        *(f"{mean([getattr(each, total) / each.n_tasks for each in metrics]):.1f}" for total in totals),
    )


def _plot(cells: dict[Cell, list[list[Played]]], path: Path, charge: bool) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 4.5), layout="constrained")
    axes = figure.subplots()
    world, split = next(iter(cells))[:2]
    for index, (cell, runs) in enumerate(cells.items()):
        points = curve(world, runs, charge=charge)
        label = f"{cell.agent} {cell.permutation}, {cell.model}".replace("$", r"\$")
        style = ("-", "--", ":", "-.")[index // 10 % 4]
        axes.step([x for x, _ in points], [100 * y for _, y in points], style, where="post", label=label)
    steps = "Steps, queries and refusals" if charge else "Steps"
    scored = world == "sciworld"
    axes.set(xlabel=f"{steps}, as a share of the budget" if scored else steps, ylim=(0, 102), title=f"{world}, {split}")
    axes.set_ylabel("Best score so far" if scored else "Episodes solved, %")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)
