"""KRP-DS with copying, an addition to the paper: one token of a reply stands for the best triple's tail."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from krpds.linking.inputs import Inputs
from krpds.research.paper.backbone import Bart
from krpds.research.paper.krp_ds import KrpDs
from krpds.research.paper.network import Encoded
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Tokeniser
from krpds.store import Graph

_TRIPLE_TOKENS = 16


class CopyingKrpDs(KrpDs):
    """The token is [CLS], which no reply has, so a pretrained vocabulary need not grow."""

    def __init__(self, settings: PaperSettings, tokeniser: Tokeniser, bart: Bart, graph: Graph) -> None:
        super().__init__(settings, tokeniser, bart, graph)
        self._slot, self._passage_relations = tokeniser.specials.start, graph.passage_relations
        tokeniser.unspoken = [token for token in tokeniser.unspoken if token != self._slot]

    def encode(self, batch: Sequence[Inputs]) -> Encoded:
        """The memory also has the best triple's relation and head, as text."""
        encoded = super().encode(batch)
        assert encoded.triple_logits is not None
        best = [self.knowledge.triples[row] for row in encoded.triple_logits.argmax(1).tolist()]
        rows = [self.tokeniser.joined([t.relation, t.head], _TRIPLE_TOKENS, keep_end=False) for t in best]
        values = ["" if t.relation in self._passage_relations else t.tail.rstrip("。.") for t in best]
        return replace(encoded.joined(*self.read(rows)), values=values)

    def reply_ids(self, encoded: Encoded, references: Sequence[str]) -> list[Sequence[int]]:
        rows: list[Sequence[int]] = []
        for text, value in zip(references, encoded.values, strict=True):
            before, found, after = text.partition(value) if value else (text, "", "")
            rows.append(
                [*self.tokeniser.encode(before), *[self._slot] * bool(found), *self.tokeniser.encode(after)]
            )
        return rows

    def write(self, encoded: Encoded) -> list[str]:
        return [self._filled(*pair) for pair in zip(self.search(encoded), encoded.values, strict=True)]

    def _filled(self, ids: Sequence[int], value: str) -> str:
        runs = groupby(ids, lambda token: token == self._slot)
        return "".join(value if slot else self.tokeniser.piece(list(run)) for slot, run in runs).strip()
