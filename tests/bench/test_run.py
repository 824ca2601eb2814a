"""Whole runs, with real browsers and workers. Only the model is scripted."""

import json
import re
from dataclasses import replace
from importlib.util import find_spec

import pytest
from PIL import Image

from sira.bench.benchmark import plan_shifts, run_benchmark
from sira.bench.episodes import Shift, play_shift
from sira.bench.experiment import Experiment
from sira.bench.local_cluster import local_cluster
from sira.bench.results import read_results
from sira.cli.main import main
from sira.journal.events import Started
from sira.journal.store import find_run, read_journal
from sira.runner.batch.pool import run_all
from support.chores import chore
from support.forum import arena_task, open_forum
from support.model import FakeModel, chain, click, do, fill, finish

SCRIPTED = ("--model", "gpt-6.1-terra", "--base-url")


def miniwob_policy(request):
    """Right on click-test, and on click-test-2 always wrong. It speaks browser-use's format when asked in it."""
    wanted = re.search(r"Click button (ONE|TWO)", request.text)
    label = {"ONE": "TWO", "TWO": "ONE"}[wanted[1]] if wanted else "Click Me!"
    if '"action"' not in json.dumps(request.body.get("response_format")):
        return click(label)
    index = int(re.findall(rf"\[(\d+)\]<button[^\[]*{label}", request.text)[-1])
    return {"memory": "", "action": [{"click": {"index": index}}]}


@pytest.mark.heavy
def test_modes_and_a_baseline_are_compared_recorded_and_not_run_twice(tmp_path, capsys, home):
    out = tmp_path / "out"
    with FakeModel(policy=miniwob_policy) as model:
        command = ["bench", "miniwob", "--task", "click-test,click-test-2", "--out", str(out), *SCRIPTED, model.url]
        assert main([*command, "--mode", "adaptive,browser-use-flash", "--json"]) == 0
        summary = json.loads(capsys.readouterr().out)
        assert len(model.requests) == 4
        assert main([*command, "--mode", "browser-use-flash", "--mode", "adaptive"]) == 0
        assert len(model.requests) == 4
        assert re.search(r"Success \(95% interval\) +\| 1/2 = 50.0% \(9% to 91%\)", capsys.readouterr().out)
        assert main([*command, "--set", "depth=2"]) == 2
        assert "holds results with other overrides" in capsys.readouterr().err

    episodes = read_results(out)
    assert {(each.task, each.grade.success) for each in episodes} == {("click-test", True), ("click-test-2", False)}
    assert [each.attempt.characters for each in episodes] == [request.characters for request in model.requests]
    assert not any("reward" in request.text.lower() for request in model.requests)
    for mode in summary["modes"].values():
        assert (mode["means"]["requests"], mode["means"]["steps"], mode["means"]["page_loads"]) == (1, 1, 1)
        assert mode["means"]["cost"] > 0
        assert mode["outcomes"] == {"world_ended": 2}
    assert summary["comparisons"][0]["pairs"] == 2
    manifest = json.loads((out / "manifest.json").read_text())
    assert manifest["settings"]["adaptive"]["max_steps"] == 20
    assert "policy.md" in manifest["conditions"]["prompts"]
    assert "browser-use" in manifest["conditions"]["versions"]
    assert Image.open(out / "summary.png").width > 1000
    assert not home.exists(), "the user's own runs and memory stay as they were"


def post_tea(request):
    return finish("Posted") if "Thank you" in request.page else chain(fill("Text", "Tea"), click("Post"), risky=True)


@pytest.mark.parametrize("yes", [False, True])
def test_on_a_live_site_a_risky_action_needs_yes(tmp_path, site, monkeypatch, yes):
    open_forum(site, monkeypatch)
    (tmp_path / "tasks.json").write_text(json.dumps([arena_task(1, ["url_match"], reference_url="__REDDIT__/f/food")]))
    with FakeModel(policy=post_tea) as model:
        experiment = Experiment(
            suite="webarena",
            data=tmp_path / "tasks.json",
            model="m",
            base_url=model.url,
            yes=yes,
            settings={"max_steps": 3},
        )
        [episode] = play_shift(experiment, tmp_path, Shift("adaptive", 1, ("1",)))
    assert (len(site.sent("/post")), episode.grade.success) == (yes, yes)
    assert episode.attempt.page_loads == 1 + yes, "logging in is not the agent's work"
    assert not any("sesame" in request.text or "/f/food\n" in request.text for request in model.requests)


def test_verified_tasks_leave_an_answer_and_a_network_trace(tmp_path, site, monkeypatch):
    open_forum(site, monkeypatch)
    task = {"task_id": 5, "sites": ["reddit"], "start_urls": ["__REDDIT__"], "intent": "Get the title", "eval": []}
    (tmp_path / "tasks.json").write_text(json.dumps([task]))
    response = {"task_type": "RETRIEVE", "status": "SUCCESS", "retrieved_data": ["Forum"], "error_details": None}
    with FakeModel(policy=finish(f"Here: {json.dumps(response)}", "Forum")) as model:
        experiment = Experiment(suite="webarena", data=tmp_path / "tasks.json", model="m", base_url=model.url)
        play_shift(experiment, tmp_path, Shift("adaptive", 1, ("5",)))
    folder = tmp_path / "tasks" / "adaptive-1" / "5"
    assert json.loads((folder / "agent_response.json").read_text()) == response
    entries = json.loads((folder / "network.har").read_text())["log"]["entries"]
    assert site.url("/") in [entry["request"]["url"] for entry in entries]
    assert "sesame" not in json.dumps(entries)


def test_open_web_questions_start_on_a_blank_page_and_reach_their_graders(tmp_path, site):
    site["/"] = "<p>Flight SK1 leaves Oslo at nine.</p>"
    (tmp_path / "flightqa").write_text("num_constraints,constraints,question,seed_id\n3,[],From Oslo?,0\n")
    (tmp_path / "fanoutqa").write_text('[{"id": "0-3", "question": "From Oslo?", "answer": ["SK1", "SK2"]}]')

    def policy(request):
        if request.body["model"] == "judge":
            return f"<grounded>{'yes' if 'at nine' in request.text else 'no'}</grounded><relevant>yes</relevant>"
        return finish("SK1") if "SK1" in request.page else do("navigate", site.url())

    with FakeModel(policy=policy) as model:
        for suite, scores in (("flightqa", {"grounded": 1, "relevant": 1}), ("fanoutqa", {"loose": 0.5})):
            experiment = Experiment(suite=suite, data=tmp_path / suite, model="m", judge="judge", base_url=model.url)
            [episode] = play_shift(experiment, tmp_path, Shift("adaptive", 1, ("0-3",)))
            assert (episode.grade.scores, episode.attempt.page_loads) == (scores, 1)
    assert not any("SK2" in request.text for request in model.requests)


@pytest.mark.heavy
def test_the_baseline_is_logged_in_too(tmp_path):
    def policy(request):
        done = {"text": "Lyon" if "Publishers" in request.text else "I see a login form", "success": True}
        return {"memory": "", "action": [{"done": done}]}

    with FakeModel(policy=policy) as model:
        experiment = Experiment(suite="admin", model="m", base_url=model.url)
        [episode] = play_shift(experiment, tmp_path, Shift("browser-use-flash", 1, ("publisher-city",)))
    assert (episode.attempt.outcome, episode.attempt.answer) == ("answered", "Lyon")


@pytest.mark.heavy
def test_a_worker_that_keeps_dying_counts_as_a_failure(tmp_path, monkeypatch):
    def run_dying(function, shifts, **options):
        for shift, done in zip(shifts, run_all(chore, [("die", tmp_path / "died")], **options), strict=True):
            yield replace(done, item=shift)

    monkeypatch.setattr("sira.bench.benchmark.run_all", run_dying)
    summary = run_benchmark(Experiment(suite="app", limit=1, model="embedded"), tmp_path).modes["adaptive"]
    assert (summary.success.successes, summary.success.episodes, summary.outcomes) == (0, 1, {"crashed": 1})


@pytest.mark.heavy
def test_a_benchmark_runs_on_ray(tmp_path):
    if not find_spec("ray"):
        pytest.skip("needs the ray extra")
    with FakeModel(policy=miniwob_policy) as model, local_cluster() as cluster:
        experiment = Experiment(suite="miniwob", names=["click-test"], seeds=[1, 2], model="m", base_url=model.url)
        success = run_benchmark(experiment, tmp_path, ray=cluster.address).modes["adaptive"].success
    assert (success.successes, success.episodes) == (2, 2)


@pytest.mark.heavy
def test_a_warm_task_only_reads_what_the_other_half_left_on_the_same_origin(tmp_path):
    with FakeModel(policy=finish("555-0116")) as model:
        experiment = Experiment(suite="app", limit=2, warm=True, model="m", base_url=model.url)
        names = [task.id for task in experiment.tasks()]
        first, second = plan_shifts(experiment, names, [])
        assert (first.tasks, first.warm_up) == (second.warm_up, second.tasks) == ((names[0],), (names[1],))
        [episode] = play_shift(experiment, tmp_path, first)
    counted = find_run(episode.attempt.run_dir)
    [warm_up] = set((tmp_path / "runs").iterdir()) - {counted}
    starts = [next(e for e in read_journal(run) if isinstance(e, Started)).settings for run in (warm_up, counted)]
    assert [settings["memory"] for settings in starts] == ["on", "read_only"]
    assert starts[0]["namespace"] == starts[1]["namespace"] != "default"
    assert read_journal(warm_up)[-1].result.url == episode.attempt.url


def test_a_task_that_crashes_is_a_failed_episode(tmp_path):
    (tmp_path / "miniwob").mkdir()
    (tmp_path / "miniwob" / "broken.html").write_text("<p>No task here")
    experiment = Experiment(suite="miniwob", data=tmp_path, model="embedded")
    [episode] = play_shift(experiment, tmp_path, Shift("adaptive", 1, ("broken",)))
    assert (episode.attempt.outcome, episode.grade.success) == ("crashed", False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("chess", "invalid choice"),
        ("miniwob --task nope", "no task 'nope'"),
        ("miniwob --mode clever", "Unknown mode 'clever'"),
        ("miniwob --mode browser-use", "needs a chat model"),
        ("miniwob --seed one", "whole numbers"),
        ("miniwob --limit 0", "at least 1"),
        ("miniwob --workers 0", "at least 1"),
        ("miniwob --set dept=2", "did you mean 'depth'"),
        ("miniwob --model gpt-6.1-terra", "needs a key"),
        ("app --limit 1 --warm", "at least two tasks"),
        ("app --data .", "takes no --data"),
        ("app --out {file}", "Cannot write"),
        ("docs --split perl", "no split 'perl'"),
        ("fanoutqa", "needs --data"),
        ("fanoutqa --data {file}", "is not FanOutQA's dev set"),
        ("webarena --data missing.json", "Cannot read"),
        ("flightqa --data {file}", "--judge"),
        ("flightqa --data {file} --model m --base-url http://127.0.0.1:9 --mode browser-use", "needs --yes"),
        ("babyai --warm", "for the web suites"),
    ],
)
def test_bad_usage_gets_one_line(arguments, message, tmp_path, capsys):
    (tmp_path / "file.csv").write_text("num_constraints,constraints,question,seed_id\n3,[],To Rome?,0\n")
    assert main(["bench", *(part.format(file=tmp_path / "file.csv") for part in arguments.split())]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
