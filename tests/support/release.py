"""What a release stored and offered. To pin a new one, run this with that release installed:

cd tests && python -m support.release releases/VERSION
"""

import argparse
import asyncio
import inspect
import json
import os
import shutil
import sqlite3
import sys
import tempfile
import threading
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import get_args
from unittest import mock

import psutil
from filelock import FileLock
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel

import sira
from sira import state
from sira.actions import DATA_ACTIONS, FINISH_WITH_ROWS
from sira.bench.sample_files import pdf
from sira.cli.main import _COMMANDS
from sira.journal.events import Event
from sira.runner.job import Job
from sira.runner.mcp_server import build_server
from sira.settings import MODES
from sira.tools.loop import wait
from support import command
from support.browser import driven
from support.model import FakeModel, click, do, finish
from support.shop import buyer, stock
from support.site import Reply, Site

PORT = 28586  # stored runs name their site
TASKS = "goal\nFind the price\nBuy for Bob\nBuy for Cy\nFind the price again\n"
HOME, NOWHERE = Path("/tmp/sira-release"), "/srv/example/sira"  # of one length, since databases hold it too
FEE = "The late fee is 35 euros."
STOCK = """<title>Stock</title><h1>Stock</h1><a href="/terms.pdf">Terms</a> <a href="/enter">Enter</a>
<table><tr><th>Item<th>Count
<tr><td><a href="/items/1">Lamp</a><td>3<tr><td><a href="/items/2">Desk</a><td>12</table>"""
NOTES = """<title>Notes</title><h1>Notes</h1><button
onclick="fetch('/notes/1', {method: 'POST', body: 'star=1'}).then(() => this.after('Starred.'))">Star</button>"""
DOCUMENTED = ("sira.tools.text:AlfWorld", "sira.tools.text:BabyAI", "sira.tools.text:ScienceWorld")
DOCUMENTED += ("sira.bench.sites.shop:serve_shop",)
_PLAIN = {"screenshots": False}


def policy(request):
    if "Star the note" in request.text:
        return finish("Done.", "Starred.") if "Starred." in request.page else click("Star")
    if "Take stock" in request.text and "Thank you" in request.page:
        return do("finish", "Ordered.", [FEE], "t2")
    if "Take stock" in request.text and "Place order" not in request.page:
        stocking = [do("open_file", "terms.pdf"), do("collect"), do("for_each", "t1", ["Colour"])]
        return next((each for each in stocking if each.name not in request.section("Steps so far")), click("Enter"))
    if "Find the price" in request.text:
        return finish("It costs $30.", "The lamp costs $30.") if "costs" in request.page else click("Enter")
    return buyer(request, next((name for name in ("Bob", "Cy") if f"Buy for {name}" in request.text), "Ada"))


@contextmanager
def shop():
    with FileLock(Path(tempfile.gettempdir()) / f"sira-port-{PORT}.lock"), Site(port=PORT) as site:
        site["/stock"], site["/notes"], site["/notes/1"] = STOCK, NOTES, "{}"
        site["/terms.pdf"] = Reply(pdf("Terms of supply", FEE), headers={"Content-Type": "application/pdf"})
        for number, (name, colour) in enumerate([("Lamp", "Green"), ("Desk", "Oak")], start=1):
            site[f"/items/{number}"] = f"<h1>{name}</h1><dl><dt>Colour<dd>{colour}</dl><a href=/enter>Enter</a>"
        yield stock(site, needs_cookie=True)


def thread(name):
    return {"configurable": {"thread_id": name}}


def hosted(agent, saver):
    host = StateGraph(MessagesState).add_node("browse", agent).add_edge(START, "browse")
    return host.compile(checkpointer=saver)


def interface():
    """One line for each thing that a program may rely on."""
    lines = set()
    for path in (*(f"sira:{name}" for name in sira.__all__), *DOCUMENTED):
        module, name = path.split(":")
        thing = getattr(import_module(module), name)
        is_only_a_type = thing is Event or getattr(thing, "_is_protocol", False)
        lines |= _described(f"{module}.{name}", thing, constructed=not is_only_a_type)
    for record in (*get_args(get_args(Event)[0]), *vars(state).values()):
        if isinstance(record, type) and issubclass(record, state.Record):
            lines |= _described(f"{record.__module__}.{record.__name__}", record)
    browser = sira.Browser()
    session = get_args(inspect.signature(browser.session).return_annotation)[0]
    lines |= _described("session", session, constructed=False)
    for action in (*browser.actions, *DATA_ACTIONS, FINISH_WITH_ROWS):
        lines.add(f"action {action.name} needs {action.required}")
        lines |= {f"action {action.name} {place} {name}" for place, name in enumerate(action.optional)}
    lines |= {f"node {name}" for name in sira.create_sira("embedded").get_graph(xray=True).nodes}
    lines |= {f"mode {mode}" for mode in MODES}
    for name in _COMMANDS:
        import_module(f"sira.cli.{name}").add_arguments(parser := argparse.ArgumentParser())
        lines |= _flags(f"sira {name}", parser)
    for tool in asyncio.run(build_server(Job(goal="", model="embedded")).list_tools()):
        lines.add(f"mcp {tool.name} needs {sorted(tool.input_schema['required'])}")
        lines |= {f"mcp {tool.name} {name}" for name in tool.input_schema["properties"]}
    return lines


def _described(name, thing, *, constructed=True):
    if isinstance(thing, type) and issubclass(thing, BaseModel):
        fields = thing.model_fields.items()
        choices = {f"{name}.{key} may be {each!r}" for key, field in fields for each in _choices(field.annotation)}
        needed = sorted(key for key, field in fields if field.is_required())
        return {f"{name} needs {needed}", *(f"{name}.{key}" for key, _ in fields), *choices}
    if isinstance(thing, type) and issubclass(thing, Exception):
        return {f"{name} is a {base.__name__}" for base in thing.__mro__}
    lines = {name}
    if callable(thing) and constructed:
        parameters = inspect.signature(thing).parameters.values()
        lines.add(f"{name} needs {[each.name for each in parameters if each.default is each.empty]}")
        for place, each in enumerate(parameters):
            lines.add(f"{name}({each.name}=)")
            lines |= {f"{name}({each.name}) at {place}"} if each.kind < each.VAR_POSITIONAL else set()
    for key, member in vars(thing).items() if isinstance(thing, type) else ():
        lines |= set() if key.startswith("_") else _described(f"{name}.{key}", member)
    return lines


def _choices(annotation):
    return [annotation] if isinstance(annotation, str) else [x for each in get_args(annotation) for x in _choices(each)]


def _flags(name, parser):
    lines = set()
    for action in parser._actions:
        for flag in action.option_strings or [action.dest]:
            lines |= {f"{name} {flag}", *(f"{name} {flag} {choice}" for choice in action.choices or ())}
        for choice, inner in action.choices.items() if isinstance(action.choices, dict) else ():
            lines |= _flags(f"{name} {choice}", inner)
    return lines


def _store_runs(site, home):
    def run(goal, *flags, url=None, pictures=False):
        flags = ["--url", url or site.url(), "--set", f"screenshots={pictures}", "--json", *flags]
        return command.sira("run", goal, *flags).json["run_id"]

    runs = {
        "solved": run("Order a lamp", "--data", "name=Ada", "--yes", pictures=True),
        "paused": run("Order a lamp", url=site.url().replace("//", "//ada:not-a-secret@")),
        "stocking": run("Take stock, then order", url=site.url("/stock")),
        "marked": run("Star the note", url=site.url("/notes")),
    }
    assert command.sira("resume", runs["marked"], "--harmless").code == 0
    (home / "runs.json").write_text(json.dumps(runs))
    with driven(site, site.url("/enter")) as browser:
        wait(browser.session.save_login(home / "login.json"))


def _store_checkpoints(site, model, home):
    with SqliteSaver.from_conn_string(str(home / "python.sqlite")) as saver:
        agent = sira.create_sira(model.chat(), sira.Browser(site.url()), checkpointer=saver, settings=_PLAIN)
        agent.invoke({"messages": "Order a lamp"}, thread("paused"))
        agent.invoke({"messages": "Find the price"}, thread("finished"))
        agent.invoke({"messages": "Find the price"}, thread("stepping"), interrupt_before=["actor"])
        options = {"checkpointer": saver, "settings": _PLAIN, "approve": lambda request: True}
        sira.create_sira(model.chat(), sira.Browser(site.url()), **options).invoke(
            {"messages": "Order a lamp"}, thread("ordered")
        )
        inner = sira.create_sira(model.chat(), sira.Browser(site.url()), settings=_PLAIN)
        hosted(inner, saver).invoke({"messages": "Order a lamp"}, thread("hosted"))


def _store_in_a_store(site, model, home):
    """A service's worker, whose disk is lost: one order is placed, and one is paused."""
    store = InMemoryStore()
    with (
        tempfile.TemporaryDirectory(dir=home) as disk,
        mock.patch.dict(os.environ, SIRA_HOME=disk),
        SqliteSaver.from_conn_string(str(home / "python.sqlite")) as saver,
    ):
        for name, approve in ("served", lambda request: True), ("waiting", None):
            options = {"checkpointer": saver, "store": store, "settings": _PLAIN, "approve": approve}
            agent = sira.create_sira(model.chat(), sira.Browser(site.url()), **options)
            agent.invoke({"messages": "Order a lamp"}, thread(name))
    items = [json.dumps([item.namespace, item.key, item.value]) for item in store.search(("sira",), limit=1000)]
    (home / "store.jsonl").write_text("\n".join(items) + "\n")


def _store_batch(site, model, home):
    """One row is done, one is paused, one was killed with its form in view, and one has not begun."""
    reached, killed = threading.Event(), threading.Event()

    def stall(request):
        if "Buy for Cy" in request.text and "Place order" in request.page:
            reached.set()
            killed.wait()

    model.before = stall
    (home / "tasks.csv").write_text(TASKS)
    flags = ["--url", site.url(), "--out", str(home / "batch"), "--workers", "1", "--set", "screenshots=false"]
    batch = psutil.Popen([*command.SIRA, "batch", str(home / "tasks.csv"), *flags])
    assert reached.wait(300)
    for process in [batch, *(child for child in batch.children() if "spawn_main" in " ".join(child.cmdline()))]:
        process.kill()
    killed.set()


def pin(folder):
    HOME.mkdir()
    with shop() as site, FakeModel(policy=policy) as model:
        os.environ.update(SIRA_HOME=str(HOME), OPENAI_BASE_URL=model.url, OPENAI_API_KEY="test-key")
        _store_runs(site, HOME)
        _store_checkpoints(site, model, HOME)
        _store_in_a_store(site, model, HOME)
        _store_batch(site, model, HOME)
    for database in HOME.rglob("*.sqlite"):
        with closing(sqlite3.connect(database)) as connection:
            connection.executescript("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA journal_mode = DELETE; VACUUM")
    shutil.copytree(HOME, folder / "home", ignore=shutil.ignore_patterns("*lock", ".batch-*", "*-shm", "*-wal"))
    shutil.rmtree(HOME)
    for file in filter(Path.is_file, folder.rglob("*")):
        file.write_bytes(file.read_bytes().replace(bytes(HOME), NOWHERE.encode()))
    (folder / "interface.txt").write_text("\n".join(sorted(interface())) + "\n")


if __name__ == "__main__":
    pin(Path(sys.argv[1]))
