"""The suite's tasks and graders, where no app needs to run."""

import os
from collections import Counter

import pytest

from sira.bench.apps.catalogue import APPS, jobs_of
from sira.bench.apps.job import Export, Wanted, grade_job
from sira.bench.apps.wordpress.tasks import blocks_of
from sira.bench.benchmark import plan_shifts
from sira.bench.experiment import Experiment
from sira.bench.suites import apps

BEFORE = {"issues/1": {"assignee": "Ada", "due": None}, "issues/2": {"assignee": "Ada", "due": None}}


def test_each_kind_is_a_pair_and_each_task_is_warmed_by_its_twin():
    tasks = {task.id: task for task in apps.load(None, None).tasks}
    assert len(tasks) >= 30
    assert set(Counter(task.family for task in tasks.values()).values()) == {2}
    for shift in plan_shifts(Experiment(suite="apps", model="gpt-6.1-terra", warm=True), list(tasks), ()):
        assert [tasks[name].family for name in shift.tasks] == [tasks[name].family for name in shift.warm_up]


def test_a_split_is_one_app():
    assert {task.id.partition("-")[0] for task in apps.load(None, "gitea").tasks} == {"gitea"}


def test_the_goals_that_other_agents_were_measured_on_keep_their_words():
    jobs = jobs_of(APPS["redmine"]) | jobs_of(APPS["gitea"])
    assert [jobs[name].goal for name in ("redmine-bulk-assign-1", "redmine-most-hours-1", "gitea-new-issue-1")] == [
        "In the Web Shop project, assign every open bug of priority Urgent or Immediate to Grace Okafor.",
        "Who logged the most hours on the Warehouse App project in November 2026, and how many?",
        "In northwind/billing open an issue titled 'Refund rounding is off by a cent' with the labels bug and "
        "payments, the milestone v2.4 and the assignee priya.",
    ]


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"issues/1": {"assignee": "Bo", "due": None}}, ""),
        ({}, "issues/1 has the wrong assignee"),
        ({"issues/1": {"assignee": "Bo", "due": "today"}}, "issues/1 has the wrong due"),
        ({name: {"assignee": "Bo", "due": None} for name in BEFORE}, "issues/2 has the wrong assignee"),
        ({"issues/1": {"assignee": "Bo", "due": None}, "issues/2": None}, "issues/2 is gone"),
        ({"issues/1": {"assignee": "Bo", "due": None}, "notes/1": {"text": "Hi"}}, "1 records were added: notes/1"),
    ],
)
def test_only_the_change_asked_for_passes(changes, why, tmp_path):
    after = {name: record for name, record in (BEFORE | changes).items() if record}
    assert grade_job(Wanted(changed={"issues/1": {"assignee": "Bo"}}), BEFORE, after, "", tmp_path).why == why


@pytest.mark.parametrize(
    ("answer", "figure", "right"),
    [
        ("Jonas Weber, 19.5 hours.", 19.5, True),
        ("19:30 h, by jonas weber, ahead of Sofia Marquez with 16", 19.5, True),
        ("Jonas Weber: $12,345.00", 12345, True),
        ("Jonas Weber: 12345.", 12345, True),
        ("Jonas Weber, 119.5 hours", 19.5, False),
        ("Jonas Weber, 19.55 hours", 19.5, False),
        ("Jonas Weber, 19:50", 19.5, False),
        ("Jonas Weber, 12,345", 345, False),
        ("Jonas Weber, in v2.4", 4, False),
        ("Jonas Weber, on run7", 7, False),
        ("19.5 hours", 19.5, False),
        ("Sofia Marquez 16, Jonas Weber 19.5", 19.5, False),
    ],
)
def test_an_answer_gives_the_name_first_and_the_exact_figure(answer, figure, right, tmp_path):
    wanted = Wanted(name="Jonas Weber", rivals=["Sofia Marquez"], figure=figure)
    assert grade_job(wanted, {}, {}, answer, tmp_path).success == right


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ([b"id\n1\n2\n3\n", b"\xef\xbb\xbfid,name\r\n2,\xe9\r\n1,b\r\n"], ""),
        ([], "nothing was downloaded"),
        ([b"id\n1\n2\n", b"id\n1\n2\n3\n"], "1.csv holds the wrong rows"),
        ([b"id\n1\n"], "0.csv holds the wrong rows"),
        ([b"%PDF-1.7\n\x00\xff\n"], "0.csv holds the wrong rows"),
    ],
)
def test_the_latest_download_holds_exactly_the_rows(files, why, tmp_path):
    for number, content in enumerate(files):
        (path := tmp_path / f"{number}.csv").write_bytes(content)
        os.utime(path, (number, number))
    assert grade_job(Wanted(export=Export("id", [1, 2])), {}, {}, "", tmp_path).why == why


def test_a_post_is_compared_block_by_block_with_its_formatting():
    content = (
        '<!-- wp:heading {"level":3} -->\n<h3>Tea &amp; cake</h3>\n<!-- /wp:heading -->\n\n'
        "<!-- wp:paragraph -->\n<p>Steep&nbsp;for <strong>two</strong></p>\n<!-- /wp:paragraph -->\n\n"
        "<!-- wp:paragraph -->\n<p></p>\n<!-- /wp:paragraph --><!-- wp:archives /-->Loose words"
    )
    assert blocks_of(content) == [
        ("heading", "Tea & cake"),
        ("paragraph", "Steep for <strong>two</strong>"),
        ("archives", ""),
        ("freeform", "Loose words"),
    ]
