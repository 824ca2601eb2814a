import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from sira import Browser, create_sira
from sira.runtime.visit import close_paused
from support.model import FakeModel
from support.shop import buyer, stock

THREAD = {"configurable": {"thread_id": "t"}}


@pytest.fixture
def start(site):
    """Starts a checkpointed run, and gives its result and a function that resumes it."""
    stock(site, needs_cookie=True)
    runs = []
    with FakeModel() as model:

        def start(policy=buyer, path="/", browser=None, **options):
            model.scripts["policy"] = policy
            environment = Browser(site.url(path), **(browser or {}))
            agent = start.agent = create_sira(model.chat(), environment, **{"checkpointer": InMemorySaver(), **options})
            runs.append(agent.invoke({"messages": "Order a lamp"}, THREAD)["result"])
            return runs[-1], lambda reply: agent.invoke(Command(resume=reply), THREAD)["result"]

        start.model, start.thread = model, THREAD
        yield start
    for run in runs:
        close_paused(run.run_id)
