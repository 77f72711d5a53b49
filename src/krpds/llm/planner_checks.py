"""Whether an LLM's query is the user's question: it adds no value, and leaves none out."""

import json
import math
import re
from collections.abc import Iterator
from datetime import date, datetime

from rapidfuzz import fuzz

from krpds.query.trails import trail_of
from krpds.query.tree import Condition, Query, conditions, name_of
from krpds.store.records import Store
from krpds.store.schema import Relation
from krpds.text.keys import HAN, key
from krpds.values.measures import convert
from krpds.values.spoken import amounts, moments, periods

_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_PROPER = re.compile(r"(?<=\w )[A-Z][\w'’-]*(?: [A-Z][\w'’-]*)*")
_HAN_RUN = re.compile(f"[{HAN}]+")
_HAN_NAME = range(3, 13)  # characters
_NEAR = 80  # percent: "Canadian" for Canada


def first_fault(query: Query, question: str, previous: Query | None, store: Store, today: date) -> str | None:
    """In our own words, so that it can be logged. The query must be one that runs."""
    said = _Said(question, previous, store, today)
    for part in _queries(query):
        places = (part.offset, 0 if part.limit == 1 else part.limit)
        if not all(said.has_count(place) for place in places if place):
            return "its query has a value that the question lacks"
        if not all(said.has(condition, part.kind) for condition in _conditions(part)):
            return "its query has a value that the question lacks"
    if query == Query(kind=query.kind) or said.is_dropped_from(query):
        return "its query leaves out part of the question"
    return None


def _conditions(query: Query) -> Iterator[Condition]:
    return conditions((*query.where, *query.having, *(query.test or ())))


def _queries(query: Query) -> Iterator[Query]:
    yield query
    for condition in _conditions(query):
        if isinstance(condition.value, Query):
            yield from _queries(condition.value)


class _Said:
    """The values of a question, and of the query before it."""

    def __init__(self, question: str, previous: Query | None, store: Store, today: date) -> None:
        self._question, self._store = question, store
        earlier = list(_queries(previous)) if previous else []
        self._earlier = [(c.path[-1:], c.value, c.unit) for part in earlier for c in _conditions(part)]
        self._limits = [part.limit for part in earlier]
        self._amounts, self._periods = amounts(question), periods(question, today)
        self._days = [today.isoformat(), *(day for period in self._periods for day in period[2:])]
        self._moments = [
            found.moment for found in moments(question, datetime.combine(today, datetime.now().time()))
        ]

    def has_count(self, count: int) -> bool:
        return count in self._limits or any(amount.number == count for amount in self._amounts)

    def has(self, condition: Condition, kind: str) -> bool:
        value = condition.value
        if value is None or isinstance(value, bool | Query):
            return True
        if (condition.path[-1:], value, condition.unit) in self._earlier:
            return True
        trail = trail_of(self._store.schema, [kind], condition.path)
        relation = trail[-1].relation if trail and condition.aggregate != "count" else None
        text = name_of(condition)
        if condition.op == "open":
            return text in self._moments
        if relation and (relation.type == "date" or relation.is_year):
            whole = len(text) >= 4 and any(day.startswith(text) for day in self._days)
            return whole or text in _DIGITS.findall(self._question)
        if isinstance(value, int | float) and (condition.aggregate or (relation and relation.type != "text")):
            plain = value == 0 or (value == 1 and (relation is None or relation.type == "yes-no"))
            return plain or self._has_amount(value, condition.unit, relation)
        if any(map(str.isdigit, text)):
            return {*_DIGITS.findall(text)} <= {*_DIGITS.findall(self._question)} and key(text) in key(
                self._question
            )
        if key(text) in key(self._question):
            return True
        stored = self._store.named(text) or self._store.holders(text)
        return bool(stored) and fuzz.partial_ratio(key(text), key(self._question)) >= _NEAR

    def _has_amount(self, number: float, unit: str, relation: Relation | None) -> bool:
        """The same quantity, in whatever unit: 2 kg may be 2,000 g, and is not 2 g."""
        own = relation.unit if relation else ""
        meant = convert(number, unit, own)
        given = (convert(amount.number, amount.unit, own) for amount in self._amounts)
        return meant is not None and any(one is not None and math.isclose(one, meant) for one in given)

    def is_dropped_from(self, query: Query) -> bool:
        """Whether it lacks a number that the user wrote in digits, or a stored name that they gave."""
        text = json.dumps(query.to_dict(), ensure_ascii=False)
        used = set(map(float, _DIGITS.findall(text)))
        units = {c.unit for part in _queries(query) for c in _conditions(part)}
        units |= {relation.unit for kind in self._store.schema.kinds.values() for relation in kind.relations}
        for amount in self._amounts:
            dated = any(period.start <= amount.start < period.end for period in self._periods)
            written = set(map(float, _DIGITS.findall(self._question[amount.start : amount.end])))
            meant = {abs(convert(amount.number, amount.unit, unit) or amount.number) for unit in ("", *units)}
            if written and not (meant & used or written <= used or (dated and self._has_a_date(query))):
                return True
        return any(key(name) not in key(text) for name in self._names())

    def _has_a_date(self, query: Query) -> bool:
        values = (name_of(c) for part in _queries(query) for c in _conditions(part))
        return any(len(value) >= 4 and day.startswith(value) for value in values for day in self._days[1:])

    def _names(self) -> Iterator[str]:
        runs = _HAN_RUN.findall(self._question)
        pieces = {
            run[at : at + size] for run in runs for size in _HAN_NAME for at in range(len(run) - size + 1)
        }
        proper = (re.sub("['’]s?$", "", name) for name in _PROPER.findall(self._question))
        for name in (*proper, *pieces):
            held = any(relation.distinct > 1 for relation in self._store.holders(name))
            if name != "I" and (held or self._store.named(name)):
                yield name
