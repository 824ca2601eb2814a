import re

ADVERTISES = r"cheap|bitcoin"
ASKS = r"\?(\"\]| )"


def log_in(me):
    yield from me.log_in("Username*", "Password")


def close_the_welcome_guide(me):
    yield from me.click("button", "Close dialog")


def write_post(me, job):
    yield from log_in(me)
    yield from me.follow("Posts", "Add New")
    yield from close_the_welcome_guide(me)
    yield from me.click("button", "Categories")
    yield from me.click("checkbox", job.category)
    yield from me.type("Add title", job.title)
    yield from me.do("press", keys="Enter")
    yield from me.type("Empty block*", job.opening)
    yield from me.click("button", "Toggle block inserter")
    yield from me.click("option", "Heading")
    yield from me.type("Block: Heading", job.heading)
    yield from me.do("press", keys="Enter")
    yield from me.type("Empty block*", job.closing)
    yield from me.click("button", "Publish")
    yield from me.click("button", "Publish")


def change_price(me, job):
    yield from log_in(me)
    yield from me.follow("Posts")
    yield from me.type("Search Posts*", f'"{job.title}"\n')
    yield from me.follow(f"“{job.title}” (Edit)")
    yield from close_the_welcome_guide(me)
    block = yield from me.search(r'\[(\d+) \w+ "Paragraph block"[^\]]*?(£[\d.]+\d)', "tin costs")
    yield from me.do("edit", ref=int(block[1]), old=block[2], text=job.price)
    yield from me.click("button", "Update")


def bulk_author(me, job):
    yield from log_in(me)
    yield from me.follow("Posts")
    yield from me.select("Filter by category", job.category)
    yield from me.click("button", "Filter")
    for row in re.findall(rf'\[(\d+) checkbox "Select .*link "{job.old}"', me.seen.page):
        yield from me.do("click", ref=int(row))
    yield from me.select("Select bulk action", "Edit")
    yield from me.click("button", "Apply")
    yield from me.select("Author", job.new)
    yield from me.click("button", "Update")


def moderate(me, job):
    pattern, action = (ADVERTISES, "Mark as spam") if "spam" in job.goal else (ASKS, "Approve")
    yield from log_in(me)
    yield from me.follow("Comments*", "Pending*")
    for row, text in re.findall(r'\[(\d+) checkbox "Select comment"(.*)', me.seen.page):
        if re.search(pattern, text):
            yield from me.do("click", ref=int(row))
    yield from me.select("Select bulk action", action)
    yield from me.click("button", "Apply")
