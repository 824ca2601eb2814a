"""A scripted run on a site, with a person who answers its questions."""

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from sira import Browser, create_sira
from support.model import FakeModel, chain

THREAD = {"configurable": {"thread_id": "1"}}


def ending(table="t2"):
    return chain(f'finish("Here they are.", table="{table}")')


class Job:
    """A run whose person gives these decisions in turn, and then approves."""

    def __init__(self, site, policy, goal="Set each to Closed.", file=None, decisions=(), secrets=None, **options):
        self.questions, decisions = [], iter(decisions)
        settings = {"screenshots": False, **options.pop("settings", {})}
        browser = Browser(site.url(), upload_paths=[file] if file else [], secrets=secrets or {})
        with FakeModel(policy=policy) as self.model:
            self.agent = create_sira(
                self.model.chat(), browser, settings=settings, checkpointer=InMemorySaver(), **options
            )
            self.result = self.agent.invoke({"messages": goal}, THREAD)["result"]
            while self.result.request:
                self.questions.append(self.result.request)
                self.result = self.agent.invoke(Command(resume=next(decisions, True)), THREAD)["result"]
        self.steps = self.agent.get_state(THREAD).values["steps"]
        self.errors = [step.result.error for step in self.steps if step.result.error]

    def column(self, name):
        return [row[name] for row in self.result.rows]
