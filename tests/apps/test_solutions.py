"""Every task is done by its reference solution, and its grader tells that from what is nearly right."""

import re

import pytest

from apps.solutions import solve
from apps.solutions.screen import Seen
from apps.strays import STRAYS, change
from sira import Browser
from sira.bench.apps.catalogue import APPS, jobs_of
from sira.bench.apps.running import instance_of
from sira.bench.suite import Stage
from sira.bench.suites import apps
from support.bench import answered, task_named

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(600)]
SUITE = apps.load(None, None)


async def play(app, job, trial):
    browser = Browser(
        trial.url,
        allowed_domains=[app.origin],
        secrets=trial.secrets,
        upload_paths=trial.uploads,
        downloads=trial.downloads,
    )
    async with browser.session() as page:
        solution, seen = solve(app, job, Seen((await page.observe()).text)), None
        for _ in range(SUITE.max_steps):
            try:
                command = solution.send(seen)
            except StopIteration as end:
                return end.value or "Done."
            result = await page.act(command.name, **command.args)
            print(f"{command}: {result.summary}")
            seen = Seen((await page.observe()).text, result.output or result.summary)
            if not result.ok:
                pytest.fail(f"{command}: {result.error}\n{seen.page}")
    pytest.fail(f"not done in the suite's {SUITE.max_steps} steps")


@pytest.mark.parametrize(
    ("kind", "name", "job"),
    [pytest.param(kind, name, job, id=name) for kind in APPS.values() for name, job in jobs_of(kind).items()],
)
async def test_only_the_right_work_passes(kind, name, job):
    with task_named(SUITE, name).stage(Stage()) as trial:
        app = instance_of(kind)
        assert not trial.grade(answered("Done."), None).success

        answer = await play(app, job, trial)
        grade = trial.grade(answered(answer), None)
        assert grade.success, f"{grade.why}; the answer was {answer}"

        if trial.goal.endswith("?"):
            wrong = re.sub(r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 1) % 10), answer)
            assert "the answer lacks" in trial.grade(answered(wrong), None).why
        change(app, STRAYS[app.name][0])
        assert not trial.grade(answered(answer), None).success
