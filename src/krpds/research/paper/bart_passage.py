"""BART over [h_C; h_T] (eq. 1 and 2): the base of KRP-DS, and by itself the control for its reasoning."""

from collections.abc import Sequence

import torch
from torch import nn

from krpds.linking.inputs import Inputs
from krpds.research.paper.backbone import Bart
from krpds.research.paper.bart_network import BartNetwork
from krpds.research.paper.network import Encoded
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Tokeniser

_MARK_SIZE = 0.3  # beside states whose elements are of size 1


class BartPassage(BartNetwork):
    def __init__(self, settings: PaperSettings, tokeniser: Tokeniser, bart: Bart) -> None:
        super().__init__(settings, tokeniser, bart)
        if settings.passage_mark:
            self.passage_mark = nn.Parameter(_MARK_SIZE * torch.randn(self.embeddings.shape[1]))

    def encode(self, batch: Sequence[Inputs]) -> Encoded:
        context = super().encode(batch)  # eq. 1
        passages, mask = self.read([self._passage_ids(inputs) for inputs in batch])  # eq. 2
        if self.settings.passage_mark:
            passages = passages + self.passage_mark
        return context.joined(passages, mask)

    def size(self, inputs: Inputs) -> int:
        return super().size(inputs) + self.settings.context_tokens * bool(inputs.passages)

    def _passage_ids(self, inputs: Inputs) -> list[int]:
        return self.tokeniser.joined(inputs.passages, self.settings.passage_tokens, keep_end=False)
