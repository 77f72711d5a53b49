"""Check WikiSQL's labels against their questions' words. Many have an aggregate that nobody asked for."""

import re
from typing import Literal, NamedTuple

from krpds.query.tree import Function
from krpds.research.corpora.sql.faults import Unusable
from krpds.research.corpora.sql.spans import Marker
from krpds.store.schema import Relation
from krpds.text.keys import key


class Example(NamedTuple):
    question: str
    select: int
    aggregate: str | None
    where: list[tuple[int, Literal["=", "<", ">"], str]]
    cells: list[str]  # of the selected column, in the rows that meet the conditions


def _words(choices: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{choices})\b", re.IGNORECASE)


_FIGURES: dict[Function, re.Pattern[str]] = {
    "most": _words("highest|largest|greatest|biggest|max|maximum|(?<!at )most|latest|newest|longest|top"),
    "least": _words("lowest|smallest|(?<!at )least|fewest|min|minimum|earliest|shortest"),
    "average": _words("average|mean|avg"),
    "sum": _words("sum|total|combined|altogether"),
}
_LABELS: dict[str | None, Function] = {"max": "most", "min": "least", "avg": "average", "sum": "sum"}
_COUNT = _words("how many|number of|count|amount of")
_VAGUE = _words("best|worst|first|last|oldest|youngest|fastest|slowest|at least|at most|not|no|or|between")
_COMPARISONS = {
    ">": _words("more|greater|larger|bigger|higher|over|above|after|later|longer|older|exceed\\w*|past"),
    "<": _words("less|fewer|smaller|lower|under|below|before|earlier|prior|shorter|younger|lesser"),
}
_WHO = _words("^who")
_WHICH = _words("^(?:which|who)")


def check_words(example: Example, marker: Marker) -> None:
    """No word left unmarked may be a condition that the label lacks, and no comparison may lack its word."""
    rest, ops = marker.rest(), {op for _, op, _ in example.where}
    if re.search(r"\d", rest) or _VAGUE.search(rest):
        raise Unusable("a condition that the label lacks")
    if any(bool(words.search(rest)) != (op in ops) for op, words in _COMPARISONS.items()):
        raise Unusable("a comparison that the words do not make")
    if any(column == example.select and op == "=" for column, op, _ in example.where):
        raise Unusable("it asks for what it gives")


def figure_asked(example: Example, selected: Relation, said: str, rest: str) -> Function | None:
    """`said` is how the question names the selected column, and `rest` is its unmarked words."""
    asked = [function for function, words in _FIGURES.items() if words.search(rest)]
    counts = bool(_COUNT.search(rest))
    if _WHO.match(example.question) and selected.type != "text":
        raise Unusable("a figure where a person is asked for")
    if example.aggregate == "count" and counts and selected.type != "number" and set(asked) <= {"sum"}:
        if any(character.isdigit() for cell in example.cells for character in cell) or not example.cells:
            raise Unusable("a count of what holds figures")
        return "count"
    if asked:
        measured = selected.type == "number" or (selected.type == "date" and asked[0] in ("least", "most"))
        if asked != [_LABELS.get(example.aggregate)] or not measured or _WHICH.match(example.question):
            raise Unusable("a figure that the label lacks")
        return asked[0]
    recounted = counts and (selected.is_year or (said and key(said) != key(selected.name)))
    if not example.where or (example.aggregate and (recounted or (counts and len(example.cells) != 1))):
        raise Unusable("a figure that the words do not settle")
    return None
