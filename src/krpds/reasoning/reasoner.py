"""Run the selector on one linked conversation."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.messages import READ_AHEAD
from krpds.reasoning.batch import texts_of
from krpds.reasoning.decision import Decision
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.scene import SceneBuilder
from krpds.reasoning.selector import Selector
from krpds.store import Graph
from krpds.text.keys import relation_words

_SMALL_TALK_SKIPPED = 3  # exchanges
_SYNONYMS = 0.85  # the cosine of two relations' names


class Reasoner:
    def __init__(self, graph: Graph, linker: Linker, selector: Selector, encoder: SentenceEncoder) -> None:
        self._graph, self._selector, self._encoder = graph, selector, encoder
        self._scene = lru_cache(2 * READ_AHEAD)(SceneBuilder(graph, linker, encoder).build)
        self._decide = lru_cache(READ_AHEAD)(self._decided)  # small talk is judged again at each later turn
        self._names = selector.name_vectors(encoder)

    def reason(self, turns: Sequence[LinkedTurn], companion: bool) -> Decision:
        """An assistant looks past small talk, so that "what about X?" repeats the last real question."""
        for _ in range(0 if companion else _SMALL_TALK_SKIPPED):
            if len(turns) < 5 or not self._is_small_talk(turns[-3:-1]):
                break
            turns = [*turns[:-3], turns[-1]]
        return self._decide(tuple(turns), companion)

    def read_ahead(self, conversations: Iterable[Sequence[LinkedTurn]], companion: bool) -> None:
        """Encode in shared batches what `reason` will need for these."""
        scenes = [self._scene(tuple(turns), companion) for turns in conversations]
        with self._encoder.lock:
            self._encoder.encode(text for scene in scenes for text in texts_of(scene.inputs))

    def are_synonyms(self, one: str, other: str) -> bool:
        with self._encoder.lock:
            first, second = self._encoder.vectors([relation_words(one), relation_words(other)])
        return float(first @ second) >= _SYNONYMS

    def _is_small_talk(self, exchange: Sequence[LinkedTurn]) -> bool:
        linked = any(turn.said or any(not mention.weak for mention in turn.mentions) for turn in exchange)
        return exchange[0].by_user and not linked and self._decide((exchange[0],), False).is_small_talk

    def _decided(self, turns: tuple[LinkedTurn, ...], companion: bool) -> Decision:
        scene = self._scene(turns, companion)
        prediction = self._selector.predict(scene.inputs, self._names)
        return Decision(scene, prediction, self._graph, self._selector.settings, companion)
