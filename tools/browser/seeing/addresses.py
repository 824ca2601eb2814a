"""A link's address as the model reads it, and back."""

import re
from urllib.parse import urlsplit

from ....links import without_credentials
from ..errors import Refusal
from .snapshot import Snapshot, clip

_LONGEST = 120


def shown_address(href: str, page: str) -> str:
    """Relative to the page wherever that is shorter. `navigate` takes it as it is."""
    if href.startswith("javascript:"):
        return ""
    here, parts = page.partition("#")[0], urlsplit(page)
    root = f"{parts.scheme}://{parts.netloc}"
    if href.startswith(here + "#"):
        href = href[len(here) :].removesuffix("#")
    elif href.startswith(root + "/") and not href.startswith(root + "//"):
        href = href[len(root) :]
    return clip(without_credentials(href), _LONGEST)


def unmasked(url: str, snapshot: Snapshot | None) -> str:
    """The page's own address or link that was shown as `url`, with its credential. Any other address stays as it is."""
    if not re.search("[=:/]…", url):
        return url
    known = {snapshot.url, *(element.href or "" for element in snapshot.elements.values())} if snapshot else ()
    matches = [address for address in known if without_credentials(address) == url]
    if len(matches) != 1:
        raise Refusal("a part of this address was left out: click its link instead")
    return matches[0]
