"""A procedure as it is stored. Its texts are `string.Template`s over its parameters."""

from pydantic import JsonValue

from ...state import Record


class Target(Record):
    """A control, known without keeping what a record or a choice is called. A mark is a short digest."""

    role: str
    name: str = ""  # the site's own word for it, without a count
    mark: str = ""  # of its name, where that is not kept
    value: str = ""  # what it is named after
    frame: str = ""  # the mark of the rest of its name, if there is any
    cells: list[str] = []  # what its row is named after
    words: str = ""  # any words of its row, where that is picked by judgement
    checked: bool | None = None  # as the step leaves it
    dismisses: bool = False  # what it closes may not be there

    # These only tell namesakes apart.
    field: str = ""  # a mark
    near: str = ""  # the mark of its surroundings
    leads_to: str = ""  # the shape of its address
    landmark: str = ""
    twin: tuple[int, int] | None = None

    def __str__(self) -> str:
        name, row = self.value or self.name, self.words or " ".join(self.cells)
        return self.role + f' "{name}"' * bool(name) + f' in "{row}"' * bool(row)


class Line(Record):
    """One step of a procedure."""

    action: str
    args: dict[str, JsonValue] = {}
    target: Target | None = None
    onto: Target | None = None
    page: str = ""  # the shape of its address
    shows: list[str] = []  # the parameters that the page's address or title names
    needs: list[str] = []
    each: str = ""  # the parameter for each of whose values it is done
    fills: bool = False  # so it can be left out
    arrives: bool = False  # it is the first on its page
    signs_in: bool = False
    changes: bool = False  # it may change something on the site
    raised: bool = False  # only the model or the control's words gave that away
    by_hand: bool = False  # it cannot be repeated blindly
    sends: list[str] = []  # the shape of its write


class Procedure(Record):
    name: str
    about: str  # the goal, less its values
    parameters: list[str]
    judged: list[str] = []  # those that can only be told from a page
    lines: list[Line]
    successes: int = 0
    failures: int = 0  # in a row
