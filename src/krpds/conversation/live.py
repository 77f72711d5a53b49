"""The selector on a live database. It explores the index, and what it chooses is then read afresh."""

from collections.abc import Callable, Sequence

from krpds.conversation.exchange import Exchange
from krpds.conversation.selecting import Selection
from krpds.linking.context import LinkedTurn
from krpds.plan import Language, Plan
from krpds.query.following import subject_of
from krpds.reasoning.reasoner import Reasoner
from krpds.reply import Candidate, Style
from krpds.store import Graph
from krpds.store.live.graph import LiveGraph

_ROUNDS = 4  # a walk has three hops, and each round reads at least one more of them


class LiveSelection:
    def __init__(
        self, graph: Graph, make_reasoner: Callable[[], Reasoner], decodes: Callable[[str], bool]
    ) -> None:
        assert isinstance(graph, LiveGraph)
        self._live, self._make_reasoner, self._decodes = graph, make_reasoner, decodes

    def plan(
        self,
        exchange: Exchange,
        linked: Sequence[LinkedTurn],
        style: Style,
        language: Language,
        spoke_last: Callable[[], bool],
    ) -> tuple[Plan | None, tuple[Candidate, ...]]:
        graph, subject = self._live, subject_of(exchange.frame)
        with graph.store.fetched() as fetched:
            unread = set(subject.labels[:3] if subject else ())
            for _ in range(_ROUNDS):
                fetched.in_play |= unread
                selection = Selection(graph.glimpse, self._make_reasoner(), self._decodes)
                plan, candidates = selection.plan(exchange, linked, style, language, spoke_last)
                origins = {step.origin for fact in (plan.facts if plan else ()) for step in fact.steps}
                if not (unread := origins - fetched.in_play):
                    break
            else:
                plan = None if exchange.reply else Plan("chat", language)
        stored = (
            c for c in candidates if any(t.relation == c.relation for t in graph.between(c.head, c.tail))
        )
        return plan, tuple(stored)
