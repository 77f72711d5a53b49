"""KRP-DS as published: BART's decoder over [h_C; h_T; h_MHA] (eq. 14)."""

from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor, nn

from krpds.linking.inputs import Inputs
from krpds.research.paper.backbone import Bart
from krpds.research.paper.bart_passage import BartPassage
from krpds.research.paper.knowledge import KnowledgeModule
from krpds.research.paper.network import Encoded, Thought
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Tokeniser
from krpds.store import Graph, Triple

_RANKED = 100


class KrpDs(BartPassage):
    def __init__(self, settings: PaperSettings, tokeniser: Tokeniser, bart: Bart, graph: Graph) -> None:
        super().__init__(settings, tokeniser, bart)
        self.knowledge = KnowledgeModule(settings, tokeniser, graph)
        self.projection = nn.Linear(settings.transd_width, self.embeddings.shape[1])

    def encode(self, batch: Sequence[Inputs]) -> Encoded:
        texts = super().encode(batch)  # eq. 1, 2
        known = self.knowledge(batch)  # eq. 3-13
        triple = self.projection(known.attended)[:, None].float()
        encoded = texts.joined(triple, texts.mask.new_ones(len(batch), 1))  # for eq. 14
        return replace(encoded, triple_logits=known.logits, relations=known.sequence)

    def knowledge_loss(
        self, encoded: Encoded, batch: Sequence[Inputs], gold: Sequence[Sequence[Triple]]
    ) -> Tensor:
        assert encoded.triple_logits is not None and encoded.relations is not None
        return self.knowledge.loss(encoded.triple_logits, encoded.relations, gold)

    def thoughts(self, encoded: Encoded, batch: Sequence[Inputs]) -> list[Thought]:
        assert encoded.triple_logits is not None and encoded.relations is not None
        triples, relations = self.knowledge.triples, self.knowledge.relations
        logits, best = encoded.triple_logits.topk(min(_RANKED, len(triples)))
        turns = zip(
            best.tolist(), logits.sigmoid().tolist(), encoded.relations[..., :-1].tolist(), strict=True
        )
        return [
            Thought(
                {triples[row]: score for row, score in zip(rows, scores, strict=True)},
                [dict(zip(relations, hop, strict=True)) for hop in hops],
            )
            for rows, scores, hops in turns
        ]
