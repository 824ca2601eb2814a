"""Against the card of the paper's published trajectories."""

import json

import pytest

from sira.bench.worlds import run_world, summarise_worlds
from sira.bench.worlds.card import env_class, mode_and_condition, task_config
from sira.bench.worlds.conditions import CONDITIONS, permutation
from sira.errors import SetupError
from sira.settings import resolve_settings
from support.command import sira_here
from support.model import FakeModel

heavy = pytest.mark.heavy


@pytest.mark.parametrize(
    ("name", "agent", "folder", "environment"),
    [
        ("alfworld", "react", "original", "AlfWorldEnv"),
        ("alfworld_reflact", "reflact", "original", "AlfWorldEnv"),
        ("alfworld_react_walle", "react", "walle", "WalleAlfWorldEnv"),
        ("alfworld_reflact_walle_wm", "reflact", "wm_walle", "WalleWMAlfWorldEnv"),
        ("alfworld_react_wm_no_prob", "react", "wm_no_prob", "NoProbWMAlfWorldEnv"),
        ("sciworld_react", "react", "regular", "SciWorldEnv"),
        ("sciworld_reflact_wm_det", "reflact", "wm_det", "DeterministicWMSciWorldEnv"),
        ("sciworld_react_walle_oracle_wm", "react", "walle_oracle_wm", "WalleWMOracleSciWorldEnv"),
        ("babyai_react_wm", "react", "wm", "WMBabyAIEnv"),
        ("babyai_reflact_walle_oracle", "reflact", "walle_oracle", "WalleOracleBabyAIEnv"),
    ],
)
def test_a_task_config_is_read_and_written_by_its_name(name, agent, folder, environment):
    world = name.partition("_")[0]
    mode, condition = mode_and_condition(name, world, None)
    settings = resolve_settings(mode, CONDITIONS[condition][1])
    assert (mode, permutation(world, settings), env_class(world, settings)) == (agent, folder, environment)
    assert task_config(world, mode, settings) == name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"settings": {"condition": "alfworld_react_wm"}}, "is react on alfworld"),
        ({"settings": {"condition": "babyai_reflact"}, "mode": "react"}, "no other --mode"),
        ({"model": "openrouter_llama8b"}, "runs on OpenRouter: give its --base-url"),
    ],
)
def test_a_config_that_cannot_be_followed_is_refused(tmp_path, arguments, message):
    with pytest.raises(SetupError, match=message):
        run_world("babyai", out=tmp_path, **arguments)


@heavy
def test_the_cards_command_gives_its_folder_and_config_and_the_step_limit_is_named(tmp_path, capfd):
    flags = ["--exp_config", "babyai_reflact_wm", "--agent_config", "qwen3_14b", "--split", "test", "--run", 2]
    with FakeModel(policy="Action: turn left") as model:
        ran = sira_here(capfd, "bench", "babyai", *flags, "--limit", 1, "--base-url", model.url, "--out", tmp_path)
    assert ran.code == 0, ran.err
    folder, body = tmp_path / "babyai/reflact/wm/Qwen3-14B/unseen/run2", model.requests[0].body
    config, ending = (json.loads((folder / name).read_text()) for name in ("run_config.json", "goto_0.json"))
    assert (body["model"], body["chat_template_kwargs"]) == ("Qwen/Qwen3-14B", {"enable_thinking": False})
    assert (config["cli_args"]["exp_config"], config["cli_args"]["agent_config"]) == ("babyai_reflact_wm", "qwen3_14b")
    assert config["exp_config"]["env_config"]["max_steps"] == config["settings"]["max_steps"] == 64
    assert (ending[-1]["terminate_reason"], ending[-1]["steps"]) == ("max_steps", 64)


@heavy
@pytest.mark.parametrize(("name", "sent"), [("acme/Tiny", (0, 512)), ("gpt-6.2-sol", (None, None))])
def test_the_temperature_and_cap_are_recorded_as_they_were_sent(tmp_path, name, sent):
    with FakeModel(policy="Action: turn left") as model:
        for _ in range(2):  # the second time, nothing is left to play
            report = run_world(
                "babyai", out=tmp_path, limit=1, model=name, base_url=model.url, settings={"max_steps": 1}
            )
            assert report["temperature"] == sent[0]
    [request], [path] = model.requests, tmp_path.rglob("run_config.json")
    config = json.loads(path.read_text())["agent_config"]["config"]
    assert (request.body.get("temperature"), request.body.get("max_tokens")) == sent
    assert (config["temperature"], config["max_completion_tokens"]) == sent


@heavy
def test_two_models_with_one_tag_are_never_averaged(tmp_path):
    def play(name, run=1, out=tmp_path / "out"):
        settings = {"tag": "Tiny", "max_steps": 1}
        return run_world("babyai", out=out, run=run, limit=1, model=name, base_url=model.url, settings=settings)

    with FakeModel(policy="Action: turn left") as model:
        play("acme/Tiny"), play("acme/tiny", 2)
        for run in (1, 3, None):
            with pytest.raises(SetupError, match="played by acme/tiny, not other/tiny"):
                play("other/Tiny", run)
        play("other/Tiny", 3, tmp_path / "apart")
    cell = "babyai/react/original/Tiny/unseen/run3"
    (tmp_path / "apart" / cell).rename(tmp_path / "out" / cell)
    with pytest.raises(SetupError, match="played by other/tiny"):
        summarise_worlds(tmp_path / "out")


@heavy
def test_an_earlier_releases_folder_is_gone_on_with_and_a_cut_config_is_named(tmp_path):
    def play(limit, **settings):
        return run_world("babyai", out=tmp_path, limit=limit, model="embedded", settings=settings)

    play(1)
    (path,) = tmp_path.rglob("run_config.json")
    config = json.loads(path.read_text())
    config["settings"]["max_steps"] = 30  # the agent's default, which BabyAI did not use
    path.write_text(json.dumps(config))
    assert play(2)["n_tasks"] == 2
    with pytest.raises(SetupError, match="max_steps=64, not 30"):
        play(2, max_steps=30)
    path.write_text(json.dumps(config)[:99])
    with pytest.raises(SetupError, match=r"run_config\.json is damaged"):
        play(2)
