"""A page's text in fewer characters. Every control keeps its name and its ref, as the model remembers neither."""

import re
from itertools import groupby

from ...state import Page

_LINK = re.compile(r'(\[(\d+) \w+ "(?:[^"\\]|\\.)+"[^\]]*\])\(((?:[^()\s]|\([^()\s]*\))+)\)')
_CONTROL = re.compile(r'\[(\d+) \w+(?:"(?:[^"\\]|\\.)*"|[^\]"])*\](?:\([^\s]*\))?')
_NAME = re.compile(r'\[\d+ (?:link|clickable|hoverable|button) "((?:[^"\\]|\\.)*)"\]')
_SHORT_PAGE = 2000
_SHORT_ADDRESS = 16
_AROUND_THE_CONTENT = ("nav", "aside", "footer", "header", "banner")
_NOTE = "Most addresses are left out: read(query) finds them."


def compacted(text: str, page: Page) -> str:
    if len(text) < _SHORT_PAGE:
        return text
    around = {str(each.ref) for each in page.elements if each.landmark in _AROUND_THE_CONTENT}

    def shortened(link: re.Match[str]) -> str:
        host = re.match(r"https?://[^/]+", link[3])
        if link[2] not in around and len(link[3]) <= _SHORT_ADDRESS:
            return link[0]
        return f"{link[1]}({host[0].partition('//')[2]})" if host and link[2] not in around else link[1]

    def is_a_menu(line: str) -> bool:
        refs = _CONTROL.findall(line)

        return bool(refs) and not line.startswith("|") and around.issuperset(refs)

    shorter = _LINK.sub(shortened, text)
    lines: list[str] = [_NOTE] if shorter != text and "read(query)" not in text[:200] else []
    for is_menu, run in groupby(shorter.split("\n"), is_a_menu):
        alike = list(run)
        lines += [" ".join(line.strip().removeprefix("- ") for line in alike)] if is_menu else alike
    return "\n".join(lines)


def for_reading(text: str) -> str:
    """For a role that cannot act: a link is its words, and a field has no ref."""

    def plain(control: re.Match[str]) -> str:
        name = _NAME.match(control[0])
        return name[1] if name else re.sub(r"^\[\d+ ", "[", control[0])

    return _CONTROL.sub(plain, text)
