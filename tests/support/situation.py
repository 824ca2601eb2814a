"""A Situation for testing a reasoner without the graph."""

from sira.actions import ASK, EXTRACT, FINISH, GIVE_UP, LOOK, Action
from sira.errors import BudgetSpent
from sira.models.reasoner import Situation
from sira.settings import resolve_settings
from sira.state import ActionResult, Command, Observation, Passage, Step

ACTIONS = (
    Action("navigate", ("url",)),
    Action("click", ("ref",)),
    Action("type", ("ref", "text"), help="replaces the text"),
    Action("scroll", ("direction",), ("ref",)),
    Action("back"),
    Action("wait", ("seconds",)),
    Action("switch_tab", ("index",)),
    Action("read", ("query",)),
    *(FINISH, GIVE_UP, ASK, LOOK, EXTRACT),
)
SHOP = 'Kettle, 24 euros\n[1 textbox "Name"]\n[2 button "Buy"]\n[3 link "Help"](/help)'


class Accounts:
    def __init__(self, max_requests=None, seconds=None):
        self.calls, self.notices = [], []
        self._max_requests, self.seconds = max_requests, seconds

    def check(self):
        if self.seconds == 0 or (self._max_requests is not None and len(self.calls) >= self._max_requests):
            raise BudgetSpent("The budget is spent.")

    def seconds_left(self):
        return self.seconds

    def count(self, call):
        self.calls.append(call)

    def notice(self, text):
        if text not in self.notices:
            self.notices.append(text)


def page(text=SHOP, url="http://shop.test/", **fields):
    return Observation(url=url, text=text, passages=[Passage(text=line) for line in text.split("\n")], **fields)


def step(number, name="click", intent="Go on", result=None, args=None, **fields):
    command = Command(name=name, args={"ref": 2} if args is None else args)
    return Step(number=number, intent=intent, command=command, result=result or ActionResult(), **fields)


def situation(mode="adaptive", settings=None, **fields):
    defaults = {
        "goal": "Buy a kettle",
        "observation": page(),
        "meter": Accounts(),
        "world": "A page.",
        "actions": ACTIONS,
    }
    return Situation(settings=resolve_settings(mode, settings), **defaults | fields)
