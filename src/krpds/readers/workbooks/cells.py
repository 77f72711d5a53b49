"""A workbook's typed cells as the text that a person would read in them."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache

from xlfmt import format_value

from krpds.readers.text import number_text, time_text

# Quoted text, an escaped character, a colour, condition or currency, and padding.
_LITERAL = re.compile(r'("[^"]*"|\\.|\[(?![hms]+\])[^\]]*\]|[_*].)', re.IGNORECASE)
_GENERAL = re.compile("general", re.IGNORECASE)
_DIGITS = re.compile(r"(?:[#0?][#0?,]*)?[#0?](?:\.([#0?]*))?|\.([#0?]+)")
_TYPED_DECIMALS = 6  # a number with more was computed, and may be rounded as the sheet shows it
_LONGEST_CODE = 255


def shows_nothing(code: str) -> bool:
    return code.startswith(";;") and not code.strip("; ")


def cell_text(value: object, code: str = "", from_1904: bool = False) -> str:
    match value:
        case str():
            return value.replace("\r\n", "\n").strip()
        case bool():
            return str(value).lower()
        case int() | float() if not math.isfinite(value):
            return ""
        case int() | float() if _time_parts(code) and 0 <= value < 2_950_000:
            return _time(_moment(value, code, from_1904), code)
        case int() | float():
            return _number(value, code)
        case date() | time() | timedelta():
            return _time(value, code)
    return str(value)


@lru_cache(maxsize=1024)
def _pieces(code: str) -> tuple[str, ...]:
    """Literals are at the odd places."""
    return tuple(_LITERAL.split(code[:_LONGEST_CODE]))


@lru_cache(maxsize=1024)
def _time_parts(code: str) -> str:
    marks = _GENERAL.sub("", "".join(_pieces(code)[::2])).lower().partition(";")[0].replace("am/pm", "")
    return "".join(part for part in "ymdhs" if part in marks) if "#" not in marks and marks[:1] != "0" else ""


def _shown(value: object, code: str) -> str:
    try:
        return " ".join(format_value(value, code).split())
    except (ArithmeticError, ValueError, LookupError):
        return ""


def _number(value: float, code: str) -> str:
    """As shown, but with every typed decimal, and with a sign that only a colour gave."""
    plain = number_text(float(value))
    if code in ("", "General", "@") or shows_nothing(code) or _time_parts(code):
        return plain
    size = abs(Decimal(plain))
    if not (code := _widened(code, _decimals(size), _decimals(size * 100))):
        return plain
    shown = _shown(Decimal(plain), code)
    if not any(map(str.isalnum, shown)):  # as accountants write zero as a dash
        shown = _shown(Decimal(plain), code.partition(";")[0])
    if not any(map(str.isalnum, shown)) or (value and not re.search("[1-9]", shown) and "0" in shown):
        return plain
    shown = re.sub(r"(?<![\w.])\.(?=\d)", "0.", shown)
    return f"-{shown}" if value < 0 and shown == _shown(size, code) else shown


def _decimals(number: Decimal) -> int:
    return len(f"{number.normalize():f}".partition(".")[2])


def _widened(code: str, decimals: int, percent_decimals: int) -> str:
    """Empty for a format with an exponent, which would cost digits."""
    if _GENERAL.search(code):
        pieces = _pieces(code)
        return "".join(
            p if n % 2 else _GENERAL.sub(f"0.{'#' * decimals}".rstrip("."), p) for n, p in enumerate(pieces)
        )
    return _with_decimals(code, decimals, percent_decimals)


@lru_cache(maxsize=4096)
def _with_decimals(code: str, decimals: int, percent_decimals: int) -> str:
    pieces = _pieces(code)
    marks = "".join(pieces[::2])
    if re.search("[eE][-+]", marks):
        return ""
    wanted = percent_decimals if "%" in marks else decimals
    sections = " ".join(pieces[::2]).split(";")
    one_run = all(len(_DIGITS.findall(section)) <= 1 for section in sections)
    if not 0 < wanted <= _TYPED_DECIMALS or not one_run or re.search(r"[#0?],(?![#0?])", marks):
        return code

    def widen(run: re.Match[str]) -> str:
        missing = wanted - len(run[1] or run[2] or "")
        return run[0] + "." * ("." not in run[0]) + "0" * missing if missing > 0 else run[0]

    return "".join(piece if n % 2 else _DIGITS.sub(widen, piece) for n, piece in enumerate(pieces))


def _moment(serial: float, code: str, from_1904: bool) -> datetime | timedelta:
    span = timedelta(milliseconds=round(serial * 86_400_000))
    parts = _time_parts(code)
    if "[h" in code.lower() or "[m" in code.lower() or (serial < 1 and ("h" in parts or "s" in parts)):
        return span
    return (datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (serial < 60))) + span


def _time(value: date | time | timedelta, code: str) -> str:
    """A whole date is written in ISO's order, which cannot be misread. Part of one is as shown."""
    parts = _time_parts(code)
    has_clock = "h" in parts or "s" in parts
    if isinstance(value, date) and parts:
        if not has_clock and not {"y", "d"} <= set(parts):
            pieces = (p if n % 2 else re.sub("(?i)y+", "yyyy", p) for n, p in enumerate(_pieces(code)))
            return _shown(value, "".join(pieces)) or time_text(value)
        if isinstance(value, datetime) and "y" not in parts and "d" not in parts:
            value = value.time()
    if isinstance(value, time):
        value = datetime.combine(date.min, value) - datetime.min
    if isinstance(value, timedelta) and "s" in parts and value >= timedelta():
        precise = ".0" in code
        if ("h" in parts and precise) or ("h" not in parts and ("[" in code or value < timedelta(hours=1))):
            return _shown(value / timedelta(days=1), code) or time_text(value)
    return time_text(value)
