"""The stored facts that a freely written text quotes, each with its span and its path."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from krpds.linking.inputs import Inputs
from krpds.plan import Choice, Quoted, Step
from krpds.research.paper.network import Thought
from krpds.store import Graph, Triple
from krpds.verification.own_drafts import is_verbatim

_SHORTEST_PIECE = 8  # characters of a passage
_MARKS = "，。；、！？,.;!? "


def quotations(
    text: str, said: Sequence[Triple], inputs: Inputs, thought: Thought, graph: Graph
) -> Iterator[Quoted]:
    """Of the triples that the linker finds `said` in the text, those that it has verbatim."""
    subjects = {triple.head for triple in said}
    for triple in said:
        if triple.tail in subjects:  # it is named only to say something of it
            continue
        walk = _best_walk(triple, inputs, thought, graph)
        earlier = (t for t in reversed(inputs.said) if t.tail == walk[0].head and t.head != walk[0].tail)
        choice = Choice(tuple(map(Step, walk)), thought.ranked.get(triple, 0.0), lead_in=next(earlier, None))
        quoted = (Quoted(choice, span) for span in _spans(text, triple, graph))
        if found := next((q for q in quoted if is_verbatim(q, text, graph)), None):
            yield found


def _spans(text: str, triple: Triple, graph: Graph) -> Iterator[tuple[int, int]]:
    if triple.relation in graph.passage_relations:
        start, _, size = SequenceMatcher(None, text, triple.tail, autojunk=False).find_longest_match()
        piece = text[start : start + size].lstrip(_MARKS)
        if len(piece) >= _SHORTEST_PIECE:
            yield start + size - len(piece), start + size
        return
    for value in filter(None, (triple.tail, triple.tail.rstrip("。."))):
        yield from ((at, at + len(value)) for at in range(len(text)) if text.startswith(value, at))


def _best_walk(fact: Triple, inputs: Inputs, thought: Thought, graph: Graph) -> tuple[Triple, ...]:
    """The walk that carried the most weight over this fact in eq. 8; failing one, the fact alone."""
    walks: dict[str, tuple[float, tuple[Triple, ...]]] = {e: (w, ()) for e, w in inputs.starts.items()}
    options: list[tuple[float, tuple[Triple, ...]]] = [(0.0, ())]
    for weights in thought.relations:
        if fact.head in walks:
            weight, walk = walks[fact.head]
            options.append((weight * weights[fact.relation], walk))
        onward = [
            (weight * weights[relation], (*walk, triple))
            for entity, (weight, walk) in walks.items()
            for relation, triples in graph.outgoing(entity).items()
            for triple in triples
            if triple.tail in graph.entities and all(triple.tail != hop.head for hop in walk)
        ]
        walks = {walk[-1].tail: (weight, walk) for weight, walk in sorted(onward)}
    return (*max(options)[1], fact)
