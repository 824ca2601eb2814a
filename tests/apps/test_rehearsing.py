"""Rehearsal on the five apps: controls are sampled on a random walk, rehearsed, and then really used.

For the manual's figures: SIRA_REHEARSALS=30 pytest tests/apps/test_rehearsing.py -m heavy -s
"""

import logging
import os
import random
import statistics
import time

import pytest

from sira.bench.apps.catalogue import APPS
from sira.bench.apps.running import freshly_seeded
from sira.bench.records import Changes, record_fault
from sira.runtime.prepared import is_same_page
from sira.state import Command
from sira.tools.loop import wait
from support.browser import driven
from support.rehearsing import Stage

FULL = int(os.environ.get("SIRA_REHEARSALS", "0"))
SEED = os.environ.get("SIRA_REHEARSAL_SEED", "0")
LOGINS = {"redmine": "/login", "wordpress": "/wp-login.php", "gitea": "/user/login"}
ROLES = ("link", "tab", "button", "menuitem", "clickable", "searchbox", "combobox")
WALK = 5  # steps, before it starts from the first page again


def log_in(stage, app):
    page = stage.do(f'navigate("{app.origin}{LOGINS[app.name]}")')
    password = next(each for each in page.elements if each.input_type == "password")
    user = next(each for each in page.elements if each.role == "textbox" and each.form == password.form)
    stage.do(f'type({user.ref}, "{app.username}")')
    stage.do(f'type({password.ref}, "{{{{PASSWORD}}}}\\n")')


def sample(page, app, chance):
    """By role first, or nearly all would be links."""
    usable = [each for each in page.elements if each.role in ROLES and not (each.disabled or each.covered)]
    usable = [each for each in usable if each.name and (each.href or app.origin).startswith(app.origin)]
    links, others = [each for each in usable if each.href], [each for each in usable if not each.href]
    if not usable:
        return None, None
    control = chance.choice((links if chance.random() < 0.6 else others) or usable)
    if control.options:
        return control, Command(name="select", args={"ref": control.ref, "option": chance.choice(control.options)})
    if control.role == "searchbox":
        return control, Command(name="type", args={"ref": control.ref, "text": "order\n"})
    return control, Command(name="click", args={"ref": control.ref})


@pytest.mark.heavy
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", APPS if FULL else ["redmine"])
def test_a_rehearsed_page_is_the_real_one_and_no_record_changes(name, tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "sira")
    app, chance = freshly_seeded(APPS[name]), random.Random(f"{name} {SEED}")
    records, agreed, seconds, real_seconds, count = app.records(), [], [], [], FULL or 6
    secrets = {"PASSWORD": app.password} if app.password else {}
    with driven(start_url=app.url, allowed_domains=[app.origin], secrets=secrets) as driver:
        stage = Stage(driver.session, tmp_path)
        if name in LOGINS:
            log_in(stage, app)
        home = stage.observation.url
        for number in range(count):
            if number % WALK == 0 or sample(stage.observation, app, random.Random(0))[0] is None:
                stage.do(f'navigate("{home}")')
            before = stage.observation
            control, command = sample(before, app, chance)
            caplog.clear()
            began = time.perf_counter()
            (page,) = stage.rehearse(command)
            took, verdict = time.perf_counter() - began, f"abstained {caplog.messages}"
            if page:
                wait(driver.session.spares.close())  # as while a model answers
                began = time.perf_counter()
                real = stage.do(command)
                real_seconds.append(time.perf_counter() - began)
                agreed.append(is_same_page(page, real))
                seconds.append(took)
                verdict = (
                    "agreed"
                    if agreed[-1]
                    else f"DIFFERED {page.url} {real.url} {page.summary} / {stage.steps[-1].result.summary}"
                )
                wait(driver.session.writes.take_back())
            place = before.url.removeprefix(app.origin)[:50]
            print(f"{name} {took:.2f} s, {control.role} {control.name[:40]!r} on {place}: {verdict}")
    median = (
        f"{statistics.median(seconds):.2f} s (the real action {statistics.median(real_seconds):.2f} s)"
        if seconds
        else "none"
    )
    print(f"{name}: {len(agreed)} of {count} rehearsed, {sum(agreed)} agreed, median {median}")
    assert record_fault(Changes(), records, app.records()) == ""
    assert bool(agreed) == (name != "streamlit")  # its socket cannot be read
    assert sum(agreed) >= 0.9 * len(agreed)
