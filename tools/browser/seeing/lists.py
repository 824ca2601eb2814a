"""Reads one list of a page through the scripts in page/collecting."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Literal, NoReturn, TypeVar
from urllib.parse import urlsplit

from ....tables.drawn import Drawn
from ...lists import Found, ListError, Opening, Pager
from ..acting import pointer
from ..errors import DialogOpen, ProtocolError, Refusal
from ..tabs.connection import Message
from ..tabs.tab import Frame, Tab
from ..tabs.tracker import Tabs
from ..traffic.pending import Pending
from ..traffic.settle import Settler
from ..writes.driver import Driver
from .camera import Camera
from .snapshot import Snapshot

T = TypeVar("T")

_GONE = "the list is no longer on the page"
_FETCHED = ("XHR", "Fetch")


class ListReader:
    """The session's `Lists`. What it returns is as the page has it, secrets included."""

    def __init__(
        self,
        tabs: Tabs,
        settler: Settler,
        pending: Pending,
        writes: Driver,
        turn: asyncio.Lock,
        look: Callable[[], Awaitable[tuple[Tab, Snapshot]]],
        camera: Camera,
    ) -> None:
        self._tabs, self._settler, self._pending = tabs, settler, pending
        self._writes, self._turn, self._look, self._camera = writes, turn, look, camera
        self._frame = ""
        self._shape: Message = {}
        self.trouble = ""
        tabs.on("Network.responseReceived", self._note_answer)
        tabs.on("Network.loadingFailed", self._note_failure)

    def abridge(self, is_on: bool) -> None:
        self._camera.abridge(is_on)

    async def find(self, ref: int | None) -> Found:
        return await self._alone(self._find(ref))

    async def open(self, after: Literal["next", "more"] | None) -> Opening:
        return await self._alone(self._open(after))

    async def read(self) -> Drawn:
        drawn: Drawn | None = await self._alone(self._call("readRows"))
        if drawn is None:
            raise ListError(_GONE)
        drawn["isDoubtful"] |= self._pending.is_working(await self._tabs.current())
        return drawn

    async def scroll(self) -> str:
        return await self._alone(self._move("scrollList"))

    async def rewind(self) -> None:
        await self._alone(self._rewind())

    async def settle(self) -> None:
        try:
            await self._alone(self._settler.settle())
        finally:
            self._pending.end()

    async def pager(self, expected: int) -> Pager:
        return await self._alone(self._pager(expected))

    async def _find(self, ref: int | None) -> Found:
        tab, _ = await self._look()
        lists: list[tuple[Found, Frame]] = []
        for frame in [await pointer.frame_of(tab, ref)] if ref else self._shown_frames(tab):
            with suppress(ProtocolError):
                if found := await tab.call("findList", ref, frame=frame):
                    lists.append((found, frame))
        if not lists:
            raise ListError(f"there is no table or list {'around that control' if ref else 'on this page'}")
        (chosen, frame), *rest = sorted(lists, key=lambda one: -one[0]["weight"])
        self._frame, self._shape, self.trouble = frame.id, chosen.get("shape", {}), ""
        elsewhere = [found for found, _ in rest if found["weight"] > chosen["weight"] / 8]
        return {**chosen, "others": [*chosen.get("others", []), *elsewhere]}

    async def _open(self, after: str | None) -> Opening:
        tab = await self._tabs.current()
        await pointer.hover(tab, pointer.Point(-1, -1))  # a row under the pointer shows its actions
        for frame in [tab.frames[self._frame]] if self._frame in tab.frames else self._shown_frames(tab):
            opening = await tab.call("openList", self._shape, after, frame=frame)
            if opening != "gone":
                self._frame = frame.id
                if opening == "new":
                    await self._rewind()
                return opening
        return "gone"

    async def _rewind(self) -> None:
        if await self._move("rewindList"):
            await self._settler.settle()
        self._pending.end()

    async def _move(self, how: str) -> Any:
        await self._settler.begin(await self._tabs.current())
        return await self._call(how)

    async def _pager(self, expected: int) -> Pager:
        await self._look()
        pager: Pager | None = await self._call("readPager", expected)
        if pager is None:
            raise ListError(_GONE)
        return pager

    async def _call(self, name: str, *args: object) -> Any:
        tab = await self._tabs.current()
        return await tab.call(name, *args, frame=tab.frames[self._frame]) if self._frame in tab.frames else None

    async def _alone(self, work: Coroutine[Any, Any, T]) -> T:
        def held() -> NoReturn:
            raise ListError("a request is held")

        try:
            async with self._turn:
                return await self._writes.unless_held(work, held)
        except (Refusal, ProtocolError, DialogOpen) as error:
            raise ListError(str(error).partition("\n")[0]) from None

    def _shown_frames(self, tab: Tab) -> list[Frame]:
        return [frame for frame in tab.live_frames() if not frame.failed]

    def _note_answer(self, _tab: Tab, params: Message, _session: str) -> None:
        if params.get("type") in _FETCHED and (status := params["response"]["status"]) >= 400:
            self.trouble = f"{urlsplit(str(params['response']['url'])).path} gave HTTP {status}"

    def _note_failure(self, _tab: Tab, params: Message, _session: str) -> None:
        if params.get("type") in _FETCHED and not params.get("canceled"):
            self.trouble = f"a request failed ({params['errorText'].removeprefix('net::')})"
