"""What the browser's events say of a tab's frames."""

from .connection import Message
from .tab import Frame, Tab


def add_frames(tab: Tab, tree: Message, session: str) -> None:
    info = tree["frame"]
    frame = tab.frames.setdefault(info["id"], Frame(info["id"], session=session))
    frame.parent = info.get("parentId", frame.parent)
    if frame.url == "about:blank" and ":" in info["url"].rstrip(":"):
        frame.url = info["url"] + info.get("urlFragment", "")
    for child in tree.get("childFrames", ()):
        add_frames(tab, child, session)


def context_destroyed(tab: Tab, params: Message, session: str) -> None:
    for frame in tab.frames.values():
        if frame.session == session and params.get("executionContextUniqueId") in (None, frame.context):
            frame.context = None


def frame_attached(tab: Tab, params: Message, session: str) -> None:
    frame = tab.frames.setdefault(params["frameId"], Frame(params["frameId"], session=session))
    frame.parent = params["parentFrameId"]


def frame_detached(tab: Tab, params: Message, _: str) -> None:
    if params.get("reason") != "swap" and params["frameId"] != tab.id:
        tab.frames.pop(params["frameId"], None)


def address_changed(tab: Tab, params: Message, _: str) -> None:
    tab.expected_until = 0
    if frame := tab.frames.get(params["frameId"]):
        frame.url = params["url"]
