"""A Word document as text, with its tables, text boxes and notes, and with tracked changes as if accepted."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docx.opc.package import OpcPackage
from docx.oxml.parser import parse_xml

from .content import Content, FileError

_BREAK = "\f"
_BESIDE_THE_TEXT = ("header", "footer", "footnotes", "endnotes", "comments")
_UNSHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "instrText"}
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read_word(path: Path) -> Content:
    try:
        package: Any = OpcPackage.open(io.BytesIO(path.read_bytes()))
        main = package.main_document_part
        related = [(each.reltype.rpartition("/")[2], each) for each in main.rels.values() if not each.is_external]
        beside = [(kind, parse_xml(each.target_part.blob)) for kind, each in related if kind in _BESIDE_THE_TEXT]
        body: Any = parse_xml(main.blob)
    except Exception:  # whatever its zip and XML readers raise
        raise FileError("it is a damaged Word document.") from None
    # Word notes where it last broke the pages. Other writers leave only the breaks that were put in by hand.
    is_paginated = body.find(".//{*}lastRenderedPageBreak") is not None
    pages = [page.strip() for page in _text(body, is_paginated).split(_BREAK)]
    notes = (f"{kind.title()}: {text}" for kind, part in beside if (text := _text(part, is_paginated).strip()))
    pages[-1] = "\n".join([pages[-1], *dict.fromkeys(notes)]).replace(_BREAK, "").strip()
    if not any(pages):
        raise FileError("it holds no text.")
    return Content(pages=pages, is_paginated=is_paginated)


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _text(element: Any, is_paginated: bool) -> str:
    name = _name(element)
    if name == "t":
        return element.text or ""
    if name == "lastRenderedPageBreak" or (name == "br" and "page" in element.attrib.values() and not is_paginated):
        return _BREAK
    if name in _UNSHOWN or name in _CHARACTERS:
        return _CHARACTERS.get(name, "")
    if name == "tr":
        cells = [_text(cell, is_paginated) for cell in _cells(element)]
        line = " | ".join(" ".join(cell.replace(_BREAK, "").split()) for cell in cells)
        return _BREAK * max((cell.count(_BREAK) for cell in cells), default=0) + f"{line}\n"
    inside = "".join(_text(child, is_paginated) for child in element)
    if name != "p":
        return inside
    starts_a_page = not is_paginated and _is_on(element.find("{*}pPr/{*}pageBreakBefore"))
    bullet = "- " * (element.find("{*}pPr/{*}numPr") is not None and not inside.startswith(_BREAK))
    return f"{_BREAK * starts_a_page}{bullet}{inside}\n"


def _is_on(switch: Any) -> bool:
    return switch is not None and not {"0", "false", "off"} & set(switch.attrib.values())


def _cells(row: Any) -> Iterator[Any]:
    for child in row:  # a content control may wrap one
        yield from [child] if _name(child) == "tc" else _cells(child)
