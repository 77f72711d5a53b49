"""A workbook's typed cells as the text that a person would read in them."""

import math
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import NamedTuple

# Quoted text, an escaped character, a currency, then what shows nothing (colours, padding), then the rest.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|(\[[^\]]*\]|[_*].)|([#0?,.]+)|(.)')
_DIGITS = re.compile(r"([#0?,]*[#0?])?(?:\.([#0?]*))?")
_PLAIN_MARKS = "%$€£¥￥ ()+-"
_SIGNIFICANT = 15  # the digits that Excel keeps
_TYPED_DECIMALS = 6  # a number with more was computed, and may be rounded as the sheet shows it


class NumberFormat(NamedTuple):
    prefix: str
    suffix: str
    digits: int  # before the point, padded with zeros
    decimals: int
    grouped: bool
    percent: bool


def parse_format(code: str) -> NumberFormat | None:
    """The format of positive numbers, if it is one run of digits with text around it."""
    texts, patterns, percent = [""], [], False
    for quoted, escaped, currency, hidden, pattern, mark in _TOKEN.findall(code):
        if mark == ";":
            break
        if (mark.isascii() and mark not in _PLAIN_MARKS) or hidden.startswith(("[<", "[>", "[=")):
            return None  # General, a date, a fraction, an exponent or a condition
        if pattern:
            patterns.append(pattern)
            texts.append("")
        percent = percent or mark == "%"
        texts[-1] += quoted + escaped + currency + mark
    parts = _DIGITS.fullmatch(patterns[0]) if len(patterns) == 1 else None
    if parts is None:
        return None
    whole, fraction = parts[1] or "", parts[2] or ""
    return NumberFormat(texts[0], texts[1], whole.count("0"), fraction.count("0"), "," in whole, percent)


def cell_text(value: object, style: NumberFormat | None = None) -> str:
    match value:
        case str():
            return value.replace("\r\n", "\n").strip()
        case bool():
            return str(value).lower()
        case int() | float() if math.isfinite(value):
            return _number(Decimal(f"{value:.{_SIGNIFICANT}g}" if value % 1 else repr(value)), style)
        case datetime():
            clock = _clock(value - datetime.combine(value, time()))
            return value.date().isoformat() + ("" if clock == "00:00" else f" {clock}")
        case date():
            return value.isoformat()
        case time():
            return _clock(datetime.combine(date.min, value) - datetime.min)
        case timedelta():
            return "-" * (value < timedelta()) + _clock(abs(value))
    return str(value)


def _number(number: Decimal, style: NumberFormat | None) -> str:
    if style is None:
        return f"{number.normalize():f}"
    size = (abs(number) * (100 if style.percent else 1)).normalize()
    typed = len(f"{size:f}".partition(".")[2])
    computed = typed > _TYPED_DECIMALS and size >= Decimal(1).scaleb(-style.decimals)
    decimals = style.decimals if computed else max(typed, style.decimals)
    whole, point, fraction = f"{size:{',' * style.grouped}.{decimals}f}".partition(".")
    text = f"{style.prefix}{whole.zfill(style.digits)}{point}{fraction}{style.suffix}".strip()
    return "-" * (number < 0) + text


def _clock(span: timedelta) -> str:
    minutes, seconds = divmod(round(span.total_seconds()), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
