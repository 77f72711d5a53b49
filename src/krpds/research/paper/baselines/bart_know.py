"""BART + know: the context's states, and for each triple the averaged word embeddings of its three parts."""

from collections.abc import Sequence

from torch import nn

from krpds.linking.inputs import Inputs
from krpds.research.paper.backbone import Bart
from krpds.research.paper.bart_network import BartNetwork
from krpds.research.paper.network import Encoded
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Tokeniser


class BartKnow(BartNetwork):
    def __init__(self, settings: PaperSettings, tokeniser: Tokeniser, bart: Bart) -> None:
        super().__init__(settings, tokeniser, bart)
        width = self.embeddings.shape[1]
        self.projection = nn.Sequential(nn.Linear(3 * width, width, bias=False), nn.LayerNorm(width))

    def encode(self, batch: Sequence[Inputs]) -> Encoded:
        context = super().encode(batch)
        parts, mask = self.averaged_knowledge(batch)
        return context.joined(self.projection(parts.flatten(2)).float(), mask)
