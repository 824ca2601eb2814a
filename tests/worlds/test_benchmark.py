import json
import sys
from pathlib import Path

import pytest

from sira import create_sira
from sira.bench.worlds import run_world, summarise_worlds
from sira.bench.worlds.catalogue import episodes_of
from sira.bench.worlds.conditions import CONDITIONS, condition_named, permutation
from sira.bench.worlds.metrics import metrics_of
from sira.bench.worlds.records import Played
from sira.bench.worlds.search import search_table
from sira.bench.worlds.summary import curve, read_results
from sira.bench.worlds.validity import validity_table
from sira.errors import SetupError
from sira.settings import resolve_settings
from sira.tools.text import AlfWorld, BabyAI
from sira.world.rules import RULEBOOKS
from support import model as fake
from support.household import TASKS, write_game
from support.model import FakeModel

heavy = pytest.mark.heavy
WIN = ["go to drawer 2", "open drawer 2", "take pen 1 from drawer 2", "go to shelf 1", "move pen 1 to shelf 1"]


def actions(*texts):
    return [f"Action: {text}" for text in texts]


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Plays the first episode with scripted replies; returns its file's parts, the metrics and the requests."""
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")

    def play(replies, world="alfworld", run=None, **settings):
        if world == "alfworld":
            write_game(tmp_path / "data")
        with FakeModel(policy=replies) as model:
            where = {"out": tmp_path / "out", "data": tmp_path / "data", "run": run, "limit": 1}
            report = run_world(world, **where, model="acme/Tiny-1B", base_url=model.url, settings=settings)
        played = Played.load(next(Path(report["output_path"]).glob("*[0-9].json")))
        return played.turns, played.ending, report, model.requests

    return play


@pytest.mark.parametrize(
    ("condition", "folders"),
    [
        ("Original", ("original", "regular", "original")),
        ("Belief", ("wm", "wm", "wm")),
        ("WALL-E", ("walle", "walle_oracle", "walle_oracle")),
        ("BB-WM", ("wm_walle", "walle_oracle_wm", "walle_oracle_wm")),
        ("Memory", ("wm_det",) * 3),
        ("Belief-NoProb", ("wm_no_prob",) * 3),
    ],
)
def test_conditions_are_settings_with_the_papers_folders(condition, folders):
    settings = resolve_settings("reflact", CONDITIONS[condition_named(condition)][1])
    assert tuple(permutation(world, settings) for world in ("alfworld", "sciworld", "babyai")) == folders
    assert {condition_named(folder) for folder in folders} == {condition_named(condition)}


@pytest.mark.parametrize(
    ("world", "arguments", "message"),
    [
        ("alfworld", {}, "alfworld-download"),
        ("alfworld", {"data": Path("missing")}, "not a folder"),
        ("babyai", {"split": "train"}, "Unknown split"),
        ("babyai", {"settings": {"condition": "best"}}, "Unknown condition"),
        ("babyai", {"settings": {"placement": "zipf"}}, "Only ALFWorld"),
        ("babyai", {"settings": {"families": "open"}}, "Unknown family"),
        ("babyai", {"settings": {"per_task": 0}}, "per_task"),
        ("babyai", {}, r"pip install 'sira-graph\[babyai\]'"),
        ("sciworld", {}, r"pip install 'sira-graph\[sciworld\]'"),
    ],
)
def test_mistakes_get_one_line_and_leave_no_folder(tmp_path, monkeypatch, world, arguments, message):
    monkeypatch.setattr("sira.tools.text.sciworld.engine._idle", [])
    for module in ("scienceworld", "minigrid.envs.babyai.core.roomgrid_level"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SetupError, match=message):
        run_world(world, out=tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


def write_run(folder, endings):
    folder.mkdir(parents=True)
    for index, ending in enumerate(endings):
        turns = [{"role": "user", "content": text} for text in ("Nothing happens.", "Observation: Nothing happens.")]
        (folder / f"{index}.json").write_text(json.dumps([*turns, ending]))


def test_published_folders_are_averaged_over_runs_and_plotted(tmp_path):
    won = {"steps": 10, "reward": True, "success": True, "terminate_reason": "success", "query_steps": 4}
    lost = {"steps": 30, "reward": None, "success": False, "terminate_reason": "max_steps", "max_steps": None}
    cell = tmp_path / "alfworld/react/wm/Tiny/unseen"
    write_run(cell / "run1", [won, lost])
    write_run(cell / "run2", [won, won | {"steps": 20}])
    [runs] = read_results(tmp_path).values()

    metrics = metrics_of(runs[0])
    assert (metrics.sr_at_1, metrics.avg_ar_per_step, metrics.queries_solved_mean) == (0.5, 0.05, 4)
    assert (metrics.std_reward, metrics.total_noops, metrics.noop_error_rate) == (pytest.approx(0.5**0.5), 2, 0.05)
    assert [dict(curve("alfworld", runs))[steps] for steps in (9, 10, 20)] == [0, 0.5, 0.75]
    assert dict(curve("alfworld", runs, charge=True))[13] == 0
    assert "| react | wm | 2 | 2 | 75.0 (" in summarise_worlds(tmp_path)
    assert (tmp_path / "success_by_step_alfworld_unseen.png").read_bytes().startswith(b"\x89PNG")


def test_scienceworlds_curve_is_the_score_by_share_of_budget(tmp_path):
    ending = {"steps": 3, "reward": 60, "success": False, "max_steps": 10, "reward_trace": [0, 20, 60]}
    write_run(tmp_path / "sciworld/react/wm/Tiny/unseen", [ending | {"terminate_reason": "noop_loop"}])
    [runs] = read_results(tmp_path).values()
    assert [dict(curve("sciworld", runs))[share] for share in (0, 0.2, 1)] == [0, 0.2, 0.6]
    assert metrics_of(runs[0]).avg_ar_per_step == 6


@heavy
def test_queries_and_refusals_are_free_and_a_win_on_the_last_step_counts(bench):
    replies = ["Thinking.", *actions("query where is pen", "use desklamp 1", "sing", *WIN)]
    turns, ending, report, requests = bench(replies, condition="bb-wm", max_steps=7)
    assert (ending.success, ending.reward, ending.terminate_reason) == (True, True, "success")
    assert (ending.steps, ending.query_steps, ending.walle_rejections, ending.requests) == (7, 1, 1, 9)
    assert (report["total_format_errors"], report["total_noops"], report["method"]) == (1, 1, "react_wm_walle")
    assert turns[4].content.startswith("Observation: pen may be at: ")
    assert turns[6].content.startswith("Observation: [World model] ")
    assert [turn.model_dump() for turn in turns[:-2]] == requests[-1].body["messages"]


@heavy
@pytest.mark.parametrize(
    ("replies", "reason", "counts"),
    [
        (actions("query state"), "query_loop", (0, 10, 0)),
        (["No idea."], "format_error_limit", (10, 0, 0)),
        (actions("sing"), "noop_loop", (10, 0, 0)),
        (actions("look"), "max_steps", (30, 0, 0)),
        (actions("use desklamp 1"), "noop_loop", (10, 0, 50)),
        (actions(*["query state"] * 9, "look", *["query state"] * 9, *WIN), "success", (6, 18, 0)),
        ([*["No idea."] * 9, *actions(*["sing"] * 9, *WIN)], "success", (23, 0, 0)),
    ],
)
def test_the_papers_limits(bench, replies, reason, counts):
    _, ending, _, requests = bench(replies, condition="bb-wm")
    assert (ending.terminate_reason, (ending.steps, ending.query_steps, ending.walle_rejections)) == (reason, counts)
    assert len(requests) == sum(counts)


@heavy
def test_the_folder_is_the_papers_with_keys_redacted_and_a_rerun_skips(bench, tmp_path):
    body = {"chat_template_kwargs": {"enable_thinking": False}, "api_key": "sk-secret"}
    settings = {"belief": "query", "placement": "zipf", "tag": "Tiny", "extra_body": body, "max_steps": 1}
    *_, requests = bench(actions("look"), run=2, **settings)
    folder = tmp_path / "out/alfworld/react/wm/Tiny/unseen_zipf/run2"
    assert {path.name for path in folder.iterdir()} == {"0.json", "metrics.json", "run_config.json", "log.txt"}
    assert not any("sk-secret" in path.read_text() for path in folder.iterdir())
    assert json.loads((folder / "run_config.json").read_text())["cli_args"]["api_key"] == "***REDACTED***"
    assert requests[0].body["chat_template_kwargs"] == {"enable_thinking": False}

    assert bench(actions("look"), run=2, **settings)[3] == []
    with pytest.raises(SetupError, match="max_steps=1, not 2"):
        bench(actions("look"), run=2, **settings | {"max_steps": 2})
    assert bench(actions("look"), run=2, **settings | {"max_steps": 2, "override": True})[1].steps == 2


@heavy
def test_an_episode_that_the_provider_broke_is_played_again(bench):
    _, ending, *_ = bench([fake.error(400)])
    assert ending.terminate_reason.startswith("agent_error: ") and not ending.finished
    assert bench(actions(*WIN))[1].success


@heavy
def test_a_pushed_belief_is_logged_as_it_was_sent(bench):
    turns, _, _, requests = bench(actions(*WIN), condition="push")
    assert "Inventory: pen 1." in turns[6].content
    assert [turn.model_dump() for turn in turns[:-2]] == requests[-1].body["messages"]


@heavy
def test_sciworld_is_scored_and_its_gate_is_labelled_an_oracle(bench):
    replies = actions("levitate", "teleport to outside", "look around", "focus on air")
    _, ending, report, _ = bench(replies, "sciworld", condition="wall-e", families="task-3-find-animal")
    assert (ending.steps, ending.walle_rejections, ending.max_steps) == (3, 1, 15)
    assert ending.terminate_reason == "env_done" and len(ending.reward_trace) == 3 and ending.reward > 0
    assert report["oracle"] and report["permutation"] == "walle_oracle"


@heavy
def test_an_unknown_babyai_verb_is_a_format_error(bench):
    _, ending, report, _ = bench(actions("toggle", "turn left", "fly"), "babyai")
    assert (ending.terminate_reason, report["total_format_errors"], report["total_noops"]) == (
        "format_error_limit",
        10,
        1,
    )


@heavy
def test_conditions_run_side_by_side_in_workers(tmp_path):
    settings = {"condition": "original,bb-wm,ours", "per_task": 1, "families": "goto,putnext"}
    reports = run_world("babyai", out=tmp_path, model="embedded", settings=settings, workers=2)["conditions"]
    assert [report["method"] for report in reports] == ["react_original", "react_walle_oracle_wm", "adaptive_ours"]
    assert [report["n_success"] for report in reports] == [2, 2, 2]


@heavy
def test_the_belief_feeds_simulate_and_score(tmp_path):
    world = AlfWorld(write_game(tmp_path))
    events = list(create_sira("embedded", world).stream({"messages": world.task}, stream_mode="custom", subgraphs=True))
    first = next(event for _, event in events if "candidates" in dict(event))
    candidates = [dict(candidate) for candidate in dict(first)["candidates"]]
    assert len(candidates) > 1
    assert all(dict(each["prediction"])["source"] == "belief" and each["score"] is not None for each in candidates)


@heavy
@pytest.mark.parametrize("mode", ["adaptive", "reactive", "paper"])
def test_siras_modes_run_on_a_text_world(mode):
    forward = fake.do("do", "go forward")
    policy = forward if mode == "adaptive" else fake.intents({"Walk on": 1})
    with FakeModel(policy=policy, actor=forward) as model:
        result = create_sira(model.chat(), BabyAI("goto", 2), mode=mode).invoke({"messages": "Go to the key"})["result"]
    assert (result.status, result.steps) == ("success", 1)


@heavy
def test_a_rule_is_learned_in_a_run_refuses_and_is_let_through():
    with FakeModel(policy=actions(*["go forward"] * 3, "go forward")) as model:
        settings = {"gate": "learned", "memory": "on", "max_steps": 7, "max_refusals": 2}
        create_sira(model.chat(), BabyAI("goto", 1), mode="react", settings=settings).invoke({"messages": "Walk"})
    [book] = RULEBOOKS.all()
    assert [(rule.verb, rule.when) for rule in book.rules] == [("go forward", ["ahead is a wall"])]
    assert len(model.requests) == 9 and "[World model]" in model.requests[-1].body["messages"][-1]["content"]


@heavy
async def test_the_measurements_run_on_small_games(tmp_path):
    seen = [write_game(tmp_path, task, split="valid_seen") for task in TASKS]
    unseen = write_game(tmp_path, "clean")
    assert "| Ours: learned prior over cost | 2.0 | 100% |" in await search_table(
        episodes_of("alfworld", "unseen", tmp_path), 2
    )
    assert "- `open X` fails when X is not here" in await validity_table(seen, [unseen], 40)
