"""Giving a page a file, of those that the user has listed."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import Refusal
from ..options import Options
from . import pointer
from .control import Control, Look, Settle


class Uploader:
    def __init__(self, options: Options, settle: Settle, look: Look) -> None:
        self._options, self._settle, self._look = options, settle, look

    async def upload(self, control: Control, paths: list[str]) -> None:
        files = [str(await asyncio.to_thread(self._listed_file, path)) for path in paths]
        tab, frame, ref = control
        if (await control.call("field"))["kind"] == "file":
            if len(files) > 1 and not await control.call("takesSeveral"):
                raise Refusal(f"element {ref} takes one file")
            handle = await tab.run("(ref) => __sira.fieldOf(ref)", [{"value": ref}], frame)
            await tab.send("DOM.setFileInputFiles", frame, files=files, objectId=handle["objectId"])
            return await self._settle()
        element = (await self._look(tab)).elements.get(ref)
        if not element or element.submits or element.role not in ("button", "clickable", "dropzone"):
            raise Refusal(f"element {ref} is neither a file input nor a button that opens one")
        point = await pointer.point_of(tab, ref)
        await tab.send("Page.setInterceptFileChooserDialog", frame, enabled=True)
        try:
            await pointer.click(tab, point)
            await self._settle()
        finally:
            await tab.send("Page.setInterceptFileChooserDialog", frame, enabled=self._options.is_unattended)
        chooser, tab.file_chooser = tab.file_chooser, None
        if not chooser:
            raise Refusal(f"element {ref} was clicked, but asked for no file")
        await tab.connection.send("DOM.setFileInputFiles", chooser[0], files=files, backendNodeId=chooser[1])
        return await self._settle()

    def _listed_file(self, written: str) -> Path:
        listed = self._options.upload_paths
        if path := listed_file(written, listed):
            return path
        raise Refusal(f"{written} is not among the files that may be uploaded: {', '.join(map(str, listed)) or 'none'}")


def listed_file(written: str, listed: Sequence[Path]) -> Path | None:
    by_name = [path for path in listed if path.name == written] + [path / written for path in listed]
    with suppress(OSError, ValueError, RuntimeError):
        for candidate in (Path(written).expanduser(), *by_name):
            path = candidate.resolve()  # a link inside a listed folder may point out of it
            if path.is_file() and any(path.is_relative_to(allowed) for allowed in listed):
                return path
    return None
