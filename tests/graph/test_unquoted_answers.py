"""SiRA's published prompts ask for no quotes, so the lines behind an answer are looked up."""

import pytest

from sira import create_sira
from sira.world.backing import lines_behind
from support.counter import Counter
from support.model import FakeModel, do, intents

PAGE = '# Kettle\nPrice: $24.50\nMade by Hazel Works in 3 sizes\n[31 link "Amazon"]\nColour: green\nWeight\n900'


@pytest.mark.parametrize(
    ("answer", "lines"),
    [
        ("The kettle is currently listed at $24.50.", ["Price: $24.50"]),
        ("It weighs 900 grams.", ["900"]),
        ("Its maker is Hazel Works.", ["Made by Hazel Works in 3 sizes"]),
        ("The kettle is green.", ["Colour: green"]),
        ("The kettle costs $24.", []),
        ("The kettle costs $31.", []),
        ("It costs $24.50 at Argos.", []),
        ("There are 3 reviews.", []),
        ("I could not find it on Amazon.", []),
        ("The kettle is blue.", []),
        ("Done.", []),
        ("The kettle.", []),
    ],
)
def test_an_answer_is_backed_only_by_what_pages_showed(answer, lines):
    assert [each.quote for each in lines_behind(answer, "Tell me about the kettle", [("u", PAGE)])] == lines


@pytest.mark.parametrize(
    ("mode", "count", "status"),
    [("paper", 0, "success"), ("reactive", 0, "success"), ("reactive", 7, "unverified"), ("adaptive", 0, "unverified")],
)
def test_only_the_published_modes_need_no_quotes(mode, count, status):
    answer = do("finish", f"The count stands at {count}.")
    with FakeModel(policy=answer if mode == "adaptive" else intents({"Answer": 1}), actor=answer) as model:
        result = create_sira(model.chat(), Counter(), mode=mode).invoke({"messages": "What is the count?"})["result"]
    assert (result.status, bool(result.evidence), model.asked("verifier")) == (status, status == "success", [])
