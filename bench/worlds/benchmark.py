"""Runs a benchmark into the paper's folders, and skips the episodes that they hold."""

import json
import os
import sys
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ...errors import SetupError, SiraError
from ...files import write_atomically
from ...models.choice import default_model
from ...runner.batch.pool import run_all
from ...settings import resolve_settings
from .card import MODEL_CONFIGS, mode_and_condition
from .catalogue import Episode, episodes_of, sample, split_name
from .conditions import CONDITIONS, permutation, split_choices
from .config import Assignment, labels, run_config
from .metrics import metrics_of
from .play import Contender, Match, play
from .pooling import CONFIG_FILE, check_folder
from .records import Played, read_folder

_BABYAI_WINDOW = 16
_MOST_ERRORS_IN_A_ROW = 5


def run_world(
    world: str,
    *,
    out: Path | None = None,
    data: Path | None = None,
    split: str | None = None,
    run: int | None = None,
    limit: int | None = None,
    model: str | None = None,
    base_url: str | None = None,
    mode: str | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> dict[str, Any]:
    """Returns the content of metrics.json with its `output_path`; for several conditions, a list under `conditions`."""
    choices, changes = split_choices(settings or {})
    base_url = base_url or os.environ.get("OPENAI_BASE_URL")
    out = (out or Path("outputs")).expanduser().absolute()
    model, model_config = model or default_model(base_url), None
    if preset := MODEL_CONFIGS.get(model):
        if not base_url:
            raise SetupError(f"{model} runs on {preset.server}: give its --base-url, and any key in OPENAI_API_KEY.")
        model, model_config, choices.tag = preset.model, model, choices.tag or preset.tag
    assignment = Assignment(world, out, data, split_name(split), run, limit, model, model_config, base_url, choices)
    named = [mode_and_condition(name, world, mode) for name in choices.condition] or [(mode, None)]
    contenders = list({c.folder: c for each in named for c in [_contender(assignment, *each, changes)]}.values())
    episodes = episodes_of(world, assignment.split, data, choices.placement)
    episodes = sample(episodes, choices.families, choices.per_task)[:limit]
    for contender in contenders:
        check_folder(contender.folder, run_config(assignment, contender), override=choices.override)

    variables = {name: value for name, value in os.environ.items() if name.startswith(("OPENAI_", "SIRA_"))}
    matches = [
        Match(world, episode, waiting, assignment.model, base_url, variables)
        for episode in episodes
        if (waiting := [each for each in contenders if choices.override or not _is_finished(each, episode)])
    ]
    logs = {contender.folder: [f"{len(episodes)} episodes of {world}"] for contender in contenders}
    errors = 0
    with closing(_results(matches, workers, ray)) as results:
        for number, (match, outcome) in enumerate(results, start=1):
            if isinstance(outcome, SiraError):
                raise outcome
            for contender, played in zip(match.contenders, outcome, strict=True):
                ending = played.ending
                line = f"{match.episode.id}: {ending.terminate_reason}, {ending.steps} steps, reward {ending.reward}"
                logs[contender.folder].append(line)
                _write_config(assignment, contender, [played], logs[contender.folder])
                played.save(contender.folder / f"{match.episode.id}.json")
                print(f"[{number}/{len(matches)}] {permutation(world, contender.settings)} {line}", file=sys.stderr)
                errors = 0 if ending.finished else errors + 1
                if errors >= _MOST_ERRORS_IN_A_ROW:
                    raise SiraError(
                        f"Stopped after {errors} errors in a row; a rerun goes on. {ending.terminate_reason}"
                    )
    reports = [_conclude(assignment, contender, logs[contender.folder]) for contender in contenders]
    return reports[0] if len(reports) == 1 else {"conditions": reports}


def describe(report: Mapping[str, Any]) -> str:
    if "conditions" in report:
        return "\n".join(map(describe, report["conditions"]))
    oracle = " (oracle check)" if report["oracle"] else ""
    return (
        f"{report['method']}{oracle}: {report['n_success']} of {report['n_tasks']} solved, "
        f"{report['total_steps']} steps, {report['total_queries']} queries, "
        f"{report['total_walle_rejections']} refusals, {report['total_requests']} requests. {report['output_path']}"
    )


def _contender(
    assignment: Assignment, mode: str | None, condition: str | None, changes: Mapping[str, Any]
) -> Contender:
    mode = mode or ("adaptive" if condition == "ours" else "react")
    # One test episode must not teach the next, unless that is asked for.
    defaults: dict[str, Any] = {
        "memory": "off",
        "turn_window": _BABYAI_WINDOW if assignment.world == "babyai" else None,
    }
    if preset := MODEL_CONFIGS.get(assignment.model_config or ""):
        defaults["extra_body"] = preset.extra_body or {}
        defaults |= {"output_cap": preset.output_cap} if mode in ("react", "reflact") else {}
    settings = resolve_settings(mode, {**defaults, **(CONDITIONS[condition][1] if condition else {}), **changes})
    parts = (
        assignment.world,
        mode,
        permutation(assignment.world, settings),
        assignment.model_folder,
        assignment.split_folder,
    )
    folder = assignment.out.joinpath(*parts, "" if assignment.run is None else f"run{assignment.run}")
    return Contender(mode, settings, "max_steps" in changes, folder)


def _is_finished(contender: Contender, episode: Episode) -> bool:
    path = contender.folder / f"{episode.id}.json"
    if not path.exists():
        return False
    ending = Played.load(path).ending
    if ending.trial not in (None, episode.trial):
        raise SetupError(f"{path} is of another game, {ending.trial}: use the same --data, or another --out.")
    return ending.finished


def _results(
    matches: Sequence[Match], workers: int | None, ray: str | None
) -> Generator[tuple[Match, list[Played] | SiraError]]:
    if ray is None and workers in (None, 1):
        yield from ((match, play(match)) for match in matches)
        return
    with closing(run_all(play, matches, workers=workers, ray=ray)) as finished:
        for done in finished:
            yield done.item, done.value or SiraError(f"Episode {done.item.episode.id} crashed: {done.error}")


def _write_config(assignment: Assignment, contender: Contender, episodes: Sequence[Played], log: Sequence[str]) -> None:
    """Not before an episode has been played, so that a failed start leaves nothing behind."""
    contender.folder.mkdir(parents=True, exist_ok=True)
    path = contender.folder / CONFIG_FILE
    if assignment.choices.override or not path.exists():
        write_atomically(path, json.dumps(run_config(assignment, contender, episodes), indent=2))
    write_atomically(contender.folder / "log.txt", "\n".join([*log, ""]))


def _conclude(assignment: Assignment, contender: Contender, log: Sequence[str]) -> dict[str, Any]:
    episodes = read_folder(contender.folder)
    metrics = metrics_of(episodes).model_dump() | labels(assignment, contender, episodes)
    report = {**metrics, "output_path": str(contender.folder)}
    write_atomically(contender.folder / "metrics.json", json.dumps(metrics, indent=2))
    _write_config(assignment, contender, episodes, [*log, describe(report)])
    return report
