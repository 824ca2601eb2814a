"""An OpenAI-compatible server on loopback that replies from a script, and records what it is sent.

    with FakeModel(policy=[click("Add to basket"), finish("Added", "1 item")]) as model:
        create_sira(model.chat(), browser).invoke(...)
    assert len(model.asked("policy")) == 2

Each role's script is a reply, a function from a Request to one, or a list of those, which is used up one request
at a time and whose last entry repeats. A reply is text, a dict (sent as JSON), Samples, Raw, or what a helper of
model_replies.py returns. `before` sees every request first, and overrides the script when it returns a reply.

Roles: policy, world_model, critic, verifier, encoder, cluster, memory, actor, instructor, extractor, formatter.
A prompt that is none of sira's counts as policy.
"""

import json
import re
import threading
import time

from sira.models.chat.briefing import PROMPTS
from sira.models.default import DEFAULT_CHAT_MODEL
from support.model_replies import (
    Command,
    Raw,
    Samples,
    chain,
    click,
    do,
    error,
    fill,
    finish,
    instruct,
    intents,
    option,
    plan,
    predicts,
    scores,
    select,
)
from support.site import Reply, Site

__all__ = [
    "Command",
    "FakeModel",
    "Raw",
    "Request",
    "Samples",
    "chain",
    "click",
    "do",
    "error",
    "fill",
    "finish",
    "instruct",
    "intents",
    "option",
    "plan",
    "predicts",
    "scores",
    "select",
]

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
        for message in self.body["messages"]:  # a cache mark turns a message's text into a list of one part
            match message.get("content"):
                case [{"text": text, "prompt_cache_breakpoint": _}]:
                    message["content"] = text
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
        lines = [line for line in lines if "read(query)" not in line]
        prose = [line for line in lines if re.search(r"\w", line) and not header.match(line)]
        return next(filter(None, [*prose, *(name for *_, name in _CONTROL.findall(self.page))]), "")[:80]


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

    def chat(self, model=DEFAULT_CHAT_MODEL, **options):
        from langchain_openai import ChatOpenAI

        usual = {"api_key": "test-key", "use_responses_api": False}  # which LangChain would pick, given tools
        return ChatOpenAI(model=model, base_url=self.url, **usual | options)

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
