"""The files that a session can give the agent: the user's, and the PDFs that its page links or embeds."""

import asyncio
import base64
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ...documents.content import MAX_BYTES, FileError, is_pdf
from ..environment import Embedded
from .acting.addresses import revealed_url
from .acting.uploads import listed_file
from .errors import DialogOpen, ProtocolError, Refusal
from .options import Options
from .tabs.tab import Frame, Tab
from .tabs.tracker import Tabs
from .traffic.downloads import Downloads
from .traffic.fetching import NO_PDF, Fetched, Fetcher

_NAMED_OF_A_FOLDER = 30


class BrowserFiles:
    def __init__(
        self, options: Options, tabs: Tabs, downloads: Downloads, fetcher: Fetcher, turn: asyncio.Lock
    ) -> None:
        self._options, self._tabs, self._downloads, self._fetcher, self._turn = options, tabs, downloads, fetcher, turn
        self._held: dict[str, tuple[Frame, str]] = {}  # PDFs that only the page has, by the name that they go by

    def listed(self, name: str) -> Path | None:
        return listed_file(name, self._options.upload_paths)

    def listing(self) -> Sequence[str]:
        names: list[str] = []
        for path in self._options.upload_paths:
            inside = (str(each.relative_to(path)) for each in path.rglob("[!.]*") if self.listed(str(each)))
            names += sorted(islice(inside, _NAMED_OF_A_FOLDER)) if path.is_dir() else [path.name]
        return names

    async def embedded(self) -> Sequence[Embedded]:
        async with self._turn:
            tab, found = await self._tabs.current(), dict[str, bool]()
            self._held = {}
            for frame in tab.live_frames():
                with suppress(ProtocolError, Refusal, DialogOpen):
                    for address, says_pdf in await tab.call("embeddedFiles", frame=frame):
                        if address.startswith(("blob:", "data:")):
                            name = f"embedded-{len(self._held) + 1}.pdf"
                            self._held[name], found[name] = (frame, address), says_pdf
                        elif address.startswith("http"):
                            found[address] = says_pdf or found.get(address, False)
            return [Embedded(self._options.vault.redact(address), says_pdf) for address, says_pdf in found.items()]

    async def fetch(self, address: str) -> str:
        async with self._turn:
            tab = await self._tabs.current()
            try:
                if address in self._held:
                    fetched = Fetched(address, await self._from_the_page(tab, *self._held[address]))
                else:
                    fetched = await self._fetcher.fetch(revealed_url(address, self._options.vault), tab)
                return await self._downloads.add(*fetched)
            except (Refusal, ProtocolError, DialogOpen, OSError) as error:
                raise FileError(f"{self._options.vault.redact(str(error))}.") from None

    async def _from_the_page(self, tab: Tab, frame: Frame, address: str) -> bytes:
        if address.startswith("blob:"):
            address = await tab.call("blobAsData", address, MAX_BYTES, frame=frame)
        with suppress(ValueError):
            if is_pdf(content := base64.b64decode(address.partition(",")[2].partition("#")[0])):
                return content
        raise Refusal(NO_PDF)
