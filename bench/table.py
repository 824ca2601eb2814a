"""A run's figures as Markdown that also lines up in a terminal."""

from collections.abc import Sequence

from .summary import Comparison, Means, Rate, Summary


def render_summary(summary: Summary) -> str:
    modes = list(summary.modes.values())
    rows: list[list[str]] = [["", *summary.modes]]
    if summary.graded:
        rows.append(["Success (95% interval)", *(_rate(mode.success) for mode in modes)])
        rows += [[name.capitalize(), *(f"{mode.scores[name]:.1%}" for mode in modes)] for name in modes[0].scores]
        rows.append(["Success claimed wrongly", *(str(mode.false_claims) for mode in modes)])
    for size in sorted({size for mode in modes for size in mode.by_constraints}):
        rates = [mode.by_constraints.get(size) for mode in modes]
        rows.append([f"With {size} constraints", *(f"{r.successes}/{r.episodes}" if r else "-" for r in rates)])
    labels = ("Steps", "Requests", "Tokens", "Characters sent", "Page loads", "Seconds", "Cost")
    rows += map(list, zip((f"{label} per task" for label in labels), *(_means(m.means) for m in modes), strict=True))
    for outcome in dict.fromkeys(outcome for mode in modes for outcome in mode.outcomes):
        rows.append([f"Ended: {outcome}", *(str(mode.outcomes.get(outcome, 0)) for mode in modes)])
    for source in sorted({source for mode in modes for source in mode.predictions}):
        counts = [mode.predictions.get(source) for mode in modes]
        rows.append([f"Predictions that held: {source}", *(f"{c[0]}/{c[1]}" if c else "-" for c in counts)])
    parts = [f"# {summary.title}", markdown_table(rows)]
    if not summary.graded:
        parts.append("These tasks are graded by webarena-verified, from each task's folder.")
    elif summary.comparisons:
        heading = ["Paired", "Difference in points (95% interval)", "Won", "Lost", "Exact McNemar p"]
        parts.append(markdown_table([heading, *map(_comparison, summary.comparisons)]))
    return "\n\n".join(parts) + "\n"


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)


def _rate(rate: Rate) -> str:
    return f"{rate.successes}/{rate.episodes} = {rate.share:.1%} ({rate.low:.0%} to {rate.high:.0%})"


def _means(means: Means | None) -> list[str]:
    if means is None:
        return ["-"] * len(Means.model_fields)
    return [
        f"{means.steps:.1f}",
        f"{means.requests:.1f}",
        f"{means.tokens:,.0f}",
        f"{means.characters:,.0f}",
        f"{means.page_loads:.1f}",
        f"{means.seconds:.1f}",
        "unknown" if means.cost is None else f"${means.cost:.4f}",
    ]


def _comparison(pair: Comparison) -> list[str]:
    return [
        f"{pair.second} against {pair.first}",
        f"{pair.difference * 100:+.1f} ({pair.low * 100:+.1f} to {pair.high * 100:+.1f})",
        str(pair.only_second),
        str(pair.only_first),
        f"{pair.p:.2g}",
    ]
