"""The ways in which a cell's text can be a number, a duration or a date. Each gives None for text that is not one."""

import re
import unicodedata
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Literal

Value = str | int | float | None
Way = Literal["1,234.5", "1.234,5", "hours", "DMY", "MDY"]

_EXACT_DIGITS = 15  # what a float, and so a spreadsheet, can hold
_CURRENCY = r"[A-Z]{0,2}[$¢-¥₠-₿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL|MXN"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<late_sign>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>[eE][-+]\d{1,3})?(?P<last_sign>-?)"
    rf"(?P<after> ?(?:%|h|{_CURRENCY})| [^\W\d_]{{1,10}}\.?)?",
)
_CLOCK = re.compile(r"(-?)(\d{1,6}):([0-5]\d)(?::([0-5]\d))?(?: ?(?:h|hrs?|hours?))?")
_TIME = r"(?:(?:,? | at |t)(\d\d?):(\d\d)(?::(\d\d))?(?: ?([ap])\.?m\.?)?)?"
_DATE = re.compile(rf"(?:[a-z]{{3,9}}, )?(\w+?)(?:st|nd|rd|th)?([-/.]|\.? )(\w+?)(?:st|nd|rd|th)?[-/., ]+(\d+){_TIME}")
_MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
_LOOK_ALIKES = str.maketrans("−–’", "--'")


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES).strip()


def unit_of(text: str) -> str:
    match = _amount(text)
    return (match["before"] or match["after"] or "").strip() if match else ""


def is_currency(unit: str) -> bool:
    return re.fullmatch(_CURRENCY, unit) is not None


def is_code(text: str) -> bool:
    """Digits that name something: a leading zero, a telephone number's plus, or more than a number can hold."""
    return re.fullmatch(rf"0\d+|\+[\d ]{{7,}}|\d{{{_EXACT_DIGITS + 1},}}", plain(text)) is not None


def _amount(text: str) -> re.Match[str] | None:
    return _AMOUNT.fullmatch(re.sub(r"^\((.*)\)$", r"-\1", plain(text)))  # accountants' brackets


def _number(point: str, group: str, text: str) -> int | float | None:
    match = _amount(text)
    if match is None or is_code(text):
        return None
    whole, has_point, fraction = match["digits"].partition(point)
    grouped = rf"[1-9]\d{{0,2}}([{group}' ])(?:\d{{3}}\1)*\d{{3}}|[1-9]\d?(?:,\d\d)+,\d{{3}}"  # the second is India's
    if not re.fullmatch(rf"\d*|{grouped}", whole) or (has_point and not fraction.isdigit()):
        return None
    sign = "-" * ("-" in match["sign"] + match["late_sign"] + match["last_sign"])
    digits = sign + re.sub(r"\D", "", whole)
    return (
        float(f"{digits}.{fraction or 0}{match['exponent'] or ''}") if has_point or match["exponent"] else int(digits)
    )


def _hours(text: str) -> float | None:
    match = _CLOCK.fullmatch(plain(text))
    if match is None:
        return None
    return (int(match[2]) + int(match[3]) / 60 + int(match[4] or 0) / 3600) * (-1 if match[1] else 1)


def _date(day_is_first: bool, text: str) -> str | None:
    """In ISO's form, which sorts, and which SQLite's date functions take."""
    match = _DATE.fullmatch(plain(text).lower())
    if match is None:
        return None
    first, separator, second, third, hour, minute, seconds, half = match.groups()
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, third
    elif not second.isdigit() or (first.isdigit() and (day_is_first or "." in separator)):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    if len(year) == 2 and separator != ".":  # with dots it may as well be a version
        year = str(datetime.strptime(year, "%y").year)
    named = [number for number, name in enumerate(_MONTHS, start=1) if month[2:] and name.startswith(month)]
    hours = int(hour or 0) % 12 + 12 * (half == "p") if half else int(hour or 0)
    try:
        moment = datetime(int(year), named[0] if named else int(month), int(day), hours, int(minute or 0))
    except (ValueError, OverflowError):
        return None
    time = f" {moment:%H:%M}" + (f":{seconds}" if seconds else "") if hour else ""
    return f"{moment:%Y-%m-%d}{time}" if len(year) == 4 and moment.year > 999 else None


READERS: dict[Way, Callable[[str], Value]] = {
    "1,234.5": partial(_number, ".", ","),
    "1.234,5": partial(_number, ",", "."),
    "hours": _hours,
    "DMY": partial(_date, True),
    "MDY": partial(_date, False),
}
