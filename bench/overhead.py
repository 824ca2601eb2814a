"""What an agent costs besides its model: `python -m sira.bench.overhead`.

Our agent and browser-use's take the same steps, one a request, told by a scripted server that answers at once.
A step's time runs from one request's arrival to the next one's. This says nothing about accuracy.
"""

import argparse
import json
import re
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

from ..errors import SiraError
from ..settings import resolve_settings
from .agents.player import Entrant
from .agents.traffic import request_text
from .episodes import benchmark_home, open_player
from .experiment import BASELINES
from .sites.serve import serve
from .sites.web import Response, WebRequest, as_json, wsgi
from .suite import Attempt, Grade, Page, Trial
from .table import markdown_table

MODES = ("adaptive", *BASELINES)
_TITLE = "Parts catalogue"


@dataclass(frozen=True)
class Scenario:
    name: str
    controls: int
    kinds: Sequence[str]  # of the control used in each step


SCENARIOS = (
    Scenario("8 clicks, 50 controls", 50, ["button"] * 8),
    Scenario("8 clicks, 500 controls", 500, ["button"] * 8),
    Scenario("typing, clicks and links", 50, ["field", "button", "link"] * 3),
)


@dataclass(frozen=True)
class Measurement:
    milliseconds: float  # the mean of a step
    characters: float  # all that was sent, for each step
    requests: int
    images: int


@dataclass
class _Script:
    """The site, which records what is done on it, and the model, which says what to do next."""

    scenario: Scenario
    done: list[str] = field(default_factory=list[str])
    arrivals: list[float] = field(default_factory=list[float])
    sizes: list[int] = field(default_factory=list[int])
    images: int = 0

    @property
    def labels(self) -> list[str]:
        return [f"Part {kind} {step}" for step, kind in enumerate(self.scenario.kinds, start=1)]

    def site(self, request: WebRequest) -> Response:
        if "used" in request.query and request.query["used"] not in self.done:
            self.done.append(request.query["used"])
        if request.path != "/":
            return Response("")
        kinds = [*self.scenario.kinds, *["button"] * (self.scenario.controls - len(self.scenario.kinds))]
        rows = "".join(f"<p>{_control(kind, number)}</p>" for number, kind in enumerate(kinds, start=1))
        script = "function use(n) { last.textContent = 'Last used: part ' + n; fetch('/log?used=' + n) }"
        head = f"<!doctype html><title>{_TITLE}</title><link rel=icon href=data:,><script>{script}</script>"
        return Response(f"{head}<h1>{_TITLE}</h1><p id=last>Last used: part {request.query.get('used', 0)}</p>{rows}")

    def model(self, request: WebRequest) -> Response:
        arrived, body = time.perf_counter(), json.loads(request.body)
        text, schema = request_text(body), json.dumps(body.get("response_format"))
        self.sizes.append(len(text))
        self.images += request.body.count(b"data:image/")
        if "verdict" in schema:
            reply: object = {"verdict": True}
        elif '"action"' in schema or '"options"' in text:
            self.arrivals.append(arrived)
            reply = self._their_step(text) if '"action"' in schema else self._our_step(text)
        else:
            reply = {"reason": "All were used.", "met": True}
        choice = {"index": 0, "message": {"role": "assistant", "content": json.dumps(reply)}, "finish_reason": "stop"}
        return as_json({"id": "0", "object": "chat.completion", "created": 0, "model": "scripted", "choices": [choice]})

    def grade(self, attempt: Attempt, _: Page) -> Grade:
        steps = [str(step + 1) for step in range(len(self.scenario.kinds))]
        followed = self.done == steps and len(self.arrivals) == len(steps) + 1
        return Grade(success=followed, why=f"the site recorded {self.done}. {attempt.reason}")

    def _next_label(self) -> str | None:
        return next(iter(self.labels[len(self.arrivals) - 1 :]), None)

    def _our_step(self, text: str) -> object:
        command = f'finish("Done.", ["{_TITLE}"])'
        if label := self._next_label():
            ref = re.findall(rf'\[(\d+) \w+ "{label}"', text)[-1]
            command = f'type({ref}, "twelve small bolts")' if "field" in label else f"click({ref})"
        return {"belief": "Going well.", "options": [{"intent": "Next part.", "commands": [command], "confidence": 1}]}

    def _their_step(self, text: str) -> object:
        action: object = {"done": {"text": "Done.", "success": True}}
        if label := self._next_label():
            index = int(re.findall(rf"\[(\d+)\]<[^\[]*?{label}\b", text)[-1])
            typing = {"input": {"index": index, "text": "twelve small bolts"}}
            action = typing if "field" in label else {"click": {"index": index}}
        return {"evaluation_previous_goal": "", "memory": "Going well.", "next_goal": "Next part.", "action": [action]}


def _control(kind: str, number: int) -> str:
    label = f"Part {kind} {number}"
    return {
        "button": f"<button type=button onclick='use({number})'>{label}</button>",
        "link": f"<a href='/?used={number}'>{label}</a>",
        "field": f"<input aria-label='{label}' oninput='if (value.endsWith(\"bolts\")) use({number})'>",
    }[kind]


def measure(mode: str, scenario: Scenario) -> Measurement:
    script = _Script(scenario)
    with serve(wsgi(script.site)) as site, serve(wsgi(script.model)) as server:
        entrant = Entrant(mode=mode, settings=resolve_settings(), model="scripted", base_url=server, approves=True)
        goal = f"Use the first {len(scenario.kinds)} parts in order."
        trial = Trial(goal=goal, url=site, grade=script.grade)
        with open_player(entrant, trial) as player:
            grade = trial.grade(player.play(goal), player.page)
    if not grade.success:
        raise SiraError(f"{mode} did not take the scripted steps: {grade.why}")
    return Measurement(
        milliseconds=1000 * fmean(later - earlier for earlier, later in pairwise(script.arrivals)),
        characters=sum(script.sizes) / len(script.arrivals),
        requests=len(script.sizes),
        images=script.images,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sira.bench.overhead", description=__doc__)
    parser.add_argument("--repeats", type=int, default=1, help="runs of each, of which the median time is shown")
    repeats = max(1, parser.parse_args().repeats)
    rows = [["Task", "Agent", "ms per step", "Times ours", "Characters per step", "Requests", "Images"]]
    with tempfile.TemporaryDirectory() as home, benchmark_home(Path(home)):
        for scenario in SCENARIOS:
            rounds = [{mode: measure(mode, scenario) for mode in MODES} for _ in range(repeats)]
            times = {mode: median(each[mode].milliseconds for each in rounds) for mode in MODES}
            for mode, first in rounds[0].items():
                speed = [f"{times[mode]:,.0f}", f"{times[mode] / times[MODES[0]]:.1f}"]
                sizes = [f"{first.characters:,.0f}", str(first.requests), str(first.images)]
                rows.append([scenario.name, mode, *speed, *sizes])
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
