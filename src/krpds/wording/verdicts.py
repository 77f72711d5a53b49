"""A yes or a no, and then the stored facts that settle it."""

from collections.abc import Sequence
from typing import NamedTuple

from krpds.plan import Choice
from krpds.query.result import Result
from krpds.query.trails import Trail, trail_of
from krpds.query.tree import Condition, Query, conditions, name_of
from krpds.query.walking import Reached
from krpds.store import Graph
from krpds.store.records import Record
from krpds.wording.items import meets, sentence_with
from krpds.wording.lookups import told
from krpds.wording.phrases import WHOLE_LIST, Stored
from krpds.wording.queries import QueryWords
from krpds.wording.speech import Words

_MOST_RECORDS = 3


class _Ground(NamedTuple):
    record: Record
    condition: Condition
    trail: Trail
    values: Sequence[Reached]


def _grounds(words: QueryWords, result: Result) -> list[_Ground]:
    query = result.query
    trails = [(c, trail_of(words.schema, [query.kind], c.path)) for c in conditions(query.test or ())]
    records = [row.record for row in result.first(_MOST_RECORDS) if row.record]
    return [
        _Ground(record, c, trail, result.walker.along(record, trail))
        for record in records
        for c, trail in trails
    ]


def verdict_sentences(words: QueryWords, graph: Graph, result: Result) -> list[Words]:
    query, opening = result.query, words.say("affirm" if result.verdict else "deny")
    test = query.test or ()
    if result.total > _MOST_RECORDS:
        subject, condition = words.chosen(query, result.matched), words.conditions(test, [query.kind])
        return [opening, words.say("some are", result.passed, subject=subject, condition=condition)]
    grounds = _grounds(words, result)
    chains = [_facts(ground) for ground in grounds]
    others = [_other_side(result, ground.condition) for ground in grounds]
    flags = [
        value
        for ground in grounds
        if ground.trail and ground.trail[-1].type == "yes-no"
        for value in ground.values
    ]
    plain = all(chains) and all(
        other or not isinstance(ground.condition.value, Query)
        for ground, other in zip(grounds, others, strict=True)
    )
    sentences = told(words, graph, [facts for facts in chains + (others if plain else []) if facts], flags)
    if plain:
        return [opening, *sentences]
    names = words.listed([[Stored(record.label)] for record in result.records], "and")
    condition = words.conditions(test, [query.kind])
    if result.total > 1:
        reading = words.say("some are", result.passed, subject=names, condition=condition)
    else:
        phrase = "is one" if result.verdict else "is not one"
        reading = words.say(phrase, subject=names, kinds=words.called(query.kind), condition=condition)
    counts = (
        words.say(
            "figure",
            heading=words.title(query.kind, ground.trail, "count"),
            subject=Stored(ground.record.label),
            value=words.amount(len({value.identity for value in ground.values})),
        )
        for ground in grounds
        if ground.condition.aggregate == "count"
    )
    return [opening, reading, *counts, *sentences]


def _facts(ground: _Ground) -> list[Choice]:
    """Of a list, the values that were asked about, or else all of a short one."""
    _, condition, trail, values = ground
    if not trail or condition.aggregate:
        return []
    met = [value for value in values if meets(value, condition, trail)]
    if trail[-1].type == "passage":
        sought = name_of(condition) if met else ""
        return [Choice(value.steps, piece=sentence_with(value.text, sought)) for value in met[:1]]
    return [
        Choice(value.steps) for value in met[:WHOLE_LIST] or (values if len(values) <= WHOLE_LIST else ())
    ]


def _other_side(result: Result, condition: Condition) -> list[Choice]:
    """The stored value of the record that it is compared with."""
    inner = result.inner.get(condition.value) if isinstance(condition.value, Query) else None
    if inner is None or inner.total != 1 or not inner.records or inner.query.order:
        return []
    cells = zip(inner.columns[1:], inner.row(0).entries[1:], strict=True)
    values = [value for column, entry in cells if column.selected for value in entry.values]
    return [Choice(value.steps) for value in values] if len(values) == 1 else []


def unsettled_sentences(words: QueryWords, graph: Graph, result: Result) -> tuple[list[Words], bool]:
    """Why there is no verdict, and whether stored hours are quoted in its place."""
    query, grounds = result.query, _grounds(words, result)
    hours = [ground for ground in grounds if ground.condition.op == "open" and ground.values]
    if hours and result.total <= _MOST_RECORDS:
        return [words.say("unread hours"), *told(words, graph, list(map(_facts, hours)), [])], True
    lacking: list[tuple[Words, Words]] = [
        (words.title(query.kind, ground.trail), [Stored(ground.record.label)])
        for ground in grounds
        if ground.trail and not ground.values
    ]
    for inner in result.inner.values():
        if not inner.has_values:
            column = next(column for column in inner.columns if column.selected)
            lacking.append((words.title(inner.query.kind, column.trail), words.subject(inner.query)))
    if lacking:
        return [words.say("no cell", heading=lacking[0][0], subject=lacking[0][1])], False
    condition = words.conditions(query.test or (), [query.kind])
    subject = words.chosen(query, result.matched)
    return [words.say("untold", result.total - result.passed, subject=subject, condition=condition)], False
