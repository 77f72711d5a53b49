"""The columns of a query's result, and the checks on a query's shape."""

import math
from typing import Literal

from krpds.errors import KrpdsError
from krpds.query.compiler_rows import computed
from krpds.query.result import Column, Number
from krpds.query.trails import trail_of
from krpds.query.tree import Figure, Query
from krpds.store.schema import Schema

Shape = Literal["records", "figures", "groups", "distinct"]


def shape_of(query: Query) -> Shape:
    """What each row stands for."""
    if query.per and not query.group:
        raise KrpdsError("`per` needs a `group` of dates")
    if query.group is not None:
        shape: Shape = "groups"
    elif query.having:
        raise KrpdsError("`having` needs a `group`")
    elif query.figures and query.paths:
        raise KrpdsError("selecting both figures and paths needs a `group`")
    elif query.figures:
        shape = "figures"
    elif query.distinct and any(query.paths):
        shape = "distinct" if query.paths[1:] else "groups"
    else:
        shape = "records"
    if query.test and shape != "records":
        raise KrpdsError(
            "a `test` with conditions is on records, and not on figures, groups or distinct values"
        )
    return shape


def columns_of(query: Query, schema: Schema) -> tuple[Column, ...]:
    """The record's name or the group, what is selected, and then what was only ranked or compared."""
    shape = shape_of(query)
    lead = query.group if query.group is not None else () if shape == "records" else None
    wanted: list[tuple[str, ...] | Figure] = [*([] if lead is None else [lead]), *query.select]
    if shape != "figures":
        wanted += computed(query)
    order = query.order
    if order and not order.aggregate and order.path and (shape == "records" or _is_through(order.path, lead)):
        wanted.append(order.path)
    selected = query.select or [lead]
    columns = tuple(_column(part, query.kind, schema, part in selected) for part in dict.fromkeys(wanted))
    if query.group:
        group = columns[0].trail
        for column in columns:
            if not column.aggregate and column.trail[: len(group)] != group:
                raise KrpdsError(
                    f"{column.name!r} does not go through the group, so a group has no one value"
                )
    return columns


def _is_through(path: tuple[str, ...], group: tuple[str, ...] | None) -> bool:
    return group is not None and path[: len(group)] == group


def _column(part: tuple[str, ...] | Figure, kind: str, schema: Schema, selected: bool) -> Column:
    path, aggregate = (part.path, part.aggregate) if isinstance(part, Figure) else (part, None)
    name = ".".join(path)
    if aggregate:
        name = f"{aggregate}({name})" if name else aggregate
    return Column(name or kind, path, trail_of(schema, [kind], path), aggregate, selected)


def tidy(figure: object, column: Column) -> Number | str | None:
    """A figure without the noise of floats: a sum has its column's decimals, and a whole number is an int."""
    if figure is None or isinstance(figure, str):
        return figure
    number = float(figure)  # type: ignore[arg-type]
    if not math.isfinite(number):
        raise KrpdsError(f"{column.name} is too large to work out")
    rounded = round(number, column.trail[-1].relation.decimals) if column.aggregate == "sum" else math.nan
    if math.isclose(rounded, number, rel_tol=1e-10):  # converted units may have more decimals than any cell
        number = rounded
    elif not number.is_integer():
        number = float(f"{number:.15g}")
    return int(number) if number.is_integer() else number
