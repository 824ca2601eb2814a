"""Ten lookups and edits in a Django admin, logged in."""

from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..records import Errand, Records, grade_errand
from ..sites.admin import Admin, serve_admin
from ..suite import Stage, Suite, Task, Trial
from .login import log_in
from .reading import choose_split, refuse_data

ERRANDS = [
    Errand(
        id="book-price",
        goal='What is the price of the book "The Winter Orchard"?',
        answer="11.15",
        rivals=["26.75"],
    ),
    Errand(
        id="customer-email",
        goal="What is the email address of the customer Goran Castell?",
        answer="goran.castell@example.com",
        rivals=["farah.ferreira@example.com"],
    ),
    Errand(
        id="change-stock",
        goal='Set the stock of the book "The Copper Bridge" to "12".',
        changed={"store_book/7": {"stock": 12}},
    ),
    Errand(id="add-genre", goal='Add a genre named "Gardening".', added={"table": "store_genre", "name": "Gardening"}),
    Errand(
        id="publisher-city",
        goal="In which city is the publisher Blue Heron Press?",
        answer="Lyon",
        rivals=["Graz", "Leeds"],
    ),
    Errand(
        id="order-customer", goal="Which customer placed order 16?", answer="Emil Ashdown", rivals=["Chidi Ashdown"]
    ),
    Errand(
        id="add-customer",
        goal="Add a customer with the given name, email and city.",
        data={"name": "Ines Varga", "email": "ines.varga@example.com", "city": "Porto"},
        added={"name": "Ines Varga", "email": "ines.varga@example.com", "city": "Porto", "newsletter": 0},
    ),
    Errand(
        id="ship-order",
        goal='Change the status of order 31 to "Shipped".',
        changed={"store_order/31": {"status": "shipped"}},
    ),
    Errand(
        id="subscribe-customer",
        goal="Subscribe the customer Chidi Ashdown to the newsletter.",
        changed={"store_customer/4": {"newsletter": 1}},
    ),
    Errand(id="delete-group", goal='Delete the group "Editors".', removed=["auth_group/1"]),
]


def load(data: Path | None, split: str | None) -> Suite:
    refuse_data("admin", data)
    choose_split("admin", split, ["all"])
    return Suite(tasks=[Task(errand.id, partial(_stage, errand)) for errand in ERRANDS], max_steps=20)


@contextmanager
def _stage(errand: Errand, stage: Stage) -> Generator[Trial]:
    with serve_admin(stage.port) as admin:
        before = _records(admin)
        yield Trial(
            goal=errand.goal,
            url=admin.url,
            data=errand.data,
            log_in=lambda page: log_in(page, admin.url, admin.username, admin.password),
            grade=lambda attempt, _: grade_errand(errand, attempt.answer, before, _records(admin)),
        )


def _records(admin: Admin) -> Records:
    return {f"{table}/{row['id']}": {"table": table, **row} for table, rows in admin.dump().items() for row in rows}
