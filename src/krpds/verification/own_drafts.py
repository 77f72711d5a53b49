"""The stricter check on the bot's own drafts, which say where each fact is quoted."""

from collections import Counter
from collections.abc import Iterator

from krpds.plan import Draft, Quoted, Step
from krpds.store import Graph, Triple
from krpds.store.graph import one_hop
from krpds.text.keys import relation_words
from krpds.text.ranges import Span, cuts_a_number


def is_stored(triple: Triple, graph: Graph) -> bool:
    return any(other.relation == triple.relation for other in graph.between(triple.head, triple.tail))


def is_verbatim(quoted: Quoted, text: str, graph: Graph) -> bool:
    """Whether a span is a stored value whole, or a piece of a passage, at the end of a stored chain."""
    choice, (start, end) = quoted
    if not 0 <= start <= end <= len(text) or not all(is_stored(step.triple, graph) for step in choice.steps):
        return False
    typed, value = text[start:end], choice.steps[-1].target
    if cuts_a_number(text, start, end):
        return False
    if choice.piece or choice.triple.relation in graph.passage_relations:
        return bool(typed) and typed in value
    return typed == value or (value[-1:] in "。." and typed == value[:-1])


def trusted_spans(draft: Draft) -> Iterator[Span]:
    """The quotations, and wherever the draft has a name, relation or value of their chains."""
    yield from draft.copied
    words = set()
    for choice, span in draft.quoted:
        yield span
        for triple in (*(step.triple for step in choice.steps), *filter(None, [choice.lead_in])):
            words |= {
                triple.head,
                triple.tail.rstrip("。."),
                triple.relation,
                relation_words(triple.relation),
            }
    for word in filter(None, words):
        start = draft.text.find(word)
        while start >= 0:
            end = start + len(word)
            if not cuts_a_number(draft.text, start, end):
                yield start, end
            start = draft.text.find(word, end)


def unstated_counts(draft: Draft, graph: Graph, said: frozenset[Triple]) -> set[int]:
    """How many values each list has beyond those quoted, with or without those of earlier turns."""
    last_steps = {quoted.choice.steps[-1] for quoted in draft.quoted}
    stated = {step.triple for step in last_steps}
    lists = Counter((step.origin, step.triple.relation, step.inverse) for step in last_steps)
    passed = {(s.origin, s.triple.relation, s.inverse) for q in draft.quoted for s in q.choice.steps[:-1]}
    sizes, told = set(), 0
    earlier = Counter(
        (Step(triple, inverse).origin, triple.relation, inverse)
        for triple in said - stated
        for inverse in (False, True)
    )
    for place, count in lists.items():
        size = len(one_hop(graph, *place))
        told += 0 if place in passed else size
        sizes |= {size - count, size - count - earlier[place]}
    chains = (quoted.choice.steps for quoted in draft.quoted if len(quoted.choice.steps) > 1)
    routes = {(steps[0].origin, tuple((s.triple.relation, s.inverse) for s in steps)) for steps in chains}
    for origin, hops in routes:
        reached = {origin}  # a chain that fans out is cut between its branches
        for hop in hops[:-1]:
            reached = {Step(t, hop[1]).target for name in reached for t in one_hop(graph, name, *hop)}
        sizes.add(sum(len(one_hop(graph, name, *hops[-1])) for name in reached) - told)
    return sizes
