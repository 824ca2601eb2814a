import pytest

from sira.models.embedded.text_worlds.errands import Errand, Forms, errands_of

FORMS = Forms("Commands:\n- go to PLACE\n- heat THING with PLACE: at a stove\n- polish THING with PLACE")


@pytest.mark.parametrize(
    ("goal", "errands"),
    [
        ("Put a hot egg on table.", [Errand("treat", "egg", "heat"), Errand("put", "egg", "table")]),
        ("polish some boot and put it in closet", [Errand("treat", "boot", "polish"), Errand("put", "boot", "closet")]),
        ("put a red pen in box", [Errand("put", "red pen", "box")]),
        ("go to the key after you pick up a ball", [Errand("hold", "ball"), Errand("reach", "key")]),
        ("put the key next to the ball", [Errand("put_beside", "key", "ball")]),
        ("examine the map with the torch", [Errand("hold", "map"), Errand("use", "torch")]),
        (
            "Your task is to find a(n) fruit. First, focus on the thing. Then, move it to the tray in the hall.",
            [Errand("focus", "fruit"), Errand("put", "fruit", "tray", "hall")],
        ),
        (
            "Melt wax. First, focus on the substance. Then, take actions that melt it.",
            [Errand("focus", "wax"), Errand("unknown", "take actions that melt it")],
        ),
        ("", []),
    ],
)
def test_an_instruction_becomes_errands(goal, errands):
    assert errands_of(goal, FORMS) == errands
