"""Last-entity lookup: the last entity named, and its relation whose name is nearest to the message."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from krpds.linking.linker import Linker
from krpds.messages import Conversation, Turn, read_turns
from krpds.plan import Choice, Plan, Step
from krpds.reply import Candidate, Fact, Reply
from krpds.store import Graph
from krpds.text.keys import relation_words
from krpds.wording.language import language_of
from krpds.wording.templates import word_plan

_CANDIDATES = 5
Vectoriser = Callable[[tuple[str, ...]], NDArray[np.float32]]  # such as `SentenceEncoder.vector`


class LastEntityLookup:
    """Untrained, with fixed wording. With `inverse` it also goes from a named tail back to a head."""

    def __init__(self, graph: Graph, vector: Vectoriser, inverse: bool = False) -> None:
        self.graph = graph
        self._vector, self._inverse = vector, inverse
        self._linker = Linker(graph)

    def reply(self, messages: Conversation) -> Reply:
        turns = read_turns(messages)
        entity = self._last_entity(turns)
        ranked = self._ranked(entity, turns[-1].text) if entity else []
        plan = Plan("answer" if ranked else "no_entity", language_of(turns), tuple(ranked[:1]))
        draft = word_plan(plan, self.graph)
        facts = tuple(
            Fact(*choice.triple.bare, choice.score, span, choice.triple.source, (choice.triple.bare,))
            for choice, span in draft.quoted
        )
        candidates = tuple(Candidate(*choice.triple.bare, choice.score) for choice in ranked)
        return Reply(draft.text, "answer" if facts else "unknown", facts, candidates)

    def _last_entity(self, turns: Sequence[Turn]) -> str | None:
        for turn in reversed(turns):
            for mention in reversed(self._linker.mentions(turn.text)):
                if not mention.weak and (mention.is_entity or (self._inverse and mention.how == "value")):
                    return mention.names[0]
        return None

    def _ranked(self, entity: str, message: str) -> list[Choice]:
        """Facts that tie stay in the graph's order, the entity's own first."""
        steps = [Step(triple) for triples in self.graph.outgoing(entity).values() for triple in triples]
        if self._inverse:
            steps += [
                Step(triple, True) for triples in self.graph.incoming(entity).values() for triple in triples
            ]
        asked = self._vector((message,))
        nearness = {
            relation: float(asked @ self._vector((relation_words(relation),)))
            for relation in {step.triple.relation for step in steps}
        }
        steps.sort(key=lambda step: -nearness[step.triple.relation])
        return [Choice((step,), nearness[step.triple.relation]) for step in steps[:_CANDIDATES]]
