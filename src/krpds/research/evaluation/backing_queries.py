"""The numbers that a reply may take from its query or from the result."""

import json
import re
from collections.abc import Iterator, Sequence
from datetime import date

from krpds.query.result import Result
from krpds.query.running import run
from krpds.query.tree import options, read_query
from krpds.reply import Reply
from krpds.store import Graph

NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?")
_CLOCK = re.compile(r"(\d+):(\d\d)")
_MOST_STATED = 20  # rows, or values of one cell, before a list is cut and counted


def is_written(figure: float, number: str) -> bool:
    """Whether the number is the figure, rounded to as many decimals as it shows, if it shows any."""
    decimals = len(number.partition(".")[2]) or 2
    return abs(figure - float(number.replace(",", ""))) <= 0.5 * 10.0**-decimals + 1e-12 * abs(figure)


def texts_of(row: Sequence[object]) -> list[str]:
    cells = (item for cell in row for item in (cell if isinstance(cell, list) else [cell]))
    return [cell for cell in cells if isinstance(cell, str)]


def without_query_numbers(words: str, reply: Reply, graph: Graph) -> str:
    """The query is run again only for what `result` omits, such as how many records had no value."""
    if reply.query is None:
        return words
    rows = reply.result["rows"] if reply.result else []
    texts = [json.dumps(reply.query, ensure_ascii=False), *(text for row in rows for text in texts_of(row))]
    known = {float(number.replace(",", "")) for text in texts for number in NUMBER.findall(text)}
    known |= {abs(cell) for row in rows for cell in row if isinstance(cell, (int, float))}
    words = _CLOCK.sub(lambda at: " " if _is_known_time(at, known) else at[0], words)
    words = _without(words, known | set(_counts(reply)))
    if NUMBER.search(words):
        result = run(read_query(reply.query), graph.store, date.today())
        words = _without(words, {n for each in (result, *result.inner.values()) for n in _figures(each)})
    return words


def _is_known_time(clock: re.Match[str], known: set[float]) -> bool:
    """A query has 18.5 for 18:30."""
    return any(round(60 * number) == 60 * int(clock[1]) + int(clock[2]) for number in known)


def _without(words: str, known: set[float]) -> str:
    return NUMBER.sub(
        lambda found: " " if any(is_written(one, found[0]) for one in known) else found[0], words
    )


def _counts(reply: Reply) -> Iterator[float]:
    """How many rows there are, where this page of them begins and ends, and how many are left."""
    if reply.result is None or reply.query is None:
        return
    total, offset, rows = reply.result["total"], reply.query.get("offset", 0), reply.result["rows"]
    unsaid = (place for place, row in enumerate(rows) if not _is_said(row, reply.text))
    said = next(unsaid, len(rows))
    yield total
    if offset:
        yield from (offset + 1, offset + said)
    yield total - offset - said
    for cell in (cell for row in rows[:_MOST_STATED] for cell in row if isinstance(cell, list)):
        yield from (len(cell), sum(item not in reply.text for item in cell))


def _is_said(row: Sequence[object], text: str) -> bool:
    return all(cell.rstrip(".。") in text for cell in texts_of(row[:1]))


def _figures(result: Result) -> Iterator[float]:
    yield from (result.matched, result.lacking, result.total + result.lacking, result.unreadable)
    yield from (result.passed, result.total - result.passed)
    yield from (len(options(part)) for part in result.query.where)  # as in "of those 2"
    for entry in (entry for row in result.first(_MOST_STATED) for entry in row.entries):
        yield from (entry.lacking, abs(entry.figure) if isinstance(entry.figure, (int, float)) else 0)
