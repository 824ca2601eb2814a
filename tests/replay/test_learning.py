import pytest

from sira.state import ActionResult, Command, Element, Page, Step, Write
from sira.world.procedures.calling import calls_of
from sira.world.procedures.finding import find
from sira.world.procedures.learning import learn
from sira.world.procedures.pruning import pruned
from sira.world.procedures.records import Target
from sira.world.procedures.values import changes_of

PAGE = "http://a/issues/new"


def step(action, role, name, states="ab", filled=False, writes=(), **args):
    return Step(
        number=1,
        intent="",
        command=Command(name=action, args={"ref": 1, **args}),
        result=ActionResult(changed=True),
        target=Element(ref=1, role=role, name=name),
        url=PAGE,
        url_after=PAGE,
        state=states[0],
        state_after=states[1],
        filled=filled,
        writes=list(writes),
        listed="no",
    )


@pytest.mark.parametrize(("again", "fields"), [("ab", {}), ("xy", {"Labels": "bug"})])
def test_a_choice_that_was_made_again_after_a_reload_is_made_once(again, fields):
    write = Write(method="POST", url=PAGE, fate="sent", fields=fields)
    labels = [step("click", "link", "bug", states, filled=True) for states in ("ab", again)]
    kept = pruned([*labels, step("click", "button", "Create", again[1] + "z", writes=[write])]).values()
    assert [each.target.name for each in kept] == ["bug", "Create"]


def test_a_new_value_changes_what_is_entered_and_not_where_or_how():
    steps = [
        step("type", "searchbox", "Search", text='"left"\n'),
        step("edit", "textbox", "Note", old="left", text="left side"),
        step("click", "button", "Menu", button="left"),
    ]
    learned = learn("Go to the 'left'", {}, steps)
    changes = changes_of(learned.values, {}, {"left": "right"}, learned.procedure.judged)
    args = [call.command.args | {"ref": 0} for call in calls_of(learned.procedure, changes.values)]
    expected = [{"text": '"right"\n'}, {"old": "left", "text": "right side"}, {"button": "left"}]
    assert args == [each | {"ref": 0} for each in expected]


@pytest.mark.parametrize(
    ("target", "ref"),
    [
        (Target(role="link", name="Issues"), 1),
        (Target(role="link", value="v2.4"), None),
        (Target(role="link", value="Tea", frame="#other"), None),
        (Target(role="link", value="Tea cosy", frame="#other"), 3),
        (Target(role="button", value="Restock"), None),
    ],
)
def test_a_control_that_is_merely_similar_is_not_found(target, ref):
    controls = [("link", "Issues 111"), ("link", "v2.4.1"), ("link", "“Tea cosy” (Edit)"), ("tab", "Restock")]
    page = Page(url=PAGE, elements=[Element(ref=n, role=r, name=t) for n, (r, t) in enumerate(controls, start=1)])
    if ref is None:
        with pytest.raises(ValueError, match="has no"):
            find(target, page)
    else:
        assert find(target, page).ref == ref
