"""An OpenAI-compatible server on loopback that replies from a script, and records what it is sent.

    with FakeModel(policy=[click("Add to basket"), finish("Added", "1 item")]) as model:
        create_sira(model.chat(), browser).invoke(...)
    assert len(model.asked("policy")) == 2

Each role's script is a reply, a function from a Request to one, or a list of those, which is used up one request
at a time and whose last entry repeats. A reply is text, a dict (sent as JSON), Samples, Raw, or what a helper below
returns. `before` sees every request first, and overrides the script when it returns a reply.

Roles: policy, world_model, critic, verifier, encoder, cluster, memory, actor, instructor, extractor, formatter.
A prompt that is none of sira's counts as policy.
"""

import json
import re
import threading
import time
from dataclasses import dataclass, field

from sira.models.chat.briefing import PROMPTS
from support.site import Reply, Site

_PROMPT_STARTS = {path.read_text(encoding="utf-8")[:40]: path.stem for path in PROMPTS.glob("*.md")}
_ROLE_OF_PROMPT = {"intention": "policy", "joint_world_model": "world_model", "joint_critic": "critic"}
_ROLES = {
    *("policy", "world_model", "critic", "verifier", "encoder", "cluster"),
    *("memory", "actor", "instructor", "extractor", "formatter"),
}
_CONTROL = re.compile(r'\[(\d+) (\w+(?: "(.*?)")?.*?)\]')


class Request:
    def __init__(self, hit):
        self.body, self.headers = json.loads(hit.body), hit.headers
        contents = [message.get("content") or "" for message in self.body["messages"]]
        parts = [part for each in contents for part in ([{"text": each}] if isinstance(each, str) else each)]
        self.text = "\n".join(part["text"] for part in parts if "text" in part)
        self.images = [part["image_url"]["url"] for part in parts if "image_url" in part]
        self.samples = self.body.get("n") or 1
        schema = json.dumps(self.body["response_format"]) if "response_format" in self.body else ""
        self.characters = sum(len(part.get("text", "")) for part in parts) + len(schema)
        custom = "instructor" if "Next engine:" in self.text else "other"
        self.prompt = next((name for start, name in _PROMPT_STARTS.items() if self.text.startswith(start)), custom)
        role = _ROLE_OF_PROMPT.get(self.prompt, self.prompt)
        self.role = role if role in _ROLES else "policy"

    def section(self, title):
        """The text of an untrusted block, such as "Page now", "Steps so far", "Findings" or "Intended step"."""
        match = re.search(rf"{re.escape(title)}[^\n]*:\n<untrusted>\n(.*?)\n</untrusted>", self.text, re.DOTALL)
        return match[1] if match else ""

    @property
    def page(self):
        return self.section("Page now") or self.section("The page as text") or self.section("Page")

    @property
    def intent(self):
        """The step that the actor, the memory or the sampled world model or critic is asked about."""
        imagined = re.findall(r"^Imagined step\..* Intent: (.*)$", self.text, re.MULTILINE)
        return self.section("Intended step") or (imagined[-1] if imagined else "")

    @property
    def options(self):
        """What the joint world model or critic is shown: number -> its intent, commands and prediction."""
        pieces = re.split(r"^Option (\d+): ", self.section("Options"), flags=re.MULTILINE)
        return {int(number): text.strip() for number, text in zip(pieces[1::2], pieces[2::2], strict=True)}

    def ref(self, name):
        """The number of the control with that name, or failing that of the first whose description holds it."""
        controls = _CONTROL.findall(self.page)
        refs = [ref for ref, _, its_name in controls if its_name == name]
        refs += [ref for ref, description, _ in controls if name in description]
        if not refs:
            raise LookupError(f"no control {name!r} in the {self.role}'s page:\n{self.page}")
        return int(refs[0])

    @property
    def quote(self):
        """Some words that are really on the page."""
        lines = [line.strip("#-*>| \t") for line in self.page.split("\n")]
        header = re.compile(r"(URL|Title|Page|Tabs?|Scroll|View|Alert|Status|Open dialog)\b.*:|[\[(]|.*\[\d+ ")
        prose = [line for line in lines if re.search(r"\w", line) and not header.match(line)]
        return next(filter(None, [*prose, *(name for *_, name in _CONTROL.findall(self.page))]), "")[:80]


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


def _act_on_intent(request):
    """Understands the intents that the helpers write: "click Save", "type Name Ada", "finish Done."."""
    verb, _, rest = request.intent.partition(" ")
    if verb.lower() == "click":
        return click(rest)
    if verb.lower() in ("type", "select"):
        words = rest.split(" ")
        names = [" ".join(words[:count]) for count in range(len(words) - 1, 0, -1)]
        name = next((name for name in names if f'"{name}"' in request.page), words[0])
        return Command(verb.lower(), (rest[len(name) + 1 :],), name)
    if verb.lower() in ("navigate", "scroll", "press", "read", "give_up", "back"):
        return do(verb.lower(), *filter(None, [rest]))
    return finish(rest if verb.lower() == "finish" else "Done.")


_DEFAULTS = {
    "policy": lambda request: "Thought: Done.\nAction: look" if request.prompt == "other" else finish(),
    "world_model": predicts(),
    "critic": scores(),
    "verifier": {"reason": "The page shows it.", "met": True},
    "encoder": lambda request: f"The page shows: {request.page}",
    "cluster": {"groups": [{"members": [1]}]},
    "memory": "Nothing to note.",
    "actor": _act_on_intent,
    "instructor": lambda request: instruct("COMPLETE", "Done.", request.quote),
    "extractor": {"found": False},
    "formatter": {},
}


class FakeModel:
    def __init__(self, before=None, **scripts):
        assert scripts.keys() <= _ROLES, f"unknown roles {scripts.keys() - _ROLES}"
        self.before = before
        self.scripts = _DEFAULTS | scripts
        self.requests = []
        self.most_at_once = 0
        self._under_way = 0
        self._used = dict.fromkeys(_ROLES, 0)
        self._faults = []
        self._lock = threading.RLock()
        self._site = Site({"/v1/chat/completions": self._serve})
        self.url = self._site.url("/v1")

    def chat(self, model="gpt-4o", **options):
        from langchain_openai import ChatOpenAI

        return ChatOpenAI(model=model, base_url=self.url, **{"api_key": "test-key", **options})

    def asked(self, role):
        return [request for request in self.requests if request.role == role]

    @property
    def roles(self):
        return [request.role for request in self.requests]

    def __enter__(self):
        self._site.__enter__()
        return self

    def __exit__(self, *raised):
        self._site.__exit__(*raised)
        if self._faults:  # a broken script must not pass for a failing provider
            raise self._faults[0]

    def _serve(self, hit):
        request = Request(hit)
        with self._lock:
            self.requests.append(request)
            self._under_way += 1
            self.most_at_once = max(self.most_at_once, self._under_way)
        try:
            override = self.before(request) if self.before else None
            return self._respond(request, self._next(request.role) if override is None else override)
        except Exception as fault:
            self._faults.append(fault)
            return self._respond(request, error(402, f"The test's script failed: {fault!r}"))
        finally:
            with self._lock:
                self._under_way -= 1

    def _next(self, role):
        script = self.scripts[role]
        with self._lock:
            self._used[role] += 1
            return script[min(self._used[role], len(script)) - 1] if isinstance(script, list) else script

    def _text(self, request, reply):
        while callable(reply) or isinstance(reply, Samples):
            if isinstance(reply, Samples):
                with self._lock:
                    reply.given += 1
                    reply = reply.replies[(reply.given - 1) % len(reply.replies)]
            else:
                reply = reply(request)
        return json.dumps(reply) if isinstance(reply, dict) else reply

    def _respond(self, request, reply):
        while callable(reply):
            reply = reply(request)
        raw = reply if isinstance(reply, Raw) else Raw(reply)
        if raw.body is not None:
            body = raw.body if isinstance(raw.body, str) else json.dumps(raw.body)
            return Reply(body, raw.status, {"Content-Type": "application/json", **raw.headers})
        texts = [
            self._text(request, raw.content) for _ in range(request.samples if raw.choices is None else raw.choices)
        ]
        streamed = request.body.get("stream")
        sent, received = request.characters // 4, sum(len(text or "") for text in texts) // 4
        usage = {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}
        key = "delta" if streamed else "message"
        body = {
            "id": f"fake-{len(self.requests)}",
            "object": "chat.completion.chunk" if streamed else "chat.completion",
            "created": int(time.time()),
            "model": request.body["model"],
            "choices": [
                {"index": index, key: {"role": "assistant", "content": text}, "finish_reason": raw.finish_reason}
                for index, text in enumerate(texts)
            ],
            "usage": usage if raw.usage is None else raw.usage or None,
        }
        if streamed:
            return Reply(f"data: {json.dumps(body)}\n\ndata: [DONE]\n\n", headers={"Content-Type": "text/event-stream"})
        return Reply(json.dumps(body), headers={"Content-Type": "application/json"})
