"""Reads fetched HTML as a page, leaving out what a browser would hide."""

# pyright: reportPrivateUsage=false

import re
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from lxml import etree

from ....files import decoded
from ....state import Element, Passage, Preview

_Node = etree._Element

# Not "head": without a <body> tag the parser leaves <nav> and <main> in it.
_UNSEEN = {"script", "style", "noscript", "template", "title", "svg", "iframe", "object", "datalist"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("p", "li", "tr", "dt", "dd", "pre", "div", "section", "article", "main", "nav", "header", "footer", "aside"),
    *("ul", "ol", "dl", "table", "caption", "blockquote", "form", "fieldset", "details", "summary", "figure", "body"),
}
_LANDMARKS = {
    **{name: name for name in ("nav", "main", "header", "footer", "aside", "search")},
    **{"navigation": "nav", "banner": "header", "contentinfo": "footer", "complementary": "aside"},
}
_INPUT_ROLES = {"checkbox": "checkbox", "radio": "radio", "search": "searchbox", "submit": "button", "button": "button"}
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(opacity|font-size)\s*:\s*0(\.0+)?[a-z%]*\s*(;|!|$)"
    r"|(left|top|text-indent)\s*:\s*-\d{4}",
    re.IGNORECASE,
)
_HIDING_CLASSES = {".hidden", ".d-none", ".sr-only", ".visually-hidden"}
_WALL = re.compile(
    r"\b(log|sign) ?(in|on) (to (continue|view|see|access)|(is )?required|first)|please (log|sign) ?in"
    r"|must (be )?(log|sign)(ged|ed)? ?in|access denied|session (has )?expired|not authori[sz]ed"
    r"|(enable|requires?) (javascript|cookies)|captcha|are (a )?human|just a moment",
    re.IGNORECASE,
)
_LOGIN_PATH = re.compile(r"/(log|sign)[_-]?(in|on)(/|\.php|$)", re.IGNORECASE)
_WAITING = re.compile(r"(loading|please wait|redirecting)\b.{0,30}", re.IGNORECASE)
_MOUNT_POINTS = "//*[self::main or @id='root' or @id='app' or @id='__next' or @id='__nuxt' or self::app-root][not(*)]"
_SHORT_PAGE = 600
_EMPTY_PAGE = 30
_MAX_CONTEXT = 200


def read_preview(url: str, body: bytes, encoding: str | None) -> Preview | None:
    """None for a login wall, a refusal or a shell that scripts have yet to fill."""
    root = _parse(body, encoding)
    if root is None:
        return None
    reader = _Reader(root, url)
    title = _squeeze(root.findtext(".//title") or "")
    page = Preview(url=url, title=title, passages=reader.passages, elements=reader.elements)
    return None if _is_blind(root, page, reader.content) else page


def _parse(body: bytes, encoding: str | None) -> _Node | None:
    if encoding is None and (reading := decoded(body, stray=1)) and not reading.is_guessed:
        body, encoding = reading.text.encode(), "utf-8"  # otherwise the parser goes by what the page declares
    try:
        return etree.fromstring(body, etree.HTMLParser(encoding=encoding, remove_comments=True, remove_pis=True))
    except (etree.LxmlError, LookupError):
        return None


def _is_blind(root: _Node, page: Preview, content: list[str]) -> bool:
    text = " ".join(line for line in content if not _WAITING.fullmatch(line))
    if any(meta.get("http-equiv", "").lower() == "refresh" for meta in root.iter("meta")) and len(text) < _SHORT_PAGE:
        return True
    if not page.passages or _LOGIN_PATH.search(urlsplit(page.url).path):
        return True
    if len(text) >= _SHORT_PAGE:
        return False
    if _WALL.search(f"{page.title} {text}") or any(element.input_type == "password" for element in page.elements):
        return True
    unfilled = any(not (node.text or "").strip() for node in etree.XPath(_MOUNT_POINTS)(root))  # pyright: ignore
    waiting = any(_WAITING.fullmatch(line) for line in content)
    return root.find(".//script") is not None and (unfilled or waiting or len(text) < _EMPTY_PAGE)


def _squeeze(text: str) -> str:
    return " ".join(text.split())


def _hiding_selectors(root: _Node) -> set[str]:
    """Plain class and id selectors that the page's own style sheets hide."""
    sheets = re.sub(r"@media[^{]*\{(?:[^{}]*\{[^{}]*\})*", "", "".join(s.text or "" for s in root.iter("style")))
    rules = (rule.rpartition("{") for rule in sheets.split("}"))
    hiding = (selectors for selectors, _, style in rules if _HIDING_STYLE.search(style))
    return _HIDING_CLASSES | {selector.strip() for selectors in hiding for selector in selectors.split(",")}


class _Reader:
    """One walk over the document. The parser caps its depth, so recursion is safe."""

    def __init__(self, root: _Node, url: str) -> None:
        self.passages: list[Passage] = []
        self.elements: list[Element] = []
        self.content: list[str] = []  # the passages outside menus, headers and footers
        base = root.find(".//base[@href]")
        self._base = (None if base is None else _resolve(url, base.get("href", ""))) or url
        self._hidden = _hiding_selectors(root)
        self._labels = {label.get("for"): label for label in root.iter("label") if label.get("for")}
        self._heading = ""
        self._words: list[str] = []
        self._controls: list[tuple[_Node, str, str]] = []
        self._walk(root, "", in_row=False)
        self._flush("")

    def _walk(self, node: _Node, landmark: str, *, in_row: bool) -> str:
        """Returns the node's visible text."""
        tag = node.tag
        if tag in _UNSEEN or self._is_hidden(node):
            return ""
        block = tag in _BLOCKS and not in_row
        if block:
            self._flush(landmark)
        landmark = _LANDMARKS.get(node.get("role") or tag, landmark)
        gap = " " if tag in _BLOCKS or tag in ("br", "td", "th") else ""
        if tag in ("td", "th") and "".join(self._words).strip():
            gap = " | "
        pieces = [gap + (node.text or "")]
        if tag not in ("select", "textarea"):
            self._words.append(pieces[0])
            # A row that holds headings or tables is layout, not data.
            row = in_row or (tag == "tr" and next(node.iter("table", *_HEADINGS), None) is None)
            for child in node:
                pieces += [self._walk(child, landmark, in_row=row), child.tail or ""]
                self._words.append(pieces[-1])
        text = "".join(pieces)
        if tag in ("a", "button", "input", "select", "textarea"):
            self._controls.append((node, _squeeze(text) if tag in ("a", "button") else "", landmark))
        if block:
            if tag in _HEADINGS:
                self._heading = _squeeze(text).rstrip("¶#")
            self._flush(landmark)
        return text

    def _is_hidden(self, node: _Node) -> bool:
        if not node.attrib:
            return node.tag == "dialog"
        names = [f"#{node.get('id')}", *(f".{name}" for name in node.get("class", "").split())]
        return (
            node.get("hidden") is not None
            or node.get("aria-hidden") == "true"
            or node.get("type") == "hidden"
            or (node.tag == "dialog" and node.get("open") is None)
            or not self._hidden.isdisjoint(names)
            or bool(_HIDING_STYLE.search(node.get("style", "")))
        )

    def _flush(self, landmark: str) -> None:
        text = _squeeze("".join(self._words))
        if text:
            self.passages.append(Passage(text=text, heading=self._heading))
            if landmark in ("", "main"):
                self.content.append(text)
        for node, name, place in self._controls:
            context = text[:_MAX_CONTEXT] if text and text != name else self._heading
            self.elements.append(self._element(node, name, context, place))
        self._words, self._controls = [], []

    def _element(self, node: _Node, text: str, context: str, landmark: str) -> Element:
        kind = node.get("type", "text").lower() if node.tag == "input" else ""
        roles = {"a": "link", "button": "button", "select": "combobox"}
        label = self._labels.get(node.get("id"))
        label = label if label is not None else next(node.iterancestors("label"), None)
        image = node.find(".//img[@alt]")
        names = (
            node.get("aria-label"),
            text,
            None if label is None else label.text,
            None if image is None else image.get("alt"),
            node.get("value") if kind in ("submit", "button") else node.get("placeholder"),
            node.get("title"),
        )
        href = node.get("href")
        return Element(
            ref=-1 - len(self.elements),  # no browser knows these, so none can be acted on by mistake
            role=roles.get(node.tag) or _INPUT_ROLES.get(kind, "textbox"),
            name=_squeeze(next(filter(None, names), ""))[:_MAX_CONTEXT],
            href=None if href is None else _resolve(self._base, href),
            field=node.get("name", ""),
            input_type=kind,
            context=context,
            landmark=landmark,
        )


def _resolve(base: str, href: str) -> str | None:
    with suppress(ValueError):
        return urljoin(base, href.strip())
    return None
