"""open_file in a run, with a real browser."""

import base64
import io
import shutil
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command as Resume
from PIL import Image

from sira import Browser, Decision, create_sira
from sira.bench.sample_files import pdf
from sira.journal.store import read_journal
from sira.runtime.visit import close_paused
from sira.tools.browser.launch.flags import PREFERENCES
from support.holding import users_browser
from support.model import FakeModel, chain, click, do, finish
from support.site import Reply, Site, redirect

ORDERS = "Code;Amount\n007;1.204,50\n012;95,50\n"
FILLER = "\n".join(f"Clause {number} holds as it was agreed between the parties." for number in range(20))
TERMS = pdf("Terms of supply", *[FILLER] * 20, "The late fee is 35 euros.", FILLER, "Disputes go to Lyon.", None)


def file(content, name=None, kind="application/pdf"):
    attached = {"Content-Disposition": f'attachment; filename="{name}"'} if name else {}
    return Reply(content, headers={"Content-Type": kind, **attached})


def open_file(name):
    return do("open_file", name)


def run(site, *replies, goal="What is the late fee?", **options):
    with FakeModel(policy=[*replies, finish()]) as model:
        agent = create_sira(model.chat(), Browser(site.url(), **options), settings={"max_failures": 30})
        result = agent.invoke({"messages": goal})["result"]
    steps = [each.record.result for each in read_journal(Path(result.run_dir)) if each.type == "acted"]
    return result, steps, model.asked("policy")


def test_an_export_is_summed_in_one_chain_without_knowing_its_name(site):
    site["/"] = '<h1>Orders</h1><a href="/export">Export</a>'
    site["/export"] = file(ORDERS, "orders-2031.csv", "text/csv")
    query = do("sql", 'select min("Code") as first, sum("Amount") as total from t1')
    result, _, asked = run(site, chain(click("Export"), open_file(""), query), do("finish", "1300", [], "t2"))
    assert result.rows == [{"first": "007", "total": 1300}]
    assert "-> downloaded orders-2031.csv" in asked[1].section("Steps so far")
    assert len(asked) == 2 and "t1: 2 rows; from orders-2031.csv" in asked[1].text


def test_a_linked_pdf_is_fetched_with_the_login_then_searched_looked_at_and_quoted(site):
    page = '<h1>Account</h1><p>Disputes: none open</p><p>The late fee is 35 euros</p><a href="/terms">Terms</a>'
    site["/"] = Reply(page, headers={"Set-Cookie": "id=ada; HttpOnly"})
    site["/terms"] = redirect("/store/terms.pdf")
    site["/store/terms.pdf"] = lambda hit: file(TERMS) if "id=ada" in hit.headers.get("Cookie", "") else Reply("", 403)
    result, steps, asked = run(
        site,
        do("read", "Lyon"),
        open_file("/terms"),
        do("read", "Lyon"),
        do("look"),
        do("read", "page 22"),
        do("wait", 0),
        do("read", "disputes"),
        finish("35 euros", "The late fee is 35 euros"),
    )
    opened = asked[2].section("Latest output")
    assert "[page 1]\nTerms of supply" in opened and "[page 22]\nThe late fee is 35 euros." in opened
    assert "Left out: page" in opened and "Lyon" not in opened
    assert "25 pages; scanned, so a picture and no text: page 25" in steps[1].summary
    scan = Image.open(io.BytesIO(base64.b64decode(asked[2].images[0].partition(",")[2])))
    assert scan.convert("L").getextrema()[0] < 50 and scan.height == 1600
    assert "[page 24]\nDisputes go to Lyon." in steps[2].output and asked[4].images and "24" in steps[3].output
    assert steps[4].output == "[page 22]\nThe late fee is 35 euros."
    assert "none open" in steps[6].output and "Lyon" not in steps[6].output
    assert result.status == "success" and result.evidence[0].url == site.url("/terms#page=22")
    assert result.page_loads == 2 and len(site.sent("/store/terms.pdf")) == 1


def test_nothing_else_is_opened_or_fetched(site, tmp_path):
    folder, private = tmp_path / "given", tmp_path / "private.txt"
    folder.mkdir()
    private.write_text("Not for the agent")
    (folder / "way-out.txt").symlink_to(private)
    (folder / "notes.txt").write_text("The door code is hunter2-hunter2.")
    (folder / "broken.pdf").write_bytes(TERMS[:300])
    with Site({"/a.pdf": file(TERMS)}, host="localhost") as other:
        links = ["/orders/7/delete", "/x.pdf?action=delete&id=7", "/acts.pdf", "/away.pdf", other.url("/a.pdf")]
        links += ["/login.pdf", "/gone.pdf", "/rows.csv"]
        site["/"] = "".join(f'<p><a href="{link}">File {number}</a>' for number, link in enumerate(links))
        site["/"] = site.pages["/"] + '<a href="http://[broken">Broken</a>'
        site["/acts.pdf"], site["/away.pdf"] = redirect("/orders/7/delete"), redirect(other.url("/a.pdf"))
        site["/login.pdf"], site["/unlinked.pdf"] = "<script>fetch('/ran')</script>Sign in", file(TERMS)
        unknown = [str(private), "../private.txt", "way-out.txt", private.as_uri(), "/unlinked.pdf", "/" + "x" * 300]
        result, steps, asked = run(
            site,
            *map(open_file, [*links, *unknown, "broken.pdf", "notes.txt"]),
            allowed_domains=["127.0.0.1"],
            upload_paths=[folder],
            secrets={"CODE": "hunter2-hunter2"},
        )
    causes = ["not fetched"] * 3 + ["not in the allowed domains"] * 2 + ["no PDF", "HTTP 404", "Click its link"]
    causes += ["The user's files: broken.pdf, notes.txt."] * len(unknown) + ["damaged"]
    assert [cause if cause in step.error else step.error for cause, step in zip(causes, steps, strict=False)] == causes
    assert "The door code is {{CODE}}." in steps[-1].output and not other.hits
    assert {hit.path for hit in site.hits} == {"/", "/acts.pdf", "/away.pdf", "/login.pdf", "/gone.pdf"}
    kept = b"".join(path.read_bytes() for path in Path(result.run_dir).rglob("*.json*"))
    assert b"hunter2" not in kept and not any("hunter2" in each.text or "Not for" in each.text for each in asked)


@pytest.mark.heavy
def test_embedded_pdfs_and_namesakes_on_other_pages(site):
    made = base64.b64encode(pdf("Made in the page")).decode()
    site["/"] = f"""<embed src="/tariff.pdf?token=a1b2c3d4e5" width=300 height=200><iframe id=f></iframe>
        <a href="/1/bill.pdf">Bill</a> <a href="/next">Next</a><script>fetch("data:application/pdf;base64,{made}")
        .then(reply => reply.blob()).then(blob => f.src = URL.createObjectURL(blob))</script>"""
    site["/next"] = '<a href="/2/bill.pdf">Bill</a>'
    site["/tariff.pdf"] = lambda hit: file(pdf(f"Tariff for {hit.query['token']}"))
    site["/1/bill.pdf"], site["/2/bill.pdf"] = file(pdf("First bill")), file(pdf("Second bill"))
    names = [site.url("/tariff.pdf?token=…"), "embedded-1.pdf"]
    replies = [click("Bill"), do("wait", 0), open_file("bill.pdf"), click("Next"), open_file("bill.pdf")]
    _, steps, _ = run(site, *map(open_file, names), *replies)
    shown = [step.output.split("\n")[1] if step.output else step.error for step in steps if step.output or not step.ok]
    assert shown == ["Tariff for a1b2c3d4e5", "Made in the page", "First bill", "Second bill"]
    assert len(site.sent("/1/bill.pdf")) == 1


def test_a_download_past_the_cap_is_cancelled_and_the_run_goes_on(site, home, monkeypatch):
    monkeypatch.setattr("sira.tools.browser.traffic.downloads.MAX_BYTES", 1_000_000)
    monkeypatch.setattr("sira.tools.browser.traffic.fetching.MAX_BYTES", 1_000_000)
    site["/"] = '<h1>Files</h1><a href="/dump">Dump</a> <a href="/endless.pdf">Book</a>'
    site["/dump"] = lambda hit: file(iter(lambda: b"x" * 50_000, None), "dump.txt", "text/plain")
    site["/endless.pdf"] = lambda hit: file(iter(lambda: b"%PDF-1.4\n" * 5_000, None))
    result, steps, _ = run(site, click("Dump"), open_file("Book"))
    assert "dump.txt was cancelled: the limit is 1,000,000 bytes" in steps[0].error and "too large" in steps[1].error
    assert result.status == "success" and not result.downloads and not list(home.glob("downloads/*"))


@pytest.mark.parametrize("is_another_worker", [pytest.param(False, marks=pytest.mark.heavy), True])
def test_downloads_and_the_open_document_survive_a_resume(site, home, is_another_worker):
    site["/"] = '<h1>Files</h1><a href="/export">Export</a> <a href="/terms.pdf">Terms</a>'
    site["/export"], site["/terms.pdf"] = file(ORDERS, "orders.csv", "text/csv"), file(TERMS)
    before = [click("Export"), open_file("terms.pdf"), do("ask", "Go on?")]
    after = [do("read", "disputes"), do("read", "page 25"), open_file("orders.csv")]
    thread, keeping = {"configurable": {"thread_id": "1"}}, {"checkpointer": InMemorySaver()}
    keeping |= {"store": InMemoryStore()} if is_another_worker else {}
    with FakeModel(policy=[*before, *after, do("finish", "Lyon", ["Disputes go to Lyon"], "t1")]) as model:
        paused = create_sira(model.chat(), Browser(site.url()), **keeping).invoke({"messages": "Who decides?"}, thread)
        close_paused(next(home.glob("runs/*")).name)
        if is_another_worker:  # which has a download of that name from another run
            shutil.rmtree(home)
            (home / "downloads").mkdir(parents=True)
            (home / "downloads" / "orders.csv").write_text("Code;Amount\nanother;1\n")
        agent = create_sira(model.chat(), Browser(site.url()), **keeping)
        result = agent.invoke(Resume(resume=Decision(type="answer", message="Yes")), thread)["result"]
    asked = model.asked("policy")
    assert "__interrupt__" in paused and "[page 24]" in asked[4].text and asked[5].images
    assert [row["Code"] for row in result.rows] == ["007", "012"] and len(site.sent("/terms.pdf")) == 1
    assert result.evidence[0].url.endswith("terms.pdf#page=24")


@pytest.mark.heavy
def test_in_a_users_browser_that_shows_pdfs_a_link_and_the_page_itself_are_opened(site, monkeypatch):
    monkeypatch.setitem(PREFERENCES, "plugins", {"always_open_pdf_externally": False})
    site["/"] = '<h1>Account</h1><a href="/terms">Terms</a> <a href="/bill">Bill</a>'
    site["/terms"], site["/bill"] = file(pdf("The late fee is 35 euros.")), file(pdf("You owe nothing."))
    with users_browser() as address:
        _, steps, _ = run(site, open_file("Terms"), click("Bill"), open_file(""), cdp_url=address)
    assert "35 euros" in steps[0].output and "You owe nothing." in steps[2].output
