"""Weigh the parser's readings of a message by what each would answer."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date

from krpds.conversation.doubts import doubt_of
from krpds.errors import KrpdsError
from krpds.query.assembly import assemble
from krpds.query.frame import Frame
from krpds.query.parser.reading import Reader
from krpds.query.result import Result
from krpds.query.running import run
from krpds.query.state import ABSENT
from krpds.query.tree import Query
from krpds.store.database import TooSlow
from krpds.store.records import Store

_MOST_RUNS = 6
_COMPARED_ROWS = 30


@dataclass
class Outcome:
    """The likeliest of the readings that come to the same, and their chance together."""

    frame: Frame
    result: Result | None  # none if the frame asks for no data, or for what the data lacks
    chance: float


def lacks_something(frame: Frame) -> bool:
    return frame.missing or bool(frame.unplaced) or any(clause.value == ABSENT for clause in frame.clauses)


def outcomes(reader: Reader, store: Store, today: date, enough: float) -> list[Outcome]:
    """The likeliest first. The search ends once one has a chance of `enough`."""
    found: dict[Hashable, Outcome] = {}
    results: dict[Query, Result | None] = {}
    for frame, chance in reader.readings():
        result = None
        if frame.act not in ("query", "suggest", "describe"):
            same: Hashable = frame.act
        elif lacks_something(frame):
            same = "lacking"
        elif frame.act == "describe":
            same = "describe", frame.clauses
        else:
            try:
                query = assemble(frame, store, today)
                if query not in results and len(results) < _MOST_RUNS:
                    results[query] = None
                    results[query] = run(query, store, today)
            except TooSlow:
                raise
            except KrpdsError:
                continue
            if (result := results.get(query)) is None:
                continue
            chance *= 1 - doubt_of(frame, reader)
            same = next((key for key, other in found.items() if _agree(other.result, result)), query)
        outcome = found.setdefault(same, Outcome(frame, result, 0.0))
        outcome.chance += chance
        if outcome.chance >= max(enough, 0.5):
            break
    return sorted(found.values(), key=lambda outcome: -outcome.chance)


def _agree(one: Result | None, other: Result) -> bool:
    """Two searches that find nothing, or that both say no, may do so for different reasons."""
    if one is None or one is other:
        return one is other
    if not one.matched or (one.total, one.verdict) != (other.total, other.verdict):
        return False
    if one.query.test and {*map(_asked, one.query.test)} != {*map(_asked, other.query.test or ())}:
        return False
    return _cells(one) == _cells(other)


def _asked(part: object) -> object:
    return getattr(part, "path", ())


def _cells(result: Result) -> list[list[object]]:
    places = [place for place, column in enumerate(result.columns) if column.selected] or [0]
    return [[row.entries[place].plain for place in places] for row in result.first(_COMPARED_ROWS)]
