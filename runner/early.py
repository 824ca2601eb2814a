"""Chromium starts while Python imports the agent, which takes longer."""

from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ..errors import SetupError
from ..tools.browser.browser import Browser, starting
from .job import Job

_SHAPE_THE_LAUNCH = ("allowed_domains", "proxy", "executable_path", "headless", "profile", "cdp_url", "max_open")


@contextmanager
def browser_starting(job: Job) -> Generator[None]:
    keywords: dict[str, Any] = {name: job.browser[name] for name in _SHAPE_THE_LAUNCH if name in job.browser}
    with ExitStack() as stack:
        with suppress(SetupError):  # the run reports it, in its turn
            stack.enter_context(starting(Browser(**keywords)))
        yield
