"""The check on the wording of a query's result. It needs no model, since each figure has a known origin."""

import re
from collections.abc import Iterable, Iterator

from krpds.errors import KrpdsError
from krpds.plan import Draft, Quoted
from krpds.query.compiler_values import as_number
from krpds.query.result import Result
from krpds.query.trails import trail_of
from krpds.query.tree import AllOf, AnyOf, Filter, Not, Query, Some, conditions
from krpds.reply import Claim, Evidence, Reply
from krpds.store.records import Store
from krpds.text.ranges import cuts_a_number
from krpds.triple import Triple

_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?", re.ASCII)
_BRACKETED = re.compile(r" ?[(（](.*)[)）]$")  # as the row "Kenya, 1982" is said: "Kenya (1982)"


def first_fault(draft: Draft, result: Result, said: int, store: Store) -> str | None:
    """What is wrong with a draft that states `said` rows of a result, if anything is."""
    text, masked = draft.text, list(draft.text)
    for quoted in draft.quoted:
        if not all(_is_stored(step.triple, store) for step in quoted.choice.steps):
            return f"a fact is not stored ({' / '.join(quoted.choice.triple.bare)})"
        if not _is_verbatim(quoted, text):
            return f"the quotation is not what the graph stores ({text[slice(*quoted.span)]})"
    chained = {
        name.rstrip("。.") for q in draft.quoted for step in q.choice.steps for name in step.triple.bare
    }
    chained |= {row.record.name.rstrip("。.") for row in result.first(said) if row.record}
    names = [
        (start, end)
        for start, end in draft.copied
        if text[start:end].rstrip("。.") in chained
        or store.labelled(text[start:end])
        or store.labelled(_BRACKETED.sub(r", \1", text[start:end]))
    ]
    for start, end in (*(quoted.span for quoted in draft.quoted), *names):
        masked[start:end] = " " * (end - start)
    if written := _NUMBER.findall("".join(masked)):
        known = {abs(number) for number in _numbers(result, said, draft, store)}
        for number in written:
            value, decimals = float(number.replace(",", "")), len(number.partition(".")[2])
            if value not in known and not any(_rounds_to(figure, value, decimals) for figure in known):
                return f"a number comes from neither the query nor its result ({number})"
    return None


def claims_of(reply: Reply) -> tuple[Claim, ...]:
    """Those of one of the bot's own replies: each fact that it quotes, or else all that its query gave."""
    if reply.kind != "answer":
        return (Claim((0, len(reply.text)), "unchecked", "it states no fact"),)
    quoted = sorted((f.span, f.head, f.relation, f.tail, f.source) for f in reply.facts)
    claims = tuple(Claim(q[0], "supported", "the data says so", (Evidence(*q[1:]),)) for q in quoted)
    return claims or (Claim((0, len(reply.text)), "supported", "a query on the data gives it"),)


def _rounds_to(figure: float, value: float, decimals: int) -> bool:
    """An average is given to two decimals or more, less any zeros at their end."""
    close = abs(figure - value) <= 1e-13 * value
    return close or any(round(figure, places) == value for places in range(max(2, decimals), 16))


def _is_stored(triple: Triple, store: Store) -> bool:
    record = store.labelled(triple.head)
    relations = store.schema.kinds[record.kind].relations if record else ()
    named = (relation for relation in relations if relation.name == triple.relation)
    linked = store.labelled(triple.tail)
    targets = (linked.id, None) if linked else (None,)  # a hub's other links need not be read
    cells = (
        cell for r in named if record for target in targets for cell in store.cells(record.id, r, target)
    )
    return any(cell.text == triple.tail for cell in cells)


def _is_verbatim(quoted: Quoted, text: str) -> bool:
    choice, (start, end) = quoted
    typed, value = text[start:end], choice.quote
    whole = typed == value or (value[-1:] in "。." and typed == value[:-1])
    return whole and 0 <= start < end <= len(text) and not cuts_a_number(text, start, end)


def _in_text(*texts: object) -> Iterator[float]:
    for text in map(str, texts):
        yield from (float(found.replace(",", "")) for found in _NUMBER.findall(text))
        yield from map(float, re.findall("[0-9]+", text))


def _numbers(result: Result, said: int, draft: Draft, store: Store) -> Iterator[float]:
    """Those of the query, of the names that it uses, and of what it found."""
    query, total = result.query, result.total
    yield from (
        total,
        result.matched,
        result.lacking,
        result.unreadable,
        result.passed,
        total - result.passed,
    )
    yield from (query.offset + 1, query.offset + said, total - query.offset - said) if said else ()
    quoted = {quoted.choice.triple for quoted in draft.quoted}
    for row in result.first(said):
        for entry in row.entries:
            stated = sum(value.steps[-1].triple in quoted for value in entry.values if value.steps)
            yield from (entry.lacking, len(entry.values) - stated)
            yield from _in_text(entry.figure) if isinstance(entry.figure, str) else [entry.figure or 0]
        for condition in conditions(query.test or ()):
            if condition.aggregate == "count" and row.record:
                values = result.walker.along(row.record, trail_of(store.schema, [query.kind], condition.path))
                yield len({value.identity for value in values})
    for inner in result.inner.values():
        figures = (
            entry.figure for row in inner.first(1) for entry in row.entries if entry.figure is not None
        )
        yield from (
            n for figure in figures for n in (_in_text(figure) if isinstance(figure, str) else [figure])
        )
    for part in (query, *result.inner):
        yield from _in_query(part, store)


def _choices(filters: Iterable[Filter]) -> Iterator[float]:
    """How many names each choice has, for "those 5"."""
    for part in filters:
        match part:
            case AnyOf(any=inner) | AllOf(all=inner) | Some(some=inner):
                yield from (len(inner), *_choices(inner))
            case Not():
                yield from _choices([part.negated])


def _in_query(query: Query, store: Store) -> Iterator[float]:
    yield from _in_text(query.model_dump_json(exclude_defaults=True))
    yield from _choices((*query.where, *(query.test or ())))
    for kind in store.schema.kinds.values():
        yield from _in_text(kind.name, *kind.named_by)
    for condition in (*conditions(query.where), *conditions(query.test or ()), *query.having):
        trail = trail_of(store.schema, [query.kind], condition.path)
        if trail and trail[-1].type == "number" and isinstance(condition.value, int | float):
            try:  # beside a column of millions, 2,000,000 is said as 2 million
                number = as_number(condition.value, "", "=", trail[-1].relation) or 0
            except KrpdsError:
                continue
            yield number
            yield from divmod(round(60 * number), 60) if trail[-1].relation.unit == "clock" else ()
