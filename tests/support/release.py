"""What a release stored and offered. To pin a new one, run this with that release installed:

cd tests && python -m support.release releases/COMMIT
"""

import argparse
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

import psutil
from filelock import FileLock
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

import sira
from sira import state
from sira.cli.main import _COMMANDS
from sira.journal.events import Event
from sira.settings import MODES
from sira.tools.loop import wait
from support import command
from support.browser import driven
from support.model import FakeModel, click, finish
from support.shop import buyer, stock
from support.site import Site

PORT = 28586  # stored runs name their site, and are opened byte for byte as they were written
TASKS = "goal\nFind the price\nBuy for Bob\nBuy for Cy\nFind the price again\n"
DOCUMENTED = ("sira.tools.text:AlfWorld", "sira.tools.text:BabyAI", "sira.tools.text:ScienceWorld")
DOCUMENTED += ("sira.bench.sites.shop:serve_shop",)


def policy(request):
    if "Find the price" in request.text:
        return finish("It costs $30.", "The lamp costs $30.") if "costs" in request.page else click("Enter")
    return buyer(request, next((name for name in ("Bob", "Cy") if f"Buy for {name}" in request.text), "Ada"))


@contextmanager
def shop():
    with FileLock(Path(tempfile.gettempdir()) / f"sira-port-{PORT}.lock"), Site(port=PORT) as site:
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
        lines |= _described(f"{module}.{name}", getattr(import_module(module), name))
    for record in (*get_args(get_args(Event)[0]), *vars(state).values()):
        if isinstance(record, type) and issubclass(record, state.Record):
            lines |= _described(f"{record.__module__}.{record.__name__}", record)
    browser = sira.Browser()
    session = get_args(inspect.signature(browser.session).return_annotation)[0]
    lines |= _described("session", session, constructed=False)
    for action in browser.actions:
        lines.add(f"action {action.name} needs {action.required}")
        lines |= {f"action {action.name} {place} {name}" for place, name in enumerate(action.optional)}
    lines |= {f"node {name}" for name in sira.create_sira("embedded").get_graph(xray=True).nodes}
    lines |= {f"mode {mode}" for mode in MODES}
    for name in _COMMANDS:
        import_module(f"sira.cli.{name}").add_arguments(parser := argparse.ArgumentParser())
        lines |= _flags(f"sira {name}", parser)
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
    def run(goal, *flags):
        return command.sira("run", goal, "--url", site.url(), "--json", *flags).json["run_id"]

    runs = {"solved": run("Order a lamp", "--data", "name=Ada", "--yes"), "paused": run("Order a lamp")}
    (home / "runs.json").write_text(json.dumps(runs))
    with driven(site, site.url("/enter")) as browser:
        wait(browser.session.save_login(home / "login.json"))


def _store_checkpoints(site, model, home):
    with SqliteSaver.from_conn_string(str(home / "python.sqlite")) as saver:
        agent = sira.create_sira(model.chat(), sira.Browser(site.url()), checkpointer=saver)
        agent.invoke({"messages": "Order a lamp"}, thread("paused"))
        agent.invoke({"messages": "Find the price"}, thread("finished"))
        agent.invoke({"messages": "Find the price"}, thread("stepping"), interrupt_before=["actor"])
        inner = sira.create_sira(model.chat(), sira.Browser(site.url()))
        hosted(inner, saver).invoke({"messages": "Order a lamp"}, thread("hosted"))


def _store_batch(site, model, home):
    """One row is done, one is paused, one was killed with its form in view, and one has not begun."""
    reached, killed = threading.Event(), threading.Event()

    def stall(request):
        if "Buy for Cy" in request.text and "Place order" in request.page:
            reached.set()
            killed.wait()

    model.before = stall
    (home / "tasks.csv").write_text(TASKS)
    flags = ["--url", site.url(), "--out", str(home / "batch"), "--workers", "1"]
    batch = psutil.Popen([*command.SIRA, "batch", str(home / "tasks.csv"), *flags])
    assert reached.wait(300)
    for process in [batch, *(child for child in batch.children() if "spawn_main" in " ".join(child.cmdline()))]:
        process.kill()
    killed.set()


def pin(folder):
    home = Path(tempfile.gettempdir()) / "sira-release"
    home.mkdir()
    with shop() as site, FakeModel(policy=policy) as model:
        os.environ.update(SIRA_HOME=str(home), OPENAI_BASE_URL=model.url, OPENAI_API_KEY="test-key")
        _store_runs(site, home)
        _store_checkpoints(site, model, home)
        _store_batch(site, model, home)
    for database in home.rglob("*.sqlite"):
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copytree(home, folder / "home", ignore=shutil.ignore_patterns("*lock", ".batch-*", "*-shm", "*-wal"))
    shutil.rmtree(home)
    (folder / "interface.txt").write_text("\n".join(sorted(interface())) + "\n")


if __name__ == "__main__":
    pin(Path(sys.argv[1]))
