import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sira.actions import FINISH, Action, parse_command
from sira.state import Command

ACTIONS = [Action("type", ("ref", "text")), Action("back"), Action("dialog", ("accept",), ("text",)), FINISH]


@pytest.mark.parametrize(
    ("text", "name", "args"),
    [
        ("type(3, 'Ada')", "type", {"ref": 3, "text": "Ada"}),
        ('`type(text="a\nb", ref=3)`', "type", {"ref": 3, "text": "a\nb"}),
        ("back", "back", {}),
        ("dialog(true)", "dialog", {"accept": True}),
        ("finish('a', ['b', 'c'])", "finish", {"answer": "a", "quotes": ["b", "c"]}),
    ],
)
def test_commands_are_read(text, name, args):
    assert parse_command(text, ACTIONS) == Command(name=name, args=args)


@pytest.mark.parametrize(
    "text", ["", "fly()", "type(3)", "back(1)", "type(3, open('x'))", "os.system('x')", "back(); back()", "type(3, x)"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        parse_command(text, ACTIONS)


@given(st.integers(0, 9999), st.text())
def test_a_command_reads_back_as_it_is_written(ref, text):
    command = Command(name="type", args={"ref": ref, "text": text})
    assert parse_command(str(command), ACTIONS) == command


@given(st.text())
def test_any_argument_gives_a_command_or_a_value_error(text):
    with contextlib.suppress(ValueError):
        assert parse_command(f"dialog({text})", ACTIONS).name == "dialog"
