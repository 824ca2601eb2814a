"""Runs as a process of its own, between sira and a browser that is the user's.

Chromium sends every request that a client holds when that client goes away. So this process is the client, and
outlives sira for long enough to fail them. It answers two commands itself:

    Relay.protect   if sira goes without a word, this tab is emptied, so that it can neither retry nor save later
    Relay.release   the tabs have nothing left to send, and stay as they are
"""

import asyncio
import json
import os
import secrets
import signal
import sys
from contextlib import suppress
from itertools import count
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

Message = dict[str, Any]

_LAST_WORDS_SECONDS = 12.0  # the reaper allows 15
_UNLOAD_SECONDS = 1.0  # no event says that a page which was left has sent its last beacon
_ANSWERS = ("Fetch.continueRequest", "Fetch.failRequest", "Fetch.fulfillRequest")


class Relay:
    def __init__(self, browser: ClientConnection) -> None:
        self.path = f"/{secrets.token_urlsafe()}"
        self.is_over = asyncio.Event()
        self._browser = browser
        self._client: ServerConnection | None = None
        self._paused: set[tuple[str, str]] = set()  # session and request
        self._tabs: dict[str, str] = {}  # target -> session
        self._openers: dict[str, str] = {}
        self._holds_writes = False
        self._numbers = count(2**30)
        self._unanswered: set[int] = set()

    async def hear_sira(self, client: ServerConnection) -> None:
        if self._client or not client.request or client.request.path != self.path:
            return
        self._client = client
        with suppress(ConnectionClosed):
            async for text in client:
                command: Message = json.loads(text)
                method, session = command["method"], command.get("sessionId", "")
                if method == "Relay.protect":
                    self._tabs[command["params"]["targetId"]], self._holds_writes = session, True
                elif method == "Relay.release":
                    self._tabs.clear()
                else:
                    if method in _ANSWERS:
                        self._paused.discard((session, command["params"]["requestId"]))
                    await self._browser.send(text)
                    continue
                await client.send(json.dumps({"id": command["id"], "result": {}}))
        self.is_over.set()

    async def hear_browser(self) -> None:
        with suppress(ConnectionClosed):
            async for text in self._browser:
                await self._note(json.loads(text))
                if self._client and not self.is_over.is_set():
                    with suppress(ConnectionClosed):
                        await self._client.send(text)
        self.is_over.set()

    async def say_last_words(self) -> None:
        if not self._holds_writes:
            return
        await self._fail_paused()
        for session in self._tabs.values():
            await self._say("Page.handleJavaScriptDialog", session, accept=False)
            await self._say("Page.navigate", session, url="about:blank")
        await self._answered()
        for session in self._tabs.values():
            await self._say("Runtime.evaluate", session, expression="0")  # waits for the blank page
        await self._answered()
        await asyncio.sleep(_UNLOAD_SECONDS if self._tabs else 0)
        for target, opener in list(self._openers.items()):
            if opener in self._tabs and target not in self._tabs:  # too new to have been guarded
                await self._say("Target.closeTarget", "", targetId=target)
        await self._answered()

    async def _answered(self) -> None:
        while self._unanswered:
            await asyncio.sleep(0.005)

    async def _note(self, message: Message) -> None:
        method, params, session = message.get("method"), message.get("params", {}), message.get("sessionId", "")
        self._unanswered.discard(message.get("id", 0))
        if method == "Fetch.requestPaused" and not {"responseStatusCode", "responseErrorReason"} & params.keys():
            self._paused.add((session, params["requestId"]))
        elif method == "Target.attachedToTarget" and params["waitingForDebugger"]:
            self._openers[params["targetInfo"]["targetId"]] = params["targetInfo"].get("openerId", "")
        if self.is_over.is_set() and self._holds_writes:
            await self._fail_paused()
            if method == "Page.javascriptDialogOpening":
                await self._say("Page.handleJavaScriptDialog", session, accept=params["type"] == "beforeunload")

    async def _fail_paused(self) -> None:
        while self._paused:
            session, request = self._paused.pop()
            await self._say("Fetch.failRequest", session, requestId=request, errorReason="Aborted")

    async def _say(self, method: str, session: str, **params: object) -> None:
        self._unanswered.add(number := next(self._numbers))
        command = {"id": number, "method": method, "params": params, **({"sessionId": session} if session else {})}
        await self._browser.send(json.dumps(command))


async def main(address: str) -> None:
    async with connect(address, max_size=None, ping_timeout=None, close_timeout=1) as browser:
        relay = Relay(browser)
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, relay.is_over.set)
        server = await serve(relay.hear_sira, "127.0.0.1", 0, max_size=None, ping_interval=None, compression=None)
        port = next(iter(server.sockets)).getsockname()[1]
        print(f"DevTools listening on ws://127.0.0.1:{port}{relay.path}", file=sys.stderr, flush=True)
        hearing = asyncio.create_task(relay.hear_browser())
        await relay.is_over.wait()
        with suppress(ConnectionClosed, TimeoutError):
            await asyncio.wait_for(relay.say_last_words(), 0 if hearing.done() else _LAST_WORDS_SECONDS)


if __name__ == "__main__":
    os.environ["no_proxy"] = f"127.0.0.1,localhost,::1,{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
    try:
        asyncio.run(main(os.environ["SIRA_RELAY_TO"]))
    except Exception as error:
        sys.exit(str(error).replace(os.environ["SIRA_RELAY_TO"], "its address") or "it does not answer")
