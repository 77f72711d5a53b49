"""What the judge allows a reply that ran a query: figures, rows, and facts that show why a row is there."""

import re
from collections.abc import Collection, Iterator, Sequence

from krpds.query.tree import Query, conditions, read_query
from krpds.reply import Reply
from krpds.research.corpora.dialogue import Bare
from krpds.research.evaluation.backing_queries import NUMBER, is_written, texts_of
from krpds.research.evaluation.running import bare
from krpds.store import Graph


def gives_figure(value: str, reply: Reply) -> bool:
    """A computed figure that is also said. A list of records gives their number."""
    if reply.result is None or reply.query is None or not NUMBER.fullmatch(value.removeprefix("-")):
        return False
    figures = [cell for row in reply.result["rows"] for cell in row if isinstance(cell, (int, float))]
    if reply.query.keys() <= {"kind", "where"} and not lists_value(value, reply):
        figures.append(reply.result["total"])
    said = NUMBER.findall(reply.text)
    return any(
        is_written(figure, value) and any(is_written(abs(figure), number) for number in said)
        for figure in figures
    )


def lists_value(value: str, reply: Reply) -> bool:
    """A whole cell of the result. The text of a list that is cut has only the first."""
    rows = reply.result["rows"] if reply.result else []
    return any(_plain(value) == _plain(text) for row in rows for text in texts_of(row))


def stray_rows(reply: Reply, values: Sequence[str], facts: Collection[Bare], graph: Graph) -> list[str]:
    """The rows that hold nothing expected, by their first cells."""
    texts = {*values, *(text for head, _, tail in facts for text in (head, tail))}
    texts |= {record.name for record in map(graph.store.labelled, texts) if record}
    wanted = set(map(_plain, texts))
    rows = reply.result["rows"] if reply.result else []
    filled = [row for row in rows if not row[1:] or any(cell is not None for cell in row[1:])]
    return [str(row[0]) for row in filled if wanted.isdisjoint(map(_plain, texts_of(row)))]


def grounds(reply: Reply) -> set[Bare]:
    """The stated facts of the relations that the query filters, ranks, groups or computes by."""
    if reply.query is None:
        return set()
    steps = set(_steps(read_query(reply.query)))
    return {
        bare(fact)
        for fact in reply.facts
        if fact.relation in steps
        or any(step.endswith((f".{fact.relation}", f"~{fact.relation}")) for step in steps)
    }


def _steps(query: Query) -> Iterator[str]:
    for condition in conditions((*query.where, *query.having, *(query.test or ()))):
        yield from condition.path
        if isinstance(condition.value, Query):
            yield from _steps(condition.value)
    yield from query.group or ()
    yield from query.order.path if query.order else ()
    yield from (step for figure in query.figures for step in figure.path)


def _plain(text: str) -> str:
    return re.sub(r"\s", "", text.casefold()).rstrip(".。")
