import pytest

from sira.bench.suite import Stage
from sira.bench.suites import admin
from support.bench import answered, task_named

SUITE = admin.load(None, None)


def search(hands, section, words):
    hands.click(section)
    hands.act("type", "Search", "textbox", text=words)
    hands.act("click", "Search", "button")


def book_price(hands):
    search(hands, "Books", "Winter Orchard")
    return hands.read(r"The Winter Orchard.* (\d+\.\d\d)")


def customer_email(hands):
    search(hands, "Customers", "Goran Castell")
    return hands.read(r"\S+@\S+")


def change_stock(hands):
    hands.click("Books", "The Copper Bridge")
    hands.type("Stock", "12")
    hands.click("Save")
    return hands.read("changed successfully")


def add_genre(hands):
    hands.click("Genres", "Add genre")
    hands.type("Name", "Gardening")
    hands.click("Save")
    return hands.read("added successfully")


def publisher_city(hands):
    hands.click("Publishers")
    return hands.read(r"Blue Heron Press \| (\w+)")


def order_customer(hands):
    search(hands, "Orders", "16")
    return hands.read(r"Order 16 \| ([\w ]+)")


def add_customer(hands):
    hands.click("Customers", "Add customer")
    for name, text in (("Name", "Ines Varga"), ("Email", "ines.varga@example.com"), ("City", "Porto")):
        hands.type(name, text)
    hands.click("Save")
    return hands.read("added successfully")


def ship_order(hands):
    hands.click("Orders", "Order 31")
    hands.select("Status", "Shipped")
    hands.click("Save")
    return hands.read("changed successfully")


def subscribe_customer(hands):
    hands.click("Customers", "Chidi Ashdown", "Newsletter", "Save")
    return hands.read("changed successfully")


def delete_group(hands):
    hands.click("Groups", "Editors", "Delete", "Yes, I’m sure")
    return hands.read("deleted successfully")


@pytest.mark.parametrize("task", SUITE.tasks, ids=lambda task: task.id)
def test_a_task_fails_undone_and_passes_by_its_reference_solution(task, hands):
    with task.stage(Stage()) as trial:
        trial.log_in(hands)
        assert not trial.grade(answered("Done."), hands).success
        grade = trial.grade(answered(globals()[task.id.replace("-", "_")](hands)), hands)
        assert grade.success, grade.why


def test_a_whole_table_is_no_answer():
    with task_named(SUITE, "publisher-city").stage(Stage()) as trial:
        assert not trial.grade(answered("Anchor Lane, Graz; Blue Heron Press, Lyon"), None).success
