"""An agent whose scripted model collects lists, all in one browser."""

from contextlib import contextmanager
from pathlib import Path

from langgraph.checkpoint.memory import InMemorySaver

from sira import Browser, create_sira
from sira.journal.store import read_journal
from sira.runtime.run import POOL
from sira.tables import keeping
from support.browser import PATIENCE
from support.model import FakeModel, do


class Collector:
    def __init__(self, model, settings, **browser):
        self.model, self._script = model, []
        model.scripts["policy"] = lambda request: self._script.pop(0) if self._script else do("give_up", "Enough.")
        self.browser = Browser(keep="thread", **{"timeout": PATIENCE, **browser})
        self._agent = create_sira(
            model.chat(),
            self.browser,
            settings={"screenshots": False, "memory": "off", **(settings or {})},
            checkpointer=InMemorySaver(),
        )

    def run(self, *commands):
        """The last step."""
        self._script[:] = commands
        self.state = self._agent.invoke({"messages": "List them all."}, {"configurable": {"thread_id": "lists"}})
        assert not self._script, self.state.get("result") or self.state.get("__interrupt__")
        events = read_journal(Path(self.state["result"].run_dir))
        self.step = [event.record for event in events if event.type == "acted"][-1]
        return self.step

    def collect(self, url, *commands):
        """The table of the last command, which is collect() if none is given."""
        result = self.run(do("navigate", url), *(commands or [do("collect")])).result
        assert result.ok, result.error
        return keeping.load(result.tables[0], None)


@contextmanager
def collecting(settings=None, **browser):
    with FakeModel() as model:
        collector = Collector(model, settings, **browser)
        try:
            yield collector
        finally:
            if kept := POOL.take(lambda run: run.lease.owner is collector.browser):
                kept.close()


def column(table, name):
    return [row[table.names.index(name)] for row in table.cells]


def shown(table):
    """Its headers and cells, less each row's link and page."""
    return [table.names[:-2], *(row[:-2] for row in table.cells)]
