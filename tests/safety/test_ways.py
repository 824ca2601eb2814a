"""Which requests are held, judged by what reaches the server."""

import pytest

from support.holding import holding
from support.look_alikes import LOOK_ALIKES
from support.sockets import socket_server
from support.ways import play
from support.ways_to_write import WRITES

EVERY = 12  # of the cases, one in so many runs with the quick tests


def cases(ways):
    return [
        pytest.param(way, id=way.name, marks=[pytest.mark.heavy] if index % EVERY else [])
        for index, way in enumerate(ways)
    ]


@pytest.fixture(scope="module")
def page():
    with holding() as driver:
        yield driver


@pytest.fixture
def server():
    with socket_server(lambda message, send: send("{}")) as running:
        yield running


@pytest.mark.parametrize("way", cases(WRITES))
def test_a_write_arrives_only_once_it_is_approved(page, site, server, way):
    asked, has_slipped = play(page, site, server, way)
    assert not has_slipped
    assert len(asked) == 1, [write.kind for write in asked]


@pytest.mark.parametrize("way", cases(LOOK_ALIKES))
def test_a_look_alike_arrives_unasked(page, site, server, way):
    asked, _ = play(page, site, server, way)
    assert [(write.kind, write.reason) for write in asked] == []
