"""From a query to a checked reply."""

from dataclasses import replace
from datetime import date
from typing import NamedTuple

from krpds.plan import Choice, Language
from krpds.query.columns import shape_of
from krpds.query.result import Result
from krpds.query.running import run
from krpds.query.trails import trail_of
from krpds.query.tree import Query, flattened, name_of, names_in, options
from krpds.reply import Repair, Reply
from krpds.store import Graph
from krpds.verification.results import first_fault
from krpds.wording.phrases import WHOLE_LIST
from krpds.wording.refusals import no_value
from krpds.wording.results import word_result
from krpds.wording.speech import Speech


class Answer(NamedTuple):
    """`result.query` is the query to go on from, and its next page begins `said` rows later."""

    reply: Reply
    result: Result
    said: int
    choices: tuple[Choice, ...] = ()  # the facts that the reply quotes


def answer(
    query: Query,
    graph: Graph,
    language: Language,
    today: date,
    few: bool = False,
    result: Result | None = None,
) -> Answer:
    """Run a query, unless its `result` is given, word it and check the words."""
    with graph.store.reading():
        return _answer(query, graph, language, today, few, result)


def _answer(
    query: Query, graph: Graph, language: Language, today: date, few: bool, result: Result | None
) -> Answer:
    result = result or run(query, graph.store, today)
    if _is_one_long_list(result) or _repeats_itself(result):
        query = query.model_copy(update={"distinct": True})
        result = run(query, graph.store, today)
    if cells := _unrankable(result, graph, today):
        query, result = cells.query, cells
    if refusal := _absent_year(result, graph, language):
        return Answer(replace(refusal, query=query.to_dict(), result=result.to_dict()), result, 0)
    wording = word_result(query, result, graph, language, few=few)
    reply = Reply(wording.text, wording.kind, wording.facts, query=query.to_dict(), result=result.to_dict())
    if fault := first_fault(wording.draft, result, wording.said, graph.store):
        speech = Speech(language)
        text = speech.draft([speech.say("unsure")]).text
        repairs = (Repair(wording.text, text, fault),)
        return Answer(
            Reply(text, "unknown", repairs=repairs, query=reply.query, result=reply.result), result, 0
        )
    return Answer(reply, result, wording.said, tuple(quoted.choice for quoted in wording.draft.quoted))


def _selects_one_cell(query: Query) -> bool:
    plain = shape_of(query) == "records" and query.test is None and not (query.order or query.limit)
    return plain and len(query.select) == 1 and bool(query.select[0])


def _is_one_long_list(result: Result) -> bool:
    """One cell with more values than a reply states. As rows of their own, they can be paged through."""
    lone = _selects_one_cell(result.query) and result.total == result.size == 1
    values = result.row(0).entries[-1].values if lone else ()
    return len({value.identity for value in values}) == len(values) > WHOLE_LIST


def _repeats_itself(result: Result) -> bool:
    """Rows with no names that all give one value, or that give their country once for every year."""
    query, kind = result.query, result.walker.schema.kinds[result.query.kind]
    if kind.has_names or not _selects_one_cell(query) or result.size < 2 or query.offset:
        return False
    values = {tuple(value.identity for value in row.entries[-1].values) for row in result.rows}
    if query.select[0] in [(name,) for name in kind.named_by]:
        return len(values) < result.size
    return len(values) == 1 and result.size == result.total and () not in values and bool(kind.named_by[1:])


def _unrankable(result: Result, graph: Graph, today: date) -> Result | None:
    """A few records' cells, where they were to be ranked but some are no one number, as "£5 or £8" is not."""
    query = result.query
    if not (query.order and result.lacking and result.matched <= WHOLE_LIST and len(names_in(query)) > 1):
        return None
    if query.order.aggregate or query.group is not None or query.figures or query.test is not None:
        return None
    plain = query.model_copy(update={"select": (query.order.path,), "order": None, "limit": None})
    cells = run(plain, graph.store, today)
    return (
        cells
        if sum(not row.entries[-1].is_empty for row in cells.rows) > result.matched - result.lacking
        else None
    )


def _absent_year(result: Result, graph: Graph, language: Language) -> Reply | None:
    """Where a cell or a figure is asked of a year that no record has, the years that there are."""
    query, store = result.query, graph.store
    if result.matched or not (
        query.test or any(column.selected and column.trail for column in result.columns)
    ):
        return None
    for equal in map(options, flattened(query.where)):
        trail = trail_of(store.schema, [query.kind], equal[0].path) if len(equal) == 1 else ()
        if trail and (relation := trail[-1].relation).is_year:
            year, present = name_of(equal[0]), store.present(relation)
            if relation not in store.holders(year) if present is None else present and year not in present:
                return no_value(store.schema, relation, year, language, present)
    return None
