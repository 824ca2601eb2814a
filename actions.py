"""What can be done, and how a written command such as `type(3, "Ada")` is read."""

import ast
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from .state import Command


@dataclass(frozen=True)
class Action:
    name: str
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    help: str = ""

    def __str__(self) -> str:
        signature = f"{self.name}({', '.join([*self.required, *(f'{name}?' for name in self.optional)])})"
        return f"{signature}: {self.help}" if self.help else signature


# The agent's own actions, offered beside the environment's.
FINISH = Action("finish", ("answer",), ("quotes",), "end the task; quotes is a list of exact page text that proves it")
FINISH_WITH_ROWS = replace(
    FINISH,
    optional=("quotes", "table"),
    help=f"{FINISH.help}; table proves it too, and the user gets its rows",
)
GIVE_UP = Action("give_up", ("reason",), help="the task cannot be done")
ASK = Action("ask", ("question",), help="ask the user for what only they know")
HAND_OVER = Action("hand_over", ("reason",), help="let the user solve a CAPTCHA or enter a one-time code")
LOOK = Action("look", help="get a screenshot")
SCAN = Action("scan", help="get screenshots of the whole page")
EXTRACT = Action("extract", ("question",), help="answer from the whole page")
QUERY = Action("query", ("question",), help="ask where something may be; costs no step")
EXPECT = Action("expect", ("text",))  # within a chain
# Stands for a turn in which the model named no action. It fails, and costs a step.
UNREADABLE = Action("unreadable", ("reason",))
OWN_ACTIONS = frozenset(a.name for a in (FINISH, GIVE_UP, ASK, HAND_OVER, LOOK, SCAN, EXTRACT, QUERY, UNREADABLE))
# Rows and files as data. A user's tool or an environment's action of the same name goes first.
COLLECT = Action(
    "collect",
    optional=("ref",),
    help="read all rows of the page's main table or list, through all its pages, into a table (t1, t2...); "
    "ref is a control in another list",
)
OPEN_FILE = Action(
    "open_file", ("name",), help="""open a download ("" is the latest), a PDF's link or the user's file, as data"""
)
SQL = Action("sql", ("query",), help="one SQLite SELECT on the tables; its result is the next table")
FOR_EACH = Action(
    "for_each",
    ("table",),
    ("take",),
    "repeat for a table's other rows what you just did for one; or, needing no example, "
    'take reads fields from each row\'s own page into the next table: ["label"], or {"label": "value on this page"}',
)
DATA_ACTIONS = (COLLECT, OPEN_FILE, SQL, FOR_EACH)
DATA_NAMES = frozenset(action.name for action in DATA_ACTIONS)
LOOKING = ("wait", "scroll", "hover", "read")
FILLING = ("type", "edit", "select", "upload")  # the actions that give a field its value

_JSON_NAMES = {"true": True, "false": False, "null": None}


def parse_command(text: str, actions: Sequence[Action]) -> Command:
    """Read one call with literal arguments. Nothing is executed. The ValueError says what to correct."""
    source = text.strip().strip("`").strip().replace("\r", "\\r").replace("\n", "\\n")
    try:
        call = ast.parse(f"{source}()" if source.isidentifier() else source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        call = None
    if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
        raise ValueError(f"{text[:200]!r} is not one command of the form name(argument, ...), with text in quotes")
    action = {action.name: action for action in actions}.get(call.func.id)
    if action is None:
        raise ValueError(f"there is no action {call.func.id!r}: use {', '.join(a.name for a in actions)}")
    names = (*action.required, *action.optional)
    nodes = dict(zip(names, call.args, strict=False)) | {keyword.arg or "": keyword.value for keyword in call.keywords}
    if len(call.args) > len(names) or not set(action.required) <= nodes.keys() <= set(names):
        ref = "; ref is the number in a control's brackets" if "ref" in action.required else ""
        raise ValueError(f"wrong arguments in {text[:200]!r}: the form is {action}{ref}")
    try:
        return Command(name=action.name, args={name: _literal(node, source) for name, node in nodes.items()})
    except (ValueError, TypeError, ValidationError):
        raise ValueError(f"the arguments of {text[:200]!r} must be numbers, quoted text or lists") from None


def _literal(node: ast.expr, source: str) -> Any:
    if isinstance(node, ast.Name) and node.id in _JSON_NAMES:
        return _JSON_NAMES[node.id]
    try:
        return json.loads(ast.get_source_segment(source, node) or "")
    except ValueError:
        return ast.literal_eval(node)
