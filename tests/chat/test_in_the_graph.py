"""The chat reasoner at work in the real graph and browser, judged by what the site and the model's server recorded."""

import base64
import io

import pytest
from langgraph.graph import START, MessagesState, StateGraph
from PIL import Image
from pydantic import BaseModel

from sira import Browser, WorldModel, create_sira
from sira.journal.store import find_run, read_journal
from support.model import FakeModel, Raw, click, do, error, fill, finish, instruct, intents, option, plan, scores

HOME = '<h1>Depot</h1><p>Spare parts since 1950.</p><a href="/bolts">Bolts</a> <a href="/nuts">Nuts</a>'
COLOURS = ((255, 0, 0), (0, 255, 0), (0, 0, 255))
BANDS = '<body style="margin:0">' + "".join(
    f'<div style="height:100vh;background:rgb{colour}">Band {n}</div>' for n, colour in enumerate(COLOURS)
)


@pytest.fixture
def depot(site):
    site.pages |= {"/": HOME, "/bolts": "<h1>Bolts</h1><p>A bolt costs 3 cents.</p>", "/nuts": "<h1>Nuts</h1>"}
    site["/bands"] = BANDS
    return site


def run(model, url, goal="What does a bolt cost?", data=None, **options):
    chat = model if isinstance(model, WorldModel) else model.chat()
    return create_sira(chat, Browser(start_url=url), **options).invoke({"messages": goal, "data": data or {}})


def notices(result):
    return [event.text for event in read_journal(find_run(result.run_id)) if event.type == "notice"]


def colours(request):
    images = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in request.images]
    return [image.convert("RGB").getpixel((image.width // 2, image.height // 2)) for image in images]


def test_a_routine_step_is_one_small_request_and_stays_out_of_the_hosts_token_stream(depot):
    with FakeModel(policy=[click("Bolts"), finish("3 cents", "A bolt costs 3 cents.")]) as model:
        host = StateGraph(MessagesState).add_node("browse", create_sira(model.chat(), Browser(start_url=depot.url())))
        stream = (
            host.add_edge(START, "browse")
            .compile()
            .stream({"messages": "Price?"}, stream_mode="messages", subgraphs=True)
        )
        streamed = {message.text for _, (message, _) in stream}
    assert streamed - {"Price?"} == {"3 cents"}
    assert model.roles == ["policy", "policy", "verifier"]
    first = model.requests[0]
    fixed = first.characters - len(first.page)
    print(f"Fixed characters: {fixed}")
    assert fixed <= 6000
    assert all(f"\n{action}(" in first.text for action in ("drag", "look", "finish"))


def test_a_contested_step_is_three_requests_where_no_page_may_be_opened_ahead(depot):
    doubt = plan(option(click("Nuts"), confidence=0.5), option(do("read", "bolt"), confidence=0.5))
    with FakeModel(policy=[doubt, finish()], critic=scores({"read": 0.9}, default=0.1)) as model:
        result = run(model, depot.url(), settings={"preview": False})["result"]
    assert model.roles == ["policy", "world_model", "critic", "policy", "verifier"]
    assert result.usage.requests == 5
    assert result.usage.roles["policy"].cost > 0


def test_a_paper_step_with_five_options_is_nineteen_requests(depot):
    votes = intents({"click Nuts": 8, "click Bolts": 3, "scroll down": 3, "back": 3, "read bolt": 2, "press End": 1})
    with FakeModel(policy=[votes, finish("3 cents")], critic=scores({"click Bolts": 1}, default=0)) as model:
        result = run(model, depot.url(), mode="paper")["result"]
    step = model.requests[: model.roles.index("encoder", 1)]
    assert (len(step), sum(request.samples for request in step)) == (19, 133)
    assert (len(depot.sent("/bolts")), len(depot.sent("/nuts")), result.status) == (1, 0, "success")


def test_no_retry_repeats_a_browser_action(depot):
    troubles = [error(429), Raw(body={"error": {"code": 502}}), "", error(400, "Unsupported value: 'temperature'")]
    with FakeModel(policy=[*troubles, click("Bolts"), *troubles[:3], finish("3 cents")]) as model:
        result = run(model, depot.url())["result"]
    assert (result.status, result.steps, len(depot.sent("/bolts"))) == ("success", 1, 1)
    assert result.usage.requests == len(model.requests) == 10
    assert len(notices(result)) == 1


@pytest.mark.parametrize(
    ("reply", "outcome", "cause", "requests"),
    [
        (Raw('{"options": [{"commands": ["click(1)", "cl', finish_reason="length"), "unusable_reply", "cut off", 4),
        (error(429, "Check your plan.", "insufficient_quota"), "setup_error", "quota", 1),
    ],
)
def test_a_failing_model_ends_the_run_by_name_with_no_action(depot, reply, outcome, cause, requests):
    with FakeModel(policy=reply) as model:
        result = run(model, depot.url())["result"]
    assert (result.status, result.outcome, result.steps) == ("failed", outcome, 0)
    assert cause in result.reason
    assert (len(model.requests), [hit.path for hit in depot.hits]) == (requests, ["/"])


@pytest.mark.heavy
def test_the_last_of_five_thousand_rows_is_reached_in_a_small_context(depot):
    rows = "".join(f'<tr><td>Part {n}</td><td><a href="/part?n={n}">Open {n}</a></td></tr>' for n in range(1, 5001))
    depot.pages |= {"/parts": f"<table>{rows}</table>", "/part": "<p>In stock.</p>"}
    overflow = error(400, "This model's maximum context length is 2048 tokens.", "context_length_exceeded")
    script = [do("scroll", "bottom"), click("Open 5000"), finish("In stock", "In stock.")]
    with FakeModel(lambda request: overflow if request.characters > 6000 else None, policy=script) as model:
        result = run(model, depot.url("/parts"), "Is the last part in stock?")["result"]
    assert (result.status, [hit.query for hit in depot.sent("/part")]) == ("success", [{"n": "5000"}])
    assert ["overflowed" in notice for notice in notices(result)] == [True]


@pytest.mark.parametrize(("vision", "images"), [("off", [0, 0, 0]), ("on_request", [0, 1, 0]), ("always", [1, 1, 1])])
def test_vision_is_a_setting(depot, vision, images):
    second = do("wait", 0) if vision == "off" else do("look")
    with FakeModel(policy=[second, do("read", "band"), finish()]) as model:
        run(model, depot.url("/bands"), settings={"vision": vision})
    assert [colours(request) for request in model.asked("policy")] == [[COLOURS[0]] * count for count in images]
    assert ("look()" in model.requests[0].text) == (vision != "off")


def test_the_published_encoder_can_see_and_knowledge_reaches_it(depot, tmp_path):
    (tmp_path / "notes.txt").write_text("Red means sold out.", encoding="utf-16")
    with FakeModel() as model:
        run(
            model, depot.url("/bands"), mode="reactive", settings={"vision": "always"}, knowledge=tmp_path / "notes.txt"
        )
    assert colours(model.asked("encoder")[0]) == [COLOURS[0]]
    assert all("Red means sold out." in request.text for request in model.requests)


def test_the_controls_need_no_further_request_and_a_scan_leaves_the_view_as_it_was(depot):
    def control(name):
        return instruct("Navigation Controls", name)

    script = [*map(control, ["SCROLL_DOWN", "SCAN", "WAIT", "SCROLL_UP", "MAXIMIZE_WINDOW"])]
    script += [
        instruct("Navigation Engine", f"navigate {depot.url('/nuts')}"),
        control("BACK"),
        control("SWITCH_TAB 0"),
    ]
    with FakeModel(instructor=[*script, instruct("COMPLETE", "[NONE]", "Band 0")]) as model:
        result = run(model, depot.url("/bands"), mode="instruct")["result"]
    top, down, scan, after, up = map(colours, model.requests[:5])
    assert (top, down, after, up) == ([COLOURS[0]], [COLOURS[1]], [COLOURS[1]], [COLOURS[0]])
    assert list(dict.fromkeys(scan)) == list(COLOURS)
    assert (model.roles.count("actor"), len(model.requests), result.status) == (1, 10, "success")
    assert "[FAILED]" not in model.requests[-1].text.partition("real case")[2]


def test_extraction_reads_the_text_then_screenshots_and_admits_finding_nothing(depot):
    ask = [instruct("Extraction Engine", question) for question in ("Last band?", "Its colour?", "Its price?")]
    found = [
        {"found": True, "answer": "Number two", "quote": "Band 2"},
        {"found": False},
        {"found": True, "answer": "Blue"},
    ]
    with FakeModel(instructor=[*ask, instruct("COMPLETE", "Two")], extractor=[*found, {"found": False}]) as model:
        result = run(model, depot.url("/bands"), mode="instruct")["result"]
    assert [bool(request.images) for request in model.asked("extractor")] == [False, False, True, False, True]
    assert "- Number two\n- Blue\n- This page does not hold" in model.requests[-1].text
    assert (result.status, [each.quote for each in result.evidence]) == ("success", ["Band 2"])


def test_a_world_model_drives_the_agent_with_its_own_examples_knowledge_and_engines(depot, tmp_path):
    (tmp_path / "notes.txt").write_text("Prices are in cents.")
    engines = {
        "navigation": lambda text, page: [f"click({each.ref})" for each in page.elements if each.name in text],
        "extraction": lambda question, page: page.passages[-1].text,
        "complete": lambda answer, page: answer.upper(),
    }
    script = [
        instruct("Navigation Engine", "Open Bolts"),
        instruct("Python Engine", "Price?"),
        instruct("COMPLETE", "3 cents"),
    ]
    with FakeModel(instructor=script) as model:
        world_model = WorldModel(model.chat(), examples="MY EXAMPLES", engines=engines)
        world_model.add_knowledge(tmp_path / "notes.txt")
        result = run(world_model, depot.url(), mode="instruct", data={"part": "M4"})["result"]
    assert (result.status, result.answer, model.roles) == ("success", "3 CENTS", ["instructor"] * 3)
    assert all(
        words in model.requests[-1].text
        for words in ("MY EXAMPLES\n\nPrices are in cents.", "part: M4", "- Open Bolts")
    )


def test_a_text_only_model_can_run_instruct_mode(depot):
    depot["/"] = '<form action="/bolts"><input name="q" aria-label="Part"><button>Search</button></form>'
    script = [instruct("Navigation Engine", text) for text in ("Enter M4", "click Search")] + [
        instruct("COMPLETE", "3 cents")
    ]
    refusal = error(400, "This model does not support image input.")
    with FakeModel(
        lambda r: refusal if r.images else None, instructor=script, actor=[fill("Part", "M4"), click("Search")]
    ) as model:
        result = run(model, depot.url(), mode="instruct")["result"]
    assert (result.status, depot.sent("/bolts")[0].query) == ("success", {"q": "M4"})
    assert sum(bool(request.images) for request in model.requests) == len(notices(result)) == 1


def test_a_typed_result_keeps_its_gaps(depot):
    class Part(BaseModel):
        cents: int
        grams: float

    with FakeModel(formatter={"cents": 3, "grams": None}) as model:
        out = run(model, depot.url("/bolts"), response_format=Part)
    assert (type(out["structured_response"]), out["result"].structured) == (Part, {"cents": 3, "grams": None})
    assert "A bolt costs 3 cents." in model.asked("formatter")[0].page
