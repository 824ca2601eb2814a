import codecs
import logging
from types import SimpleNamespace

import pytest

from sira import SetupError, WorldModel
from sira.models.chat import ChatReasoner
from sira.state import Tab
from support.model import FakeModel, error, instruct
from support.situation import page, situation

PNG = b"\x89PNG fake"
TEMPLATE = "{examples}|{objective}|{previous_instructions}|{last_engine}|{current_state}|{tab_info}|Next engine:"
NOTES = "Café “Zoë” costs 5 €.\nAsk for crème brûlée.\n"


def test_an_instruction_is_typed_and_rests_on_everything_given(caplog):
    tabs = [
        Tab(index=0, url="http://shop.test/", title="Shop", active=True),
        Tab(index=1, url="http://b.test", title="B"),
    ]
    state = {"user_inputs": [{"name": "Zoë"}], "agent_outputs": ["It costs 24"]}
    past = {"previous_instructions": ["[FAILED] Click Pay"], "last_engine": "navigation"}
    with FakeModel(instructor=instruct("Navigation Controls", "SCAN", thoughts="- Long page.")) as model:
        world_model = WorldModel(model.chat(), logger=logging.getLogger("mine"))
        with caplog.at_level(logging.INFO, "mine"):
            reply = world_model.get_instruction("Buy a kettle", state, past, page(tabs=tabs), screenshots=PNG)
    assert (reply.thoughts, reply.engine, reply.instruction) == ("- Long page.", "controls", "SCAN")
    [request], [record] = model.requests, caplog.records
    shown = (
        "Buy a kettle",
        "name: Zoë",
        "It costs 24",
        "[FAILED] Click Pay",
        "Last engine: Navigation Engine",
        "1: B",
        "Date: ",
    )
    assert all(words in request.text for words in (*shown, WorldModel.EXAMPLES))
    assert (len(request.images), "24 euros" in request.text) == (1, False)
    assert (record.prompt, record.reply) == (request.text, reply)
    assert len(world_model.calls) == 1


def test_lavagues_dictionaries_are_taken_as_they_are(tmp_path):
    (tmp_path / "1.png").write_bytes(PNG)
    state = {"external_observations": {"vision": "[SCREENSHOT]"}, "internal_state": {"user_inputs": ["Ada"]}}
    past = {"previous_instructions": "[NONE]", "last_engine": "[NONE]"}
    seen = {
        "html": "<p>Café<script>x()</script>",
        "screenshots_path": tmp_path,
        "url": "u",
        "date": "",
        "tab_info": "Tab 0",
    }
    with FakeModel(lambda request: error(400, "Images are not supported") if request.images else None) as model:
        WorldModel(model.chat()).get_instruction("Find the café", state, past, seen)
    with_image, without = model.requests
    assert all(words in with_image.text for words in ("- Ada", "Tab 0", "Previous instructions:\n[NONE]"))
    assert without.page == "URL: u\nCafé"


def test_template_examples_and_models_can_be_replaced():
    with FakeModel() as model:
        bundle = {"default": model.chat("text"), "world_model": model.chat("sighted")}
        world_model = WorldModel.from_context(
            bundle, prompt_template=TEMPLATE + ' {"a": 1}', examples="MINE {objective}"
        )
        world_model.get_instruction("Buy", None, None, page())
    assert model.requests[0].text.startswith("MINE {objective}|Buy|[NONE]|[NONE]|")
    assert model.requests[0].body["model"] == "sighted"


@pytest.mark.parametrize(
    ("template", "cause"),
    [(TEMPLATE.replace("{tab_info}", ""), "lacks {tab_info}"), (TEMPLATE + "{html}", "unknown {html}")],
)
def test_a_bad_template_is_refused_by_name(template, cause):
    with pytest.raises(SetupError, match=cause):
        WorldModel(prompt_template=template)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"objective": " "}, "objective is empty"),
        ({"state": {"user_input": []}}, "unknown key 'user_input'"),
        ({"past": {"previous_instructions": 3}}, "previous_instructions"),
        ({"observation": None}, "observation must be"),
        ({"screenshots": "shot.png"}, "bytes of a PNG"),
        ({"observation": {"screenshots_path": "gone.png"}}, "gone.png"),
    ],
)
def test_bad_input_is_refused_before_any_request(change, cause):
    given = {"objective": "Buy", "state": None, "past": None, "observation": page()} | change
    with FakeModel() as model, pytest.raises(SetupError, match=cause):
        WorldModel(model.chat()).get_instruction(**given)
    assert not model.requests


def test_a_knowledge_file_gives_one_prompt_however_it_was_saved(tmp_path):
    windows = NOTES.replace("\n", "\r\n")
    saved = [NOTES.encode(), windows.encode(), NOTES.encode("utf-8-sig"), windows.encode("cp1252")]
    saved += [windows.encode("utf-16"), codecs.BOM_UTF16_BE + NOTES.encode("utf-16-be")]
    with FakeModel() as model:
        for content in saved:
            (tmp_path / "notes.txt").write_bytes(content)
            world_model = WorldModel(model.chat())
            world_model.add_knowledge(file_path=tmp_path / "notes.txt")
            world_model.get_instruction("Order dessert", None, None, page())
    [prompt] = {request.text for request in model.requests}
    assert NOTES in prompt


def test_a_missing_engine_or_unknown_control_is_repaired():
    replies = [
        "Instruction: Click Buy",
        instruct("Navigation Controls", "RELOAD"),
        instruct("Navigation Controls", "BACK"),
    ]
    with FakeModel(instructor=replies) as model:
        [candidate] = ChatReasoner(model.chat()).propose(situation("instruct")).candidates
    assert (candidate.engine, str(candidate.commands[0])) == ("controls", "back()")
    assert "SCROLL_DOWN" in model.requests[2].body["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("engines", "cause"),
    [
        ({"python": print}, "Unknown engine 'python'"),
        ({"controls": "back()"}, "must be a function"),
        ({"controls": lambda *_: "fly()"}, "controls engine returned a bad command"),
        ({"controls": lambda *_: 1 / 0}, "controls engine failed: ZeroDivisionError"),
    ],
)
def test_a_bad_engine_is_named(engines, cause):
    with FakeModel(instructor=instruct("Navigation Controls", "BACK")) as model, pytest.raises(SetupError, match=cause):
        ChatReasoner(model.chat(), engines=engines).propose(situation("instruct"))
    assert len(model.requests) <= 1


def test_lavagues_keywords_are_taken():
    with FakeModel() as model:
        WorldModel(mm_llm=model.chat("eyes")).get_instruction(
            objective="Buy a kettle", current_state={"user_inputs": ["Ada"]}, past=None, observations=page()
        )
        with pytest.raises(SetupError, match="only one of them"):
            WorldModel(model=model.chat(), mm_llm=model.chat())
    assert [(each.body["model"], "- Ada" in each.text) for each in model.requests] == [("eyes", True)]


@pytest.mark.parametrize("shape", [dict, SimpleNamespace])
def test_lavagues_context_gives_the_world_model_its_multimodal_model(shape):
    with FakeModel() as model:
        context = shape(llm=model.chat("text"), mm_llm=model.chat("eyes"), embedding=object(), extraction_llm=None)
        world_model = WorldModel.from_context(context, TEMPLATE, "My examples")
        world_model.get_instruction("Buy a kettle", None, None, page())
    (request,) = model.requests
    assert (request.body["model"], world_model.name, "My examples|" in request.text) == ("eyes", "text", True)
    with pytest.raises(SetupError, match="names no model"):
        WorldModel.from_context(shape())


@pytest.mark.parametrize("model", ["embedded", {"default": "embedded"}])
def test_the_embedded_reasoner_is_no_world_model(model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    with pytest.raises(SetupError, match="needs a chat model"):
        WorldModel(model)
