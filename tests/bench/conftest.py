from contextlib import AsyncExitStack

import pytest

from sira import Browser
from sira.tools.loop import wait
from support.bench import Hands


@pytest.fixture(scope="package")
def hands(tmp_path_factory):
    """One browser for all the reference solutions: each task has its own site."""
    exits = AsyncExitStack()
    browser = Browser(allowed_domains=["127.0.0.1"], downloads=tmp_path_factory.mktemp("downloads"))
    yield Hands(wait(exits.enter_async_context(browser.session())))
    wait(exits.aclose())
