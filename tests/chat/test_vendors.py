"""What goes over the wire to each provider through its real package, and what sira makes of the reply."""

import json
import socket

import pytest

from sira.errors import ModelError, SetupError, UnusableReply
from sira.models.chat import ChatReasoner, chat_model, client
from sira.models.choice import default_model
from sira.models.default import DEFAULT_CHAT_MODEL
from support.situation import page, situation, step
from support.vendors import BUY, Said, Vendor, as_json

MARKS = {
    **dict.fromkeys(("openai", "responses"), "prompt_cache_breakpoint"),
    "anthropic": "cache_control",
    "bedrock": "cachePoint",
}
TURN = Said("Action: click(2)")


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    def resolve(host, *arguments, **options):
        if host != "127.0.0.1":
            others.append(host)
            raise socket.gaierror(host)
        return real(host, *arguments, **options)

    real, others = socket.getaddrinfo, []
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    yield
    assert others == []


pytestmark = pytest.mark.usefixtures("waits")


def ask(chat, *mode, **fields):
    now = situation(*mode, **fields)
    assert ChatReasoner(chat).propose(now).candidates
    return now.meter


def at(body, path):
    for name in path.split("."):
        body = body[name]
    return json.loads(body) if isinstance(body, str) else body


def failure(status, message, /, **more):
    return as_json({"error": {"message": message, **more}}, status)


def aws_failure(status, kind, message):
    return as_json({"message": message}, status, **{"x-amzn-ErrorType": kind})


def test_the_default_model_is_current_and_able():
    from langchain_openai import ChatOpenAI

    profile = ChatOpenAI(model=DEFAULT_CHAT_MODEL, api_key="k", base_url="http://127.0.0.1:1").profile
    assert profile["structured_output"] and profile["image_inputs"] and "none" in profile["reasoning_effort_levels"]
    assert profile.get("status") != "deprecated"


# Dollars for a million tokens: 1,000 fresh, 2,000 read from the cache, 400 written to it, and 100 put out.
@pytest.mark.parametrize(
    ("api", "schema", "cost"),
    [
        ("openai", "response_format.json_schema.schema", 1000 * 1 + 2000 * 0.05 + 400 * 1.25 + 100 * 5),
        ("responses", "text.format.schema", 1000 * 1 + 2000 * 0.05 + 400 * 1.25 + 100 * 5),
        ("azure", "response_format.json_schema.schema", 1000 * 1 + 2000 * 0.05 + 400 * 1.25 + 100 * 5),
        ("anthropic", "output_config.format.schema", 1000 * 2 + 2000 * 0.1 + 400 * 2.5 + 100 * 10),
        ("google", "generationConfig.responseJsonSchema", 1400 * 1.5 + 2000 * 0.15 + 100 * 9),
        (
            "bedrock",
            "outputConfig.textFormat.structure.jsonSchema.schema",
            1000 * 3.3 + 2000 * 0.33 + 400 * 4.125 + 100 * 16.5,
        ),
        ("openrouter", "response_format.json_schema.schema", 1400 * 2.5 + 2000 * 0.25 + 100 * 15),
        ("ollama", "format", None),
    ],
)
def test_every_provider_gets_the_schema_and_costs_what_its_price_list_says(api, schema, cost):
    with Vendor(api, Said(read=2000, written=400)) as vendor:
        [call] = ask(vendor.chat()).calls
    [body] = vendor.asked
    assert "options" in at(body, schema)["required"]
    assert (call.input_tokens, call.output_tokens) == (3400, 100)
    assert call.cost == pytest.approx(cost and cost / 1e6)


# Dollars for a million tokens, for 1,000 in and 100 out. The default model's standard rates are 1 and 5.
@pytest.mark.parametrize(
    ("api", "model", "served", "cost"),
    [
        ("openai", None, {"service_tier": "default"}, 1000 * 1 + 100 * 5),
        ("openai", None, {"service_tier": "flex"}, 1000 * 0.5 + 100 * 2.5),
        ("openai", None, {"service_tier": "priority"}, 1000 * 2 + 100 * 10),
        ("responses", None, {"service_tier": "flex"}, 1000 * 0.5 + 100 * 2.5),
        ("responses", None, {"service_tier": "fast"}, 1000 * 2 + 100 * 10),
        ("openai", None, {"service_tier": "scale"}, None),
        ("openai", "gpt-6.2-sol", {"service_tier": "flex"}, None),
        ("anthropic", None, {"usage": {"service_tier": "standard", "inference_geo": "global"}}, 1000 * 2 + 100 * 10),
        ("anthropic", None, {"usage": {"inference_geo": "us"}}, None),
        ("anthropic", "claude-opus-4-8", {"usage": {"speed": "fast"}}, 1000 * 10 + 100 * 50),
        ("bedrock", None, {"serviceTier": {"type": "default"}}, 1000 * 3.3 + 100 * 16.5),
        ("bedrock", None, {"serviceTier": {"type": "flex"}}, None),
    ],
)
def test_a_service_tier_has_its_own_price_or_none(api, model, served, cost):
    with Vendor(api, Said(served=served), model=model) as vendor:
        [call] = ask(vendor.chat()).calls
    assert call.cost == pytest.approx(cost and cost / 1e6)


@pytest.mark.parametrize("api", ["openai", "azure"])
@pytest.mark.parametrize(("served", "cost"), [({}, 0.003), ({"service_tier": "default"}, 0.0015)])
def test_many_samples_cost_what_served_them_or_else_what_was_asked_for(api, served, cost):
    with Vendor(api, Said(served=served)) as vendor:
        [call] = ask(vendor.chat(service_tier="priority"), "paper").calls
    assert (vendor.asked[0]["service_tier"], call.samples, call.cost) == ("priority", 20, pytest.approx(cost))


def test_samples_that_take_many_requests_are_warned_of_once_and_before_they_are_paid_for(caplog):
    def serve(asked):
        warned.append(len(caplog.messages))
        return failure(400, "n must be 1") if "n" in asked else Said()

    client._warn_once.cache_clear()
    warned = []
    with Vendor("anthropic", serve) as known, Vendor("openai") as able, Vendor("openai", serve, model="own") as unknown:
        ask(able.chat(), "paper")
        ask(known.chat(), "reactive")
        ChatReasoner(known.chat()).encode(situation("paper"))
        ask(unknown.chat(), "paper")
    assert warned == [0, 1, 1, 1, *[2] * 19]
    assert [text.partition(".")[0] for text in caplog.messages] == [
        f"With {name}, a step's samples can take 120 paid requests in place of 6" for name in (known.model, "own")
    ]


@pytest.mark.parametrize(
    ("api", "model", "options", "temperature"),
    [
        ("openai", None, {}, None),
        ("openai", None, {"reasoning_effort": "none"}, 0),
        ("openai", "home-made", {}, 0),
        ("openai", "gpt-6.2-sol", {"temperature": 0.3}, None),
        ("anthropic", None, {}, None),
        ("anthropic", "claude-sonnet-4-6", {}, 0),
        ("anthropic", "claude-sonnet-4-6", {"thinking": {"type": "adaptive"}}, None),
        ("google", None, {}, None),
        ("google", "gemini-3.9-unheard-of", {}, None),
        ("google", None, {"temperature": 0.5}, 0.5),
        ("ollama", None, {}, 0),
    ],
)
def test_temperature_zero_goes_only_to_a_model_that_is_not_reasoning(api, model, options, temperature):
    with Vendor(api, model=model) as vendor:
        ask(vendor.chat(**options))
    [body] = vendor.asked
    assert (body.get("generationConfig") or body.get("options") or body).get("temperature") == temperature
    assert body.get("reasoning_effort") == options.get("reasoning_effort")


def test_what_a_profile_rules_out_is_never_sent():
    with Vendor("openai") as vendor:
        chat = vendor.chat(profile={"structured_output": False, "image_inputs": False})
        meter = ask(chat, "adaptive", {"vision": "always"}, images=[b"\x89PNG"])
    assert "response_format" not in vendor.asked[0] and "image_url" not in str(vendor.asked)
    assert "takes no images" in meter.notices[0]


@pytest.mark.parametrize("api", MARKS)
def test_only_what_the_next_step_repeats_is_marked_for_the_cache(api):
    with Vendor(api) as vendor:
        ask(vendor.chat())
        ask(vendor.chat(), goal="Another goal", observation=page("Another page"), history=[step(1)])
    first, second = (body.get("system") or (body.get("messages") or body["input"])[0] for body in vendor.asked)
    assert first == second and MARKS[api] in str(first) and str(vendor.asked[1]).count(MARKS[api]) == 1
    assert vendor.asked[0].get("prompt_cache_options") == (
        {"mode": "explicit"} if api in ("openai", "responses") else None
    )
    assert api != "bedrock" or first[1:] == [{"cachePoint": {"type": "default"}}]


def test_a_conversation_keeps_the_mark_that_the_last_turn_wrote():
    with Vendor("anthropic", TURN) as vendor:
        for turns in (3, 4):
            ask(vendor.chat(), "react", history=[step(number) for number in range(1, turns + 1)])
    earlier, later = (body["messages"] for body in vendor.asked)
    assert [index for index, each in enumerate(later) if "cache_control" in str(each)] == [0, 4, 6]
    assert earlier[4] == later[4]


def test_a_deployment_that_bills_cache_writes_gets_marks_and_one_that_rejects_them_does_without():
    def serve(asked):
        return failure(400, "Unknown: prompt_cache_options") if "prompt_cache_options" in asked else Said(written=900)

    with Vendor("azure", serve) as vendor:
        reasoner = ChatReasoner(vendor.chat())
        for _ in range(3):
            reasoner.propose(situation())
    assert ["prompt_cache" in str(body) for body in vendor.asked] == [False, True, False, False]


def test_sampling_turns_reasoning_off_and_takes_as_few_requests_as_the_provider_allows():
    def at_most_eight(asked):
        return failure(400, "Invalid 'n': expected a value <= 8, but got 20.") if asked["n"] > 8 else Said()

    with Vendor("openai", at_most_eight) as openai, Vendor("google") as google, Vendor("anthropic") as anthropic:
        *_, meter = [ask(vendor.chat(), "paper") for vendor in (openai, google, anthropic)]
    assert sorted(body["n"] for body in openai.asked) == [4, 8, 8, 20]
    assert {(body["reasoning_effort"], body["temperature"]) for body in openai.asked} == {("none", 1)}
    assert sorted(body["generationConfig"]["candidateCount"] for body in google.asked) == [4, 8, 8]
    assert len(anthropic.asked) == 20 and "one sample at a time" in meter.notices[0]
    assert all(body == anthropic.asked[0] and "cache_control" in str(body["messages"]) for body in anthropic.asked)


@pytest.mark.parametrize(
    ("model", "settings", "sent"),
    [(None, {}, ("none", 512)), ("gpt-6.2-sol", {}, (None, None)), ("gpt-6.2-sol", {"output_cap": 900}, (None, 900))],
)
def test_a_turns_cap_is_never_left_to_go_on_reasoning(model, settings, sent):
    with Vendor("openai", TURN, model=model) as vendor:
        ask(vendor.chat(), "react", settings)
    [body] = vendor.asked
    assert (body.get("reasoning_effort"), body.get("max_completion_tokens")) == sent and "max_tokens" not in body


def test_an_unknown_model_that_reasons_past_a_turns_cap_is_asked_without_it():
    with Vendor("ollama", Said("", "length"), TURN) as vendor:
        assert "cap is lifted" in ask(vendor.chat(), "react").notices[0]
    assert [body["options"].get("num_predict") for body in vendor.asked] == [512, None]


@pytest.mark.parametrize(("own", "sent"), [(None, 16_384), (4096, 4096)])
def test_ollama_gets_a_context_and_a_prompt_that_fits_it(own, sent):
    with Vendor("ollama") as vendor:
        [call] = ask(vendor.chat(num_ctx=own), observation=page("A line of the page\n" * 5000)).calls
    assert vendor.asked[0]["options"]["num_ctx"] == sent > call.characters / 3


@pytest.mark.parametrize(
    ("api", "end"),
    [
        ("responses", "max_output_tokens"),
        ("anthropic", "max_tokens"),
        ("google", "MAX_TOKENS"),
        ("ollama", "length"),
        ("bedrock", "max_tokens"),
    ],
)
def test_a_cut_off_reply_is_called_so(api, end):
    with Vendor(api, Said(BUY[:20], end), Said()) as vendor:
        ask(vendor.chat())
    assert "cut off at the output limit" in str(vendor.asked[1])


@pytest.mark.parametrize(
    ("api", "said", "reason"),
    [
        ("openai", Said(more={"message": {"role": "assistant", "content": None, "refusal": "Not that."}}), "Not that"),
        ("responses", Said(more={"type": "refusal", "refusal": "Not that."}), "Not that"),
        ("responses", Said("", "content_filter"), "content_filter"),
        ("anthropic", Said("", "refusal", {"stop_details": {"type": "refusal", "category": "cyber"}}), "cyber"),
        (
            "google",
            Said("", "SAFETY", {"safetyRatings": [{"category": "HARM_CATEGORY_HARASSMENT", "blocked": True}]}),
            "safety, HARM_CATEGORY_HARASSMENT",
        ),
        ("google", as_json({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}), ": PROHIBITED_CONTENT"),
        ("bedrock", Said("Sorry.", "guardrail_intervened"), "guardrail_intervened"),
        ("azure", Said("", "content_filter", {"content_filter_results": {"hate": {"filtered": True}}}), "hate"),
        ("azure", failure(400, "The prompt was filtered.", code="content_filter"), "prompt was filtered"),
        ("openai", failure(403, "This model requires moderation. Your input was flagged.", code=403), "was flagged"),
    ],
)
def test_a_refusal_costs_one_request_and_gives_its_reason(api, said, reason):
    now = situation()
    with Vendor(api, said) as vendor, pytest.raises(UnusableReply, match=f"refused the policy's request.*{reason}"):
        ChatReasoner(vendor.chat()).propose(now)
    [call] = now.meter.calls
    assert len(vendor.asked) == 1
    assert not isinstance(said, Said) or (call.input_tokens == 1000 and call.cost > 0)


@pytest.mark.parametrize(
    ("api", "reply", "cause"),
    [
        ("anthropic", failure(529, "Overloaded", type="overloaded_error"), "is overloaded"),
        ("google", failure(503, "The model is overloaded.", code=503, status="UNAVAILABLE"), "is overloaded"),
        ("google", failure(429, "Resource has been exhausted.", code=429), "is rate-limited"),
        ("bedrock", aws_failure(429, "ThrottlingException", "Too many tokens, please wait."), "is rate-limited"),
        ("openrouter", failure(503, "The provider is overloaded.", code=503), "is overloaded"),
    ],
)
def test_a_busy_provider_is_given_a_minute_and_every_request_is_counted(api, reply, cause, waits):
    now = situation()
    with Vendor(api, reply) as vendor, pytest.raises(ModelError, match=cause):
        ChatReasoner(vendor.chat()).propose(now)
    assert len(vendor.asked) == len(now.meter.calls) == 8 and sum(waits) > 60


@pytest.mark.parametrize(
    ("api", "reply", "cause"),
    [
        ("openai", failure(403, "Country, region, or territory not supported"), "denies access.*territory"),
        ("google", failure(403, "The API is disabled in this project.", code=403), "denies access.*disabled"),
        ("google", failure(400, "API key not valid.", code=400), "refused the API key"),
        ("bedrock", aws_failure(403, "AccessDeniedException", "You don't have access."), "denies access.*don't have"),
        ("anthropic", failure(401, "invalid x-api-key", type="authentication_error"), "refused the API key"),
        ("ollama", as_json({"error": "model 'qwen3' not found"}, 404), "has no model"),
    ],
)
def test_a_denial_stops_after_one_request_with_its_cause(api, reply, cause):
    with Vendor(api, reply) as vendor, pytest.raises(SetupError, match=cause):
        ask(vendor.chat())
    assert len(vendor.asked) == 1


@pytest.mark.parametrize("status", [401, 500])
def test_a_fallback_gets_its_own_schema_and_price_and_each_request_is_counted(status):
    with Vendor("openai", failure(status, "No.")) as first, Vendor("anthropic") as second:
        chain = first.chat().bind(seed=1).with_retry().with_fallbacks([second.chat()])
        calls = ask(chain.with_config(tags=["host"])).calls
    assert [(call.model, call.cost) for call in calls] == [(first.model, 0), (second.model, pytest.approx(0.003))]
    [one], [other] = first.asked, second.asked
    assert one["seed"] == 1 and "response_format" in one and "format" in other["output_config"]


def test_fallbacks_share_the_limit_and_serve_only_the_errors_they_were_given():
    with Vendor("openai", failure(429, "Slow down.")) as first, Vendor("openai", failure(429, "Slow down.")) as second:
        for errors, requests in ((Exception,), (4, 4)), ((KeyError,), (12, 4)):
            with pytest.raises(ModelError, match="rate-limited"):
                ask(first.chat().with_fallbacks([second.chat()], exceptions_to_handle=errors))
            assert (len(first.asked), len(second.asked)) == requests


@pytest.mark.parametrize(("served", "cost"), [(DEFAULT_CHAT_MODEL, None), ("smol.gguf", None), ("gpt-5.4", 0.004)])
def test_a_base_url_with_no_name_is_priced_only_as_a_model_that_the_server_names_itself(served, cost):
    with Vendor("openai", model=served) as vendor:
        [call] = ask(chat_model(default_model(vendor.origin), vendor.origin)).calls
    assert (vendor.asked[0]["model"], vendor.asked[0]["temperature"]) == (DEFAULT_CHAT_MODEL, 0)
    assert call.cost == pytest.approx(cost)
