"""How an instruction is carried out, and the functions that a user may put in an engine's place."""

from collections.abc import Callable, Mapping, Sequence

from ...actions import EXTRACT, FINISH, GIVE_UP, LOOK, SCAN, Action, parse_command
from ...errors import SetupError, SiraError
from ...state import Candidate, Command, Observation, Step
from ..reasoner import Proposal, Situation
from .briefing import Briefing
from .client import Client
from .excerpts import clip
from .exchange import Fit
from .instruct import Case, CurrentState, Instruction, Instructor, Past, control_command

# Given the instruction and the page. Navigation and controls return commands; extraction and complete, an answer.
EngineFunction = Callable[[str, Observation], str | Sequence[str] | None]

_REPLACEABLE = ("navigation", "controls", "extraction", "complete")
_MAXIMIZE = Action("maximize")
_ENGINE_OF_ACTION = {"extract": "extraction", "finish": "complete", "give_up": "give_up"} | dict.fromkeys(
    ("scroll", "wait", "back", "scan", "maximize", "switch_tab"), "controls"
)


class Engines:
    """The user's replacements."""

    def __init__(self, functions: Mapping[str, EngineFunction] | None = None) -> None:
        self._functions = dict(functions or {})
        for name, function in self._functions.items():
            if name not in _REPLACEABLE:
                raise SetupError(f"Unknown engine {name!r}: choose from {', '.join(_REPLACEABLE)}.")
            if not callable(function):
                raise SetupError(f"The {name} engine must be a function of an instruction and an observation.")

    def __contains__(self, name: str) -> bool:
        return name in self._functions

    def answer(self, name: str, instruction: str, situation: Situation) -> str | None:
        return "\n".join(self._run(name, instruction, situation)) or None

    def commands(self, name: str, instruction: str, situation: Situation) -> list[Command]:
        """None at all when the engine was not replaced, or leaves this instruction to the built-in one."""
        written = self._run(name, instruction, situation)
        try:
            return [_command(text, situation) for text in written]
        except ValueError as error:
            raise SetupError(f"Your {name} engine returned a bad command: {error}.") from None

    def _run(self, name: str, instruction: str, situation: Situation) -> list[str]:
        if name not in self._functions:
            return []
        try:
            result = self._functions[name](instruction, situation.observation)
            return [result] if isinstance(result, str) else [str(item) for item in result or []]
        except SiraError:
            raise
        except Exception as error:
            raise SetupError(f"Your {name} engine failed: {type(error).__name__}: {clip(str(error), 300)}") from error


def propose(client: Client, situation: Situation, instructor: Instructor, engines: Engines) -> Proposal:
    def accept(reply: Instruction) -> Candidate:
        commands = _commands(reply, situation, engines)
        return Candidate(intent=reply.instruction or "Complete", commands=commands, engine=reply.engine)

    reply, candidate = instructor.ask(client, _case(situation), situation, accept)
    return Proposal(candidates=[candidate], belief=reply.thoughts or None)


def _case(situation: Situation) -> Case:
    history, brief = situation.history, Briefing(situation, Fit())
    outputs = [step.result.output for step in history if step.result.output and step.command.name != SCAN.name]
    # The app's own tools are among these.
    navigation = [str(action) for action in situation.actions if action.name not in {*_ENGINE_OF_ACTION, LOOK.name}]
    return Case(
        objective=situation.goal,
        state=CurrentState(user_inputs=[dict(situation.data)] if situation.data else [], agent_outputs=[*outputs]),
        past=Past(
            previous_instructions=[_past(step) for step in history],
            last_engine=_ENGINE_OF_ACTION.get(history[-1].command.name, "navigation")
            if history
            else Past().last_engine,
        ),
        observation=situation.observation,
        images=() if situation.settings.vision == "off" else situation.images,
        knowledge=situation.knowledge,
        extras=[
            brief.conversation(),
            brief.warnings(),
            "\n".join(["The Navigation Engine can do these:", *navigation]),
        ],
    )


def _past(step: Step) -> str:
    return step.intent if step.result.ok else f"[FAILED] {clip(step.intent, 200)} ({step.result.error})"


def _commands(reply: Instruction, situation: Situation, engines: Engines) -> list[Command]:
    text = reply.instruction
    match reply.engine:
        case "navigation":
            return []
        case "controls":
            return engines.commands("controls", text, situation) or [_command(control_command(text), situation)]
        case "extraction":
            return [Command(name=EXTRACT.name, args={"question": text})]
        case "give_up":
            return [Command(name=GIVE_UP.name, args={"reason": text})]
        case "complete":
            quotes = reply.evidence or [finding.quote for finding in situation.findings if finding.quote] or [text]
            answer = engines.answer("complete", text, situation) or text
            return [Command(name=FINISH.name, args={"answer": answer, "quotes": [quote for quote in quotes if quote]})]


def _command(text: str, situation: Situation) -> Command:
    return parse_command(text, [SCAN, _MAXIMIZE, *situation.actions])
