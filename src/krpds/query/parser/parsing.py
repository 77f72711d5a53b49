"""Run the parser on one message."""

import re
from collections.abc import Iterable
from datetime import datetime

from krpds.linking.marks import Marker
from krpds.linking.mentions import MentionFinder
from krpds.query.parser.batch import collate, texts_of
from krpds.query.parser.inputs import PageBuilder
from krpds.query.parser.network import Scorer
from krpds.query.parser.reading import Reader
from krpds.query.state import State
from krpds.reasoning.encoder import SentenceEncoder
from krpds.store import Graph
from krpds.text.passages import sentences

_WHOLE = 48  # tokens; of a longer message, only the sentences that ask are read
_MOST_SENTENCES = 60
_ASKS = re.compile(r"[?？]\W*$")


class Parser:
    def __init__(
        self, graph: Graph, finder: MentionFinder, network: Scorer, encoder: SentenceEncoder
    ) -> None:
        self._network, self._encoder, self._finder = network, encoder, finder
        self.marker, self._builder = Marker(graph, finder, encoder), PageBuilder(graph.store, encoder)

    def read(self, message: str, state: State, now: datetime) -> Reader:
        text = self._asking_part(" ".join(message.split()))
        with self._encoder.lock:
            marks = self.marker.find(text, now, state.listed, state.recent)
            page = self._builder.build(text, marks, state)
            self._encoder.encode(texts_of(page.inputs))
            batch = collate([page.inputs], self._encoder)
        return Reader(page, self._network.score(batch))

    def read_ahead(self, messages: Iterable[str]) -> None:
        """Encode the messages in shared batches."""
        texts = [self._asking_part(" ".join(message.split())) for message in messages]
        with self._encoder.lock:
            self._encoder.encode(texts)

    def _asking_part(self, message: str) -> str:
        """The sentence that asks about something in the data, with those beside it that name more."""
        if self._fits(message):
            return message
        pieces = sentences(message)[-_MOST_SENTENCES:]
        texts = [message[start:end] for start, end in pieces]
        naming = [any(not mention.weak for mention in self._finder.find(text)) for text in texts]
        asking = [_ASKS.search(text) is not None for text in texts]
        first = last = max(range(len(texts)), key=lambda p: (2 * asking[p] + naming[p], p))
        if not naming[first] and any(naming):  # "Can you help?" after the question itself
            nearest = min((p for p in range(len(texts)) if naming[p]), key=lambda p: abs(p - first))
            joined = " ".join(texts[p] for p in sorted((nearest, first)))
            return joined if self._fits(joined) else texts[nearest]
        while first and naming[first - 1] and self._fits(message[pieces[first - 1][0] : pieces[last][1]]):
            first -= 1
        while any(naming[last + 1 : last + 2]) and self._fits(
            message[pieces[first][0] : pieces[last + 1][1]]
        ):
            last += 1
        return message[pieces[first][0] : pieces[last][1]]

    def _fits(self, text: str) -> bool:
        return len(self._encoder.tokens(text).ids) <= _WHOLE
