import socket

import pytest

from sira.bench.overhead import Scenario, measure


@pytest.mark.heavy
def test_both_agents_take_the_scripted_steps_on_loopback_and_ours_sends_less(monkeypatch):
    looked_up, look_up = [], socket.getaddrinfo

    def loopback_only(host, *args, **options):
        looked_up.append(host)
        return look_up("127.0.0.1", *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    scenario = Scenario("one of each", 50, ["field", "button", "link"])
    ours, theirs = measure("adaptive", scenario), measure("browser-use", scenario)
    assert ours.requests == theirs.requests == 5  # three steps, the finish, and each one's check of its result
    assert (ours.images, theirs.images > 0) == (0, True)
    assert ours.characters < theirs.characters / 4
    assert looked_up
    assert set(looked_up) <= {"127.0.0.1", "localhost", b"127.0.0.1", b"localhost"}
