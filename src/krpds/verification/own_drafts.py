"""The stricter check on the bot's own drafts, which say where each fact is quoted."""

import re
from collections import Counter
from collections.abc import Iterator

from krpds.linking.linker import Linker
from krpds.plan import Draft, Quoted, Step
from krpds.store import Graph, Triple
from krpds.store.graph import one_hop
from krpds.text.keys import has_han, relation_words
from krpds.text.ranges import Span, blanked, cuts_a_number
from krpds.values.reading import read_figures

_MORE = re.compile(
    r"(?:\band|\bThere (?:is|are)|\bone of|\bor) (\d{1,9}) (?:more|others?)\b|另有(\d{1,9})[个条]"
)
_MANNERS_OF_SPEAKING = ("number", "count", "ordinal", "days")  # when in words: 两个, "one more", 周末


def first_fault(draft: Draft, graph: Graph, linker: Linker, said: frozenset[Triple]) -> str | None:
    """Each quotation must be verbatim, and the words around them may add no figure and no name."""
    text = draft.text
    for quoted in draft.quoted:
        if not is_verbatim(quoted, text, graph):
            return f"the quotation is not what the graph stores ({text[slice(*quoted.span)]})"
    trusted = list(_trusted_spans(draft))
    rests = list(counts(blanked(text, (quoted.span for quoted in draft.quoted), "\0")))
    if rests and draft.quoted:
        sizes = _unstated_counts(draft, graph, said)
        if wrong := [count for count, _ in rests if count not in sizes]:
            return f"the list has another length ({wrong[0]})"
    rest = blanked(text, [*trusted, *(span for _, span in rests)], "\0")
    for mention in linker.mentions(text):
        if mention.how == "exact" and not mention.weak and (own := rest[mention.start : mention.end]):
            if not draft.quoted:  # it answers nothing, so the names in it are offered or asked about
                rest = blanked(rest, [mention[:2]], "\0")
            elif "\0" not in own and has_han(own):
                return f"a name comes from none of the facts ({own})"
    stated = (figure for quoted in draft.quoted for figure in read_figures(text[slice(*quoted.span)]))
    is_free = {figure.high for figure in stated if figure.kind == "money"} == {0}
    for figure in read_figures(rest):
        restated = is_free and figure.kind == "money" and not figure.high
        if not (restated or (figure.spelt and figure.kind in _MANNERS_OF_SPEAKING)):
            return f"a figure comes from none of the facts ({text[figure.start : figure.end]})"
    return None


def counts(text: str) -> Iterator[tuple[int, Span]]:
    """Each "and 23 more", with the place of its number."""
    for found in _MORE.finditer(text):
        group = found.lastindex or 1
        yield int(found[group]), found.span(group)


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


def _trusted_spans(draft: Draft) -> Iterator[Span]:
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


def _unstated_counts(draft: Draft, graph: Graph, said: frozenset[Triple]) -> set[int]:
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
