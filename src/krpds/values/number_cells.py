"""Read a column of numbers: its decimal mark and its unit, and then each cell in that unit."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from krpds.text.widths import narrow, plain
from krpds.values import calendar
from krpds.values.cells import MOST_ODD, read_most
from krpds.values.headings import Heading
from krpds.values.measures import CLOCK, FREE, Measure, named, rescale, unit_parts
from krpds.values.numerals import tidy
from krpds.values.quantities import Quantity, quantity_at, share_ends

_PLAIN = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?", re.ASCII)
_FRAMED = re.compile(
    r"(\D{0,4})((?:[1-9]\d{0,2}(?:,\d{3}){1,6}|\d{1,30})(?:\.\d{1,30})?)(\D{0,12})", re.ASCII
)
_LEAD = re.compile(
    r"(?:[~≈<>≤≥]=?|=|(?:about|approx|around|circa|ca?|from|over|under|up to|est)\b\.?|大?约|第|#) ?"
)
_PRICE_LABEL = re.compile(r"(?!\D{0,4}(?:学生|儿童|老人|优惠))[一-鿿]{1,6}[: ]{0,2}(?=[\d¥])|adults?:? ")
_TO = re.compile(rf" ?\.\.\.? ?|{calendar.TO}")
_TAIL = re.compile(
    r"(?:st|nd|rd|th)?\+?\.?(?: ?(?P<word>[a-zµ°][a-z²³.]{0,14}(?:/[a-z\d²³]{1,6})?(?<!per)|[一-鿿]{1,3}))??"
    r"(?: ?(?:/|per |an? |out of |每) ?(?P<per>\w{1,12}))?(?: each| pp| or more|起|左右|以[上下内])?"
    r"(?P<remark> ?[(\[*†，。;].*|[,.:] \D.*| - \D.*)?",
    re.DOTALL,
)
_COMMA_DECIMAL = re.compile(r",(?<=\d,)(?:\d\d?(?![\d,])|\d{4})|\b0,\d|\.\d{3}(?:\.\d{3}|,\d)")
_POINT_DECIMAL = re.compile(r"\.(?<=\d\.)(?:\d\d?(?![\d.])|\d{4})|\b0\.\d|,\d{3}(?:,\d{3}|\.\d)")
_GROUPED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}\.\d\d0(?![\d.,])")
_ACCOUNTED = re.compile(r"^([$£€¥]) *(?:\((.*)\)|-)$")  # $ (1,200), and $ - for nothing
_PER = {"mo": "month", "pcm": "month", "pm": "month", "月": "month", "pw": "week", "wk": "week", "周": "week"}
_PER |= {"pa": "year", "p.a.": "year", "yr": "year", "annum": "year", "年": "year"}
_PER |= {"hr": "hour", "h": "hour", "ph": "hour", "小时": "hour"}
_YEAR_SPAN = re.compile(r"([12]\d{3}) ?[-/] ?(?:\d\d|[12]\d{3}|present|now)?")
_ROUGH_YEAR = re.compile(r"(?:ca?\.? ?|circa |约)?(\d{4})(?:\.0|年| ?\(.*\))?")
_CODE = re.compile(r"0\d+|\+\d{7,}|\+\d{1,3}[ -]\d.*|0\d+[ -]\d.*|\d{3}-(?!\d+00$)\d{4}|\d+[A-JNPQ-UX-Z]")
_ISO_DURATION = re.compile(r"pt(?=\d)")
_LONGEST = 300
_FRAMES = 5


class Cell(NamedTuple):
    """A cell's quantity, before the column's unit is known."""

    quantity: Quantity
    high: Quantity | None = None  # of a range
    word: str = ""  # that follows the number, and is no known unit
    per: str = ""
    remark: str = ""


def _read_cell(cell: str, decimal_comma: bool, is_price: bool) -> Cell | None:
    text = plain(cell[:_LONGEST])
    if is_price and (free := FREE.match(text)):
        return Cell(Quantity(0.0, None, free.end()))
    if _CODE.fullmatch(narrow(cell[:_LONGEST])):
        return None
    text = _ACCOUNTED.sub(lambda found: f"({found[1]}{found[2]})" if found[2] else f"{found[1]}0", text)
    if owed := text[0] == "(" and text[-1] == ")":
        text = text[1:-1].strip()
    lead = _LEAD.match(text) or _ISO_DURATION.match(text)
    label = None if lead or not is_price else _PRICE_LABEL.match(text)
    start = found.end() if (found := lead or label) else 0
    low, high = quantity_at(text, start, decimal_comma), None
    if (
        not low
        or (low.spelt and not low.measure)
        or (label and not (low.measure and low.measure.kind == "money"))
    ):
        return None
    if low.measure and low.measure.unit == "m" and cell[low.end - 1 : low.end] == "M":
        low = Quantity(tidy(low.number * 1e6), None, low.end, 1e6)
    if low.measure in (CLOCK, named("hour")) and (time := next(calendar.times(text), None)) and time.unit:
        low = Quantity(tidy(time.low / 60), CLOCK, time.end)  # 7:30 pm
    if owed or text[low.end :] == "-":
        low = low._replace(number=-low.number, end=low.end + (text[low.end :] == "-"))
    if low.end == len(text):
        return Cell(low)
    if (to := _TO.match(text, low.end)) and (high := quantity_at(text, to.end(), decimal_comma)):
        low, high = share_ends(low, high)
        top = rescale(high.number, high.measure, low.measure) if low.measure and high.measure else high.number
        if top is None or top < low.number or low.measure == CLOCK:
            return None
    tail = _TAIL.fullmatch(text, (high or low).end)
    if not tail or re.fullmatch(r"\. \w+\.? \d{4}", tail["remark"] or ""):  # 5. März 2024
        return None
    word = narrow(cell)[slice(*tail.span("word"))]
    if word.istitle() and (len(word) > 3 or low.measure):  # a name: 600cc Suzuki, 7 Dials
        return None
    per = _singular(tail["per"] or "") or (word.lower() if low.measure and word.lower() in _PER else "")
    return Cell(low, high, "" if low.measure else word, _PER.get(per, per), tail["remark"] or "")


def _singular(word: str) -> str:
    return word.lower().removesuffix("s")


@dataclass(frozen=True)
class Numbers:
    """How the cells of one column are read as numbers."""

    unit: str = ""
    decimal_comma: bool = False
    is_price: bool = False
    is_year: bool = False
    per: str = ""  # a price by the month is not compared with one by the year
    m_is_million: bool = False
    computed: bool = False  # some numbers are not those written, so their decimals may differ
    warning: str = ""
    frames: frozenset[tuple[str, str]] = frozenset()  # before and after digits that need no converting

    def read(self, text: str) -> float | None:
        if not self.decimal_comma and _PLAIN.fullmatch(text):
            return float(text)
        if self.frames and (framed := _FRAMED.fullmatch(text)) and framed.group(1, 3) in self.frames:
            return float(framed[2].replace(",", ""))
        if self.is_year and (span := _YEAR_SPAN.fullmatch(plain(text))):
            return float(span[1])
        cell = _read_cell(text, self.decimal_comma, self.is_price)
        return self.value(cell) if cell else None

    def value(self, cell: Cell) -> float | None:
        if cell.per and cell.per != self.per:
            return None
        if cell.word and _singular(cell.word) != _singular(self.unit):
            return None
        low = self._in_unit(cell.quantity)
        if cell.high is None or low is None:
            return low
        high = self._in_unit(cell.high)
        return None if high is None else tidy((low + high) / 2)

    def _in_unit(self, quantity: Quantity) -> float | None:
        number, measure = quantity.number, quantity.measure
        times, target = unit_parts(self.unit)
        if measure and measure.unit == "m" and self.m_is_million:
            return tidy(number * 1e6 / times)
        if quantity.multiple != 1:
            number = tidy(number / times)
        if measure is None or (measure == CLOCK and target.unit in ("hour", "minute")):
            return number
        if (measure.unit == "year" and self.is_year) or (measure.unit, target.unit) == ("yuan", "yen"):  # ¥
            return number
        return rescale(number, measure, target)


def as_numbers(heading: Heading, sample: Sequence[str], whole: str, declared: bool) -> Numbers | None:
    """How to read a column, given a sample and all its cells as lines. None if it does not hold numbers."""
    hints, unit = heading
    most_odd = 1.0 if declared else MOST_ODD
    if not declared and _are_codes(sample, heading):
        return None
    if _are_years(sample, heading):
        return Numbers(is_year=True)
    comma = _has_decimal_commas(whole)
    unsettled = None if comma or _POINT_DECIMAL.search(whole) else _GROUPED.search(whole)
    if unsettled and _points_group(heading, sample):
        comma, unsettled = True, None
    is_price = (
        "price" in hints or unit_parts(unit)[1].kind == "money" or bool(re.search("[$£€¥元]", whole[:5000]))
    )
    cells = read_most(sample, lambda text: _read_cell(text, comma, is_price), most_odd)
    ranges = sum(cell.high is not None for cell in cells)
    scores = ranges and ("score" in hints or any(map(_falls, sample)))
    if not declared and (scores or not cells):
        return None
    measures = Counter(cell.quantity.measure for cell in cells if cell.quantity.measure)
    millions = _m_is_million(heading, cells, measures)
    if millions:
        del measures[named("m")]
    unit = _unit(heading, cells, measures)
    pers = Counter(cell.per for cell in cells if cell.per)
    per = pers.most_common(1)[0][0] if pers else ""
    scaled = millions or any(cell.quantity.multiple != 1 for cell in cells)
    computed = bool(
        ranges or scaled or len(measures) > 1 or ":" in whole or any(m.unit != unit for m in measures)
    )
    computed |= any(measure.kind in ("duration", "length", "mass") for measure in measures)
    numbers = Numbers(unit, comma, is_price, False, per, millions, computed)
    unread = sum(numbers.value(cell) is None for cell in cells)
    if not declared and len(cells) - unread < (1 - MOST_ODD) * len(sample):
        return None
    notes = {
        f"{unsettled and unsettled[0]} is read as a decimal, not as thousands": unsettled and not unit,
        "a range is compared by its midpoint": ranges,
        "a cell with several figures is compared by its first": any(
            re.search(r"\d", c.remark) for c in cells
        ),
        f"cells that do not convert to {unit or 'the same unit'} are not compared": unread,
    }
    warning = "; ".join(note for note, applies in notes.items() if applies)
    framed = [found for text in sample[:_FRAMES] if (found := _FRAMED.fullmatch(text)) and not comma]
    frames = {(f[1], f[3]) for f in framed if numbers.read(f[0]) == float(f[2].replace(",", "")) > 0}
    return replace(numbers, warning=warning, frames=frozenset(frames))


def _falls(text: str) -> bool:
    """As a score may, and a range does not."""
    pair = re.fullmatch(r"(\d{1,9}) ?- ?(\d{1,9})", plain(text))
    return bool(pair and int(pair[1]) > int(pair[2]))


def _has_decimal_commas(whole: str) -> bool:
    if "," not in whole and whole.count(".") <= whole.count("\n") + 1 and not re.search(r"\.\d{3}\.", whole):
        return False
    first = _COMMA_DECIMAL.search(whole)
    if not first:
        return False
    near = whole[max(0, first.start() - 10_000) : first.end() + 10_000]
    return len(_COMMA_DECIMAL.findall(near)) > len(_POINT_DECIMAL.findall(near))


def _points_group(heading: Heading, sample: Sequence[str]) -> bool:
    """Whether 1.200 is over a thousand: as a decimal it would not stand beside 350, or before a euro sign."""
    if any(re.fullmatch(r"\D*[1-9]\d\d\D*", text) or text.endswith("€") for text in sample):
        return True
    return "large" in heading.hints and not heading.unit and all(map(_PLAIN.fullmatch, sample))


def _are_codes(sample: Sequence[str], heading: Heading) -> bool:
    if "code" in heading.hints:
        return True
    if heading.unit or heading.hints & {"amount", "price", "large"}:
        return False
    if not all(text.isdigit() for text in sample):
        return False
    lengths = set(map(len, sample))
    padded = any(text[0] == "0" and len(text) > 2 for text in sample)
    return padded or min(lengths) > 15 or (len(lengths) == 1 and min(lengths) >= 10 and len(sample) > 2)


def _are_years(sample: Sequence[str], heading: Heading) -> bool:
    said = "year" in heading.hints
    if heading.unit not in ("", "year") or heading.hints & {"amount", "price", "large"} - {said and "amount"}:
        return False
    first, last = (1000, 2200) if said else (1800, 2100)

    def is_year(text: str) -> bool | None:
        found = _YEAR_SPAN.fullmatch(plain(text)) or _ROUGH_YEAR.fullmatch(text)
        return (found and first <= int(found[1]) <= last) or None

    return bool(read_most(sample, is_year, 0.2 if said else 0))


def _m_is_million(heading: Heading, cells: Sequence[Cell], measures: Counter[Measure]) -> bool:
    kinds = {measure.kind for measure in measures if measure.unit != "m"} | {unit_parts(heading.unit)[1].kind}
    if kinds & {"length", "duration"} or "duration" in heading.hints:
        return False
    large = any(
        c.quantity.multiple > 1 or (c.quantity.number >= 1e5 and not c.quantity.measure) for c in cells
    )
    return named("m") in measures and (large or "money" in kinds or bool(heading.hints & {"large", "price"}))


def _unit(heading: Heading, cells: Sequence[Cell], measures: Counter[Measure]) -> str:
    """The heading's unit, or the commonest in the cells."""
    units = [measure.unit for measure, _ in measures.most_common()]
    if "clock" in units and not heading.unit:
        if "minutes" in heading.hints or len(units) > 1:  # 58:12 beside 1:02:33
            return "minute"
        return "hour" if "hours" in heading.hints else "clock"
    if heading.unit or units:
        timed = "duration" in heading.hints or any(measure.kind == "duration" for measure in measures)
        return heading.unit or ("minute" if timed and units[0] in ("m", "分") else units[0])
    words = Counter(_singular(cell.word) for cell in cells if cell.word).most_common(1)
    if words and words[0][1] > max(1, len(cells) / 2):
        return next(cell.word for cell in cells if _singular(cell.word) == words[0][0])
    return ""
