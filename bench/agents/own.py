"""Our agent on a trial. The browser outlives the run, so that the suite can prepare and grade the page."""

import time
from collections.abc import AsyncGenerator, Generator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from pydantic import JsonValue

from ...actions import Action
from ...errors import SetupError, SiraError
from ...graph.agent import create_sira
from ...journal.events import Acted, Called
from ...journal.store import read_journal
from ...models.chat.providers import chat_model
from ...models.choice import EMBEDDED
from ...settings import Mode
from ...state import ActionResult, Command, Decision, Observation, Preview, Result, Risk
from ...tools.browser import Browser
from ...tools.browser.session import BrowserSession
from ...tools.environment import Spares, Writes, opened_for_the_agent
from ...tools.loop import wait
from ...tools.secrets import Vault
from ..suite import Attempt, ScriptError, Trial
from .player import Entrant, Player

_REFUSAL = Decision(type="reject", message="Nothing that cannot be undone is allowed here.")


@contextmanager
def open_own(entrant: Entrant, trial: Trial) -> Generator[Player]:
    model = EMBEDDED if entrant.model == EMBEDDED else chat_model(entrant.model, entrant.base_url)
    browser = Browser(
        start_url=trial.url,
        allowed_domains=trial.allowed_domains,
        storage_state=trial.storage_state,
        har_path=trial.har_path,
        upload_paths=trial.uploads,
        downloads=trial.downloads,
        secrets={**{f"LOGIN_{number}": password for number, password in enumerate(trial.passwords)}, **trial.secrets},
    )
    exits = AsyncExitStack()

    async def opened() -> BrowserSession:
        opened_for_the_agent.set(True)  # so that the first page's traffic is known, as in any run
        return await exits.enter_async_context(browser.session())

    session = wait(opened())

    def play(goal: str) -> Attempt:
        watched = WatchedSession(session, trial)
        agent = create_sira(
            model,
            OpenBrowser(browser, watched, Vault(trial.secrets, trial.url)),
            mode=cast(Mode, entrant.mode),
            settings=entrant.settings,
            approve=lambda request: entrant.approves or _REFUSAL,
        )
        started = time.perf_counter()
        result: Result = agent.invoke({"messages": goal, "data": dict(trial.data)})["result"]  # pyright: ignore[reportUnknownMemberType]
        return _attempt(result, watched.pages, time.perf_counter() - started)

    try:
        yield Player(SessionPage(session), play)
    finally:
        wait(exits.aclose())


class SessionPage:
    def __init__(self, session: BrowserSession) -> None:
        self._session = session

    def open(self, url: str) -> None:
        wait(self._session.act("navigate", url=url))

    def evaluate(self, expression: str) -> JsonValue:
        try:
            return wait(self._session.evaluate(expression))
        except SiraError as error:
            raise ScriptError(str(error)) from None


class WatchedSession:
    """Keeps what the agent is shown, and tells it when the page has ended the episode, but not how."""

    def __init__(self, session: BrowserSession, trial: Trial) -> None:
        self._session, self._ended = session, trial.ended
        self._preparing_loads = max(0, session.page_loads - 1)
        self.pages: list[str] = []

    @property
    def page_loads(self) -> int:
        return self._session.page_loads - self._preparing_loads

    @property
    def writes(self) -> Writes:
        return self._session.writes

    @property
    def spares(self) -> Spares:
        return self._session.spares

    async def observe(self) -> Observation:
        seen = await self._session.observe()
        self.pages.append(seen.text)
        if self._ended and seen.dialog is None:  # a page runs no script while its dialog is open
            with suppress(SiraError):
                return seen.model_copy(update={"over": bool(await self._session.evaluate(self._ended))})
        return seen

    async def act(self, name: str, /, **args: Any) -> ActionResult:
        return await self._session.act(name, **args)

    async def risk(self, command: Command) -> Risk:
        return await self._session.risk(command)

    async def preview(self, url: str) -> Preview | None:
        return await self._session.preview(url)

    async def screenshot(self, *, refs: bool = False, small: bool = False) -> bytes:
        return await self._session.screenshot(refs=refs, small=small)

    async def scan(self) -> list[bytes]:
        return await self._session.scan()

    async def save(self) -> dict[str, JsonValue]:
        return await self._session.save()

    async def restore(self, saved: dict[str, JsonValue]) -> bool:
        return await self._session.restore(saved)


class OpenBrowser:
    """The browser as an environment whose one session is open already."""

    def __init__(self, browser: Browser, session: WatchedSession, vault: Vault) -> None:
        self._session = session
        self.vault = vault
        self.description: str = browser.description
        self.actions: Sequence[Action] = browser.actions

    @asynccontextmanager
    async def session(self) -> AsyncGenerator[WatchedSession]:
        yield self._session


def _attempt(result: Result, pages: list[str], seconds: float) -> Attempt:
    if result.outcome == "setup_error":
        raise SetupError(result.reason)
    events = read_journal(Path(result.run_dir))
    predictions: dict[str, tuple[int, int]] = {}
    for step in (event.record for event in events if isinstance(event, Acted)):
        if step.prediction and step.matched is not None:
            held, checked = predictions.get(step.prediction.source, (0, 0))
            predictions[step.prediction.source] = (held + step.matched, checked + 1)
    return Attempt(
        outcome=result.outcome,
        claimed=result.status == "success",
        reason=result.reason,
        answer=result.answer,
        url=result.url,
        pages=pages,
        steps=result.steps,
        page_loads=result.page_loads,
        seconds=seconds,
        usage=result.usage,
        characters=sum(event.call.characters for event in events if isinstance(event, Called)),
        predictions=predictions,
        run_dir=result.run_dir,
    )
