import re

import pytest

from sira.bench.agents.own import WatchedSession
from sira.bench.suite import Stage
from sira.bench.suites import miniwob
from sira.tools.environment import Previewing, Restorable, Visual
from sira.tools.loop import wait
from support.bench import answered, task_named

SUITE = miniwob.load(None, None)


def test_all_tasks_are_there():
    assert len(SUITE.tasks) == 130


def test_the_seed_decides_the_task(hands):
    goals = []
    for seed in (1, 2, 1):
        with task_named(SUITE, "login-user").stage(Stage(seed=seed)) as trial:
            hands.open(trial.url)
            goals.append(trial.goal(hands))
    assert goals[0] == goals[2] != goals[1]


@pytest.mark.parametrize("right", [True, False])
def test_the_page_grades_and_the_agent_learns_only_that_it_is_over(hands, right):
    with task_named(SUITE, "login-user").stage(Stage()) as trial:
        hands.open(trial.url)
        user, password = re.findall(r'"(.*?)"', trial.goal(hands))
        watched = WatchedSession(hands.session, trial)
        boxes = [element.ref for element in hands.see().elements if element.role == "textbox"]
        for ref, text in zip(boxes, (user, password if right else "wrong"), strict=True):
            wait(watched.act("type", ref=ref, text=text))
        before = wait(watched.observe())
        assert not trial.grade(answered("Done."), hands).success
        hands.click("Login")
        after = wait(watched.observe())
        assert (before.over, after.over, after.won) == (False, True, None)
        assert after.full_text == before.full_text
        assert not re.search("reward|time left|START", after.full_text + after.text, re.IGNORECASE)
        assert trial.grade(answered(), hands).success == right
    assert all(isinstance(watched, ability) for ability in (Previewing, Visual, Restorable))


def test_there_is_no_second_try(hands):
    with task_named(SUITE, "click-test-2").stage(Stage()) as trial:
        hands.open(trial.url)
        right = re.search("ONE|TWO", trial.goal(hands))[0]
        hands.click("TWO" if right == "ONE" else "ONE", right)
        assert not trial.grade(answered(), hands).success
        hands.open(trial.url)
        assert wait(WatchedSession(hands.session, trial).observe()).over
        assert not trial.grade(answered(), hands).success
