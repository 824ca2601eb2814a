import pytest

from sira.runner.replay.script import _with_new_data
from support.situation import step


@pytest.mark.parametrize(
    ("name", "args", "changed"),
    [
        ("edit", {"ref": 2, "old": "left", "text": "left side"}, {"text": "right side"}),
        ("click", {"ref": 2, "button": "left"}, {}),
    ],
)
def test_new_data_changes_what_is_entered_and_not_where_or_how(name, args, changed):
    repeated = _with_new_data(step(1, name, args=args), {"side": ("left", "right")}, {"side": "left"})
    assert repeated.command.args == args | changed
