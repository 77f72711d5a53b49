"""The records that a frame finds, so that the next turn can refer to them."""

import operator
from collections.abc import Sequence

from krpds.query.frame import Amount, Clause, Frame, Period, Records
from krpds.research.corpora.generated.parsed.sample import Sample, Unfit
from krpds.store.records import Cell, Record
from krpds.values.measures import convert

_COMPARE = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def matching(frame: Frame, sample: Sample) -> list[Record]:
    """In stored order. Raises `Unfit` for the few conditions that only a real query can settle."""
    groups: list[list[Clause]] = []
    for clause in frame.clauses:
        if clause.alternative and groups:
            groups[-1].append(clause)
        elif not clause.tested and not clause.of_figure:
            groups.append([clause])
    return [
        record
        for record in sample.rows[frame.kind]
        if all(any(_meets(record, clause, sample) for clause in group) for group in groups)
    ]


def answers(frame: Frame, sample: Sample) -> list[Record]:
    """The records that the answer is about, in the order said: those found, or those that a link gives."""
    if frame.act not in ("query", "suggest") or frame.aggregates or frame.yes_no or frame.unplaced:
        raise Unfit
    found = _ranked(matching(frame, sample), frame, sample)
    route = sample.schema.follow(frame.kind, frame.select[0]) if len(frame.select) == 1 else ()
    if not route or not route[-1].targets:
        return found
    targets = (cell.target for record in found for cell in sample.ends(record, route))
    return [sample.records[target] for target in dict.fromkeys(targets) if target]


def _ranked(records: list[Record], frame: Frame, sample: Sample) -> list[Record]:
    if not isinstance(frame.order, tuple):
        return records
    route = sample.schema.follow(frame.kind, frame.order)
    if not route or route[-1].relation.type not in ("number", "date"):
        raise Unfit
    keys = {r: _size(cells[0]) for r in records if (cells := sample.ends(r, route))}
    ranked = sorted(keys, key=keys.__getitem__, reverse=frame.descending)
    top = ranked[: frame.limit + 1] if frame.limit else ranked
    if len({keys[record] for record in top}) < len(top):  # the order of a tie is the query's own affair
        raise Unfit
    return ranked[: frame.limit]


def _size(cell: Cell) -> tuple[str, float]:
    return cell.date or "", cell.number or 0


def _meets(record: Record, clause: Clause, sample: Sample) -> bool:
    route = sample.schema.follow(record.kind, clause.path)
    cells, op, value = sample.ends(record, route), clause.op, clause.value
    if op in ("filled", "empty"):
        return bool(cells) == (op == "filled")
    if op in ("true", "positive", "false", "zero"):
        return any(c.number is not None and (c.number > 0) == (op in ("true", "positive")) for c in cells)
    if isinstance(value, str | Records) and op in ("=", "!="):
        wanted = value.labels if isinstance(value, Records) else (value,)
        return bool(cells) and any(cell.text in wanted for cell in cells) == (op == "=")
    if op in _COMPARE and isinstance(value, Amount) and route and not route[-1].targets:
        number = convert(value.number, value.unit, route[-1].relation.unit)
        return number is not None and any(
            c.number is not None and _COMPARE[op](c.number, number) for c in cells
        )
    if op in _COMPARE and isinstance(value, Period) and route and route[-1].relation.type == "date":
        return _in_period(cells, op, value)
    raise Unfit


def _in_period(cells: Sequence[Cell], op: str, period: Period) -> bool:
    if period.first.startswith("-"):
        raise Unfit
    days = [cell.date[:10] for cell in cells if cell.date]
    if op == "=":
        return any(period.first <= day <= period.last for day in days)
    return any(_COMPARE[op](day, period.first if op in ("<", ">=") else period.last) for day in days)
