# pyright: reportUnknownMemberType=false
"""A run's figures as one picture: success, what it took, and success by constraints where tasks have them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from .summary import Rate, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
_EFFORTS = {
    "requests": "Requests",
    "tokens": "Tokens",
    "page_loads": "Page loads",
    "seconds": "Seconds",
    "cost": "Cost, $",
}


def plot_summary(summary: Summary, path: Path) -> None:
    """Raises ImportError without matplotlib."""
    from matplotlib.figure import Figure

    names, modes = list(summary.modes), list(summary.modes.values())
    efforts = {
        label: values
        for field, label in _EFFORTS.items()
        if any(values := [float(getattr(mode.means, field, 0) or 0) for mode in modes])
    }
    layout = [["success", *efforts]]
    heights = [1.1 + 0.4 * len(names)]
    if any(mode.by_constraints for mode in modes):
        layout.append(["constraints"] * len(layout[0]))
        heights.append(3.2)
    figure = Figure(figsize=(11, sum(heights) + 0.9), layout="constrained")
    figure.suptitle(summary.title, parse_math=False)
    widths = [2] + [1] * len(efforts)
    panels: dict[str, Axes] = cast(Any, figure).subplot_mosaic(layout, height_ratios=heights, width_ratios=widths)

    rates = [mode.success for mode in modes]
    success = panels["success"]
    success.barh(names, [100 * rate.share for rate in rates], xerr=_errors(rates), color=_COLOURS, capsize=4)
    success.set(xlim=(0, 100), title="Success, %", xlabel="with 95% intervals")
    success.invert_yaxis()
    for label, values in efforts.items():
        bars = panels[label].barh(names, values, color=_COLOURS)
        panels[label].bar_label(
            bars, [f"{value:,.0f}" if value >= 100 else f"{value:.3g}" for value in values], padding=3
        )
        panels[label].set(title=label, xlabel="per task", yticks=[], xticks=[], xlim=(0, 1.8 * max(values)))
        panels[label].invert_yaxis()
    if "constraints" in panels:
        _plot_constraints(summary, panels["constraints"])
    for panel in panels.values():
        panel.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def _plot_constraints(summary: Summary, panel: "Axes") -> None:
    for index, (name, mode) in enumerate(summary.modes.items()):
        rates = list(mode.by_constraints.values())
        shift = 0.06 * (index - (len(summary.modes) - 1) / 2)  # or equal results would hide each other
        panel.errorbar(
            [size + shift for size in mode.by_constraints],
            [100 * rate.share for rate in rates],
            yerr=_errors(rates),
            label=name,
            color=_COLOURS[index % len(_COLOURS)],
            marker="o",
            capsize=3,
        )
    sizes = sorted({size for mode in summary.modes.values() for size in mode.by_constraints})
    panel.set(xlabel="Constraints in the question", ylabel="Success, %", ylim=(-4, 104), xticks=sizes)
    panel.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)


def _errors(rates: Sequence[Rate]) -> list[list[float]]:
    below = [100 * max(0, rate.share - rate.low) for rate in rates]
    return [below, [100 * max(0, rate.high - rate.share) for rate in rates]]
