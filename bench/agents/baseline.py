# pyright: reportUnknownMemberType=false
"""browser-use's own agent on a trial, with its default settings or in flash mode, and no outside requests."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Generator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
from langchain_openai import ChatOpenAI as LangChainOpenAI
from pydantic import JsonValue

from ...errors import SetupError
from ...models.chat.providers import chat_model
from ...models.default import UNNAMED
from ...tools.browser.launch import find_chromium
from ...tools.browser.launch.adapter import quiet_import
from ...tools.loop import wait
from ..suite import Attempt, ScriptError, Trial
from .player import Entrant, Player
from .traffic import Traffic

with quiet_import():
    from browser_use import Agent, BrowserProfile, BrowserSession, ChatOpenAI
    from browser_use.agent.views import AgentHistoryList
    from browser_use.browser.views import BrowserStateSummary

_LOAD_SECONDS = 30


@contextmanager
def open_baseline(entrant: Entrant, trial: Trial) -> Generator[Player]:
    model = chat_model(entrant.model, entrant.base_url)
    if not isinstance(model, LangChainOpenAI):
        raise SetupError(f"{entrant.mode} runs on OpenAI-compatible servers only: give one with --base-url.")
    if trial.har_path:
        raise SetupError(f"{entrant.mode} records no network trace of http:// sites, which these tasks are graded by.")
    with ExitStack() as exits:
        exits.enter_context(quiet_import())  # its agent reads the telemetry and version-check switches as it runs
        scratch = Path(exits.enter_context(tempfile.TemporaryDirectory(prefix="sira-", ignore_cleanup_errors=True)))
        session = BrowserSession(browser_profile=_profile(trial, scratch))
        exits.callback(lambda: wait(session.kill()))
        wait(session.start())
        page = BaselinePage(session)
        if trial.url:
            page.open(trial.url)
        yield Player(page, lambda goal: wait(_play(entrant, trial, goal, session, model)))


class BaselinePage:
    def __init__(self, session: BrowserSession) -> None:
        self._session = session

    def open(self, url: str) -> None:
        wait(self._session.navigate_to(url))
        deadline = time.monotonic() + _LOAD_SECONDS
        while time.monotonic() < deadline:
            with suppress(ScriptError):
                if self.evaluate("document.readyState === 'complete' && location.href !== 'about:blank'"):
                    return
            time.sleep(0.05)

    def evaluate(self, expression: str) -> JsonValue:
        return wait(_evaluate(self._session, expression))


def _profile(trial: Trial, scratch: Path) -> BrowserProfile:
    # Its own allow-list acts after a request has left, and its blank page fetches a logo: the resolver stops both.
    hosts = trial.allowed_domains
    rules = (
        ["MAP * ~NOTFOUND", *(f"EXCLUDE {host}" for host in hosts)] if hosts else ["MAP *.browser-use.com ~NOTFOUND"]
    )
    return BrowserProfile(
        executable_path=find_chromium(),
        headless=True,
        chromium_sandbox=hasattr(os, "geteuid") and os.geteuid() != 0,
        args=[f"--host-resolver-rules={', '.join(rules)}", *(["--no-proxy-server"] if hosts else [])],
        user_data_dir=scratch / "browser-use-user-data-dir-profile",  # a folder named so is used, not copied
        downloads_path=trial.downloads or scratch / "downloads",
        storage_state=trial.storage_state and shutil.copy(trial.storage_state, scratch),  # it rewrites the file
        enable_default_extensions=False,
        keep_alive=True,
    )


async def _evaluate(session: BrowserSession, expression: str) -> JsonValue:
    try:
        tab = await session.get_or_create_cdp_session()
        reply = await tab.cdp_client.send.Runtime.evaluate(
            {"expression": expression, "returnByValue": True, "awaitPromise": True}, session_id=tab.session_id
        )
    except Exception as error:
        raise ScriptError(str(error)) from None
    if "exceptionDetails" in reply:
        raise ScriptError(reply["exceptionDetails"]["text"])
    return reply["result"].get("value")


async def _document(session: BrowserSession) -> str:
    """Differs after each page load."""
    return str(await _evaluate(session, "performance.timeOrigin"))


async def _play(entrant: Entrant, trial: Trial, goal: str, session: BrowserSession, model: LangChainOpenAI) -> Attempt:
    traffic, address = Traffic(), str(model.root_client.base_url)
    pages: list[str] = []
    documents = {await _document(session)}

    def keep_page(state: BrowserStateSummary, *_: object) -> None:
        pages.append(f"{state.url}\n{state.dom_state.llm_representation()}")

    async def after_step(agent: Agent[Any, Any]) -> None:
        with suppress(ScriptError):
            documents.add(await _document(session))
            if trial.ended and await _evaluate(session, trial.ended):
                agent.stop()

    async with httpx.AsyncClient(event_hooks={"request": [traffic.sent], "response": [traffic.received]}) as client:
        timeout = int(entrant.settings.timeout) if "timeout" in entrant.settings.model_fields_set else None
        flash = entrant.mode.endswith("flash")
        llm = ChatOpenAI(
            model=model.model_name, base_url=address, api_key=model.root_client.api_key, http_client=client
        )
        if (model.profile or {}).get("reasoning_output"):  # its own list ends before the current models
            llm.reasoning_models = [model.model_name]
        agent: Agent[Any, Any] = Agent(
            task=f"{goal}\nData: {json.dumps(dict(trial.data), ensure_ascii=False)}" if trial.data else goal,
            llm=llm,
            browser_session=session,
            sensitive_data={**trial.secrets} or None,
            available_file_paths=[str(path) for path in trial.uploads],
            flash_mode=flash,
            use_vision=not flash,
            use_judge=not flash,
            llm_timeout=timeout,
            step_timeout=180 + (timeout or 0),
            directly_open_url=False,
            enable_signal_handler=False,
            register_new_step_callback=keep_page,
        )
        started = time.perf_counter()
        try:
            history = await agent.run(max_steps=entrant.settings.max_steps, on_step_end=after_step)
        finally:
            shutil.rmtree(agent.agent_directory, ignore_errors=True)
        seconds = time.perf_counter() - started
    if traffic.refusal:
        raise SetupError(traffic.refusal)
    actions = [name for name in history.action_names() if name != "done"]
    return Attempt(
        outcome=_outcome(agent, history, entrant.settings.max_steps),
        claimed=bool(history.is_successful()),
        reason=next((error for error in reversed(history.errors()) if error), "")[:300],
        answer=(history.final_result() or "") if history.is_done() else "",
        url=next((url for url in reversed(history.urls()) if url), ""),
        pages=pages,
        steps=len(actions),
        page_loads=len(documents) - (trial.url is None),  # a blank start page is no load
        seconds=seconds,
        usage=traffic.usage(UNNAMED if UNNAMED in (model.metadata or {}) else model.model_name, address),
        characters=traffic.characters,
    )


def _outcome(agent: Agent[Any, Any], history: AgentHistoryList[Any], max_steps: int) -> str:
    """In the words of our own outcomes."""
    if history.is_successful():
        return "answered"
    if agent.state.stopped:
        return "world_ended"
    if agent.state.consecutive_failures >= agent.settings.max_failures:
        return "action_errors"
    return "max_steps" if agent.state.n_steps > max_steps else "gave_up"
