"""Does the graph back every span, path and number of a reply?

This shares no code with the verifier, so that a fault in one does not hide from the other.
"""

import re
from collections.abc import Iterator, Sequence

from krpds.reply import Fact, Reply
from krpds.research.corpora.dialogue import Bare
from krpds.research.evaluation.backing_queries import without_query_numbers
from krpds.research.evaluation.running import bare
from krpds.store import Graph
from krpds.store.names import without_qualifier
from krpds.text.keys import key

DIGITS = re.compile(r"\d+")
_LACKING_YEAR = re.compile(r"(?:\bno |没有)(\d{4})(?: figures|年的数据)")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def outside_spans(reply: Reply) -> str:
    """The reply's own words, with what it quotes blanked out."""
    quoted = {place for fact in reply.facts for place in range(*fact.span)}
    return "".join(" " if place in quoted else character for place, character in enumerate(reply.text))


class Backing:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._stored = {triple.bare for triple in graph}
        self._names = _by_digits([*graph.entities, *graph.relations])
        self._years = set(_YEAR.findall(" ".join(graph.relations)))
        self._values = _by_digits([t.tail for t in graph if t.relation not in graph.passage_relations])

    def faults(self, reply: Reply) -> list[str]:
        """What the graph does not back; nothing for a sound reply."""
        found = [fault for fact in reply.facts for fault in self._fact_faults(fact, reply.text)]
        computed = reply.kind == "answer" and reply.result is not None
        if (reply.kind == "answer") != bool(reply.facts) and not computed:
            found.append(f"a reply of kind {reply.kind} with {len(reply.facts)} facts")
        words = outside_spans(reply)
        if reply.kind == "unknown":  # it quotes the user's words that it could not use
            words = re.sub("“[^”]*”", "", words)
        if numbers := DIGITS.findall(without_query_numbers(words, reply, self._graph)):
            known = self._on_paths(reply) | {str(count) for count in self._counts(reply)}
            if reply.kind == "unknown" and (lacking := _LACKING_YEAR.findall(words)):
                known |= {*lacking, *self._years}  # it goes on to the years that the headings have
            found += [
                f"the number {number} is not from the graph"
                for number in numbers
                if number not in known and not self._in_a_name(number, words, reply)
            ]
        return found

    def _fact_faults(self, fact: Fact, text: str) -> Iterator[str]:
        name = f"{fact.head} / {fact.relation}"
        if bare(fact) not in self._stored:
            yield f"{name}: the fact is not stored"
        start, end = fact.span
        quote = text[start:end]
        if not 0 <= start < end <= len(text):
            yield f"{name}: the span is empty or outside the text"
        elif quote != fact.head and quote not in fact.tail:
            yield f"{name}: the span is not verbatim"
        elif fact.relation not in self._graph.passage_relations and not _is_whole(quote, fact):
            yield f"{name}: the value is not quoted whole"
        if not fact.path or tuple(fact.path[-1]) != bare(fact):
            yield f"{name}: the path does not end in the fact"
        elif not self._stored.issuperset(map(tuple, fact.path)):
            yield f"{name}: the path has a hop that is not stored"
        elif not any(_walks(fact.path)):
            yield f"{name}: the path is not connected"

    def _on_paths(self, reply: Reply) -> set[str]:
        """A passage's numbers count only inside a span."""
        texts = list(reply.choices)
        for fact in reply.facts:
            for head, relation, tail in fact.path:
                texts += [head, relation, "" if relation in self._graph.passage_relations else tail]
        return {number for text in texts for number in DIGITS.findall(text)}

    def _in_a_name(self, number: str, words: str, reply: Reply) -> bool:
        """A value may be named only to say that the graph has nothing more on it, or to ask about it."""
        names = self._names.get(number, set())
        if reply.kind in ("unknown", "clarify"):
            names = names | self._values.get(number, set())
        said = key(words)
        return any(name in said for name in names)

    def _counts(self, reply: Reply) -> set[int]:
        """For each list that the reply cuts: how many items it leaves out, and how many there are."""
        stated = {bare(fact) for fact in reply.facts}
        counts = {sum(choice not in reply.text for choice in reply.choices)}
        for fact in reply.facts:
            for first in range(len(fact.path)):
                hops = fact.path[first:]
                for inverses in _walks(hops):
                    lists = self._lists(hops, inverses)
                    whole = set().union(*lists)
                    unopened = sum(len(items) for items in lists if not items & stated)
                    if whole - stated:
                        counts |= {len(whole), len(whole - stated), unopened}
        return counts - {0}

    def _lists(self, hops: Sequence[Bare], inverses: Sequence[bool]) -> list[set[Bare]]:
        """Every list of facts that these relations lead to from the same start."""
        reached = {hops[0][2] if inverses[0] else hops[0][0]}
        lists: list[set[Bare]] = []
        for (_, relation, _), inverse in zip(hops, inverses, strict=True):
            edges = self._graph.incoming if inverse else self._graph.outgoing
            lists = [{triple.bare for triple in edges(name).get(relation, ())} for name in reached]
            reached = {head if inverse else tail for items in lists for head, _, tail in items}
        return lists


def _walks(path: Sequence[Bare]) -> Iterator[list[bool]]:
    """Each way to follow the hops end to end, as whether each one is taken from tail to head."""
    for here in (path[0][0], path[0][2]):
        inverses = []
        for head, _, tail in path:
            if here not in (head, tail):
                break
            inverses.append(here != head)
            here = tail if here == head else head
        else:
            yield inverses


def _is_whole(quote: str, fact: Fact) -> bool:
    return quote == fact.head or fact.tail in (quote, f"{quote}.", f"{quote}。")


def _by_digits(names: Sequence[str]) -> dict[str, set[str]]:
    """The keys of names, with and without their brackets, by each number in them.

    A heading such as "Sales 2022" may be said with its number first.
    """
    index: dict[str, set[str]] = {}
    for name in filter(DIGITS.search, names):
        for form in {name, without_qualifier(name)}:
            for number in DIGITS.findall(form):
                index.setdefault(number, set()).update(map(key, (form, number + form.replace(number, ""))))
    return index
