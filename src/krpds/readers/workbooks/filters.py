"""Which rows an .xlsx sheet's filters hide. The file marks them just as rows hidden by hand."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from krpds.readers.workbooks.sheet import Span

_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessThanOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterThanOrEqual": operator.ge,
}


@dataclass
class _Column:
    span: Span
    number: int
    values: set[str] = field(default_factory=set)
    comparisons: list[tuple[str, str]] = field(default_factory=list)
    needs_all: bool = False
    by_other_means: bool = False  # by colour, date or rank

    def may_hide(self, value: object, text: str) -> bool:
        if self.values or self.by_other_means:
            return text.casefold() not in self.values
        met = (_meets(value, text, how, wanted) for how, wanted in self.comparisons)
        return bool(self.comparisons) and not (all if self.needs_all else any)(met)


def _meets(value: object, text: str, how: str, wanted: str) -> bool:
    if isinstance(value, int | float) and wanted.lstrip("-").replace(".", "", 1).isdecimal():
        return _COMPARISONS[how](value, float(wanted))
    same = text.casefold() == wanted.strip().casefold()
    return same if how == "equal" else how == "notEqual" and not same and "*" not in wanted


class Filters:
    def __init__(self) -> None:
        self.paused = False
        self._span: Span | None = None
        self._columns: list[_Column] = []

    def begin(self, span: Span) -> None:
        self._span = span

    def add(self, tag: str, attributes: dict[str, str]) -> None:
        if self.paused or self._span is None:
            return
        if tag == "filterColumn":
            self._columns.append(_Column(self._span, self._span.left + int(attributes["colId"])))
            return
        column = self._columns[-1]
        if tag == "filter" or (tag == "filters" and attributes.get("blank") in ("1", "true")):
            column.values.add(attributes.get("val", "").strip().casefold())
        elif tag == "customFilters":
            column.needs_all = attributes.get("and") in ("1", "true")
        elif tag == "customFilter":
            column.comparisons.append((attributes.get("operator", "equal"), attributes.get("val", "")))
        elif tag != "filters":
            column.by_other_means = True

    def may_hide(self, row: int, values: Sequence[object], texts: Sequence[str]) -> bool:
        return any(
            column.may_hide(values[column.number], texts[column.number])
            for column in self._columns
            if column.span.top < row <= column.span.bottom and column.number < len(values)
        )
