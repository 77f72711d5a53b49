"""Score replies by the rows that they return: right, wrong or declined."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product
from random import Random
from typing import Literal, NamedTuple

from krpds.reply import Reply, Style
from krpds.research.evaluation.intervals import Share, share
from krpds.research.evaluation.running import MakeBot, Record, Sink, signature, with_progress
from krpds.store import Graph

SPARE_COLUMNS = 3
Outcome = Literal["right", "wrong", "declined"]
Table = Sequence[Sequence[object]]
_Row = tuple[str, ...]


class Question(NamedTuple):
    text: str
    reference: str  # the answer or its query, for people to read
    is_right: Callable[[Reply], bool]  # asked only of an answer


class Source(NamedTuple):
    """A graph, loaded only when its turn comes, and what is asked of it."""

    name: str
    load: Callable[[], Graph]
    questions: Sequence[Question]


@dataclass(frozen=True)
class RowsResult:
    right: Share
    wrong: Share  # an answer that is not right
    declined: Share  # a reply of any other kind
    signature: str


def evaluate_rows(
    make_bot: MakeBot,
    data: str,
    sources: Sequence[Source],
    style: Style = "assistant",
    *,
    limit: int | None = None,
    sink: Sink | None = None,
) -> RowsResult:
    """`limit` takes a seeded sample of the questions. Intervals resample whole sources, if several."""
    asked = [(source, number) for source in sources for number in range(len(source.questions))]
    if limit is not None and limit < len(asked):
        asked = [asked[place] for place in sorted(Random(0).sample(range(len(asked)), limit))]
    outcomes: list[tuple[Hashable, Outcome]] = []
    loaded = None
    for source, number in with_progress(asked, data):
        if source is not loaded:
            loaded, bot = source, make_bot(source.load(), style)
        question = source.questions[number]
        context = [{"role": "user", "content": question.text}]
        reply = bot.reply(context)
        outcome: Outcome = "declined"
        if reply.kind == "answer":
            outcome = "right" if question.is_right(reply) else "wrong"
        outcomes.append((source.name if sources[1:] else number, outcome))
        if sink:
            place = f"{data}:{source.name}:{number}"
            sink(Record(place, context, question.reference, (), reply, outcome == "right", category=outcome))
    right_share, wrong, declined = (
        share((group, outcome == wanted) for group, outcome in outcomes)
        for wanted in ("right", "wrong", "declined")
    )
    return RowsResult(right_share, wrong, declined, signature({"data": data, "style": style, "limit": limit}))


def rows_of(reply: Reply) -> Table:
    """A reply that ran no query returns the facts that it states: a row a record, a column a relation."""
    if reply.result:
        return reply.result["rows"]
    cells: dict[tuple[str, str], list[str]] = {}
    for fact in reply.facts:
        cells.setdefault((fact.head, fact.relation), []).append(fact.tail)
    heads, relations = (dict.fromkeys(pair[side] for pair in cells) for side in (0, 1))
    return [[head, *(cells.get((head, relation)) for relation in relations)] for head in heads]


def gives_rows(expected: Table, reply: Reply) -> bool:
    """As sets, in any order of columns. Two expected columns may come as one name, as "Ann" and "Lee" do."""
    rows, wanted = rows_of(reply), [tuple(map(_plain, row)) for row in expected]
    is_cut = reply.result is not None and len(rows) < reply.result["total"] == len(wanted)
    if not wanted or not rows:
        return not any(map(any, wanted)) and all(cell is None for row in rows for cell in row)
    for form in _forms(wanted):
        goal = set(filter(any, form))
        if 0 <= len(rows[0]) - len(form[0]) <= SPARE_COLUMNS:
            for found in _projections(rows, form):
                if found == goal or (is_cut and found < goal):
                    return True
    return False


def _forms(rows: list[_Row]) -> Iterator[list[_Row]]:
    yield rows
    for first, second in permutations(range(len(rows[0])), 2):
        rest = [n for n in range(len(rows[0])) if n not in (first, second)]
        yield [(f"{row[first]} {row[second]}".strip(), *(row[n] for n in rest)) for row in rows]


def _projections(rows: Table, wanted: list[_Row]) -> Iterator[set[_Row]]:
    """The rows under each choice of columns that could fit. A cell that is a list makes several rows."""
    cells = [[list(map(_plain, cell if isinstance(cell, list) else [cell])) for cell in row] for row in rows]
    held = [{text for row in cells for text in row[n]} - {""} for n in range(len(rows[0]))]
    fitting = [
        [n for n, texts in enumerate(held) if texts <= set(column)] for column in zip(*wanted, strict=True)
    ]
    for choice in product(*fitting):
        if len(set(choice)) == len(choice):
            yield {one for row in cells for one in product(*(row[n] for n in choice)) if any(one)}


def _plain(cell: object) -> str:
    """Case and spacing aside, and numbers to ten digits."""
    text = " ".join(str("" if cell is None else cell).casefold().split())
    try:
        return f"{number:.10g}" if math.isfinite(number := float(text)) else text
    except ValueError:
        return "" if text == "null" else text
