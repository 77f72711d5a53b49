"""Read a cell as an ISO date, and settle a column's order of day and month."""

import re
from datetime import date

from krpds.text.widths import plain
from krpds.values import calendar

NUMERIC = r"(?P<a>\d{1,4}) ?(?P<s>[-/.]) ?(?P<b>\d\d?) ?(?P=s) ?(?P<c>\d{4}|\d\d?)(?!\d)"

_AFTER = r"(?:(?:t|,? |,? at | - | ?[上下]午)\d\d?[:点时].{0,30}|z|[-+]\d\d:\d\d| ?\(.*|\.|\*)?"
_ISO = re.compile(r"[12]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])(?=$|[ T]\d\d:)", re.ASCII)
_NUMERIC = re.compile(NUMERIC + _AFTER, re.ASCII)
_SHORT = re.compile(
    r"(?P<y>[12]\d{3})(?:[-/](?P<m>\d\d?)|(?P<mm>\d\d)(?P<d>\d\d))?|(?P<month>\d\d?)[-/](?P<year>[12]\d{3})",
    re.ASCII,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.? ?,? | ?(?:周|星期)[一二三四五六日天]")
_DASHED = re.compile(r"(?:(\d\d?)[-/ ]?)?([a-z]{3,9})[-/ ]?(\d{4}|\d\d)(?!\d)(?!,? ?\d{4})(?!st|nd|rd|th)")
_REST = re.compile(_AFTER)
_DAY_FIRST = re.compile(r"^(?:1[3-9]|2\d|3[01]) ?([-/.]) ?\d\d? ?\1", re.MULTILINE)
_MONTH_FIRST = re.compile(r"^\d\d? ?([-/.]) ?(?:1[3-9]|2\d|3[01]) ?\1", re.MULTILINE)
_YEAR_FIRST = re.compile(r"^(?:3[2-9]|[4-9]\d|00)([-/.])\d\d?\1\d\d?\b", re.MULTILINE)
_UNSETTLED = re.compile(r"^0?(\d\d?) ?([-/]) ?(?!0?\1\D)\d\d? ?\2 ?\d", re.MULTILINE)
_CTIME = re.compile(r"^([a-z]{3}) +(\d\d?) \d\d:[\d:]+ (?:[a-z]{3,4} |[-+]\d{4} )?(\d{4})$")
_OTHER_MONTHS = (  # German, French, Spanish, Italian, Portuguese and Dutch
    "januar janvier enero gennaio janeiro januari",
    "februar février febrero febbraio fevereiro februari",
    "märz mars marzo março maart",
    "april avril abril aprile",
    "mai mayo maggio maio mei",
    "juni juin junio giugno junho",
    "juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "dezember décembre diciembre dicembre dezembro december",
)
_MONTH_OF = {name: month for month, names in enumerate(_OTHER_MONTHS, 1) for name in names.split()}
_FOREIGN = re.compile(r"(?:(\d\d?)(?:\.|er)? (?:de )?)?([^\W\d]{3,10}) (?:de )?(\d{4})")
_KOREAN = str.maketrans("년월일", "年月日")
_CENTURY_TURNS = 50  # 49 is 2049, and 50 is 1950


def iso(year: int | None, month: int | None = None, day: int | None = None) -> str | None:
    """2024-03-09, 2024-03, 2024, --03-09 or --03. None if there is no such date."""
    try:
        date(2000 if year is None else year, 1 if month is None else month, 1 if day is None else day)
    except ValueError:
        return None
    return "-".join(["-" if year is None else f"{year:04}", *(f"{part:02}" for part in (month, day) if part)])


def full_year(digits: str) -> int:
    return int(digits) + (0 if len(digits) > 2 else 2000 if int(digits) < _CENTURY_TURNS else 1900)


def numeric_dates(found: re.Match[str], order: str) -> list[str]:
    """What a match of NUMERIC may mean: two dates where nothing settles the order."""
    a, b, c = found["a"], found["b"], found["c"]
    if len(a) == 4 or (order == "ymd" and len(c) < 4):
        readings = [iso(full_year(a), int(b), int(c))] if len(c) < 4 else []
    elif len(a) == 3 or len(c) == 1:
        readings = []
    else:
        readings = [iso(full_year(c), int(b), int(a)), iso(full_year(c), int(a), int(b))]
        if all(readings) and (order in ("dmy", "mdy") or found["s"] == "."):
            del readings[order != "mdy"]
    return [reading for reading in dict.fromkeys(readings) if reading]


def figure_date(parts: tuple[str, ...]) -> str | None:
    """The date of one of `calendar.dates`."""
    year, month, day = parts
    return iso(full_year(year) if year else None, int(month) if month else None, int(day) if day else None)


def read_date(cell: str, order: str = "") -> str | None:
    """Only the year, where the cell's day and month cannot be told apart."""
    if found := _ISO.match(cell):
        return found[0]
    if len(cell) > 80:
        return None
    text = _WEEKDAY.sub("", plain(cell)).replace(" ,", ",").translate(_KOREAN)
    text = _CTIME.sub(r"\1 \2 \3", text)
    if (found := _FOREIGN.fullmatch(plain(cell))) and found[2] in _MONTH_OF:
        return iso(int(found[3]), _MONTH_OF[found[2]], int(found[1]) if found[1] else None)
    if found := _NUMERIC.fullmatch(text):
        readings = numeric_dates(found, order)
        return None if not readings else readings[0] if len(readings) == 1 else readings[0][:4]
    if found := _SHORT.fullmatch(text):
        parts = (found["y"] or found["year"], found["m"] or found["mm"] or found["month"], found["d"])
        return figure_date(parts)
    if (found := _DASHED.match(text)) and (found[1] or len(found[3]) == 4 or "-" in found[0]):
        text = f"{found[1] or ''} {found[2]} {full_year(found[3])}{text[found.end() :]}".lstrip()  # 12-Mar-24
    text = re.sub(r"(?<=[a-z])\.(?= \d)|(?<=,)(?=\d)", lambda mark: "" if mark[0] else " ", text)
    for figure in calendar.dates(text):
        if figure.start == 0 and _REST.fullmatch(text, figure.end):
            return figure_date(figure.parts)
    return None


def settle_order(whole: str) -> tuple[str, str]:
    """The order that a column's cells, given as lines, show; and a warning if they need one and show none."""
    if not re.search(r"^\d\d? ?[-/.] ?\d", whole, re.MULTILINE):
        return "", ""
    if _YEAR_FIRST.search(whole):
        return "ymd", ""
    day_first, month_first = _DAY_FIRST.search(whole), _MONTH_FIRST.search(whole)
    if bool(day_first) != bool(month_first):
        return "dmy" if day_first else "mdy", ""
    if not (found := _UNSETTLED.search(whole)):
        return "", ""
    example = whole[found.start() : found.start() + 30].split()[0]
    cause = "the cells use both orders" if day_first else "nothing shows the order"
    return (
        "",
        f"{example} may be day first or month first and {cause}, so only its year is used; set date_order",
    )
