"""A yes or a no, and then the stored facts that settle it."""

from collections.abc import Sequence
from typing import NamedTuple

from krpds.plan import Choice
from krpds.query.result import Result
from krpds.query.trails import Trail, trail_of
from krpds.query.tree import AllOf, Condition, Query, conditions, name_of
from krpds.query.walking import Reached
from krpds.store import Graph
from krpds.store.records import Record
from krpds.wording.items import meets, sentence_with
from krpds.wording.lookups import told, trimmed
from krpds.wording.phrases import WHOLE_LIST, Stored
from krpds.wording.queries import QueryWords
from krpds.wording.speech import Words, lowered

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
    grounds = _grounds(words, result)
    first, *rest = (
        _of_many(words, result) if result.total > _MOST_RECORDS else _of_few(words, graph, result, grounds)
    )
    phrase = "affirm" if result.verdict else "deny"
    if grounds and all(map(_asks_for_any, grounds)):
        phrase += " any"
    elif not result.verdict and any(ground.condition.op == "open" for ground in grounds):
        phrase += " open"
    return [words.say(phrase, said=lowered(first)), *rest]


def _asks_for_any(ground: _Ground) -> bool:
    """Whether Chinese would ask it with 有."""
    if not ground.trail or ground.condition.op not in ("=", "contains"):
        return False
    relation = ground.trail[-1].relation
    has = relation.type == "yes-no" and ground.condition.value is True and "有" in relation.name
    return has or (relation.many and relation.type == "text")


def _of_many(words: QueryWords, result: Result) -> list[Words]:
    query, test = result.query, result.query.test or ()
    subject, condition = words.chosen(query, result.matched), words.conditions(test, [query.kind])
    if result.verdict and len(test) == 1:
        every = words.say("every", subject=subject)
        return [words.statement(every, test[0], query.kind, True, many=True, adverb="each one")]
    phrase = "all are" if result.verdict else "some are" if result.passed else "none are"
    return [words.say(phrase, result.passed, subject=subject, condition=condition)]


def _of_few(words: QueryWords, graph: Graph, result: Result, grounds: Sequence[_Ground]) -> list[Words]:
    """The facts alone where they show the answer, and else the answer as a statement before them."""
    query, test = result.query, result.query.test or ()
    chains = [_facts(ground) for ground in grounds]
    others = [_other_side(result, ground.condition) for ground in grounds]
    flags = [value for g in grounds if g.trail and g.trail[-1].type == "yes-no" for value in g.values]
    plain = (
        all(chains)
        and bool(chains)
        and all(
            ground.condition.op != "open" and (other or not isinstance(ground.condition.value, Query))
            for ground, other in zip(grounds, others, strict=True)
        )
    )
    sentences = told(words, graph, [facts for facts in chains + (others if plain else []) if facts], flags)
    if plain:
        return sentences
    names = words.names([record.label for record in result.records])
    if result.total > 1 and not result.verdict:
        return _of_many(words, result)
    if result.verdict or len(test) == 1:
        holds, many = bool(result.verdict), result.total > 1
        readings = [words.statement(names, part, query.kind, holds, many) for part in test]
    else:
        readings = [words.statement(names, AllOf(all=test), query.kind, holds=False)]
    counts = [
        words.say(
            "has",
            subject=Stored(ground.record.label),
            values=words.distinct(
                query.kind, [ground.trail], len({value.identity for value in ground.values})
            ),
        )
        for ground in grounds
        if ground.condition.aggregate == "count"
    ]
    return [*readings, *counts, *sentences]


def _facts(ground: _Ground) -> list[Choice]:
    """Of a list, the values that were asked about, or else all of a short one."""
    _, condition, trail, values = ground
    if not trail or condition.aggregate:
        return []
    met = [value for value in values if meets(value, condition, trail)]
    if trail[-1].type == "passage":
        sought = name_of(condition) if met else ""
        return [Choice(value.steps, piece=sentence_with(value.text, sought)) for value in met[:1]]
    if met:
        return [Choice(trimmed(value.steps)) for value in met[:WHOLE_LIST]]
    return [Choice(value.steps) for value in values] if len(values) <= _MOST_RECORDS else []


def _other_side(result: Result, condition: Condition) -> list[Choice]:
    """The stored value of the record that it is compared with."""
    inner = result.inner.get(condition.value) if isinstance(condition.value, Query) else None
    if inner is None or inner.total != 1 or not inner.records or inner.query.order:
        return []
    cells = zip(inner.columns[1:], inner.row(0).entries[1:], strict=True)
    values = [value for column, entry in cells if column.selected for value in entry.values]
    return [Choice(value.steps) for value in values] if len(values) == 1 else []


def unsettled_sentences(words: QueryWords, graph: Graph, result: Result) -> tuple[list[Words], bool]:
    """Why there is no verdict, and whether stored values are quoted in its place."""
    query, grounds = result.query, _grounds(words, result)
    hours = [ground for ground in grounds if ground.condition.op == "open" and ground.values]
    if hours and result.total <= _MOST_RECORDS:
        return [words.say("unread hours"), *told(words, graph, list(map(_facts, hours)), [])], True
    for ground in grounds:
        if ground.trail and not ground.values:
            return [words.empty(query.kind, [ground.trail], [Stored(ground.record.label)])], False
    for inner in result.inner.values():
        if not inner.has_values:
            column = next(column for column in inner.columns if column.selected)
            return [words.empty(inner.query.kind, [column.trail], words.subject(inner.query))], False
    if result.total <= _MOST_RECORDS and (chains := list(filter(None, map(_facts, grounds)))):
        return [words.say("unsettled"), *told(words, graph, chains, [])], True
    condition = words.conditions(query.test or (), [query.kind])
    subject = words.chosen(query, result.matched)
    return [words.say("untold", result.total - result.passed, subject=subject, condition=condition)], False
