"""What a reference solution works with: the text that a model is shown, and the actions.

A solution is a generator. It yields a Command, is sent a Seen, and returns its answer. It never touches a browser, so
it can be played on a session or as a model's replies. Nothing here waits or tries again: that is the browser's job.
"""

import re
from dataclasses import dataclass

from sira.state import Command


@dataclass(frozen=True)
class Seen:
    page: str  # the observation's text
    result: str = ""  # what the last action said


class Screen:
    def __init__(self, seen, username, uploads):
        self.seen, self.username, self.uploads = seen, username, uploads

    def do(self, name, **args):
        self.seen = yield Command(name=name, args=args)
        return self.seen.result

    def search(self, pattern, query):
        """The pattern's first match in the page or, as a long page is shown in part, in what `read` finds."""
        found = re.search(pattern, self.seen.page, re.MULTILINE)
        found = found or re.search(pattern, (yield from self.do("read", query=query)), re.MULTILINE)
        if not found:
            raise LookupError(f"no {pattern!r} in:\n{self.seen.page}\n\nnor in:\n{self.seen.result}")
        return found

    def ref(self, role, name, *, row=None, after=None):
        """A control's number. `*` in the name is any text; `row` is text on its line, `after` is text before it."""
        named = '[^"\n]*'.join(map(re.escape, name.split("*")))
        where = rf"^(?=.*{re.escape(row)}).*?" if row else rf"{re.escape(after)}[\s\S]*?" if after else ""
        control = rf'{where}\[(\d+) (?:{role}) "{named}"' if name else rf"{where}\[(\d+) (?:{role})\b"
        return int((yield from self.search(control, row or name.replace("*", " ").strip() or after))[1])

    def on(self, action, role, name, *, row=None, after=None, **args):
        ref = yield from self.ref(role, name, row=row, after=after)
        return (yield from self.do(action, ref=ref, **args))

    def click(self, role, name, **where):
        return self.on("click", role, name, **where)

    def follow(self, *links):
        for name in links:
            yield from self.click("link", name)

    def type(self, name, text, **where):
        return self.on("type", "textbox|searchbox|spinbutton|combobox|date", name, text=str(text), **where)

    def select(self, name, option, role="combobox|listbox", **where):
        return self.on("select", role, name, option=option, **where)

    def choose(self, caption, option):
        """In a scripted dropdown, whose caption may be its name or its value."""
        control = rf'\[(\d+) (?:combobox|button|clickable) (?:"[^"]*" )?=?"{re.escape(caption)}"'
        yield from self.do("select", ref=int((yield from self.search(control, caption))[1]), option=option)

    def log_in(self, user_field, password_field):
        yield from self.type(user_field, self.username)
        yield from self.type(password_field, "{{PASSWORD}}\n")
