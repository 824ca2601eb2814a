import pytest

from sira.models.chat import exchange, threads


@pytest.fixture
def waits(monkeypatch):
    def linger(seconds, meter, until=None):
        return threads.linger(seconds, meter, until) if until else waited.append(seconds)

    waited = []
    monkeypatch.setattr(exchange, "linger", linger)
    return waited
