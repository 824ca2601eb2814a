def open_billing(me):
    yield from me.follow("Sign In")
    yield from me.log_in("Username*", "Password*")
    yield from me.follow("northwind/billing")


def open_issues(me):
    yield from open_billing(me)
    yield from me.follow("Issues 1*")


def new_issue(me, job):
    yield from open_issues(me)
    yield from me.follow("New Issue")
    yield from me.type("Title", job.title)
    yield from me.choose("Labels", list(job.labels))
    yield from me.choose("Milestone", job.milestone)
    yield from me.choose("Assignees", job.assignee)
    yield from me.click("button", "Create Issue")


def edit_file(me, job):
    yield from open_billing(me)
    yield from me.follow("config", "settings.yaml")
    setting = yield from me.search(rf"{job.key}: ?(\d+)", job.key)
    yield from me.follow("Edit File")
    yield from me.on(
        "edit", "textbox", "Editor content*", old=f"{job.key}: {setting[1]}", text=f"{job.key}: {job.value}"
    )
    yield from me.click("button", "Commit Changes")


def bulk_milestone(me, job):
    yield from open_issues(me)
    yield from me.choose("Label", job.label)
    yield from me.choose("Milestone", job.old)
    yield from me.click("checkbox", "Check/Uncheck all items")
    yield from me.choose("Milestone", job.new)


def count_issues(me, job):
    yield from open_issues(me)
    yield from me.choose("Label", job.label)
    yield from me.choose("Assignee", job.assignee)
    return (yield from me.search(r'link "(\d+)\sOpen"', "Open"))[1]
