"""A PDF's pages as text, with what was entered in its form, and as pictures."""

import ctypes
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pypdfium2
import pypdfium2.raw

from .content import Content, FileError, check_length

_pdfium: Any = pypdfium2
_raw: Any = pypdfium2.raw
_LONGER_SIDE = 1600  # pixels
_A_STAMP = 200  # characters: a scanner or an archive may print a line over its picture
_BROKEN_WORD = re.compile("[\x02\ufffe]")  # PDFium's mark for a hyphen at the end of a line


def read_pdf(path: Path) -> Content:
    document, content, characters, lost = _opened(path), Content(is_pdf=True), 0, list[str]()
    check_length(len(document), 0)
    for number in range(1, len(document) + 1):
        try:
            page = document[number - 1]
            text = "\n".join([_text(page), *_entries(document, page)]).strip()
            content.scanned += [number] * _is_scanned(page, text)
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


def _text(page: Any) -> str:
    lines = _BROKEN_WORD.sub("-", page.get_textpage().get_text_range()).splitlines()
    return "\n".join(line.rstrip() for line in lines)


def _entries(document: Any, page: Any) -> Iterator[str]:
    """The values of a form's fields, and comments, are no part of the page's text."""
    for index in range(_raw.FPDFPage_GetAnnotCount(page)):
        note = _raw.FPDFPage_GetAnnot(page, index)
        kind = _raw.FPDFAnnot_GetSubtype(note)
        if kind == _raw.FPDF_ANNOT_WIDGET and (form := document.formenv):
            if value := _string(_raw.FPDFAnnot_GetFormFieldValue, form, note):
                label = _string(_raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
                yield f"{label or _string(_raw.FPDFAnnot_GetFormFieldName, form, note)}: {value}"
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


def _is_scanned(page: Any, text: str) -> bool:
    """It shows something, but has no text, or only a line beside a picture that fills half of it."""
    if not text:
        return _raw.FPDFPage_CountObjects(page) > 0
    if len(text) > _A_STAMP:
        return False
    width, height = page.get_size()
    boxes = (image.get_bounds() for image in page.get_objects([_raw.FPDF_PAGEOBJ_IMAGE]))
    return 2 * sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) > width * height
