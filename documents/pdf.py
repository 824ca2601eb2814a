"""A PDF's pages as text, with what was entered in its form, and as pictures."""

import ctypes
import io
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pypdfium2
import pypdfium2.raw

from .arranging import Piece, arranged
from .content import Content, FileError, check_length

_pdfium: Any = pypdfium2
_raw: Any = pypdfium2.raw
_LONGER_SIDE = 1600  # pixels
_A_STAMP = 200  # characters: a scanner or an archive may print a line over its picture
_A_FIGURE = 0.1  # of the page: more than a logo
# PDFium's for a letter that its font does not name, and for a hyphen at the end of a line
_MARKS = dict.fromkeys(range(32), "\ufffd") | {2: "-", 0xFFFE: "-"}
_LINE, _WORD, _DIGITS = re.compile(r"[^\r\n]+"), re.compile(r"[^ \t]+"), re.compile(r"\d[\d.,−-]*\d")
_TICKED = (_raw.FPDF_FORMFIELD_CHECKBOX, _raw.FPDF_FORMFIELD_RADIOBUTTON)


def read_pdf(path: Path) -> Content:
    document, content, characters, lost = _opened(path), Content(is_pdf=True), 0, list[str]()
    check_length(len(document), 0)
    for number in range(1, len(document) + 1):
        try:
            page = document[number - 1]
            text, pictured = _text(document, page), _share_of_pictures(page)
            if _is_scanned(page, text, pictured):
                content.scanned.append(number)
            elif pictured > _A_FIGURE:
                text += "\n(picture)"
            page.close()
        except _pdfium.PdfiumError:
            text = ""
            lost.append(str(number))
        content.pages.append(text)
        check_length(number, characters := characters + len(text))
    if len(lost) == len(content.pages):
        raise FileError("it is damaged: none of its pages can be read.")
    content.notes += [f"these pages are damaged and cannot be read: {', '.join(lost)}"] * bool(lost)
    return content


def pictures_of(path: Path, numbers: Sequence[int]) -> Iterator[bytes]:
    document = _opened(path)
    for number in numbers:
        page, picture = document[number - 1], io.BytesIO()
        page.render(scale=_LONGER_SIDE / max(page.get_size())).to_pil().convert("RGB").save(picture, "JPEG", quality=80)
        yield picture.getvalue()


def _opened(path: Path) -> Any:
    try:
        document = _pdfium.PdfDocument(path)
    except _pdfium.PdfiumError as error:
        if error.err_code in (_raw.FPDF_ERR_PASSWORD, _raw.FPDF_ERR_SECURITY):
            raise FileError("it is encrypted, and needs a password.") from None
        raise FileError("it is a damaged PDF.") from None
    document.init_forms()
    return document


def _text(document: Any, page: Any) -> str:
    entries = list(_entries(document, page))
    fields = [each for each in entries if isinstance(each, Piece)]
    text = "\n".join([arranged(_lines(page), fields), *(each for each in entries if isinstance(each, str))])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()  # a letter may come in halves


def _lines(page: Any) -> list[list[Piece]]:
    letters, box, turn = page.get_textpage(), _raw.FS_RECTF(), page.get_rotation()
    handle = letters.raw
    text = "".join(
        [chr(min(_raw.FPDFText_GetUnicode(handle, at), sys.maxunicode)) for at in range(letters.count_chars())]
    )

    def letter(at: int) -> Piece:
        _raw.FPDFText_GetLooseCharBox(handle, at, box)
        return _piece(text[at], box, turn)

    def is_raised(at: int, over: Piece) -> bool:
        return 0.15 < (over.middle - letter(at).middle) / (over.height or 1) < 0.8

    def is_another_figure(at: int) -> bool:
        """Than the one before it, as in a narrow table: it is drawn by itself, with no space between them."""
        if not (text[at].isdigit() and text[at - 2 : at - 1].isdigit() and _raw.FPDFText_IsGenerated(handle, at - 1)):
            return False
        one, other = (_raw.FPDFText_GetTextObject(handle, each) for each in (at - 2, at))
        return bytes(one) != bytes(other)

    def word(start: int, end: int) -> Piece:
        first, written = letter(start), text[start:end]
        if figure := _DIGITS.search(text, start, end):  # a power or a footnote's mark is no further digit
            base, at = letter(figure.start()), figure.end()
            while is_raised(at - 1, base):
                at -= 1
            written = f"{text[start:at]}^{text[at:end]}" if at < figure.end() else written
        right = max(first.right, letter(end - 1).right)
        return first._replace(text=written.translate(_MARKS), right=right, is_apart=is_another_figure(start))

    lines = ([word(*each.span()) for each in _WORD.finditer(text, *line.span())] for line in _LINE.finditer(text))
    return [words for words in lines if words]


def _piece(text: str, box: Any, turn: int) -> Piece:
    """As the page is shown, which may be turned."""
    across, down = (box.left, box.right), (-box.top, -box.bottom)
    for _ in range(turn // 90):
        across, down = (-down[1], -down[0]), across
    return Piece(text, min(across), max(across), sum(down) / 2, abs(down[1] - down[0]))


def _entries(document: Any, page: Any) -> Iterator[Piece | str]:
    """The values of a form's fields, each in its place, and comments are no part of the page's text."""
    for index in range(_raw.FPDFPage_GetAnnotCount(page)):
        note, box = _raw.FPDFPage_GetAnnot(page, index), _raw.FS_RECTF()
        kind = _raw.FPDFAnnot_GetSubtype(note)
        if kind == _raw.FPDF_ANNOT_WIDGET and (form := document.formenv):
            value = _string(_raw.FPDFAnnot_GetFormFieldValue, form, note)
            if _raw.FPDFAnnot_GetFormFieldType(form, note) in _TICKED:  # each of a group has the group's value
                value = "☒" if _raw.FPDFAnnot_IsChecked(form, note) else "☐"
            if value:
                label = _string(_raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
                label = label or _string(_raw.FPDFAnnot_GetFormFieldName, form, note)
                _raw.FPDFAnnot_GetRect(note, box)
                yield _piece(f"{label}: {value}", box, page.get_rotation())
        elif kind not in (_raw.FPDF_ANNOT_LINK, _raw.FPDF_ANNOT_POPUP) and (
            comment := _string(_raw.FPDFAnnot_GetStringValue, note, b"Contents")
        ):
            yield f"Comment: {comment}"
        _raw.FPDFPage_CloseAnnot(note)


def _string(getter: Any, *of: Any) -> str:
    size = getter(*of, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*of, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0")


def _share_of_pictures(page: Any) -> float:
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([_raw.FPDF_PAGEOBJ_IMAGE]))
    return sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) / (width * height or 1)


def _is_scanned(page: Any, text: str, pictured: float) -> bool:
    """It shows something, but has no text, or only a line beside a picture that fills half of it."""
    return len(text) <= _A_STAMP and pictured > 0.5 if text else _raw.FPDFPage_CountObjects(page) > 0
