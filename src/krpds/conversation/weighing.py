"""Weigh the parser's readings of a message by what each would answer."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from datetime import date

from krpds.conversation.doubts import REFUTING, doubt_of, is_senseless
from krpds.conversation.turning import Turner
from krpds.errors import KrpdsError
from krpds.query.assembly import assemble, narrowing_a_list
from krpds.query.following import subject_of
from krpds.query.frame import Clause, Frame, naming
from krpds.query.parser.reading import Reader
from krpds.query.result import Result
from krpds.query.running import run
from krpds.query.state import ABSENT
from krpds.query.tree import Query
from krpds.query.walking import SECONDS
from krpds.store.database import TooSlow
from krpds.store.records import Store
from krpds.store.schema import Schema
from krpds.text.assent import says_any, says_any_that
from krpds.values import calendar

_MOST_RUNS = 6
_RIVAL_SECONDS = 1.0  # for each reading after the first, and for each `_MANY_RECORDS`
_MANY_RECORDS = 200_000
_VOID = 0.8  # of a senseless reading's chance, the share that goes to the others
_COMPARED_ROWS = 30


@dataclass
class Outcome:
    """The likeliest of the readings that come to the same, and their chance together."""

    frame: Frame
    result: Result | None  # none if the frame asks for no data, or for what the data lacks
    chance: float


def lacks_something(frame: Frame) -> bool:
    return frame.missing or bool(frame.unplaced) or any(clause.value == ABSENT for clause in frame.clauses)


def outcomes(reader: Reader, store: Store, turner: Turner, today: date, enough: float) -> list[Outcome]:
    """The likeliest first. The search ends once one has a chance of `enough`."""
    found: dict[Hashable, Outcome] = {}
    results: dict[Query, Result | None] = {}
    possible, refuted = 1.0, 0.0
    doubted: set[Hashable] = set()
    for frame, chance in reader.readings():
        result = None
        if frame is None or is_senseless(frame, reader, store):
            possible -= _VOID * chance
            continue
        frame = narrowing_a_list(turner.turned(frame, reader.page.inputs.text), store.schema)
        frame = _telling(_of_any(frame, reader.page.inputs.text), store.schema)
        frame = replace(frame, clauses=tuple(_at_any_hour(clause, frame, store) for clause in frame.clauses))
        if frame.act not in ("query", "suggest", "describe"):
            same: Hashable = frame.act
        elif lacks_something(frame):
            same = "lacking"
        elif frame.act == "describe":
            same = "describe", frame.clauses
        else:
            try:
                result = _result(assemble(frame, store, today), results, store, today)
            except KrpdsError as error:
                if isinstance(error, TooSlow) and len(results) == 1:
                    raise
                possible -= _VOID * chance
            if result is None:
                continue
            doubt = doubt_of(frame, result, reader)
            same = next((key for key, other in found.items() if _agree(other.result, result)), result.query)
            if doubt >= REFUTING:  # what it loses goes to the readings that use the whole message
                refuted += _VOID * chance * doubt
                doubted.add(same)
            chance *= 1 - doubt
        outcome = found.setdefault(same, Outcome(frame, result, 0.0))
        outcome.chance += chance
        if outcome.chance >= max(enough, 0.5) * possible:
            break
    shares = (
        replace(o, chance=o.chance / (possible - refuted * (k not in doubted))) for k, o in found.items()
    )
    return sorted(shares, key=lambda outcome: -outcome.chance)


def _of_any(frame: Frame, text: str) -> Frame:
    """Whether anything in York is free is a search, and no test of all that is in York, or of the subject."""
    subject, own = subject_of(frame), tuple(clause for clause in frame.clauses if clause.span)
    alone = subject is not None and not subject.labels[1:]
    carried = subject is not None and alone and naming(subject.labels) in frame.clauses
    searches = says_any_that(text) or not (frame.yes_no or any(clause.op != "=" for clause in own))
    if carried and own and searches and not (frame.select or frame.computes):
        frame, alone = replace(frame, clauses=own), False
    if alone or not (frame.yes_no and (says_any(text) or says_any_that(text))):
        return frame
    return replace(frame, clauses=tuple(replace(clause, tested=False) for clause in frame.clauses))


def _at_any_hour(clause: Clause, frame: Frame, store: Store) -> Clause:
    """One cell is "Saturday", but another's "Saturday morning" is on Saturday too."""
    day = clause.value
    if not (clause.op == "=" and clause.path and isinstance(day, str)):
        return clause
    if not any(found.end - found.start == len(day) for found in calendar.weekdays(day.lower())):
        return clause
    relation = store.schema.follow(frame.kind, clause.path)[-1].relation
    return replace(clause, op="contains") if store.values_containing(relation, day, 2)[1:] else clause


def _telling(frame: Frame, schema: Schema) -> Frame:
    """Beside other columns, one that only says what kind of record it is was not asked for."""
    sort = schema.kinds[frame.kind].sort if frame.select[1:] else None
    return (
        replace(frame, select=tuple(path for path in frame.select if path != (sort.name,))) if sort else frame
    )


def _result(query: Query, results: dict[Query, Result | None], store: Store, today: date) -> Result | None:
    if query not in results and len(results) < _MOST_RUNS:
        size = sum(kind.rows for kind in store.schema.kinds.values()) / _MANY_RECORDS
        seconds = min(_RIVAL_SECONDS * max(size, 1), SECONDS) if results else SECONDS
        results[query] = None
        results[query] = run(query, store, today, seconds)
    return results.get(query)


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
