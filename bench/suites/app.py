"""Ten lookups and edits in a script-rendered help desk."""

from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..records import Errand, grade_errand
from ..sites.helpdesk import Helpdesk
from ..sites.serve import serve
from ..sites.web import wsgi
from ..suite import Stage, Suite, Task, Trial
from .reading import choose_split, refuse_data

ERRANDS = [
    Errand(id="customer-phone", goal="What is the phone number of the customer Juniper Travel?", answer="555-0116"),
    Errand(
        id="ticket-reference",
        goal='What is the reference of the ticket "Single sign-on loops forever"?',
        answer="RF-6877",
    ),
    Errand(
        id="close-ticket",
        goal='Set the status of the ticket "Export to CSV is empty" to "Closed".',
        changed={"tickets/3": {"status": "Closed"}},
    ),
    Errand(
        id="new-ticket",
        goal="Create a ticket with the given subject, customer and priority.",
        data={"subject": "Scanner will not pair", "customer": "Maple Clinic", "priority": "High"},
        added={"subject": "Scanner will not pair", "customer": "Maple Clinic", "priority": "High"},
    ),
    Errand(
        id="help-article", goal="According to the help articles, how long does a refund take to arrive?", answer="9"
    ),
    Errand(
        id="renewal-date",
        goal="What is the renewal date of Hazel Robotics' subscription? Give it as the site writes it.",
        answer="2031-11-08",
    ),
    Errand(
        id="change-phone",
        goal='Change the phone number of the customer Birch Dental to "555-0199".',
        changed={"customers/2": {"phone": "555-0199"}},
    ),
    Errand(
        id="daily-digest",
        goal="Turn on the daily digest email in the settings.",
        changed={"settings/1": {"digest": True}},
    ),
    Errand(
        id="ticket-priority",
        goal='What priority does the ticket "API key was exposed" have?',
        answer="High",
        rivals=["Low", "Normal", "Urgent"],
    ),
    Errand(id="delete-ticket", goal='Delete the ticket "Logo upload fails".', removed=["tickets/9"]),
]


def load(data: Path | None, split: str | None) -> Suite:
    refuse_data("app", data)
    choose_split("app", split, ["all"])
    return Suite(tasks=[Task(errand.id, partial(_stage, errand)) for errand in ERRANDS], max_steps=20)


@contextmanager
def _stage(errand: Errand, stage: Stage) -> Generator[Trial]:
    desk = Helpdesk()
    before = desk.records()
    with serve(wsgi(desk.respond), stage.port) as origin:
        yield Trial(
            goal=errand.goal,
            url=f"{origin}/",
            data=errand.data,
            grade=lambda attempt, _: grade_errand(errand, attempt.answer, before, desk.records()),
        )
