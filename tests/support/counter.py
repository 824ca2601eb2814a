"""The smallest environment, for tests of the graph in which a browser would add only time."""

from contextlib import asynccontextmanager

from sira.actions import Action
from sira.state import ActionResult, Element, Observation, Risk
from support.model import click, finish


class Counter:
    description, actions = "A counter.", (Action("click", ("ref",)),)
    keep = "run"

    def __init__(self, max_open=None, idle_timeout=None):
        self.max_open, self.idle_timeout = max_open, idle_timeout
        self.open = self.most_open = self.opened = 0

    def for_caller(self, **context):
        return self

    @asynccontextmanager
    async def session(self):
        self.open, self.opened = self.open + 1, self.opened + 1
        self.most_open = max(self.most_open, self.open)
        try:
            yield _Session()
        finally:
            self.open -= 1


class _Session:
    page_loads = count = 0

    async def observe(self):
        text = f'Count {self.count} [1 button "More"] [2 button "Pay"] ' + "Some words. " * 500
        elements = [Element(ref=1, role="button", name="More"), Element(ref=2, role="button", name="Pay")]
        return Observation(url="counter:", title="Counter", text=text, elements=elements)

    async def act(self, name, **args):
        self.count += 1
        return ActionResult(changed=True, summary=f"The count is now {self.count}. " * 8)

    async def risk(self, command):
        return Risk(reason="it pays", target="Pay") if command.args.get("ref") == 2 else Risk()

    async def save(self):
        return {"count": self.count, "url": "counter:"}

    async def restore(self, saved):
        self.count = saved["count"]
        return True


def once(button):
    return lambda request: click(button) if "Count 0" in request.page else finish("Done.", "Count 1")
