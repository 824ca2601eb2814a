"""The marks with which rich text is shown (## , - , **), turned back into formatting when it is typed."""

import re
from html import escape, unescape
from itertools import groupby

_LINE_MARK = re.compile(r"(?:(#{1,6}|>|-)|\d{1,2}\.) (?=\S)")
_INLINE_MARKS = (
    (r"\[([^\[\]]+)\]\(((?:https?://|mailto:|[/#])[^\s()]*)\)", r'<a href="\2">\1</a>'),
    (r"\*\*(?=\S)(.+?)(?<=\S)\*\*", r"<strong>\1</strong>"),
    (r"(?<![\w*])\*(?=\w)([^*]+)(?<=\S)\*(?![\w*])", r"<em>\1</em>"),
    (r"~~(?=\S)(.+?)(?<=\S)~~", r"<s>\1</s>"),
    (r"(?<!`)`([^`]+)`(?!`)", r"<code>\1</code>"),
)


def as_html(text: str, *, keeps_empty_lines: bool) -> str:
    """Each line is a block, as Enter makes it. A single line with no mark of its own joins the block that it is in."""
    lines = [line for line in text.split("\n") if line.strip() or keeps_empty_lines]
    if "\n" not in text and not _LINE_MARK.match(text):
        return f"<span>{_inline(text)}</span>"
    html = ""
    for kind, group in groupby(lines, _kind):
        texts = [_inline(_without_line_mark(line)) or "<br>" for line in group]
        tag = {"ul": "li", "ol": "li", "blockquote": "p"}.get(kind, kind)
        blocks = "".join(f"<{tag}>{each}</{tag}>" for each in texts)
        html += blocks if tag == kind else f"<{kind}>{blocks}</{kind}>"
    return html


def unmarked(text: str) -> str:
    return "\n".join(
        unescape(re.sub(r"<[^>]*>", "", _inline(_without_line_mark(line)))).replace("\xa0", " ")
        for line in text.split("\n")
    )


def _kind(line: str) -> str:
    if not (mark := _LINE_MARK.match(line)):
        return "p"
    return {None: "ol", "-": "ul", ">": "blockquote"}.get(mark[1]) or f"h{len(mark[1])}"


def _without_line_mark(line: str) -> str:
    return line[mark.end() :] if (mark := _LINE_MARK.match(line)) else line


def _inline(line: str) -> str:
    html = re.sub(r"(?<![^ ]) ", "&nbsp;", escape(line))
    for pattern, tagged in _INLINE_MARKS:
        html = re.sub(pattern, tagged, html)
    return html
