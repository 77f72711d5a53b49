"""CrossWOZ's opening turns: does all that the reply offers meet the user's conditions?"""

from functools import partial
from pathlib import Path

from krpds.reply import Reply
from krpds.research.corpora.crosswoz import load_searches, table_files
from krpds.research.evaluation.rows import Question, Source, rows_of
from krpds.store import Graph


def search_source(data: Path) -> Source:
    questions = [
        Question(search.text, "; ".join(map(" ".join, search.conditions)), partial(_offers, search.names))
        for search in load_searches(data)
    ]
    return Source("searches", partial(Graph.load, table_files(data)), questions)


def _offers(meeting: frozenset[str], reply: Reply) -> bool:
    """To offer nothing is right only where nothing meets them."""
    offered = {str(row[0]) for row in rows_of(reply)}
    return offered <= meeting and bool(offered) == bool(meeting)
