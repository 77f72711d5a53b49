"""Link a conversation: its mentions, and the facts that its turns have stated."""

from collections.abc import Sequence

from krpds.linking.ambiguity import narrow
from krpds.linking.context import LinkedTurn, Mention
from krpds.linking.mentions import MentionFinder
from krpds.messages import Turn
from krpds.store import Graph, Triple
from krpds.text.keys import relation_words
from krpds.text.tokens import share, units

_FOCUS = 10  # entities whose facts a turn may be stating
_CLOSE_FOCUS = 3  # entities whose facts it may be stating in other words
_MAX_PER_RELATION = 12


class Linker:
    """Reads nothing but text, in training as in use."""

    def __init__(self, graph: Graph, finder: MentionFinder | None = None) -> None:
        self._graph = graph
        self.finder = finder or MentionFinder(graph)
        self.mentions = self.finder.find

    def link(self, turns: Sequence[Turn]) -> list[LinkedTurn]:
        linked = self.opening()
        for turn in turns:
            linked.append(self.link_next(turn, linked))
        return linked

    def opening(self) -> list[LinkedTurn]:
        """What goes without saying: on a graph of one entity, "it" can mean only that one."""
        names = self._graph.entities if len(self._graph.entities) == 1 else ()
        return [LinkedTurn.naming(name) for name in names]

    def link_next(self, turn: Turn, earlier: Sequence[LinkedTurn]) -> LinkedTurn:
        found = self.mentions(turn.text)
        mentions = tuple(narrow(mention, turn.text, found, earlier, self._graph) for mention in found)
        focus = _focus(mentions, earlier)
        before = earlier[-1].text if earlier else ""
        said = self._quoted(turn.text, before, mentions, focus)
        said += self._reworded(turn.text, focus[:_CLOSE_FOCUS], said)
        return LinkedTurn(turn.text, turn.by_user, mentions, tuple(dict.fromkeys(said)))

    def _quoted(self, text: str, before: str, mentions: Sequence[Mention], focus: list[str]) -> list[Triple]:
        """Facts whose tail is mentioned, each of the entity most in focus that has it."""
        said: list[Triple] = []
        words = units(text) | units(before)
        named_before = {name for mention in mentions if mention.is_entity for name in mention.names[:1]}
        for mention in mentions:
            if mention.how in ("near", "renumbered", "partial"):
                continue
            for head in focus if mention.is_entity else focus[: len(named_before) + _CLOSE_FOCUS]:
                triples = self._between(head, mention.names)
                cued = [triple for triple in triples if units(relation_words(triple.relation)) & words]
                if found := cued or ([] if mention.weak else triples):
                    said.append(found[0])
                    if head not in named_before:
                        break
        return said

    def _between(self, head: str, tails: Sequence[str]) -> list[Triple]:
        if len(tails) > _MAX_PER_RELATION:  # a piece that many values have
            wanted, held = set(tails), self._graph.outgoing(head).values()
            return [t for triples in held for t in triples[:_MAX_PER_RELATION] if t.tail in wanted]
        return [triple for tail in tails if tail != head for triple in self._graph.between(head, tail)]

    def _reworded(self, text: str, focus: list[str], quoted: list[Triple]) -> list[Triple]:
        """The one fact, if any, that the text gives in part or in other words."""
        words = units(text).difference(*(units(triple.tail) for triple in quoted))
        best, best_score = [], 0.0
        for rank, head in enumerate(focus):
            spoken = words - units(head)
            for relation, triples in self._graph.outgoing(head).items():
                passage = relation in self._graph.passage_relations
                for triple in triples[:_MAX_PER_RELATION]:
                    if triple.tail in self._graph.entities:
                        continue
                    tail = units(triple.tail)
                    shared = len(tail & spoken)
                    if passage:
                        enough = shared >= 8 or (shared >= 3 and share(spoken, tail) >= 0.35)
                    else:
                        enough = shared >= 5 or (shared >= 2 and share(tail, spoken) >= 0.5)
                    if enough and shared - rank / 2 > best_score:
                        best, best_score = [triple], shared - rank / 2
        return best


def _focus(mentions: Sequence[Mention], earlier: Sequence[LinkedTurn]) -> list[str]:
    """Entities in the order in which a stated value most likely belongs to them."""
    names = [
        name for mention in mentions if mention.is_entity and not mention.weak for name in mention.names[:3]
    ]
    for turn in reversed(earlier):
        heads = [triple.head for triple in turn.said]
        named = [m for m in reversed(turn.mentions) if m.is_entity and (not m.weak or len(m.names) == 1)]
        sure = [name for mention in named if not mention.weak for name in mention.names[:3]]
        # A list of neighbours does not change the subject; one new name may.
        names += heads + sure if len(sure) > 1 else sure + heads
        names += [mention.names[0] for mention in named if mention.weak and not sure and not heads][:1]
        if len(set(names)) >= _FOCUS:
            break
    return list(dict.fromkeys(names))[: _FOCUS + len(mentions)]
