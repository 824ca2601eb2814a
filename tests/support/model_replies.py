"""Replies for the scripts of a FakeModel. Import them from support.model."""

import json
from dataclasses import dataclass, field


@dataclass
class Samples:
    """A reply for each sample asked for, in a cycle that goes on from one request to the next."""

    replies: list
    given: int = 0


@dataclass
class Raw:
    """Control over the response. With `body` set, that is all that is sent."""

    content: object = ""
    finish_reason: str = "stop"
    choices: int | None = None  # how many, whatever `n` says
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    usage: dict | None = None


def error(status, message="It went wrong.", code=None, retry_after=0, **more):
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Raw(body={"error": {"message": message, "code": code, **more}}, status=status, headers=headers)


@dataclass
class Command:
    """As the policy's reply it is the only option; as the actor's, the command. A target is a name or a number."""

    name: str
    args: tuple = ()
    target: object = None

    def written(self, request):
        target = (
            [] if self.target is None else [request.ref(self.target) if isinstance(self.target, str) else self.target]
        )
        return f"{self.name}({', '.join(json.dumps(value) for value in [*target, *self.args])})"

    def __str__(self):
        return " ".join(str(part) for part in (self.name, self.target, *self.args[:1]) if part is not None)

    def __call__(self, request):
        if request.role == "actor":
            return {"command": self.written(request)}
        return {"intent": str(self)} if request.prompt == "intention" else plan(option(self))(request)


def do(name, *args):
    """Any action whose arguments are literal: do("navigate", url), do("scroll", "down"), do("give_up", "No way")."""
    return Command(name, args)


def click(target):
    return Command("click", (), target)


def fill(target, text):
    return Command("type", (text,), target)


def select(target, choice):
    return Command("select", (choice,), target)


class _Finish(Command):
    def written(self, request):
        answer, *quotes = self.args
        return do("finish", answer, quotes or [request.quote]).written(request)


def finish(answer="Done.", *quotes):
    """With no quotes, it quotes the page that it is shown."""
    return _Finish("finish", (answer, *quotes))


def option(*commands, intent=None, confidence=1.0, risky=False):
    """One candidate. A command is a helper's, or text such as 'click(3)'."""

    def reply(request):
        written = [command if isinstance(command, str) else command.written(request) for command in commands]
        named = intent or ", ".join(map(str, commands))
        return {"intent": named, "commands": written, "confidence": confidence, "risky": risky}

    return reply


def plan(*options, belief="Working on it.", checklist=(), findings=()):
    """The merged policy's whole reply. Findings are (text, quote) pairs."""
    return lambda request: {
        "belief": belief,
        "checklist": list(checklist),
        "findings": [{"text": text, "quote": quote} for text, quote in findings],
        "options": [(option(each) if isinstance(each, Command) else each)(request) for each in options],
    }


def chain(*commands, **details):
    """One option of several commands."""
    return plan(option(*commands, **details))


def intents(votes):
    """The sampled policy's replies, such as intents({"Open Help": 12, "Open Prices": 8})."""
    return Samples([{"intent": intent} for intent, count in votes.items() for _ in range(count)])


def _lookup(table, text, default):
    return next((value for words, value in table.items() if words in text), default)


def predicts(changes=None, effect="changes"):
    """For the world model, joint or sampled: words of an option -> what it leads to."""

    def reply(request):
        def change(text):
            return _lookup(changes or {}, text, "The page may change.")

        if request.prompt == "world_model":
            return change(request.intent)
        return {
            "predictions": [
                {"option": n, "change": change(text), "effect": effect} for n, text in request.options.items()
            ]
        }

    return reply


def scores(values=None, default=0.5):
    """For the critic, joint or sampled: words of an option or of its prediction -> its score."""

    def reply(request):
        if request.prompt == "critic":
            value = _lookup(values or {}, f"{request.intent}\n{request.section('Current state')}", default)
            return {"success": value > 0.75, "on_track": value > 0.25}
        return {
            "scores": [
                {"option": n, "score": _lookup(values or {}, text, default)} for n, text in request.options.items()
            ]
        }

    return reply


def instruct(engine, instruction, *evidence, thoughts="- I see the page."):
    quotes = "\nEvidence: " + "\n".join(evidence) if evidence else ""
    return f"Thoughts:\n{thoughts}\nNext engine: {engine}\nInstruction: {instruction}{quotes}"
