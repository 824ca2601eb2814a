"""Playing reference solutions on benchmark tasks, by the names of controls."""

import os
import re
import time
from pathlib import Path

import pytest

from sira.bench.agents.own import SessionPage
from sira.bench.suite import Attempt
from sira.tools.loop import wait


def public_data(name):
    path = Path(os.environ.get("SIRA_DATA", "")) / name
    if not os.environ.get("SIRA_DATA") or not path.exists():
        pytest.skip(f"needs {name} in the folder that SIRA_DATA names")
    return path


def answered(answer="", **more):
    return Attempt(outcome="answered", answer=answer, **more)


def task_named(suite, name):
    return next(task for task in suite.tasks if task.id == name)


class Hands(SessionPage):
    """A person at the browser, who knows controls by their names."""

    def __init__(self, session):
        super().__init__(session)
        self.session = session

    def see(self):
        return wait(self.session.observe())

    def find(self, name, role=None):
        """Waits for the control, since scripts may still be drawing the page."""
        for _ in range(100):
            seen = self.see()
            for element in seen.elements:
                if (
                    element.name.rstrip(":").lower() == name.lower()
                    and role in (None, element.role)
                    and not element.covered
                ):
                    return element
            time.sleep(0.1)
        raise LookupError(f"no control {name!r} in:\n{seen.text}")

    def act(self, action, name, role=None, **args):
        result = wait(self.session.act(action, ref=self.find(name, role).ref, **args))
        assert result.ok, result.error

    def click(self, *names):
        for name in names:
            self.act("click", name)

    def type(self, name, text):
        self.act("type", name, text=text)

    def select(self, name, option):
        self.act("select", name, "combobox", option=option)

    def read(self, pattern):
        """The pattern's group, or all that it matches, in the text of the page."""
        for _ in range(100):
            seen = self.see()
            if found := re.search(pattern, seen.full_text):
                return found[found.lastindex or 0]
            time.sleep(0.1)
        raise LookupError(f"no {pattern!r} in:\n{seen.full_text}")
