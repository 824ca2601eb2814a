"""An exported script works the same widgets with Playwright alone."""

import json

import pytest

from sira import export
from sira.state import Element
from support.exported import play, recorded, step

REPORT = """<button onclick="fetch('/held', {method: 'POST', body: JSON.stringify(REC)})"
    style="position:fixed;right:0;bottom:0">Report</button>"""
CODE = "def f(x):\n    return [\n"
EDITING = [
    ("type", "textbox", "Program", {"text": CODE}),
    ("edit", "textbox", "Program", {"old": "f(x)", "text": "g("}),
]
RUNS = {
    **{
        name: (EDITING, {"text": CODE.replace("f(x)", "g(")})
        for name in ("monaco", "monaco_edit_context", "codemirror")
    },
    "tinymce": (
        [
            ("type", "textbox", "Rich Text Area", {"text": "## Hours\nOpen at **9am** daily"}),
            ("edit", "textbox", "Rich Text Area", {"old": "at 9am", "text": "at 8am"}),
        ],
        {"html": "<h2>Hours</h2>\n<p>Open at <strong>8am</strong> daily</p>"},
    ),
    "react_select": (
        [
            ("select", "combobox", "Extras", {"option": ["Fig", "Pear"]}),
            ("select", "combobox", "Town", {"option": "Town 150"}),
            ("select", "combobox", "Size", {"option": "Large"}),
        ],
        {"extras": ["Fig", "Pear"], "town": "Town 150", "size": "Large"},
    ),
    "mui": (
        [
            ("select", "combobox", "Extras", {"option": ["Fig", "Pear"]}),
            ("type", "textbox", "Delivery", {"text": "2030-04-07"}),
            ("type", "slider", "Volume", {"text": "35"}),
        ],
        {"extras": ["Fig", "Pear"], "date": "2030-04-07", "volume": 35},
    ),
    "imask": (
        [
            ("type", "textbox", "Phone", {"text": "+1 (555) 010-0199"}),
            ("type", "textbox", "Betrag", {"text": "1234.50"}),
        ],
        {"phone": "+1 (555) 010-0199", "amount": "1.234,50"},
    ),
    "otp": ([("type", "textbox", "Please enter OTP character 1", {"text": "482913"})], {"code": "482913"}),
}


@pytest.mark.parametrize("name", RUNS)
def test_a_script_repeats_the_steps(widget_site, tmp_path, name):
    actions, held = RUNS[name]
    widget_site["/"] = widget_site.pages.get(f"/{name}.html").body.decode() + REPORT
    widget_site["/held"] = ""
    steps = [
        step(action, Element(ref=1, role=role, name=label), ref=1, **args)
        for action, role, label, args in [*actions, ("click", "button", "Report", {})]
    ]
    script = export(recorded(*steps, url=widget_site.url(), text="Report"))
    done = play(script, tmp_path, "--timeout", "30")
    assert done.returncode == 0, done.stderr
    assert json.loads(widget_site.sent("/held")[0].body) == held
