"""A small tracker for `for_each`: a paged list, a page for each ticket, and a form for a new one."""

import csv
import html
from itertools import count

from support.site import Reply, redirect

NAMES = ["Lamp", "Lamp shade", "Desk", "Chair & stool", "Shelf", "Rug", "Mirror", "Clock"]
STATES = ("Open", "Waiting", "Closed")
_PAGE_SIZE = 3


class Tickets:
    """`saves` is all that the site was made to change, in order."""

    def __init__(self, site, size=5):
        self.site, self.saves = site, []
        self.by_id = {
            number: {"name": name, "state": "Open", "due": "" if number == 13 else f"03/{number}/2026"}
            for number, name in zip(count(11), NAMES[:size])
        }
        site["/"], site["/new"] = self._list, self._new
        for number in self.by_id:
            site[f"/tickets/{number}"] = lambda hit, number=number: self._ticket(hit, number)
            site[f"/tickets/{number}/archive"] = lambda hit, number=number: self._archive(number)

    def as_file(self, folder):
        rows = [[number, each["name"], self.site.url(f"/tickets/{number}")] for number, each in self.by_id.items()]
        return csv_file(folder, ["id", "name", "link"], *rows)

    def page_of(self, number):
        ticket = self.by_id[number]
        name, options = html.escape(ticket["name"]), _options(STATES, ticket["state"])
        return f"""<title>{name}</title><h1>{name}</h1>
            <div><div><b>Due:</b></div><div>{ticket["due"]}</div></div>
            <div><div><b>Owner:</b></div><div>Owner of {number}</div></div>
            <form method=post><label>State <select name=state>{options}</select></label>
            <label>Note <input name=note></label><button>Save</button></form>"""

    def _list(self, hit):
        page, numbers = int(hit.query.get("page", 1)), [n for n, each in self.by_id.items() if "gone" not in each]
        rows = "".join(
            f"""<tr><td>{n}<td><a href=/tickets/{n}>{html.escape(self.by_id[n]["name"])}</a>
            <td><form method=post action=/tickets/{n}/archive><button>Archive</button></form>"""
            for n in numbers[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE]
        )
        more = f"<nav><a rel=next href='/?page={page + 1}'>Next</a></nav>" * (len(numbers) > page * _PAGE_SIZE)
        head = "<thead><tr><th>id<th>name<th>actions</thead>"
        return f"<title>Tickets</title><h1>Tickets</h1><a href=/new>New</a><table>{head}{rows}</table>{more}"

    def _ticket(self, hit, number):
        if hit.method == "GET":
            return self.page_of(number)
        self.saves.append((number, hit.form))
        self.by_id[number]["state"] = hit.form["state"]
        return redirect(hit.path)

    def _archive(self, number):
        self.saves.append((number, "archive"))
        self.by_id[number]["gone"] = True
        return redirect("/")

    def _new(self, hit):
        if hit.method == "GET":
            return f"""<title>New</title><form method=post><label>Title <input name=title></label>
                <label>Amount <input name=amount type=number step=any></label>
                <label>Day <input name=day type=date></label>
                <label>State <select name=state>{_options(STATES, "Open")}</select></label>
                <label><input type=checkbox name=urgent> Urgent</label><button>Create</button></form>"""
        if hit.form["title"] == "Taken":
            return Reply("<p role=alert class=error>Error: that title is taken</p>", 422)
        self.saves.append(hit.form)
        return f"<title>Created</title><h1>Created</h1><p>Number: N-{len(self.saves)}</p>"


def csv_file(folder, *rows):
    path = folder / "rows.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def _options(texts, chosen):
    return "".join(f"<option{' selected' * (text == chosen)}>{text}</option>" for text in texts)
