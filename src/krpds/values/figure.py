"""A figure: anything in a text that has a normal form, such as a time, a price or a phone number."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal[
    "email",
    "url",
    "code",
    "phone",
    "address",
    "date",
    "days",  # of the week
    "time",  # of day
    "money",
    "duration",
    "length",
    "mass",
    "area",
    "volume",
    "speed",
    "power",
    "energy",
    "data",
    "frequency",
    "temperature",
    "clock",  # as in 3:45, of which the first field may be hours or minutes
    "percent",
    "age",
    "ordinal",
    "count",  # of things that the unit names
    "number",  # with no unit
]


class Figure(NamedTuple):
    kind: Kind
    start: int
    end: int
    low: float = 0.0  # an amount in its own unit, or minutes after midnight
    high: float = 0.0
    unit: str = ""
    scale: float = 1.0  # the unit in seconds, metres, grams or square metres
    parts: tuple[str, ...] = ()  # the spellings of a phone or code, an address's parts, year-month-day, days
    numeral: tuple[int, int] | None = None  # the number without its unit
    spelt: bool = False  # in words, so perhaps a manner of speaking
    half_day: bool = False  # a time that may be morning or afternoon
    above: bool = False  # "more than", 多
    about: bool = False  # "about", "nearly", 左右
    measured: bool = False  # its column shows that it is no year

    @property
    def unplaced(self) -> "Figure":
        """What it says, without where: equal for each repetition."""
        numeral = self.numeral and (0, self.numeral[1] - self.numeral[0])
        return self._replace(start=0, end=0, numeral=numeral)

    @property
    def is_range(self) -> bool:
        return self.low != self.high

    @property
    def is_free(self) -> bool:
        return self.kind == "money" and self.numeral is None

    @property
    def is_year(self) -> bool:
        if self.kind == "date":
            return not self.parts[1]
        is_plain = self.kind == "number" and not self.measured
        return is_plain and 1000 <= self.low <= self.high <= 2200 and self.low % 1 == 0


def shifted(figures: Iterable[Figure], by: int) -> list[Figure]:
    """The same figures, placed within a piece of their text."""
    return [figure._replace(start=figure.start + by, end=figure.end + by) for figure in figures]
