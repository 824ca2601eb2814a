"""A person's marks on harmless requests: where they are kept, and `sira memory`."""

import pytest
from langgraph.store.memory import InMemoryStore

from sira.cli.main import main
from sira.world.consents import harmless_kinds, mark_harmless
from sira.world.memory import forget, forget_mark

PING, SEEN = "POST http://shop.test/ajax action=ping", "SOCKET ws://shop.test/live seen"


@pytest.mark.parametrize("in_store", [False, True])
def test_marks_belong_to_a_namespace_and_are_forgotten_singly_or_by_site(in_store):
    store = InMemoryStore() if in_store else None
    mark_harmless("ada", "http://shop.test/ajax", PING, None)  # from before there was a store
    mark_harmless("ada", "ws://shop.test/live", SEEN, store)
    mark_harmless("adam", "http://shop.test/ajax", PING, store)
    assert (harmless_kinds("ada", store), harmless_kinds("bob", store)) == ({PING, SEEN}, set())

    forget_mark(PING, "ada", store=store)
    assert (harmless_kinds("ada", store), harmless_kinds("adam", store)) == ({SEEN}, {PING})
    assert PING not in harmless_kinds("ada", None)

    forget(site="shop.test", store=store)
    assert harmless_kinds("ada", store) == harmless_kinds("adam", store) == set()


def test_the_command_lists_marks_and_forgets_one(capsys):
    for kind in (PING, SEEN, PING):
        mark_harmless("default", "http://shop.test/", kind, None)
    assert main(["memory"]) == 0
    assert (
        capsys.readouterr().out == f"shop.test (namespace default): 2 marks\n  harmless: {PING}\n  harmless: {SEEN}\n"
    )

    assert main(["memory", "forget", "--harmless", PING]) == 0
    assert harmless_kinds("default", None) == {SEEN}
    assert main(["memory", "forget", "--harmless", PING]) == 2
    assert "Nothing is marked" in capsys.readouterr().err
