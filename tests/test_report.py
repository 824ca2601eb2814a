import asyncio

import pytest
from lxml import html

from sira import Browser, create_sira, report
from sira.journal import events as ev
from sira.journal.store import Journal, run_folder
from sira.state import (
    ActionResult,
    Candidate,
    Command,
    Decision,
    Element,
    Evidence,
    Finding,
    ModelCall,
    Place,
    Prediction,
    Request,
    Result,
    Risk,
    Step,
    Write,
)
from support.chromium import viewer
from support.command import sira_here
from support.model import FakeModel, click, do, option, plan
from support.shop import buyer, stock

MARKUP = '"><img src=x onerror=alert(1)></style><script>alert(2)</script>{{ 7*7 }}' + "W" * 400
CONTRAST = """() => {
  const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const light = (colour) => {
    pen.fillStyle = colour, pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (one, colour = getComputedStyle(one).backgroundColor) =>
    colour === "rgba(0, 0, 0, 0)" ? behind(one.parentElement) : colour;
  const worded = [...document.body.querySelectorAll("*")].filter((one) => one.firstChild?.data?.trim());
  const ratios = worded.map((one) => light(getComputedStyle(one).color) / light(behind(one)));
  return [light(behind(document.body)), Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))];
}"""


def events_saying(text):
    """A run with every kind of event, and `text` wherever a page or a model has a say."""
    command = Command(name="type", args={"ref": 1, "text": text})
    foreseen = Prediction(source="preview", summary=text)
    risk = Risk(reason=text, url=f"javascript:{text}", target=text, form={text: text})
    request = Request(kind="approval", message=text, command=command, risk=risk, predicted=text)
    tree = [
        Candidate(id=0, intent=text, commands=[command], prediction=foreseen, score=0.9),
        Candidate(id=1, intent="deeper", parent=0, engine=text, risky=True),
    ]
    step = Step(
        number=1,
        intent=text,
        command=command,
        result=ActionResult(summary=text, output=text, navigated=True),
        target=Element(ref=1, role=text, name=text),
        url_after=f"http://{text}",
        prediction=foreseen,
        matched=False,
        note=text,
        findings=[Finding(text=text)],
    )
    evidence = [Evidence(url="javascript:alert(3)", quote=text)]
    paused = Result(status="paused", outcome="paused", reason=text, request=request)
    failed = Result(status="failed", outcome="stuck", reason=text, answer=text, evidence=evidence, structured=[text])
    write = Write(method=text, url=f"https://{text}", fields={text: text}, records=[text], control=text, title=text)
    failed = failed.model_copy(update={"writes": [write]})
    return [
        ev.Started(run_id="r", goal=text, mode=text, model=text, data={text: text}, settings={text: [text]}, time=0),
        ev.Notice(text=text, time=0),
        ev.Observed(url=f"https://{text}", title=text, screenshot="../secret.png", time=1),
        ev.Called(call=ModelCall(role=text, input_tokens=1200, seconds=2), time=3),
        ev.Planned(
            belief=text, checklist=[text], places=[Place(id=text, probability=0.62)], candidates=tree, simulated=text
        ).model_copy(update={"time": 3}),
        ev.Asked(request=request, time=3),
        ev.Finished(result=paused, time=3),
        ev.Resumed(time=9000),
        ev.Decided(request=request, decision=Decision(type="edit", values={text: text}), by="person", time=9000),
        ev.Acting(command=command, risk=risk, time=9000),
        ev.Acted(record=step, time=9001),
        ev.Finished(result=failed, time=9001),
    ]


def recorded(name, events):
    Journal(run_folder(name)).replace(events)
    return name


def words(tree, path):
    return [" ".join(node.text_content().split()) for node in tree.xpath(path)]


@pytest.mark.heavy
async def test_a_real_run_is_told_in_full_offline_and_by_keyboard(site, tmp_path):
    site["/"] = '<title>Shop</title><a href="/jobs">Jobs</a> <a href="/order">Enter</a>'
    front, choice = site.pages["/"], plan(option(click("Jobs"), confidence=0.5), option(click("Enter"), confidence=0.5))
    stock(site)["/"] = front

    def weighed(request):
        return {**plan(do("wait", 0))(request), "scores": [{"option": 1, "score": 0.1}, {"option": 2, "score": 0.9}]}

    with FakeModel(policy=[choice, weighed, buyer]) as model:
        agent = create_sira(model.chat(), Browser(site.url()), approve=lambda request: True)
        result = (await asyncio.to_thread(agent.invoke, {"messages": "Buy a lamp"}))["result"]
    path = report(result).save(tmp_path / "new" / "run.html")
    tree = html.fromstring(path.read_text())
    assert words(tree, "//h1 | //*[contains(@class, 'status')] | //blockquote") == [
        "Buy a lamp",
        "success",
        "Your order has been placed.",
    ]
    (chosen,) = words(tree, "//*[@id='step-1']//*[contains(@class, 'option chosen')]")
    assert all(part in chosen for part in ("click Enter", "score 0.90", "rehearsal"))
    predicted, actual = words(tree, "//*[@id='step-1']//*[@class='predicted' or @class='actual']")
    assert "Order" in predicted and site.url("/order") in actual
    assert "Name: Ada" in words(tree, "//*[contains(@class, 'asked')]")[0]
    sent = [f"sent POST {site.url('/orders')} HTTP 303"]
    assert words(tree, "//*[@class='writes']//summary") == words(tree, "//*[contains(@class, 'wrote')]") == sent
    assert "outcome unknown" not in tree.text_content()
    assert words(tree, "//*[contains(@class, 'decided')]") == ["approved by the approval policy"]
    for role, usage in result.usage.roles.items():
        assert words(tree, f"//tr[th='{role.replace('_', ' ')}']/td")[:2] == [
            str(usage.requests),
            f"{usage.input_tokens:,}",
        ]

    async with viewer() as page:
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        await page.goto(path.as_uri())
        assert [url for url in fetched if not url.startswith("data:")] == [path.as_uri()]
        picture = page.locator("#step-1 .saw img")
        assert await picture.evaluate("image => image.naturalWidth") > 0
        small = (await picture.bounding_box())["width"]
        for key in ("Tab", "Tab", "Tab", "Enter", "Tab", "Tab", "Space"):  # evidence, write, step, address, screenshot
            await page.keyboard.press(key)
        assert (await picture.bounding_box())["width"] > 2 * small

        await page.set_content(f"<h1>Notebook</h1>{report(result)._repr_html_()}")
        inline = page.frame_locator("iframe")
        await inline.get_by_role("link", name="Time and tokens").click()
        assert await inline.locator(":target h2").inner_text() == "Time and tokens"
        assert await page.locator("h1").evaluate("one => getComputedStyle(one).fontSize") == "32px"


async def test_any_text_stays_text_readable_in_both_schemes_and_at_phone_width(home):
    run = recorded("r", events_saying(MARKUP))
    (home / "runs" / "secret.png").write_bytes(b"\x89PNG")
    async with viewer() as page:
        await page.set_viewport_size({"width": 360, "height": 700})
        await page.goto(report(run).save().as_uri())
        assert await page.locator("script, img, [onerror], a:not([href^='http']):not([href^='#'])").count() == 0
        assert await page.locator("h1").inner_text() == MARKUP
        assert await page.locator(".tree .tree .intent").inner_text() == "then risky deeper"
        assert await page.locator(".places b").inner_text() == "62%"
        await page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        assert await page.evaluate("document.documentElement.scrollWidth") == 360
        for scheme in ("light", "dark"):
            await page.emulate_media(color_scheme=scheme)
            brightness, contrast = await page.evaluate(CONTRAST)
            assert (brightness > 0.5) == (scheme == "light") and contrast >= 4.5


@pytest.mark.parametrize("count", range(13))
def test_a_run_cut_off_anywhere_has_a_report(count):
    tree = html.fromstring(report(recorded("r", events_saying("text")[:count])).html)
    assert words(tree, "//*[contains(@class, 'status')]") == [{7: "paused", 12: "failed"}.get(count, "unfinished")]
    assert ("outcome unknown" in tree.text_content()) == (count == 10)


def test_each_write_is_told_once_with_its_latest_fate_though_the_run_was_killed():
    def wrote(name, **fields):
        return ev.Wrote(write=Write(id=name, method="PUT", url=f"https://shop.test/{name}", **fields))

    request = Request(kind="approval", message="Send it?", command=Command(name="click"), id="r1")
    events = [*events_saying("text")[:3], ev.Acting(command=request.command), ev.Asked(request=request)]
    events += [
        ev.Decided(request=request, decision=Decision(type=k), by="person") for k in ("allow", "harmless", "retry")
    ]
    events += [wrote("a", fate="unknown"), ev.Observed(url="https://shop.test/"), wrote("b", fate="unknown")]
    events += [
        wrote("a", fate="refused", refused_by="site", status=422),
        wrote("c", fate="refused", refused_by="guard"),
    ]
    tree = html.fromstring(report(recorded("r", events)).html)
    told = [
        "refused by the site PUT https://shop.test/a HTTP 422",
        "outcome unknown PUT https://shop.test/b",
        "held back PUT https://shop.test/c",
    ]
    assert words(tree, "//*[@class='writes']//summary") == words(tree, "//*[contains(@class, 'wrote')]") == told
    assert "no end of it was recorded" not in tree.text_content()


def test_waiting_for_a_person_is_not_counted_as_time():
    tree = html.fromstring(report(recorded("r", events_saying("policy"))).html)
    assert words(tree, "//tbody/tr/td[last()] | //tfoot//td[last()]") == ["2.0 s", "1.0 s", "4.0 s"]


def test_the_command_writes_the_file_or_says_why_not(capfd, tmp_path):
    run = recorded("r", events_saying("text"))
    assert sira_here(capfd, "report", run).out == f"{run_folder(run) / 'report.html'}\n"
    assert sira_here(capfd, "report", run_folder(run), "--out", tmp_path / "r.html").code == 0
    assert (tmp_path / "r.html").read_text().startswith("<!doctype html>")
    for arguments in (["missing"], [run, "--out", tmp_path / "r.html" / "inside"]):
        ran = sira_here(capfd, "report", *arguments)
        assert (ran.code, ran.err.count("\n")) == (2, 1)
