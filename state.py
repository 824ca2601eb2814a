"""The graph's typed state and the records in it.

Records are stored in checkpoints and journals: a new field needs a default, no default changes, and no class moves
or is renamed.
"""

import json
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, NotRequired

from pydantic import BaseModel, ConfigDict, JsonValue
from typing_extensions import TypedDict  # before Python 3.12 pydantic cannot read typing's


class _OnFirstUse:
    """LangGraph takes over a second to import. The records do not need it, so the state names it in quotes."""

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(".channels", __package__), name)


if TYPE_CHECKING:
    from . import channels as _channels
else:
    _channels = _OnFirstUse()  # pydantic also looks names up among its caller's locals, which have a `channels`


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


# What a world shows


class Element(Record):
    """A real control on a page."""

    ref: int
    role: str
    name: str
    value: str | None = None
    disabled: bool = False
    checked: bool | None = None
    expanded: bool | None = None
    required: bool = False
    readonly: bool = False
    href: str | None = None  # absolute
    options: list[str] = []
    field: str = ""  # the form field's name or id
    input_type: str = ""
    form: int | None = None  # shared by the controls of one form
    submits: bool = False
    context: str = ""  # the row or item around it, else the heading above: tells like-named controls apart
    landmark: str = ""  # nav, main, footer, search, dialog...
    covered: bool = False
    caption: str = ""  # what it shows or hints, where that is not its name
    twin: tuple[int, int] | None = None  # on a step's target: its place among identical controls, and their number


class Seam(NamedTuple):
    """How a page's tree joins a passage to the one before it."""

    shared: int  # the depth of the smallest box around both
    rise: int  # how much deeper the one before lies
    left: str  # the tags of that box's children that hold them
    right: str


class Passage(Record):
    """A paragraph, list item or table row as plain text."""

    text: str
    heading: str = ""
    seam: Seam | None = None


class Tab(Record):
    index: int
    url: str
    title: str
    active: bool = False


class PlaceFound(Record):
    id: str
    kind: str = ""
    label: str = ""
    parent: str | None = None
    cost: float = 1.0


class Inspected(Record):
    place: str
    coverage: float = 1.0


class Seen(Record):
    thing: str
    place: str


class Moved(Record):
    thing: str
    place: str


class Fact(Record):
    key: str
    value: JsonValue


BeliefEvent = PlaceFound | Inspected | Seen | Moved | Fact


class Page(Record):
    url: str
    title: str = ""
    passages: list[Passage] = []  # the whole page, also what is out of view
    elements: list[Element] = []  # likewise

    @property
    def full_text(self) -> str:
        return "\n".join(passage.text for passage in self.passages)

    def element(self, ref: object) -> Element | None:
        return next((element for element in self.elements if str(element.ref) == str(ref)), None)


class Observation(Page):
    """What the session really shows now."""

    text: str = ""  # what the model reads
    status: int | None = None  # the document's HTTP status
    dialog: str | None = None
    downloads: list[str] = []
    tabs: list[Tab] = []
    alerts: list[str] = []  # errors that the page shows
    events: list[BeliefEvent] = []  # since the last observation
    over: bool = False  # the world ended the episode
    won: bool | None = None


class Preview(Page):
    """A page as fetched without cookies or scripts. The browser may show something else, so it is never evidence."""


class Rehearsal(Preview):
    """What a candidate led to in a spare tab."""

    text: str = ""  # what the model reads
    alerts: list[str] = []
    summary: str = ""  # what its actions said
    effect: Literal["fails", "nothing", "changes", "navigates"] | None = None
    steps: int = 1  # how many of them ran
    picture: str | None = None  # relative to the run's folder


# What the agent does


class Command(Record):
    """One exact action."""

    name: str
    args: dict[str, JsonValue] = {}

    def __str__(self) -> str:
        arguments = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in self.args.items())
        return f"{self.name}({', '.join(arguments)})"


class ActionResult(Record):
    ok: bool = True
    error: str | None = None
    summary: str = ""  # what happened, in a line or two
    changed: bool = False
    navigated: bool = False
    status: int | None = None  # HTTP status, after a navigation
    wrote: bool = False  # a request other than GET left during the action
    unknown: bool = False  # it may or may not have happened
    output: str = ""  # what a reading action returned
    tables: list[str] = []  # the keys of those that it made
    downloads: list[str] = []  # the paths of those that ended during it
    document: str = ""  # the key of the one that it showed
    pages: list[int] = []  # and which of its pages, best first

    @classmethod
    def failure(cls, error: str) -> "ActionResult":
        return cls(ok=False, error=error, summary=error)


class Risk(Record):
    """What a command would act on. Equal risks mean the same target and values, also in another browser."""

    reason: str | None = None  # why it cannot be undone; None when harmless
    url: str = ""
    target: str = ""
    form: dict[str, str] = {}


class Write(Record):
    """A request that may change something. It holds no secret and no token."""

    method: str  # SOCKET for a WebSocket message, and ACTION where no request shows it
    url: str
    fields: dict[str, str] = {}  # by their labels and shown values, changed ones first, without noise
    fate: Literal["held", "sent", "refused", "unknown"] = "held"
    status: int | None = None  # of the answer
    refused_by: Literal["site", "person", "guard", "network"] | None = None  # network: it did not arrive

    # For a person
    reason: str = ""  # why it is taken for a write
    page: str = ""  # the address that it comes from
    title: str = ""
    control: str = ""  # what set it off
    records: list[str] = []  # the rows or items that it is about, as the page shows them
    changed: list[str] = []  # those of the fields that the agent changed

    # For comparing
    id: str = ""
    kind: str = ""  # its method, origin, path without ids, and operation: what is allowed or marked
    content: dict[str, str] = {}  # all that it carries but tokens, the address's parts too; long values as digests
    unshown: list[str] = []  # the names in `content` whose values the agent did not enter and the page does not show
    spot: str = ""  # where the control stands on its page, whatever it is called
    position: str = ""  # the control's name before it was used
    setting: str = ""  # and its state or value
    action: str = ""  # equal for the writes of one action
    timing: Literal["at_once", "autosave", "late", "unprompted"] = "at_once"
    repeats: int = 0  # how often it had been sent before
    alike: int = 0  # further requests of its action that wait behind it, and differ in hidden values only
    confirmed: bool = False  # code found in it all that the policy said it would carry


Source = Literal["rules", "experience", "rehearsal", "preview", "belief", "imagination"]


class Prediction(Record):
    """What a candidate is expected to lead to."""

    source: Source
    summary: str
    effect: Literal["fails", "nothing", "changes", "navigates"] | None = None
    url: str | None = None
    title: str | None = None
    probability: float | None = None  # that what is sought is there
    note: str = ""  # the imagined memory note
    picture: str | None = None  # of a rehearsed page, relative to the run's folder


class Candidate(Record):
    """An option, and a node of the search tree."""

    intent: str
    commands: list[Command] = []  # empty until grounded
    confidence: float = 1.0
    risky: bool = False  # the model may raise a risk, never lower it
    sends: list[str] = []  # what its write is to carry: "Label: value", or "about: a record"
    engine: str | None = None
    purpose: str = ""  # the reasoner's own mark, which comes back on the step
    part: int = 0  # which of the goal's tasks it serves, likewise
    id: int = 0
    parent: int | None = None
    prediction: Prediction | None = None
    score: float | None = None  # the critic's
    value: float | None = None  # score and confidence, weighed together


class Place(Record):
    """Somewhere that the thing sought may be. On the web the id is a URL."""

    id: str
    label: str = ""
    probability: float
    cost: float = 1.0


class Evidence(Record):
    url: str
    quote: str


class Finding(Record):
    """A fact gathered on the way, with the words that it rests on."""

    text: str
    quote: str = ""  # none where only a screenshot showed it
    url: str = ""
    withdrawn: bool = False  # it takes back the earlier one with this text


Refuser = Literal["guard", "gate", "loop", "person"]


class Step(Record):
    """A command that was carried out or refused, and what came of it."""

    number: int  # actions counted so far
    intent: str
    command: Command
    result: ActionResult
    purpose: str = ""  # as on its candidate
    part: int = 0
    target: Element | None = None
    onto: Element | None = None  # where a drag ended
    url: str = ""
    url_after: str = ""
    title_after: str = ""
    state: str = ""  # fingerprints of the page before and after
    state_after: str = ""
    refused_by: Refuser | None = None
    risk: Risk | None = None  # when it could not be undone
    filled: bool = False  # it changed a control's value
    revealed: list[Element] = []  # the first few controls that it brought up
    shut: list[Element] = []  # the panels that it collapsed, by their buttons
    opened_dialog: bool = False
    dropped: int = 0  # later commands of its sequence that were not run
    stopped: str = ""  # why, and which
    prediction: Prediction | None = None
    matched: bool | None = None  # whether the prediction held; None when it cannot be told
    note: str = ""
    findings: list[Finding] = []
    writes: list[Write] = []
    listed: Literal["no", "name", "row"] | None = None  # what tells its target from other records' controls
    row: int | None = None  # within `for_each`: from 1, or 0 between rows. Only the journal holds such a step.

    @property
    def refused(self) -> bool:
        return self.refused_by is not None

    @property
    def risky(self) -> bool:
        return self.risk is not None


# What passes between the agent and a person


class Request(Record):
    """Why a run is paused."""

    kind: Literal["approval", "unknown_outcome", "question", "handover"]
    message: str
    command: Command
    risk: Risk = Risk()
    predicted: str = ""
    id: str = ""
    write: Write | None = None  # None where the request does not exist yet
    rows: int = 0  # for how many more rows a person's approval covers the same request


class Decision(Record):
    """`allow` also approves this kind of write for the rest of the run, and `harmless` for good.

    `retry` says that a write of unknown outcome did not arrive.
    """

    type: Literal["approve", "reject", "edit", "answer", "allow", "harmless", "retry"]
    message: str = ""  # the answer, or why it was rejected
    values: dict[str, str] = {}  # for an edit: form values to change first
    command: str = ""  # for an edit: the command to run instead
    request: str = ""  # the id of the request that it answers, if that is to be checked


class ModelCall(Record):
    """One request to a chat model, failed ones too."""

    role: str
    model: str = ""
    samples: int = 1
    input_tokens: int = 0
    output_tokens: int = 0
    characters: int = 0  # sent
    cost: float | None = None  # US dollars; None when the price is unknown
    seconds: float = 0.0


class RoleUsage(Record):
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    seconds: float = 0.0


class Usage(RoleUsage):
    roles: dict[str, RoleUsage] = {}


Status = Literal["success", "unverified", "failed", "paused"]
Outcome = Literal[
    "answered",
    "gave_up",
    "rejected",
    "stuck",
    "action_errors",
    "query_loop",
    "max_steps",
    "budget",
    "world_ended",
    "unusable_reply",
    "model_error",
    "session_lost",
    "setup_error",
    "paused",
    "dry_run",
]


class Result(Record):
    status: Status
    outcome: Outcome
    reason: str
    answer: str = ""
    url: str = ""
    evidence: list[Evidence] = []
    structured: JsonValue = None
    downloads: list[str] = []
    request: Request | None = None
    steps: int = 0
    page_loads: int = 0
    usage: Usage = Usage()
    run_id: str = ""
    run_dir: str = ""
    writes: list[Write] = []
    rows: list[dict[str, Any]] = []  # of the table that `finish` named


# The graph's state


class Move(Record):
    """The chosen candidate on its way through guard, actor and record. The first command is the current one."""

    turn: int  # the history's length when it became current: a checkpoint may lag behind the journal
    intent: str
    commands: list[Command]
    targets: list[Element | None]
    purpose: str = ""
    part: int = 0
    prediction: Prediction | None = None
    sends: list[str] = []
    raised: bool = False  # the model called it risky
    approved: Risk | None = None  # what the approval covers
    asks: int = 0
    risk: Risk | None = None
    refused_by: Refuser | None = None
    result: ActionResult | None = None
    onto: Element | None = None  # where a drag is to end
    aim: Risk = Risk()  # what the command acts on, as the guard found it
    began: bool = False  # the command is under way
    write: Write | None = None  # what is held: the command's own, or one that came before it began
    rebuilt: Write | None = None  # what an earlier rebuilding of the page gave in its place

    @property
    def command(self) -> Command:
        return self.commands[0]

    def refused(self, by: Refuser, reason: str) -> "Move":
        return self.model_copy(update={"refused_by": by, "result": ActionResult.failure(reason), "risk": None})

    def ended(self, result: ActionResult) -> "Move":
        """By what became of a write. A command that had not begun is not run."""
        if self.began:
            return self.model_copy(update={"result": result, "write": None})
        return self.model_copy(update={"write": None}).refused("guard", f"not run, since {result.summary}")


class Ending(Record):
    outcome: Outcome
    reason: str = ""
    answer: str = ""
    quotes: list[str] = []
    table: str = ""


class Scope(Record):
    """A run's context, less its secrets and its login."""

    start_url: str | None = None
    tool_url: str | None = None  # a calling model's choice, which no secret follows
    allowed_domains: list[str] | None = None
    namespace: str | None = None
    secrets: list[str] = []  # names only
    login: str = ""  # a digest, which tells one login from another


class Bookmark(Record):
    """Where a state stands in its run's journal."""

    version: int  # of the state's format. The first had no bookmark.
    events: int
    task: str  # a digest of the goal and data, by which an edit is noticed


class Input(TypedDict):
    messages: "_channels.Messages"
    data: NotRequired[dict[str, Any]]


class _Answer(TypedDict):
    messages: "_channels.Messages"
    result: Result


class Output(_Answer, total=False):
    structured_response: "_channels.Untracked"


class State(TypedDict, total=False):
    """All that a run has thought and done. Its browser, its login and its ledger are kept outside."""

    messages: "_channels.Messages"
    data: dict[str, Any]
    context: "Annotated[Scope, _channels.Checked]"
    run_id: str
    journal: "Annotated[Bookmark, _channels.Checked]"

    page: "Annotated[Page | None, _channels.Checked]"  # its address and title
    steps: "Annotated[list[Step], _channels.appended(list[Step])]"
    findings: "Annotated[list[Finding], _channels.appended(list[Finding])]"
    belief: "Annotated[str, _channels.replaced(str)]"
    checklist: "Annotated[list[str], _channels.replaced(list[str])]"
    usage: "Annotated[Usage, _channels.Checked]"

    # The search tree. A candidate's id is its index.
    candidates: "Annotated[list[Candidate], _channels.replaced(list[Candidate])]"
    choice: "Annotated[Candidate | None, _channels.Checked]"
    session: str  # the session that the refs in `choice` and `move` belong to
    move: "Annotated[Move | None, _channels.Checked]"
    request: "Annotated[Request | None, _channels.Checked]"
    decision: "Annotated[Decision | None, _channels.Checked]"

    ending: "Annotated[Ending | None, _channels.Checked]"
    result: "Annotated[Result | None, _channels.Checked]"
    structured_response: "_channels.Untracked"  # the user's class may not load; `result` keeps its JSON


class PlannerState(State, total=False):
    expanding: int | None  # the candidate whose follow-ups are being weighed; None for the real page
    expanded: list[int]
    earlier: list[Candidate]  # weighed in this round before the policy thought again
    contested: str | None  # why the candidates are simulated
