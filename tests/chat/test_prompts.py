"""Rendered prompts are kept as snapshots. After a deliberate change: UPDATE_SNAPSHOTS=1 pytest tests/chat"""

import datetime
import json
import os
from pathlib import Path

import pytest
from pydantic import BaseModel

from sira.models.chat import ChatReasoner
from sira.state import ActionResult, Candidate, Element, Evidence, Finding, Place, Prediction
from support.model import FakeModel, click, intents
from support.situation import situation, step

SNAPSHOTS = Path(__file__).parent / "snapshots"


class Price(BaseModel):
    euros: float


def midway(mode):
    help_ = Element(ref=3, role="link", name="Help")
    opened = ActionResult(summary="Opened Help.", navigated=True)
    return situation(
        mode,
        conversation=[("user", "Is the shop open?"), ("assistant", "Yes.")],
        data={"name": "Ada", "PIN": "{{PIN}}"},
        knowledge="Kettles are under Kitchen.",
        belief="The kettle is on offer.",
        checklist=["One kettle is ordered"],
        findings=[Finding(text="Delivery is free", quote="We ship free", url="http://shop.test/help")],
        history=[
            step(1, intent="Open Help", args={"ref": 3}, target=help_, result=opened, note="At the shop."),
            step(2, intent="Press Buy", result=ActionResult.failure("the name is required"), note="Shipping is free."),
            step(3, "read", "Read prices", ActionResult(output="Kettle, 24 euros"), {"query": "kettle"}),
        ],
        warnings=["Buy did nothing here."],
        places=[Place(id="http://shop.test/kitchen", label="Kitchen", probability=0.6)],
    )


def rendered(request):
    messages = [f"--- {message['role']}\n{message['content']}" for message in request.body["messages"]]
    schema = request.body.get("response_format")
    text = "\n".join([f"===== {request.role}", *messages, *([f"--- schema\n{json.dumps(schema)}"] if schema else [])])
    return text.replace(f"{datetime.date.today():%A %Y-%m-%d}", "TODAY")


@pytest.mark.parametrize("mode", ["adaptive", "paper", "instruct"])
def test_prompts_match_their_snapshots(mode):
    now = midway(mode)
    option = Candidate(
        intent="type Name Ada", prediction=Prediction(source="imagination", summary="Filled.", note="N.")
    )
    with FakeModel(policy=intents({"Buy": 1, "Order": 1}) if mode == "paper" else click("Buy")) as model:
        reasoner = ChatReasoner(model.chat())
        if mode == "paper":
            reasoner.encode(now)
        reasoner.propose(now)
        if mode != "instruct":
            reasoner.predict(now, [option])
            reasoner.judge(now, [option])
        if mode == "adaptive":
            reasoner.verify(now, "Ordered.", [Evidence(url="http://shop.test/", quote="Kettle")])
            reasoner.extract(now, "What does it cost?")
            reasoner.structure(now, "24 euros", Price)
        else:
            reasoner.ground(now, option)
    text, snapshot = "\n\n".join(map(rendered, model.requests)) + "\n", SNAPSHOTS / f"{mode}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8")


@pytest.mark.parametrize("mode", ["adaptive", "paper"])
def test_the_system_message_is_the_same_for_every_task_and_step(mode):
    with FakeModel() as model:
        for now in (situation(mode, goal="Something else"), midway(mode)):
            ChatReasoner(model.chat()).propose(now)
    first, second = (request.body["messages"][0] for request in model.requests)
    assert first == second
