"""PDFs and workbooks with a known content."""

import io
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import openpyxl
from PIL import Image, ImageDraw


def pdf(*pages: str | None, field: tuple[str, str] | None = None) -> bytes:
    """Each page is its text, or None for a scan. `field` is the name and value of a form's field on the first."""
    picture, scan = Image.new("L", (400, 500), "white"), io.BytesIO()
    ImageDraw.Draw(picture).text((40, 40), "Paid in full", font_size=40)
    picture.save(scan, "JPEG")

    def stream(content: bytes, traits: bytes = b"") -> bytes:
        return b"<<%s/Length %d>>\nstream\n%s\nendstream" % (traits, len(content), content)

    kids = b" ".join(b"%d 0 R" % (6 + 2 * index) for index in range(len(pages)))
    name, value = (each.encode() for each in field or ("", ""))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % (b"/AcroForm<</Fields[5 0 R]>>" if field else b""),
        b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages)),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        stream(
            scan.getvalue(),
            b"/Subtype/Image/Width 400/Height 500/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/DCTDecode",
        ),
        b"<</Type/Annot/Subtype/Widget/FT/Tx/T(%s)/V(%s)/Rect[50 50 200 70]>>" % (name, value),
    ]
    for index, text in enumerate(pages):
        lines = b" ".join(b"<%s> '" % line.encode("cp1252").hex().encode() for line in (text or "").split("\n"))
        drawn = b"612 0 0 792 0 0 cm /I Do" if text is None else b"BT /F 9 Tf 12 TL 40 770 Td %s ET" % lines
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R%s"
            b"/Resources<</Font<</F 3 0 R>>/XObject<</I 4 0 R>>>>>>"
            % (7 + 2 * index, b"/Annots[5 0 R]" if field and not index else b""),
            stream(drawn),
        ]
    file, offsets = bytearray(b"%PDF-1.4\n"), list[bytes]()
    for number, content in enumerate(objects, start=1):
        offsets.append(b"%010d 00000 n \n" % len(file))
        file += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    end = b"xref\n0 %d\n0000000000 65535 f \n%strailer<</Size %d/Root 1 0 R>>\n" % (size, b"".join(offsets), size)
    return bytes(file) + end + b"startxref\n%d\n%%%%EOF\n" % len(file)


def workbook(change: Callable[[Any], object] = lambda book: None, **sheets: Iterable[Sequence[object]]) -> bytes:
    book: Any = openpyxl.Workbook()
    file = io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file)
    return file.getvalue()
