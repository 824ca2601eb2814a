import re


def log_in(me):
    yield from me.log_in("Login", "Password*")


def open_project(me, job, tab):
    yield from log_in(me)
    yield from me.follow("Projects", job.project, tab)


def add_filter(me, field, value):
    yield from me.select("Add filter", field)
    row = yield from me.search(rf'checkbox "{field}".*\[(\d+) combobox', field)
    yield from me.do("select", ref=int(row[1]), option=value)


def bulk_assign(me, job):
    yield from open_project(me, job, "Issues")
    yield from add_filter(me, "Tracker", job.tracker)
    yield from me.follow("Apply")
    rows = re.findall(rf"\[(\d+) checkbox .*\| (?:{'|'.join(job.priorities)}) \|", me.seen.page)
    for row in rows:
        yield from me.do("click", ref=int(row))
    yield from me.do("click", ref=int(rows[-1]), button="right")
    yield from me.follow("Bulk edit")
    yield from me.select("Assignee", job.assignee)
    yield from me.click("button", "Submit")


def most_hours(me, job):
    yield from open_project(me, job, "Spent time")
    yield from me.follow("Report")
    yield from me.select("Add", "User")
    lines = [line for line in me.seen.page.splitlines() if line.startswith("|")]
    table = [[cell.strip() for cell in line.split("|")[1:]] for line in lines]
    head = next(index for index, row in enumerate(table) if row[0] == "User")
    column = table[head].index(f"{job.month.year}-{job.month.month}")
    hours = {
        re.sub(r'.*"(.*)".*', r"\1", row[0]): row[column].replace(" ", "")
        for row in table[head + 1 :]
        if row[0] != "Total time" and row[column]
    }
    busiest = max(hours, key=lambda name: [int(part) for part in re.split("[:.]", hours[name])])
    return f"{busiest}, with {hours[busiest]} hours."


def new_issue(me, job):
    yield from open_project(me, job, "Issues")
    yield from me.follow("New issue")
    yield from me.select("Tracker*", job.tracker)
    yield from me.type("Subject*", job.subject)
    yield from me.type("Description", job.description)
    yield from me.select("Priority*", job.priority)
    yield from me.select("Assignee", job.assignee)
    yield from me.type("Due date", job.due)
    yield from me.on("upload", "file", "", path=me.uploads[0])
    yield from me.click("button", "Create")


def log_time(me, job):
    yield from log_in(me)
    yield from me.type("Search*", f'"{job.subject}"\n')
    yield from me.follow(f"*{job.subject}")
    yield from me.click("link", "Log time", after='link "Edit"')  # the issue's own, not the project menu's
    yield from me.type("Date*", job.day)
    yield from me.type("Hours*", job.hours)
    yield from me.type("Comment", job.comment)
    yield from me.select("Activity*", job.activity)
    yield from me.click("button", "Create")


def export(me, job):
    yield from open_project(me, job, "Issues")
    yield from add_filter(me, "Assignee", job.assignee)
    yield from me.follow("Apply", "CSV")
    yield from me.click("button", "Export")
