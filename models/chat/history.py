"""The run so far, in a bounded number of characters. Steps fade with age; findings and their sources go last."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from urllib.parse import urlsplit

from ...links import without_credentials
from ...ranking import bm25
from ...state import Candidate, Finding, Step
from .excerpts import address, clip, excerpt, latest

_DETAILED_STEPS = 8
_VIVID_STEPS = 2


def commands_history(steps: Sequence[Step], limit: float) -> str:
    recent = len(steps) - _DETAILED_STEPS
    lines = [_detailed(step, steps) if index >= recent else _brief(step) for index, step in enumerate(steps)]
    shown = latest(lines, limit) or [clip(line, 200) for line in lines[-1:]]
    earlier = steps[: len(steps) - len(shown)]
    if not earlier:
        return "\n".join(shown)
    pages = latest(list(dict.fromkeys(address(step.url, 120) for step in earlier if step.url)), limit / 4)
    return "\n".join([f"[{len(earlier)} earlier steps, on pages such as: {' '.join(pages)}]", *shown])


def fresh_outputs(steps: Sequence[Step]) -> list[Step]:
    """The latest step, if it returned something to read. A refusal after it does not make that stale."""
    since = takewhile(lambda step: step.refused, reversed(steps[-_DETAILED_STEPS:]))
    return [step for step in steps[-1 - len(list(since)) :] if step.result.output]


def _detailed(step: Step, steps: Sequence[Step]) -> str:
    target = f' on {step.target.role} "{clip(step.target.name, 50)}"{_row(step, 70)}' if step.target else ""
    summary = without_credentials(step.result.summary)
    for path in step.result.downloads:
        summary = summary.replace(path, Path(path).name)
    is_vivid, is_another = step in steps[-_VIVID_STEPS:], step.url_after not in ("", step.url)
    is_routine = (
        step.result.ok and not (step.writes or step.result.downloads) and (step.filled or step.result.navigated)
    )
    told = clip(summary, 300) if is_vivid else "" if is_routine else clip(summary, 120)
    outcome = _failure(step) or told or (f"opened {clip(step.title_after, 60)!r}" if step.result.navigated else "done")
    if is_another and address(step.url_after, 100).rstrip("…") not in outcome:
        outcome += f"; now at {address(step.url_after, 160)}"
    if step.dropped:
        why = f", as {clip(step.stopped, 500)}" if step.stopped else ""
        outcome += f" (the chain stopped here; {step.dropped} more not run{why})"
    if step.matched is False:
        outcome += " (not as predicted)"
    if step.result.output and step not in fresh_outputs(steps):
        outcome += f" Returned: {clip(step.result.output, 300)}"
    if any(write.confirmed for write in step.writes):
        outcome += " (it carried what sends listed)"
    return _relative(f"{step.number}. {clip(str(step.command), 200)}{target} -> {outcome}", steps[-1].url_after)


def _relative(text: str, page: str) -> str:
    parts = urlsplit(page)
    return text.replace(f" {parts.scheme}://{parts.netloc}/", " /") if parts.netloc else text


def _brief(step: Step) -> str:
    target = f' "{clip(step.target.name, 40)}"{_row(step, 40)}' if step.target else ""
    files = clip(", ".join(Path(path).name for path in step.result.downloads), 120)
    outcome = " -> failed" if not step.result.ok else files and f" -> downloaded {files}"
    return f"{step.number}. {clip(str(step.command), 80)}{target}{outcome}"


def _row(step: Step, limit: int) -> str:
    """The row or section that tells the control from its namesakes. Where a link led says as much."""
    target = step.target
    if not target or target.context in target.name or (target.href and step.result.navigated):
        return ""
    if target.form is not None and target.name in target.context and step.command.name == "type":  # its own label
        return ""
    return f' in "{clip(target.context, limit)}"'


def _failure(step: Step) -> str:
    error = clip(without_credentials(step.result.error or ""), 400)
    return "" if step.result.ok else f"{'REFUSED' if step.refused else 'FAILED'}: {error}"


def notes_history(steps: Sequence[Step], imagined: Sequence[Candidate], limit: float, goal: str) -> str:
    """SiRA's memory: a note and an intent for each step. A failed command is named, so that it is not tried again."""
    entries = [
        _entry(f"Step {number}", step.note, step.intent, _failure(step) and f"{step.command} {_failure(step)}")
        for number, step in enumerate(steps, start=1)
    ]
    entries += [
        _entry("Imagined step", step.prediction.note if step.prediction else "", step.intent) for step in imagined
    ]
    if sum(len(entry) + 1 for entry in entries) <= limit:
        return "\n".join(entries)
    recent = latest(entries, limit / 2) or [clip(entries[-1], max(200, limit / 2))]
    return "\n".join([excerpt("\n".join(entries[: -len(recent)]), limit / 2, goal), *recent]).strip()


def _entry(label: str, note: str, intent: str, failure: str = "") -> str:
    parts = (f"{label}.", note and f"Note: {clip(note, 2000)}", f"Intent: {clip(intent, 500)}", clip(failure, 600))
    return " ".join(filter(None, parts))


def findings_by_source(findings: Sequence[Finding], limit: float, query: str) -> str:
    """When room is short the quotes go first, and then the findings that matter least to the query."""
    unique = list(dict.fromkeys(findings))
    for quotes in (True, False):
        if len(text := _grouped(unique, quotes)) <= limit:
            return text
    unique = [_cut(finding, int(limit / 2)) for finding in unique]
    scores = bm25(query, [finding.text for finding in unique])
    kept: list[int] = []
    sources: set[str] = set()
    for index in sorted(range(len(unique)), key=lambda index: (-scores[index], -index)):
        finding = unique[index]
        size = len(_line(finding, quotes=False)) + 1 + (0 if finding.url in sources else len(_source(finding.url)) + 1)
        if size <= limit:
            kept.append(index)
            sources.add(finding.url)
            limit -= size
    shown = _grouped([unique[index] for index in sorted(kept)], quotes=False)
    left_out = len(unique) - len(kept)
    return f"{shown}\n[{left_out} more findings do not fit]".strip() if left_out else shown


def _cut(finding: Finding, limit: int) -> Finding:
    over = len(finding.text) - limit
    text = f"{finding.text[:limit]} [{over:,} more characters do not fit]"
    return finding.model_copy(update={"text": text}) if over > 0 else finding


def _grouped(findings: Sequence[Finding], quotes: bool) -> str:
    by_source: dict[str, list[str]] = {}
    for finding in findings:
        by_source.setdefault(finding.url, []).append(_line(finding, quotes))
    return "\n".join(line for url, lines in by_source.items() for line in (_source(url), *lines))


def _source(url: str) -> str:
    return f"From {address(url, 200)}"


def _line(finding: Finding, quotes: bool) -> str:
    quote = f' (quote: "{" ".join(finding.quote.split())}")' if quotes and finding.quote else ""
    return f"- {' '.join(finding.text.split())}{quote}"
