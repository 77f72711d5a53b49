"""Type a whole column at once, so that one cell settles how another is read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from krpds.text.passages import holds_passages
from krpds.text.polarity import truth
from krpds.values import lists
from krpds.values.cells import Typed, is_blank, is_null, read_most
from krpds.values.date_cells import read_date, settle_order
from krpds.values.headings import Heading, read_heading, spell_unit
from krpds.values.hours import are_hours
from krpds.values.number_cells import Numbers, as_numbers

__all__ = ["ColumnType", "Typed", "type_column"]

_SAMPLE, _PROSE_SAMPLE = 200, 25
_REMEMBERED = 50_000
_MOST_DECIMALS = 15
_ROWS_TO_TRUST_BITS = 20
_BITS = {"1": True, "1.0": True, "t": True, "0": False, "0.0": False, "f": False}
_HOURS = re.compile(r"[\dm点时] ?(?:[-–—~～至到]|to) ?\d|\d ?[ap]m|\d[:：]\d|24|全天", re.IGNORECASE)
_WEEKDAY = re.compile(r"\b(?:mo|tu|we|sa|daily|every)|周|星期|每[天日]|工作日", re.IGNORECASE)
_SMALL_RANGE = re.compile(r"[\d.]+|[0-6](?:\.\d)? ?[-–] ?[\d.]+|\d+ ?[-–] ?(?:2[5-9]|[3-9]\d)|24")
_DIGIT = re.compile(r"\d")


def _as_text(text: str) -> Typed | None:
    return Typed(text)


@dataclass(frozen=True)
class ColumnType:
    type: Literal["text", "number", "date", "yes-no", "passage"] = "text"
    unit: str = ""
    is_year: bool = False
    is_hours: bool = False
    decimals: int = 0
    date_order: str = ""  # "dmy", "mdy" or "ymd", where the cells need one
    warning: str = ""  # what was assumed, or could not be settled
    separator: str = ""  # between the items of a list
    _read_item: Callable[[str], Typed | None] = field(default=_as_text, repr=False, compare=False)
    _seen: dict[str, list[Typed]] = field(default_factory=dict, init=False, repr=False, compare=False)

    @property
    def many(self) -> bool:
        return bool(self.separator)

    def read(self, text: str) -> list[Typed]:
        """A cell's values: none for an empty marker, and several for a list. Do not change the list."""
        if (values := self._seen.get(text)) is None:
            cell, values = text.strip(), []
            for item in lists.split(cell, self.separator) if self.separator else (cell,):
                if not is_null(item):
                    if typed := self._read_item(item):
                        values.append(typed)
                    elif not is_blank(item):
                        values.append(Typed(item))
            if len(self._seen) < _REMEMBERED:
                self._seen[text] = values
        return values


def type_column(
    heading: str, texts: Sequence[str], *, declared: str = "", unit: str = "", date_order: str = ""
) -> ColumnType:
    """The type of a column's non-empty cells. What is `declared`, and a `unit` or `date_order`, is obeyed."""
    said = read_heading(heading)
    if unit:
        said = said._replace(unit=spell_unit(unit) or unit)
    sample = _sample(texts)
    if declared == "passage":
        return ColumnType("passage")
    spread = sample[:: len(sample) // _PROSE_SAMPLE + 1]
    if declared in ("", "text") and _are_hours(said, spread):
        return ColumnType(is_hours=True)
    if declared != "text" and (typed := _typed(said, texts, sample, declared, date_order)):
        return typed
    if not sample:
        return ColumnType()
    if 2 * sum(len(text) > 12 for text in spread) >= len(spread) and holds_passages(spread):
        return ColumnType("passage")
    if not (separator := lists.separator_of(said, sample)):
        return ColumnType()
    if declared != "text" and any(map(_DIGIT.search, sample[:5])):
        items = [item for text in texts for item in lists.split(text.strip(), separator)]
        if typed := _typed(said, items, _sample(items), "", date_order):
            return replace(typed, separator=separator)
    return ColumnType(separator=separator)


def _sample(texts: Sequence[str]) -> list[str]:
    """Cells from the whole length of a column, without its empty markers."""
    step = (len(texts) // _SAMPLE) | 1
    sample = [text for text in map(str.strip, texts[::step]) if not is_null(text)]
    if step > 1 and sum(not is_blank(text) for text in sample) < _SAMPLE / 10:
        return [text for text in map(str.strip, dict.fromkeys(texts)) if not is_null(text)][:_SAMPLE]
    return sample


def _typed(
    heading: Heading, texts: Sequence[str], sample: list[str], declared: str, order: str
) -> ColumnType | None:
    if declared == "yes-no" or (not declared and _are_flags(heading, texts, sample)):
        return ColumnType("yes-no", _read_item=_as_flag)
    sample = [text for text in sample if not is_blank(text)]
    if not declared and not any(map(_DIGIT.search, sample)) and not any("年" in text for text in sample):
        return None
    whole = "\n".join(texts)
    if declared == "date" or (not declared and _are_dates(heading, sample, order)):
        order, warning = (order, "") if order else settle_order(whole)

        def as_date(text: str) -> Typed | None:
            if not (when := read_date(text, order)):
                return None
            if "birth" in heading.hints and when[:4] > str(date.today().year) and when[:4] not in text:
                when = f"19{when[2:]}"
            return Typed(text, None, when)

        return ColumnType("date", date_order=order, warning=warning, _read_item=as_date)
    if not (numbers := as_numbers(heading, sample, whole, declared == "number")):
        return None

    def as_number(text: str) -> Typed | None:
        return None if (number := numbers.read(text)) is None else Typed(text, number)

    decimals = _decimals(numbers, texts, whole)
    return ColumnType(
        "number",
        numbers.unit,
        numbers.is_year,
        decimals=decimals,
        warning=numbers.warning,
        _read_item=as_number,
    )


def _are_hours(heading: Heading, sample: list[str]) -> bool:
    said = "opening" in heading.hints
    if not said and not any(map(_WEEKDAY.search, sample)):
        return False
    if all(map(_SMALL_RANGE.fullmatch, sample)):
        return False  # hours of work: 2-3
    likely = sum(bool(_HOURS.search(text[:300])) for text in sample) >= 0.3 * len(sample)
    return likely and are_hours(sample, said)


def _as_flag(text: str) -> Typed | None:
    said = _BITS.get(text.lower(), truth(text))
    return None if said is None else Typed(text, float(said))


def _are_flags(heading: Heading, texts: Sequence[str], sample: list[str]) -> bool:
    flags = read_most([text for text in sample if text == "无" or not is_blank(text)], _as_flag, 0.25)
    words = {flag.text.lower() for flag in flags}
    if not flags or "code" in heading.hints:
        return False
    both = len({flag.number for flag in flags}) == 2
    if any(word[0].isdigit() for word in words) and words <= {"0", "1", "0.0", "1.0"}:
        counted = heading.unit or heading.hints & {"amount", "price", "large", "several", "score"}
        likely = "flag" in heading.hints or (not counted and len(texts) >= _ROWS_TO_TRUST_BITS)
        if not likely:
            return False
        distinct = {text.strip() for text in set(texts)}
        both = sum(text in _BITS for text in distinct) > 1
        return (both or "flag" in heading.hints) and all(text in _BITS or is_blank(text) for text in distinct)
    if words <= {"y", "n", "t", "f", "无"}:  # or a grade, a sex or a compass point
        paired = words in ({"y", "n"}, {"t", "f"}) and len(flags) > 0.9 * len(sample)
        return paired or words == {"y"} or "flag" in heading.hints
    return 2 * sum(flag.text[0].isdigit() for flag in flags) < len(flags)


def _are_dates(heading: Heading, sample: list[str], order: str) -> bool:
    if "code" in heading.hints:
        return False
    if all(text.replace(".", "", 1).isdigit() for text in sample):  # 20240309 is a date only by its heading
        return "date" in heading.hints and all(len(text) == 8 and read_date(text) for text in sample)
    spans = [text for text in sample if re.fullmatch(r"\d{4} ?[-/] ?\d\d", text)]
    if spans and all((int(text[2:4]) + 1) % 100 == int(text[-2:]) for text in spans):
        return False  # seasons: 2010-11, 2011-12
    years = sum(bool(re.fullmatch(r"\d{4}年?", text)) for text in sample)
    return years < 0.9 * len(sample) and bool(
        read_most(sample, lambda text: read_date(text, order or _any(text)))
    )


def _any(text: str) -> str:
    """An order under which a cell may be a date, before the column's own is known."""
    return "ymd" if text[:2].isdigit() and text[:2] > "31" else ""


def _decimals(numbers: Numbers, texts: Sequence[str], whole: str) -> int:
    """The most decimals that a cell has, in the column's unit."""
    if numbers.computed:
        values = (numbers.read(text) for text in map(str.strip, set(texts[:_REMEMBERED])) if text)
        return max((len(f"{value:f}".rstrip("0").partition(".")[2]) for value in values if value), default=0)
    most, mark = 0, "," if numbers.decimal_comma else r"\."
    while most < _MOST_DECIMALS and (longer := re.search(rf"{mark}(\d{{{most + 1},}})", whole)):
        most = len(longer[1])
    return 0 if numbers.is_year else min(most, _MOST_DECIMALS)
