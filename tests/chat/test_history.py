from sira.models.chat.briefing import page_text
from sira.models.chat.excerpts import excerpt
from sira.models.chat.history import commands_history, findings_by_source
from sira.state import ActionResult, Command, Element, Finding, Observation, Step

FEED = "http://shop.test/issues.atom?key=9f86d081884c7d659a2f"
CLICK = Command(name="click", args={"ref": 5})


def test_a_step_names_the_row_of_its_control_also_when_it_has_faded():
    boxes = [Element(ref=5, role="checkbox", name="ids[]", context=f"Bug {n} Urgent") for n in range(10)]
    steps = [Step(number=n, intent="", command=CLICK, result=ActionResult(), target=box) for n, box in enumerate(boxes)]
    lines = commands_history(steps, 5000).splitlines()
    assert lines[0] == '0. click(ref=5) "ids[]" in "Bug 0 Urgent"'
    assert lines[9] == '9. click(ref=5) on checkbox "ids[]" in "Bug 9 Urgent" -> done'


def test_the_key_in_a_pages_address_stays_out_of_the_prompt():
    step = Step(number=1, intent="", command=CLICK, result=ActionResult(navigated=True), url_after=FEED)
    for text in (commands_history([step], 5000), page_text(Observation(url=FEED, text="Feed"), 5000, "")):
        assert "issues.atom?key=…" in text and "9f86" not in text


def test_a_long_line_is_cut_between_words():
    shown = excerpt("selected " * 400, 1500, "")
    assert set(shown.split("[")[0].split()) == {"selected"}


def test_a_long_finding_is_whole_or_says_that_it_is_not():
    finding = Finding(text=" ".join(f"row{number}" for number in range(1000)), url="https://a.test/")
    assert findings_by_source([finding], 24_000, "").endswith("row999")
    assert findings_by_source([finding], 2_000, "").endswith("more characters do not fit]")
