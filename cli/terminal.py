"""Asking the person at the terminal."""

import sys

from ..errors import SetupError
from ..runner.run import Person
from ..state import Decision, Move, Request
from .live import say, show_request

_APPROVAL = (
    "[y]es, [n]o, [e]dit, [a]llow its kind in this run, mark its kind [h]armless for good, or [l]ater?",
    {"yes": "approve", "no": "reject", "edit": "edit", "allow": "allow", "harmless": "harmless"},
)
_DOUBT = (
    "Go on? [y]es, [r]etry since it did not arrive, [n]o or [l]ater?",
    {"yes": "approve", "retry": "retry", "no": "reject"},
)


def is_attended() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


class Terminal(Person):
    def __init__(self, *, step_by_step: bool = False) -> None:
        self._attended = is_attended()
        self._step_by_step = step_by_step
        if step_by_step and not self._attended:
            raise SetupError("--step needs a terminal.")

    def before_action(self, move: Move) -> None:
        if self._step_by_step and _read(f"Next: {move.command}. Enter goes on, Ctrl-C stops.") is None:
            raise KeyboardInterrupt

    def decide(self, request: Request) -> Decision | None:
        if not self._attended:
            return None
        show_request(request)
        if request.kind == "question":
            answer = _read("Your answer (nothing pauses the run):")
            return Decision(type="answer", message=answer) if answer else None
        if request.kind == "handover":
            reply = _read("Deal with it in the browser and press Enter, or type the code:")
            return None if reply is None else Decision(type="answer", message=reply)
        prompt, types = _APPROVAL if request.kind == "approval" else _DOUBT
        while (choice := _read(prompt)) is not None:
            match next((word for word in (*types, "later") if choice.lower() in (word, word[0])), None):
                case "later":
                    break
                case "edit":
                    if edit := _read("FIELD=VALUE, or another command:"):
                        return edit_of([edit])
                case str(word):
                    return Decision.model_validate({"type": types[word]})
                case None:
                    pass
        return None


def edit_of(edits: list[str]) -> Decision:
    """Each edit is FIELD=VALUE, or else a command."""
    commands = [edit for edit in edits if "=" not in edit or edit.partition("(")[0].isidentifier()]
    values = {name.strip(): value for name, _, value in (edit.partition("=") for edit in edits if edit not in commands)}
    if len(commands) + bool(values) > 1:
        raise SetupError("An edit is either FIELD=VALUE pairs or one command.")
    return Decision(type="edit", values=values, command="".join(commands))


def _read(prompt: str) -> str | None:
    say(prompt, "bold")
    try:
        return input().strip()
    except EOFError:
        return None
