import httpx
import pytest

from sira.bench.suite import Stage
from sira.bench.suites import app
from support.bench import answered, task_named

SUITE = app.load(None, None)


def customer_phone(hands):
    hands.click("Customers", "Juniper Travel")
    return hands.read(r"Phone: (\S+)")


def ticket_reference(hands):
    hands.click("Tickets", "Next page")
    hands.read("Page 2 of 3")
    hands.click("Next page", "Single sign-on loops forever")
    return hands.read(r"Reference: (\S+)")


def close_ticket(hands):
    hands.click("Tickets", "Export to CSV is empty")
    hands.find("Save ticket")
    hands.select("Status", "Closed")
    hands.click("Save ticket")
    return hands.read("were saved")


def new_ticket(hands):
    hands.click("New ticket")
    hands.type("Subject", "Scanner will not pair")
    hands.select("Customer", "Maple Clinic")
    hands.select("Priority", "High")
    hands.click("Create ticket")
    return hands.read("was created")


def help_article(hands):
    hands.click("Help articles", "Getting a refund")
    return hands.read(r"take (\d+ business days)")


def renewal_date(hands):
    hands.click("Customers", "Hazel Robotics", "Subscription")
    return hands.read(r"Renewal date: (\S+)")


def change_phone(hands):
    hands.click("Customers", "Birch Dental", "Edit")
    hands.type("Phone", "555-0199")
    hands.click("Save customer")
    return hands.read("were saved")


def daily_digest(hands):
    hands.click("Settings", "Send a daily digest email", "Save settings")
    return hands.read("were saved")


def ticket_priority(hands):
    hands.click("Tickets")
    hands.type("Search tickets", "API key")
    hands.click("Search")
    return hands.read(r"API key was exposed.*\| (\w+)")


def delete_ticket(hands):
    hands.click("Tickets", "Logo upload fails", "Delete ticket", "Delete")
    return hands.read("was deleted")


@pytest.mark.parametrize("task", SUITE.tasks, ids=lambda task: task.id)
def test_a_task_fails_undone_and_passes_by_its_reference_solution(task, hands):
    with task.stage(Stage()) as trial:
        assert not trial.grade(answered("Done."), hands).success
        hands.open(trial.url)
        grade = trial.grade(answered(globals()[task.id.replace("-", "_")](hands)), hands)
        assert grade.success, grade.why


def test_no_page_can_be_read_without_running_its_script():
    with SUITE.tasks[0].stage(Stage()) as trial:
        assert httpx.get(f"{trial.url}customers/6").text == httpx.get(trial.url).text


NEW = {"subject": "Scanner will not pair", "customer": "Maple Clinic", "priority": "High"}


@pytest.mark.parametrize(
    ("name", "requests", "answer", "why"),
    [
        ("customer-phone", [], "555-0111", "lacks 555-0116"),
        ("customer-phone", [("DELETE", "tickets/1", None)], "555-0116", "tickets/1"),
        ("help-article", [], "19 days, or 9.5", "lacks 9"),
        ("ticket-priority", [], "Low Normal High Urgent", "also gives Low"),
        ("close-ticket", [("PATCH", "tickets/2", {"status": "Closed"})], "", "tickets/2"),
        ("close-ticket", [("PATCH", "tickets/3", {"status": "Closed", "note": "Closed"})], "", "tickets/3"),
        ("new-ticket", [("POST", "tickets", NEW)] * 2, "", "2 records were added"),
        ("new-ticket", [("POST", "tickets", NEW | {"priority": "Low"})], "", "wrong priority"),
        ("delete-ticket", [("DELETE", "tickets/9", None), ("DELETE", "tickets/10", None)], "", "tickets/10"),
    ],
)
def test_near_misses_fail(name, requests, answer, why):
    with task_named(SUITE, name).stage(Stage()) as trial:
        for method, path, body in requests:
            httpx.request(method, f"{trial.url}api/{path}", json=body).raise_for_status()
        grade = trial.grade(answered(answer), None)
    assert not grade.success
    assert why in grade.why
