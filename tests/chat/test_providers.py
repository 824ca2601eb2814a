"""Each test sets up a server with one of the quirks that real providers have."""

import json
import threading
from email.utils import formatdate

import pytest

from sira.errors import BudgetSpent, ModelError, SetupError, UnusableReply
from sira.models.chat import ChatReasoner
from sira.models.default import DEFAULT_CHAT_MODEL
from support.model import FakeModel, Raw, Samples, error, intents
from support.situation import page, situation

BUY = json.dumps({"options": [{"intent": "Buy", "commands": ["click(2)"]}]})
HELP = json.dumps({"options": [{"intent": "Help", "commands": ["click(3)"]}]})
OVERFLOWS = {
    "openai": error(400, "This model's maximum context length is 4097 tokens.", "context_length_exceeded"),
    "vllm": Raw(body={"object": "error", "message": "This model's maximum context length is 2048 tokens."}, status=400),
    "llama.cpp": error(400, "the request exceeds the available context size", 400, type="exceed_context_size_error"),
    "anthropic": error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
    "gemini": Raw(body=[{"error": {"code": 400, "message": "The input token count exceeds the maximum"}}], status=400),
    "proxy": Raw(body="<h1>Too large</h1>", status=413),
}


def proposed(server, now=None, **options):
    return str(ChatReasoner(server.chat(**options)).propose(now or situation()).candidates[0].commands[0])


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>Perhaps {HELP}</think>\n```json\n{BUY}\n```",
        f"Perhaps {HELP}</think>{BUY}",
        f"Here it is:\n```\n{BUY}\n```\nI did not choose {HELP}",
        f"<think>{{ an open brace</think> {BUY} Good luck!",
        BUY.replace("]}]}", "],}],}"),
    ],
)
def test_wrapped_json_is_read_and_never_its_decoy(reply):
    with FakeModel(policy=reply) as model:
        assert proposed(model) == "click(ref=2)"
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "empty"),
        (Raw(None), "empty"),
        (Raw(choices=0), "empty"),
        (Raw(BUY[:30], finish_reason="length"), "cut off"),
        (Raw(f"<think>{HELP}", finish_reason="length"), "cut off"),
        ({"options": [{"commands": ["os.system('ls')"]}]}, "not one command"),
        ({"belief": "Hm."}, "options: Field required"),
    ],
)
@pytest.mark.parametrize("proposals", [1, 20])
def test_an_unusable_reply_gets_a_bounded_repair_and_then_a_name(reply, cause, proposals):
    now = situation(settings={"proposals": proposals})
    with FakeModel(policy=reply) as model, pytest.raises(UnusableReply, match=cause):
        proposed(model, now)
    assert 1 < len(model.requests) == len(now.meter.calls) <= 8


def test_a_repair_says_what_was_wrong():
    with FakeModel(policy=[{"options": [{"commands": ["tap(2)"]}]}, BUY]) as model:
        assert proposed(model) == "click(ref=2)"
    assert "there is no action 'tap'" in model.requests[1].body["messages"][-1]["content"]


def test_failures_and_repairs_share_one_limit():
    with FakeModel(policy=[error(429)] * 6 + ["Sorry."]) as model, pytest.raises(UnusableReply):
        proposed(model)
    assert len(model.requests) == 8


@pytest.mark.parametrize("server", ["honours", "ignores", "rejects", "rejects without a reason"])
def test_samples_arrive_whatever_the_server_makes_of_n(server):
    votes = intents({"Buy": 15, "Help": 5})
    reason = "Bad request" if "without" in server else "'n' must be 1"

    def policy(request):
        if request.samples > 1 and server.startswith("rejects"):
            return error(400, reason)
        return Raw(votes, choices=1 if server == "ignores" else None)

    now = situation("paper")
    with FakeModel(policy=policy) as model:
        reasoner = ChatReasoner(model.chat())
        candidates = reasoner.propose(now).candidates
        first = len(model.asked("policy"))
        reasoner.propose(now)
    assert [(each.intent, each.confidence) for each in candidates] == [("Buy", 0.75), ("Help", 0.25)]
    assert sum(call.samples for call in now.meter.calls if call.role == "policy") == 40
    assert (first, len(model.asked("policy")) - first) == {"honours": (1, 1), "ignores": (20, 20)}.get(server, (21, 20))


def test_unusable_samples_are_asked_for_once_more_and_then_done_without():
    with FakeModel(policy=Samples([{"intent": "Buy"}, "Sorry."])) as model:
        assert ChatReasoner(model.chat()).propose(situation("paper")).candidates[0].intent == "Buy"
    assert [request.samples for request in model.requests] == [20, 10]


@pytest.mark.parametrize("name", ["temperature", "top_p", "response_format"])
def test_a_rejected_parameter_is_dropped_for_good_with_one_notice(name):
    def before(request):
        return (
            error(400, "Unsupported parameter.", "unsupported_parameter", param=name) if name in request.body else None
        )

    now = situation("reactive")
    with FakeModel(before) as model:
        chat = model.chat("my-deployment", temperature=0.3, top_p=0.9)
        reasoner = ChatReasoner(chat)
        reasoner.propose(now)
        reasoner.propose(now)
    assert [name in request.body for request in model.requests] == [True, False, False]
    assert len(now.meter.notices) == 1
    assert (chat.temperature, chat.root_client.max_retries) == (0.3, 2)


def test_a_server_with_no_system_role_gets_the_same_words_from_the_user():
    def before(request):
        return error(400, "System role not supported") if request.body["messages"][0]["role"] == "system" else None

    with FakeModel(before, policy=BUY) as model:
        assert proposed(model) == "click(ref=2)"
    assert model.requests[1].text.split() == model.requests[0].text.split()


def caps(request):
    return {name: value for name, value in request.body.items() if name.startswith("max_")}


@pytest.mark.parametrize(("settings", "options"), [({"output_cap": 99}, {}), ({}, {"max_tokens": 99})])
def test_the_output_cap_holds_under_either_name(settings, options):
    def before(request):
        message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        return error(400, message) if "max_tokens" in request.body else None

    with FakeModel(before) as model:
        proposed(model, situation(settings=settings), model="local", **options)
    assert [caps(request) for request in model.requests] == [{"max_tokens": 99}, {"max_completion_tokens": 99}]


def test_a_cap_that_is_ignored_changes_its_name():
    now = situation(settings={"output_cap": 5})
    with FakeModel() as model:
        reasoner = ChatReasoner(model.chat("local"))
        reasoner.propose(now)
        reasoner.propose(now)
    assert [caps(request) for request in model.requests] == [{"max_tokens": 5}, {"max_completion_tokens": 5}]


def test_the_caps_name_and_extra_fields_can_be_set():
    settings = {"output_cap": 99, "output_cap_field": "max_completion_tokens", "extra_body": {"top_k": 3}}
    with FakeModel() as model:
        proposed(model, situation(settings=settings), extra_body={"min_p": 0.1})
    assert caps(model.requests[0]) == {"max_completion_tokens": 99}
    assert (model.requests[0].body["top_k"], model.requests[0].body["min_p"]) == (3, 0.1)


@pytest.mark.parametrize(
    ("busy", "seconds"),
    [
        (error(429, retry_after=7), 7),
        (Raw(body={"error": {"message": "Slow down"}}, status=429, headers={"retry-after-ms": "1500"}), 1.5),
        (error(503, retry_after=formatdate(0, usegmt=True)), 0),
        (error(429, "You exceeded your current quota", retry_after=None, details=[{"retryDelay": "12s"}]), 12),
    ],
)
def test_the_server_says_how_long_to_wait(busy, seconds, waits):
    now = situation()
    with FakeModel(policy=[busy, busy, BUY]) as model:
        assert proposed(model, now) == "click(ref=2)"
    assert waits == [seconds, seconds]
    assert len(now.meter.calls) == len(model.requests) == 3


@pytest.mark.parametrize("server", ["busy", "silent"])
def test_waiting_ends_with_the_runs_time(server):
    def policy(request):
        now.meter.seconds = 0
        return error(429, retry_after=100) if server == "busy" else released.wait() and BUY

    now, released = situation(settings={"timeout": 1000}), threading.Event()
    with FakeModel(policy=policy) as model:
        with pytest.raises(BudgetSpent):
            proposed(model, now)
        released.set()
    assert len(model.requests) == len(now.meter.calls) == 1


@pytest.mark.parametrize(
    "fault",
    [
        Raw(body={"error": {"message": "Upstream failed", "code": 502}}),
        Raw(body={"error": "Model is loading"}),
        Raw(body={"id": "no choices"}),
        Raw(body="<html>Gateway</html>"),
        error(500, retry_after=None),
    ],
)
def test_a_passing_fault_is_retried_and_a_lasting_one_is_named(fault, waits):
    with FakeModel(policy=[fault, BUY, fault]) as model:
        assert proposed(model) == "click(ref=2)"
        with pytest.raises(ModelError, match=f"{DEFAULT_CHAT_MODEL} keeps failing"):
            proposed(model)
    assert len(model.requests) == 2 + 5
    assert waits[1:] == sorted(waits[1:])


def test_a_silent_server_times_out(waits):
    released = threading.Event()
    now = situation(settings={"timeout": 0.1})
    with FakeModel(policy=lambda _: released.wait() and BUY) as model:
        with pytest.raises(ModelError, match=r"did not answer within 0\.1 s"):
            proposed(model, now)
        released.set()
    assert len(now.meter.calls) == 3


def test_a_server_that_is_down_is_named(waits):
    with FakeModel() as model:
        pass
    with pytest.raises(ModelError, match=f"cannot be reached at {model.url}"):
        proposed(model)


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (error(401, "Incorrect API key provided: test-key", "invalid_api_key"), "refused the API key"),
        (error(400, "API key not valid. Please pass a valid API key."), "refused the API key"),
        (error(404, "The model `x` does not exist", "model_not_found"), f"no model '{DEFAULT_CHAT_MODEL}'"),
        (error(400, "x is not a valid model ID"), f"no model '{DEFAULT_CHAT_MODEL}'"),
        (error(429, "You exceeded your current quota, test-key", "insufficient_quota"), "quota .* is spent"),
        (Raw(body={"error": {"message": "Insufficient credits", "code": 402}}), "quota .* is spent"),
    ],
)
def test_a_bad_key_model_or_quota_stops_after_one_request(refusal, cause):
    with FakeModel(policy=refusal) as model, pytest.raises(SetupError, match=cause) as raised:
        proposed(model)
    assert len(model.requests) == 1
    assert "test-key" not in str(raised.value)
    assert raised.value.__context__ is None


@pytest.mark.parametrize("server", OVERFLOWS)
def test_an_overflow_shrinks_the_page_and_keeps_its_ends_and_what_is_sought(server):
    rows = "\n".join(f"| Part {number} | {'walrus' if number == 400 else 'bolt'} |" for number in range(1, 901))
    now = situation(goal="Find the walrus", observation=page(rows))
    with FakeModel(lambda request: OVERFLOWS[server] if request.characters > 5000 else None) as model:
        reasoner = ChatReasoner(model.chat())
        reasoner.propose(now)
        tried = len(model.requests)
        reasoner.propose(now)
    assert len(model.requests) == tried + 1
    assert all(row in model.requests[-1].page for row in ("Part 1 ", "Part 400 ", "Part 900 ", "lines left out"))
    assert len(now.meter.notices) == 1


def test_a_context_too_small_for_any_prompt_is_named():
    with FakeModel(policy=OVERFLOWS["openai"]) as model, pytest.raises(ModelError, match="too small a context"):
        proposed(model)
    assert len(model.requests) <= 8
