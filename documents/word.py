"""A Word document as text, with its tables, text boxes and notes, and with tracked changes as if accepted."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docx.opc.package import OpcPackage
from docx.oxml.parser import parse_xml

from .content import Content, FileError

_BREAK = "\f"
_BESIDE_THE_TEXT = ("header", "footer", "footnotes", "endnotes", "comments")
_UNSHOWN = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "instrText"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_IN_FORMULAS = {
    "num": "({})/",
    "den": "({})",
    "sup": "^({})",
    "sub": "_({})",
    "rad": "√({})",
    "deg": "degree {}: ",
    "d": "({})",
}
_SYMBOLS = {
    "Symbol": {"2D": "−", "6D": "µ", "A3": "≤", "B0": "°", "B1": "±", "B3": "≥", "B4": "×"},
    "Wingdings": {"6F": "☐", "A8": "☐", "78": "☒", "FD": "☒", "FE": "☑", "FB": "✗", "FC": "✓"},
}
_PICTURE = "(picture)"
_WIDEST_TABLE = 63  # columns, in Word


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
    is_partial = body.find(".//{*}altChunk") is not None
    remarks = ["a part that is embedded in another format cannot be read until Word saves it again"] * is_partial
    if not any(page.replace(_PICTURE, "").strip() for page in pages):
        raise FileError(f"{remarks[0] if remarks else 'it holds no text'}.")
    return Content(pages=pages, is_paginated=is_paginated, notes=remarks)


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
    if name in ("sym", "checkBox", "ddList"):
        return _shown_by(element)
    if name == "tr":
        return _row(element, is_paginated)
    inside = "".join(_text(child, is_paginated) for child in element)
    if name == "r":
        return _as_formatted(element, inside)
    if name == "drawing" and not inside:
        return _PICTURE
    if name != "p":
        return _IN_FORMULAS.get(name, "{}").format(inside) if inside else ""
    starts_a_page = not is_paginated and _is_on(element.find("{*}pPr/{*}pageBreakBefore"))
    bullet = "- " * (element.find("{*}pPr/{*}numPr") is not None and not inside.startswith(_BREAK))
    return f"{_BREAK * starts_a_page}{bullet}{inside.replace('~~~~', '')}\n"


def _as_formatted(run: Any, text: str) -> str:
    """An old price must not read as the price, nor a power or a footnote's mark as a further digit."""
    if _is_on(run.find("{*}rPr/{*}vanish")):
        return _BREAK * text.count(_BREAK)
    if text.strip() and any(_is_on(run.find(f"{{*}}rPr/{{*}}{way}")) for way in ("strike", "dstrike")):
        return f"~~{text}~~"
    is_a_power = _is_raised(run) and re.match(r"[-−]|\d", text) and not _is_raised(run.getprevious())
    return f"^{text}" if is_a_power else text


def _is_raised(run: Any) -> bool:
    return run is not None and _setting(run.find("{*}rPr/{*}vertAlign")) == "superscript"


def _shown_by(element: Any) -> str:
    """A symbol, or a form's box or choice."""
    if _name(element) == "sym":
        return _SYMBOLS.get(_setting(element, "font"), {}).get(_setting(element, "char")[-2:].upper(), "\ufffd")
    chosen = next((each for name in ("checked", "result", "default") for each in element.findall(f"{{*}}{name}")), None)
    if _name(element) == "checkBox":
        return "☒" if _is_on(chosen) else "☐"
    return "".join(map(_setting, element.findall("{*}listEntry")[_number(chosen) :][:1]))


def _row(row: Any, is_paginated: bool) -> str:
    """Each value stays in its column, beside merged cells too."""
    cells = [""] * _number(row.find("{*}trPr/{*}gridBefore"))
    for cell in _cells(row):
        cells += [_text(cell, is_paginated), *[""] * (_number(cell.find("{*}tcPr/{*}gridSpan")) - 1)]
    texts = [" ".join(cell.replace(_BREAK, "").split()) for cell in cells]
    is_nested = next(row.iterancestors("{*}tc"), None) is not None
    line = f"[{'; '.join(texts)}]" if is_nested else " | ".join(texts)
    return _BREAK * max((cell.count(_BREAK) for cell in cells), default=0) + f"{line}\n"


def _setting(element: Any, name: str = "val") -> str:
    return "" if element is None else next((v for key, v in element.attrib.items() if key.endswith(f"}}{name}")), "")


def _number(element: Any) -> int:
    return min(int(written), _WIDEST_TABLE) if (written := _setting(element)).isdecimal() else 0


def _is_on(switch: Any) -> bool:
    return switch is not None and not {"0", "false", "off"} & set(switch.attrib.values())


def _cells(row: Any) -> Iterator[Any]:
    for child in row:  # a content control may wrap one
        yield from [child] if _name(child) == "tc" else _cells(child)
