"""From a query to a checked reply."""

from datetime import date
from typing import NamedTuple

from krpds.plan import Language
from krpds.query.columns import shape_of
from krpds.query.result import Result
from krpds.query.running import run
from krpds.query.tree import Query
from krpds.reply import Repair, Reply
from krpds.store import Graph
from krpds.verification.results import first_fault
from krpds.wording.phrases import WHOLE_LIST
from krpds.wording.results import word_result
from krpds.wording.speech import Speech


class Answer(NamedTuple):
    """`result.query` is the query to go on from, and its next page begins `said` rows later."""

    reply: Reply
    result: Result
    said: int


def answer(
    query: Query,
    graph: Graph,
    language: Language,
    today: date,
    few: bool = False,
    result: Result | None = None,
) -> Answer:
    """Run a query, unless its `result` is given, word it and check the words."""
    result = result or run(query, graph.store, today)
    if _is_one_long_list(result):
        query = query.model_copy(update={"distinct": True})
        result = run(query, graph.store, today)
    wording = word_result(query, result, graph, language, few=few)
    reply = Reply(wording.text, wording.kind, wording.facts, query=query.to_dict(), result=result.to_dict())
    if fault := first_fault(wording.draft, result, wording.said, graph.store):
        speech = Speech(language)
        text = speech.draft([speech.say("unsure")]).text
        repairs = (Repair(wording.text, text, fault),)
        return Answer(
            Reply(text, "unknown", repairs=repairs, query=reply.query, result=reply.result), result, 0
        )
    return Answer(reply, result, wording.said)


def _is_one_long_list(result: Result) -> bool:
    """One cell with more values than a reply states. As rows of their own, they can be paged through."""
    query = result.query
    plain = shape_of(query) == "records" and query.test is None and not (query.order or query.limit)
    lone = plain and len(query.select) == 1 and result.total == result.size == 1
    return lone and len(result.row(0).entries[-1].values) > WHOLE_LIST
