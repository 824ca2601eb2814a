"""An address less its ids, and a text as a whole value. Exported scripts carry this file, so it needs nothing else."""

import hashlib
import re
from urllib.parse import unquote_plus, urlsplit

ANY_PART = "*"
_JOINED_BEFORE, _JOINED_AFTER = r"(?<![^\W_])(?<!\d[.,:/-])", r"(?![^\W_]|[.,:/-]\d)"


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def mark_of(text: str) -> str:
    """Enough to know a text again among those of one page, and too short to give it back."""
    return "#" + hashlib.sha256(" ".join(plain_words(text) or [text]).encode(errors="replace")).hexdigest()[:5]


def parts_of(url: str) -> list[str]:
    """Of its path, and of a route behind the #."""
    address = urlsplit(url)
    route = address.fragment.partition("?")[0] if address.fragment.startswith(("/", "!")) else ""
    return [unquote_plus(part) for part in f"{address.path}/{route}".split("/") if part]


def has_shape(url: str, shape: str) -> bool:
    parts, wanted = parts_of(url), [part for part in shape.split("/") if part]
    return not shape or (
        len(parts) == len(wanted)
        and all(one in (ANY_PART, part, mark_of(part)) for one, part in zip(wanted, parts, strict=True))
    )


def places_of(value: str, text: str) -> list[re.Match[str]]:
    """Whole values only, in any case and punctuation: the 2 in "2 nights", not the one in "2026" or "v2.4"."""
    inner = r"[\W_]+".join(map(re.escape, re.findall(r"[^\W_]+", value)))
    return list(re.finditer(f"{_JOINED_BEFORE}{inner}{_JOINED_AFTER}", text, re.IGNORECASE)) if inner else []


def stands_alone(value: str, text: str) -> bool:
    """With no word beside it: "Lamp" in "Lamp (2)", but not in "Lamp shade"."""
    return any(
        not re.search(r"[^\W\d_][ _/.-]$", text[: found.start()])
        and not re.match(r"[ _/.-][^\W\d_]", text[found.end() :])
        for found in places_of(value, text)
    )


def is_about(value: str, url: str, title: str) -> bool:
    """Whether a page's address or title names the value."""
    address = urlsplit(url)._replace(scheme="", netloc="").geturl()
    return f" {' '.join(plain_words(value))} " in f" {' '.join(plain_words(f'{unquote_plus(address)} {title}'))} "


def without_count(name: str) -> str:
    """ "Issues 110" is "Issues"."""
    bare = " ".join(re.sub(r"(?<!\S)\(?\d[\d,.]*k?\)?(?!\S)", " ", name).split())
    return bare if plain_words(bare) else name


def frame_of(name: str, value: str) -> str:
    """The mark of what a name says beside the value."""
    found = places_of(value, name)[0]
    before, after = (re.sub(r"\d+", "", part) for part in (name[: found.start()], name[found.end() :]))
    return mark_of(f"{before} x {after}")


def is_named_after(name: str, value: str, frame: str, role: str) -> bool:
    if plain_words(name) == plain_words(value):
        return True
    if not (frame and places_of(value, name)):
        return False
    return frame_of(name, value) == frame or (role != "button" and stands_alone(value, name))
