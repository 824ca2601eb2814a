import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from sira import Browser, SetupError, create_sira
from sira.runtime.visit import close_paused
from support.counter import Counter
from support.model import FakeModel, click, plan
from support.shop import buyer, orders, stock

THREAD = {"configurable": {"thread_id": "t"}}


def test_a_pause_in_postgres_is_resumed_by_another_agent_and_browser(site, postgres, monkeypatch, tmp_path):
    stock(site, needs_cookie=True)

    def invoke(given):
        with PostgresSaver.from_conn_string(postgres) as saver:
            saver.setup()
            return create_sira(model.chat(), Browser(site.url()), checkpointer=saver).invoke(given, THREAD)["result"]

    with FakeModel(policy=buyer) as model:
        close_paused(invoke({"messages": "Order a lamp"}).run_id)
        with monkeypatch.context() as elsewhere, pytest.raises(SetupError, match="SIRA_HOME"):
            elsewhere.setenv("SIRA_HOME", str(tmp_path / "other"))
            invoke(Command(resume=True))
        assert orders(site) == []
        assert invoke(Command(resume=True)).status == "success"
    assert len(orders(site)) == 1


@pytest.mark.heavy
def test_checkpoints_grow_linearly_and_stay_under_12_mb_at_300_steps(tmp_path):
    def policy(request):
        return plan(click("More"), belief=f"{request.page[:12]} has not reached its target yet. " * 55)

    sizes = {}
    for steps in (100, 300):
        with FakeModel(policy=policy) as model, SqliteSaver.from_conn_string(str(tmp_path / f"{steps}")) as saver:
            agent = create_sira(model.chat(), Counter(), settings={"max_steps": steps}, checkpointer=saver)
            assert agent.invoke({"messages": "Count to 1000"}, THREAD)["result"].steps == steps
            assert [step.number for step in agent.get_state(THREAD).values["steps"]] == list(range(1, steps + 1))
        sizes[steps] = (tmp_path / f"{steps}").stat().st_size
    print(sizes)
    assert sizes[300] < min(12_000_000, 3.15 * sizes[100])
