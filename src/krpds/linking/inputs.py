"""What the paper's models are given for one turn (its section 3.1), and how text alone supplies it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from krpds.linking.context import LinkedTurn
from krpds.messages import Turn
from krpds.store import Graph, Triple

_RECENCY = 0.5  # what each later turn multiplies a start's weight by
_STARTS = 8
_KNOWLEDGE = 32


@dataclass(frozen=True)
class Inputs:
    texts: Sequence[str]  # C
    said: Sequence[Triple]  # the triples of earlier turns, in order
    starts: Mapping[str, float]  # e_1 of eq. 7, the latest first
    passages: Sequence[str]  # T
    knowledge: Sequence[Triple]  # what a "+ know" baseline chooses from


def starts_of(linked: Sequence[LinkedTurn]) -> dict[str, float]:
    """What has been spoken of, the latest first."""
    starts: dict[str, float] = {}
    for age, turn in enumerate(reversed(linked)):
        named = [m.names[0] for m in reversed(turn.mentions) if m.is_entity and not m.weak]
        for name in (*named, *(triple.head for triple in turn.said)):
            if len(starts) < _STARTS:
                starts.setdefault(name, _RECENCY**age)
    return starts


def inputs_from_text(turns: Sequence[Turn], linked: Sequence[LinkedTurn], graph: Graph) -> Inputs:
    """The `text-only` protocol."""
    starts = starts_of(linked)
    facts = [triple for name in starts for triples in graph.outgoing(name).values() for triple in triples]
    said = [triple for turn in linked for triple in turn.said]
    return Inputs([turn.text for turn in turns], said, starts, passages_of(facts, graph), facts[:_KNOWLEDGE])


def passages_of(triples: Sequence[Triple], graph: Graph) -> list[str]:
    return list(dict.fromkeys(t.tail for t in triples if t.relation in graph.passage_relations))
