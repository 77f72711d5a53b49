"""What the parser reads a message as: a flat list of parts, from which a query is assembled."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from krpds.query.tree import Function

Path = tuple[str, ...]  # steps as `Hop.step` spells them, from the frame's kind
Span = tuple[int, int]

Act = Literal[
    "query",
    "describe",  # an overview of a record, or a question that its passages may answer
    "suggest",  # a query that wants a few records that fit, not all
    "more",  # of the last list
    "unsupported",  # about the data, but no query can hold it
    "help",
    "greet",
    "thanks",
    "bye",
    "chat",
]
Comparison = Literal["=", "!=", "<", "<=", ">", ">=", "contains", "lacks", "open", "same", "during", "closed"]
# Conditions that take no value from the message.
Quality = Literal[
    "true", "false", "filled", "empty", "zero", "positive", "past", "future", "current", "high", "low"
]


class Records(NamedTuple):
    """Records by their labels: those that one name fits, or those of an earlier turn."""

    labels: tuple[str, ...]


class Amount(NamedTuple):
    number: float
    unit: str = ""


class Period(NamedTuple):
    """From the start of `first` to the end of `last`, each ISO text as a query takes it."""

    first: str
    last: str


Value = str | Records | Amount | Period


@dataclass(frozen=True)
class Clause:
    """One condition.

    An ordering op with a name or text as its value compares with that thing's own value: "heavier than B".
    So does "same". With "during", the path leads to where a term starts, and the next date column ends it.
    An amount on a path that ends in a link counts the links.
    """

    path: Path
    op: Comparison | Quality = "="
    value: Value | None = None
    span: Span | None = None  # of the value in the message; none if it is carried over from earlier turns
    alternative: bool = False  # joined to the clause before by "or"
    tested: bool = False  # what a yes-or-no question asks, as against what it asks it of
    of_figure: bool = False  # on each group's figure, so that `path` is unused


def naming(labels: Iterable[str], span: Span | None = None) -> Clause:
    """The condition that a record is one of these."""
    return Clause((), "=", Records(tuple(labels)), span)


class Cue(NamedTuple):
    """Words of the message that stand for a relation, or for a kind if `relation` is empty."""

    span: Span
    kind: str
    relation: str = ""


@dataclass(frozen=True)
class Frame:
    """`kind` owns the first relation in `select`, so "the email of X's manager" is a frame about managers.

    With nothing selected, the records themselves are asked for, or counted.
    """

    act: Act = "query"
    kind: str = ""
    select: tuple[Path, ...] = ()
    clauses: tuple[Clause, ...] = ()
    aggregates: tuple[Function, ...] = ()  # of what is selected
    group: Path | None = None
    per: Literal["year", "month"] | None = None  # of a group of dates
    order: Path | Literal["figure"] | None = None
    descending: bool = False
    limit: int | None = None
    limit_span: Span | None = None
    yes_no: bool = False
    missing: bool = False  # what is asked for is not in the data
    unplaced: tuple[Span, ...] = ()  # words that the data cannot explain: a name, a condition, an attribute
    cues: tuple[Cue, ...] = ()  # known only of some training examples

    @property
    def computes(self) -> bool:
        """Whether it adds up, ranks or groups."""
        return bool(self.aggregates) or self.order is not None or self.group is not None
