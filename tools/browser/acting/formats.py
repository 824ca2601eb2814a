"""Whether a field that formats its text still says what was typed, and other ways to write the same thing."""

import re

_AMOUNT = re.compile(r"(?:[^\w\s+.,(-]{1,2}|[A-Z]{3} |[A-Z]{1,2}\$)?\s*(-?[\d.,][\d.,'\s]*?)\s*(?:[^\d.,_/:-]{1,4})?")
_DATE_PATTERN = re.compile(r"(d{1,2}|m{1,2}|y{4})(\W)(d{1,2}|m{1,2})\W(d{1,2}|m{1,2}|y{4})", re.IGNORECASE)


def holds(held: str, wanted: str, fixed: str = "") -> bool:
    """A field may format or complete what it is given, as in +1 (555) 010-0199, but must not lose or change any of it.

    `fixed` is what it held before, if that may have been left in place instead of being replaced.
    """
    if held.split() == wanted.split():
        return True
    have, want, old = (_bare(text) for text in (held, wanted, "" if "_" in fixed else fixed))
    if not wanted.strip():
        return not have.strip("0") or "_" in held  # an emptied mask still shows its pattern
    is_code = re.match(r"0\d", wanted)  # whose zeros count
    if not is_code and (amounts := _amounts(held)) and (meant := _amounts(wanted)):
        return bool(amounts & meant)
    if have == want:
        return len(held) >= len(wanted.replace(" ", "")) or have.isdigit()
    return bool(want) and want in have and not (old and old in have.replace(want, "", 1))


def spellings(text: str, placeholder: str) -> list[str]:
    """The likeliest first: a date in the order that the field asks for, a number with either decimal mark."""
    date, pattern = re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text.strip()), _DATE_PATTERN.fullmatch(placeholder.strip())
    if date and pattern:
        parts = dict(zip("ymd", date.groups(), strict=True))
        return [pattern[2].join(parts[pattern[group][0].lower()] for group in (1, 3, 4))]
    if re.fullmatch(r"-?\d+[.,](\d\d?|\d{4,})", text):  # three digits may be thousands
        return [text, text.translate(str.maketrans(".,", ",."))]
    return [text]


def same_lines(held: str, wanted: str) -> bool:
    """For rich text, where spaces and empty lines are the editor's to arrange, but a line break is not."""
    return [line.split() for line in held.split("\n") if line.strip()] == [
        line.split() for line in wanted.split("\n") if line.strip()
    ]


def has_lines(held: str, wanted: str) -> bool:
    have, want = (
        "\n".join(" ".join(line.split()) for line in text.split("\n") if line.strip()) for text in (held, wanted)
    )
    return f"\n{want}\n" in f"\n{have}\n"


def _amounts(text: str) -> set[float]:
    """Every number that the text can mean: 1.234 has two readings, 1234.50 has one."""
    match = _AMOUNT.fullmatch(text.strip())
    readings: set[float] = set()
    for group, point in (",.", ".,") if match else ():
        number = re.fullmatch(
            rf"(-?(?:\d*|\d{{1,3}}(?:[{group}'\s]\d{{2,3}})*[{group}'\s]\d{{3}}))(?:[{point}](\d*))?",
            match[1] if match else "",
        )
        if number and re.search(r"\d", number[0]):
            readings.add(float(re.sub(r"[^\d-]", "", number[1]) + f".{number[2] or 0}"))
    return readings


def _bare(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()
