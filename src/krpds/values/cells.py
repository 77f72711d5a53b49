"""What one cell of a column holds, once the column's type is known."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

Read = TypeVar("Read")

NULLS = frozenset(
    ["", *r"NULL null Null (null) \N N/A n/a #N/A N.A. n.a. NaN nan <NA> - -- --- – — —— －".split()]
) | {"n / a", "not applicable", "Not applicable", "Not Applicable"}
_BLANKS = frozenset(
    "na none nil nan null n/a unknown tbd tba tbc missing pending ? ?? . .. ... … / "
    "无 暂无 未知 不详 待定 空 #div/0! #value! #ref! #num! 0000-00-00".split()
) | {"not available", "no data", "not known"}
MOST_ODD = 0.3  # of a column's cells may be of another type


class Typed(NamedTuple):
    text: str  # as stored; one item of a list
    number: float | None = None  # in the column's unit; 1 or 0 for yes or no
    date: str | None = None  # ISO, whole or part


def is_null(text: str) -> bool:
    """Whether a cell marks an empty value in a column of any type."""
    return text in NULLS


def is_blank(text: str) -> bool:
    """Whether it does in a column of numbers or dates. Among texts, NA may be Namibia."""
    return text in NULLS or text.lower() in _BLANKS


def read_most(
    sample: Sequence[str], read: Callable[[str], Read | None], most_odd: float = MOST_ODD
) -> list[Read]:
    """The readings of a sample's cells; none if too many of them have no reading."""
    readings, spare = [], most_odd * len(sample)
    for text in sample:
        if (reading := read(text)) is not None:
            readings.append(reading)
        elif (spare := spare - 1) < 0:
            return []
    return readings
