"""SQL that compares a stored number, date or text with a query's value."""

import calendar
import math
import operator
import re
from collections.abc import Callable
from typing import Any

from sqlalchemy import and_, case, func

from krpds.errors import KrpdsError
from krpds.query.compiler_links import Column, Test
from krpds.query.tree import as_text
from krpds.store.schema import Relation
from krpds.text.keys import key
from krpds.text.polarity import truth
from krpds.values.measures import convert

Scalar = bool | int | float | str

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MONTH_ON = r"-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12]\d|3[01])(?:T\d\d:\d\d(?::\d\d)?)?)?"
_PERIOD = re.compile(rf"\d{{4}}(?:{_MONTH_ON})?|-{_MONTH_ON}", re.ASCII)
_NOISE = 4  # steps of a float, which is as much as converting a unit adds


def as_number(value: Scalar, unit: str, op: str, relation: Relation | None) -> float | None:
    """The value in the relation's unit, or as a count if there is no relation. None if it is no number."""
    if isinstance(value, str):
        if relation and relation.type == "yes-no":
            said = {"1": True, "0": False}.get(key(value), truth(key(value)))
            return None if said is None else int(said)
        if relation and relation.is_year and len(value) > 4 and _PERIOD.fullmatch(value):
            if op == "=" or value.startswith("-"):
                raise KrpdsError(f"{relation.name!r} holds only years, so it cannot tell {value!r}")
            return int(value[:4])
        try:
            value = float(value)
        except ValueError:
            return None
    if relation is None or not math.isfinite(value):
        return float(value) if math.isfinite(value) else None
    number = convert(float(value), unit, relation.unit)
    if number is None or not math.isfinite(number):
        raise KrpdsError(f"{relation.name!r} is in {relation.unit}, and {unit!r} does not convert to that")
    return number


def number_test(column: Column, op: str, number: float) -> Test:
    low, high = number - _NOISE * math.ulp(number), number + _NOISE * math.ulp(number)
    if op == "=":
        return column.between(low, high)
    test: Test = OPERATORS[op](column, low if op in ("<", ">=") else high)
    return test


def as_period(value: Scalar) -> str | None:
    text = as_text(value)
    return text if _PERIOD.fullmatch(text) else None


def date_test(column: Column, op: str, period: str) -> Test:
    """A stored date is a period too, and meets a condition only if all of it does."""
    yearless = column.startswith("--")
    if period.startswith("--"):
        month_on = case((yearless, func.substr(column, 3)), else_=func.substr(column, 6))
        return and_(month_on != "", _part_test(month_on, op, period[2:], (2, 5), []))
    whole = [period[:size] for size in (4, 7, 10) if size < len(period) and _is_edge(period, size, op)]
    return and_(~yearless, _part_test(column, op, period, (4, 7, 10), whole))


def _part_test(column: Column, op: str, period: str, sizes: tuple[int, ...], whole: list[str]) -> Test:
    test: Test = OPERATORS[op](func.substr(column, 1, len(period)), period)
    around = [period[:size] for size in sizes if size < len(period) and period[:size] not in whole]
    if around and op in ("<", "<="):  # as text, "2024" comes before "2024-03"
        test &= column.not_in(around)
    return test | column.in_(whole) if whole and op == ">=" else test


def _is_edge(period: str, size: int, op: str) -> bool:
    """Whether a period is the first (for `>=`) or last (for `<=`) of the longer one that it begins with."""
    if op == ">=":
        return "0000-01-01T00:00:00"[size:].startswith(period[size:])
    days = calendar.monthrange(int(period[:4]) or 4, int(period[5:7]))[1]
    return op == "<=" and f"0000-12-{days}T23:59:59"[size:].startswith(period[size:])


def value_test(
    column: Column,
    op: str,
    value: Scalar,
    unit: str,
    relation: Relation | None,
    keys: Callable[[list[str]], Test] | None = None,
) -> Test:
    """Compare a relation's values, or counts if there is none. `keys` compares its texts, if it has any."""
    name = repr(relation.name) if relation else "a count"
    if relation is None or relation.type in ("number", "yes-no"):
        if (number := as_number(value, unit, op, relation)) is not None:
            return number_test(column, op, number)
    elif relation.type == "date" and (period := as_period(value)):
        return date_test(column, op, period)
    texts = relation is not None and relation.type in ("text", "passage")
    if op == "=" and keys is not None and not isinstance(value, bool) and (texts or isinstance(value, str)):
        return keys([as_text(value)])
    held = (
        "text" if texts else "dates, such as 2024-03" if relation and relation.type == "date" else "numbers"
    )
    raise KrpdsError(f"{name} holds {held}, so it cannot be compared by {op} with {value!r:.60}")
