"""What both languages share: the outline of an answer, and text that remembers what it quotes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from krpds.plan import Choice, Draft, Quoted, Step
from krpds.store import Graph
from krpds.store.graph import one_hop

MOST_STATED = 10
WHOLE_LIST = 12  # "and 1 more" takes as long to say as the value that it hides

Item = TypeVar("Item")

_ABBREVIATED = re.compile(r"(?:(?<![^\W\d])[^\W\d]|\b[A-Z][a-z]{1,3}|\b(?:etc|approx|min|max|incl)|\.)\.$")
_CLOSED = re.compile(r"""[.!?。！？…．]["'”’」』)）]*\s*$|[,;:，；：、]\s*$""")


class Stored(NamedTuple):
    """Text from the graph, which is never altered, and the facts that it states."""

    text: str
    choices: tuple[Choice, ...] = ()


Piece = str | Stored


@dataclass
class Statement:
    """One relation followed from one name: the values found, or the heads if `inverse`."""

    origin: str
    relation: str
    inverse: bool
    targets: list[Stored] = field(default_factory=list)
    more: int = 0  # targets that are counted and not stated
    passage: bool = False
    partial: bool = False  # the graph holds more values than these, so they are "among" them
    truth: bool | None = None  # what the one value means, where its column is known to hold yes and no

    @property
    def values(self) -> list[str]:
        return [self.origin] if self.inverse else [target.text for target in self.targets]

    @property
    def single(self) -> bool:
        return len(self.targets) == 1 and not self.more

    def leads_to(self, other: "Statement") -> bool:
        """Whether `other` goes on from the one name that this ends in."""
        return self.single and not self.passage and self.targets[0].text == other.origin


class Outline(NamedTuple):
    statements: list[Statement]
    more: int  # facts that belong to none of the statements


def cut(items: Sequence[Item]) -> Sequence[Item]:
    return items if len(items) <= WHOLE_LIST else items[:MOST_STATED]


def outline(facts: Sequence[Choice], graph: Graph | None = None) -> Outline:
    """The statements that tell these facts, each hop once and before the hops that follow it.

    Given the graph, a list that is cut is counted there, so its first `WHOLE_LIST + 1` facts are enough.
    """
    routes: dict[object, dict[str, list[Choice]]] = {}
    for fact in facts:
        route = (fact.steps[0].origin, *((step.triple.relation, step.inverse) for step in fact.steps))
        routes.setdefault(route, {}).setdefault(fact.steps[-1].origin, []).append(fact)
    statements: dict[tuple[str, str, bool], Statement] = {}

    def statement_of(step: Step) -> Statement:
        place = (step.origin, step.triple.relation, step.inverse)
        return statements.setdefault(place, Statement(*place))

    told = 0
    for lists in cut(list(routes.values())):
        kept = _first_lists(list(lists.values()))
        stated = [fact for values in kept for fact in cut(values)]
        for depth in range(len(stated[0].steps) - 1):
            for fact in stated:
                hop = Choice(fact.steps[: depth + 1], fact.score, lead_in=fact.lead_in)
                _add(statement_of(hop.steps[-1]), hop.quote, hop)
        for fact in stated:
            statement = statement_of(fact.steps[-1])
            statement.passage |= fact.piece is not None
            _add(statement, fact.quote, fact)
        for values in kept:
            statement_of(values[0].steps[-1]).more = _length(values, graph) - len(cut(values))
            told += _length(values, graph)
    total = sum(_length(values, graph) for lists in routes.values() for values in lists.values())
    return Outline(list(statements.values()), total - told)


def _length(values: Sequence[Choice], graph: Graph | None) -> int:
    if graph is None or len(values) <= WHOLE_LIST:
        return len(values)
    step = values[0].steps[-1]
    return max(len(values), len(one_hop(graph, step.origin, step.triple.relation, step.inverse)))


def _first_lists(lists: list[list[Choice]]) -> list[list[Choice]]:
    """A chain that fans out is one long list too, and is cut between its branches."""
    if sum(map(len, lists)) <= WHOLE_LIST:
        return lists
    kept: list[list[Choice]] = []
    for values in lists:
        if sum(map(len, kept)) >= MOST_STATED:
            break
        kept.append(values)
    return kept


def _add(statement: Statement, text: str, choice: Choice) -> None:
    """A hop that several chains share, or that is also asked for, is one fact."""
    for place, target in enumerate(statement.targets):
        if target.text == text:
            others = (other for other in target.choices if other.steps != choice.steps)
            statement.targets[place] = Stored(text, (*others, choice))
            return
    statement.targets.append(Stored(text, (choice,)))


def text_of(piece: Piece) -> str:
    return piece if isinstance(piece, str) else piece.text


def joined(items: Iterable[Sequence[Piece]], separator: str, last: str | None = None) -> list[Piece]:
    parts = list(items)
    pieces: list[Piece] = []
    for place, part in enumerate(parts):
        if place:
            pieces.append(last if last is not None and place == len(parts) - 1 else separator)
        pieces += part
    return pieces


def unstopped(value: Stored) -> Stored:
    """A value without its full stop, to stand inside a sentence. "Acme Ltd." keeps its own."""
    text = value.text
    if len(text) > 1 and (text.endswith("。") or (text.endswith(".") and not _ABBREVIATED.search(text))):
        return Stored(text[:-1], value.choices)
    return value


def closed(pieces: Sequence[Piece], stop: str) -> list[Piece]:
    """The pieces with a full stop, unless they end in a mark of their own."""
    kept = [piece for piece in pieces if text_of(piece)]
    return kept if kept and _CLOSED.search(text_of(kept[-1])) else [*kept, stop]


def names(text: str, name: str) -> bool:
    """Whether a text holds a name in full, and not as part of a longer word."""
    return re.search(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", text) is not None


def assemble(pieces: Iterable[Piece]) -> Draft:
    texts, quoted, copied, start = [], [], [], 0
    for piece in pieces:
        texts.append(text_of(piece))
        end = start + len(texts[-1])
        if isinstance(piece, Stored):
            quoted += [Quoted(choice, (start, end)) for choice in piece.choices]
            copied.append((start, end))
        start = end
    return Draft("".join(texts), tuple(quoted), tuple(copied))
