"""Naming models, sharing them between requests, and counting what they cost."""

import json
import threading

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import RunnableLambda

from sira.errors import BudgetSpent, SetupError
from sira.models.chat import ChatReasoner, chat_model
from sira.state import Candidate, Prediction
from support.model import FakeModel, Raw, click, error, intents
from support.situation import Accounts, situation

BUY = json.dumps({"options": [{"intent": "Buy", "commands": ["click(2)"]}]})


def proposed(model, now=None, **options):
    return str(ChatReasoner(model.chat(**options)).propose(now or situation()).candidates[0].commands[0])


def test_requests_run_together_up_to_the_cap_and_the_hosts_callbacks_see_them():
    class Counting(BaseCallbackHandler):
        def on_chat_model_start(self, *_, metadata, **__):
            seen.append(metadata["sira_role"])

    seen, three = [], threading.Barrier(3, timeout=60)
    now = situation("paper", {"concurrency": 3})
    options = [Candidate(intent=f"Try {n}", prediction=Prediction(source="imagination", summary="")) for n in range(9)]
    with FakeModel(lambda request: (request.role == "critic" and three.wait() and None) or None) as model:
        reasoner = ChatReasoner(model.chat())
        host = RunnableLambda(lambda _: (reasoner.encode(now), reasoner.judge(now, options)))
        host.invoke(None, {"callbacks": [Counting()]})
    assert model.most_at_once == 3
    assert seen == ["encoder"] + ["critic"] * 9


def test_a_second_models_bad_key_costs_one_request_too():
    options = [Candidate(intent=f"Try {n}", prediction=Prediction(source="imagination", summary="")) for n in range(5)]
    with FakeModel(critic=error(401)) as model, pytest.raises(SetupError):
        ChatReasoner({"default": model.chat(), "critic": model.chat("o3")}).judge(situation("paper"), options)
    assert [request.body["model"] for request in model.requests] == ["o3"]


def test_requests_that_wait_their_turn_are_not_sent_once_the_quota_is_spent():
    script = [Raw(intents({"Buy": 1}), choices=1), error(429, "Check your plan.", "insufficient_quota")]
    with FakeModel(policy=script) as model, pytest.raises(SetupError, match="quota"):
        ChatReasoner(model.chat()).propose(situation("paper", {"concurrency": 1}))
    assert len(model.requests) == 2


def test_a_spent_budget_sends_nothing_more():
    with FakeModel(policy="Sorry.") as model, pytest.raises(BudgetSpent):
        proposed(model, situation(meter=Accounts(max_requests=2)))
    assert len(model.requests) == 2


@pytest.mark.parametrize(("name", "cost"), [("gpt-6.1-terra", 0.0015), ("llama3:8b", None), ("gpt-oss-20b", None)])
def test_usage_is_counted_once_and_an_unknown_price_is_none(name, cost):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    now = situation(settings={"proposals": 3})
    with FakeModel(policy=Raw(BUY, usage=usage)) as model:
        ChatReasoner(model.chat(name)).propose(now)
    [call] = now.meter.calls
    assert (call.role, call.samples, call.input_tokens, call.output_tokens) == ("policy", 3, 1000, 100)
    assert (call.characters, call.cost) == (model.requests[0].characters, pytest.approx(cost))


def test_tokens_are_estimated_when_a_server_reports_none():
    now = situation()
    with FakeModel(policy=Raw(BUY, usage={})) as model:
        proposed(model, now)
    assert now.meter.calls[0].input_tokens > 100 > now.meter.calls[0].output_tokens > 0


def test_a_model_set_to_stream_streams():
    with FakeModel(policy=click("Buy")) as model:
        assert proposed(model, streaming=True) == "click(ref=2)"
    assert model.requests[0].body["stream"]


def test_any_langchain_model_serves():
    with FakeModel(policy=BUY) as model:
        for chat in (FakeListChatModel(responses=["Hm.", BUY]), model.chat().bind(seed=1)):
            assert ChatReasoner(chat).propose(situation()).candidates[0].intent == "Buy"
    assert model.requests[0].body["seed"] == 1


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("openai:gpt-6.1-terra", "gpt-6.1-terra"),
        ("qwen3", "qwen3"),
        ("llama3:8b", "llama3:8b"),
        ("deepseek:7b", "deepseek:7b"),
    ],
)
def test_a_local_server_needs_no_key(name, sent, monkeypatch):
    with FakeModel() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        ChatReasoner(name).propose(situation())
    assert model.requests[0].body["model"] == sent


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: chat_model("gpt-6.1-terra"), "set OPENAI_API_KEY"),
        (lambda: chat_model("openai:"), "incomplete"),
        (lambda: chat_model("qwen3", "localhost:11434"), "not a web address"),
        (lambda: chat_model("llama3:8b"), "give its server's base URL"),
        (lambda: chat_model("cohere:command"), "pip install langchain-cohere"),
        (lambda: ChatReasoner({"default": "qwen3", "critik": "o3"}), "Unknown model role 'critik'"),
        (lambda: ChatReasoner({"critic": "o3"}), '"default"'),
        (lambda: ChatReasoner(42), "not a model"),
    ],
)
def test_a_bad_model_is_refused_in_one_line(build, cause):
    with pytest.raises(SetupError, match=cause) as raised:
        build()
    assert "\n" not in str(raised.value)
