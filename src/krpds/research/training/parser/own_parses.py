"""Frames for a user's own conversations, read off the facts that each reply states."""

import itertools
from collections.abc import Sequence

from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.query.frame import Clause, Frame, Records, Span, naming
from krpds.research.corpora.parses import Parse, Parsed
from krpds.store import Graph


def own_parses(graph: Graph, conversations: Sequence[Sequence[Turn]]) -> Parsed:
    """A turn whose reply fits no look-up is left out."""
    linker, talks = Linker(graph), []
    for conversation in conversations:
        linked = linker.link(conversation)
        pairs = itertools.pairwise(linked)
        framed = (
            (ask, _frame(ask, reply, graph)) for ask, reply in pairs if ask.by_user and not reply.by_user
        )
        talks.append([Parse(ask.text, frame) for ask, frame in framed if frame])
    return Parsed("own", graph, list(filter(None, talks)))


def _frame(ask: LinkedTurn, reply: LinkedTurn, graph: Graph) -> Frame | None:
    def span_of(name: str) -> Span | None:
        return next(((m.start, m.end) for m in ask.mentions if name in m.names[:3]), None)

    passed = {triple.head for triple in reply.said}
    facts = [triple for triple in reply.said if triple.tail not in passed] or list(reply.said)
    record = graph.store.labelled(facts[0].head) if facts else None
    if record is None:
        return None
    heads, tails = {fact.head for fact in facts}, {(fact.relation, fact.tail) for fact in facts}
    if len(tails) == 1 and (span := span_of(facts[0].tail)) and not any(map(span_of, heads)):
        value = Records((facts[0].tail,)) if facts[0].tail in graph.entities else facts[0].tail
        return Frame("query", record.kind, clauses=(Clause((facts[0].relation,), "=", value, span),))
    if len(heads) > 1:
        return None
    clause = naming([record.label], span_of(record.label))
    for hop in reply.said if clause.span is None else ():
        if (
            hop.tail == record.label
            and (span := span_of(hop.head))
            and (start := graph.store.labelled(hop.head))
        ):
            clause = Clause((f"~{start.kind}.{hop.relation}",), "=", Records((start.label,)), span)
    if clause.span is None and any(mention.is_entity and not mention.weak for mention in ask.mentions):
        return None
    relations = dict.fromkeys(fact.relation for fact in facts)
    if relations.keys() <= graph.passage_relations:
        return Frame("describe", record.kind, clauses=(clause,))
    return Frame("query", record.kind, tuple((relation,) for relation in relations), (clause,))
