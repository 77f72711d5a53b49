"""BART over a memory: by itself the BART baseline, and the base of BART + know and of KRP-DS.

Axes: B batch, K beams, M memory, W width.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import linear
from transformers import DynamicCache, EncoderDecoderCache
from transformers.models.mbart.modeling_mbart import MBartDecoder

from krpds.linking.inputs import Inputs
from krpds.research.paper.backbone import Bart
from krpds.research.paper.beams import Stepper
from krpds.research.paper.network import Encoded, Network
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Tokeniser


class BartNetwork(Network):
    def __init__(self, settings: PaperSettings, tokeniser: Tokeniser, bart: Bart) -> None:
        super().__init__(settings, tokeniser)
        self.bart = bart

    @property
    def embeddings(self) -> Tensor:
        return self.bart.shared.weight

    def encode(self, batch: Sequence[Inputs]) -> Encoded:
        return Encoded(*self.read([self.context_ids(inputs) for inputs in batch]))  # eq. 1

    def context_ids(self, inputs: Inputs) -> list[int]:
        if self.settings.latest_first:
            return self.tokeniser.joined(inputs.texts[::-1], self.settings.context_tokens, keep_end=False)
        return super().context_ids(inputs)

    def read(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        """The encoder's states [B, M, W], and their mask. An empty row is all padding, and costs nothing."""
        ids, mask = self.padded(rows)
        states, filled = self.embeddings.new_zeros(*ids.shape, self.embeddings.shape[1]), mask[:, 0]
        if filled.any():
            read = self.bart.encoder(input_ids=ids[filled], attention_mask=mask[filled])
            states[filled] = read.last_hidden_state.float()
        return states, mask

    def decode(self, encoded: Encoded, fed: Tensor) -> Tensor:
        states: Tensor = self.bart.decoder(
            input_ids=fed,
            encoder_hidden_states=encoded.memory,
            encoder_attention_mask=encoded.mask,
            use_cache=False,
        ).last_hidden_state
        return states

    def logits(self, states: Tensor) -> Tensor:
        return linear(states, self.embeddings)

    def stepper(self, encoded: Encoded) -> Stepper:
        return _BartStepper(self, encoded)


class _BartStepper:
    """A reply's beams are fed as K tokens of one sequence, each of which sees only its own ancestors.

    So the beams share one copy of the memory's keys and values, and no cache is ever reordered.
    """

    def __init__(self, network: BartNetwork, encoded: Encoded) -> None:
        self._network, self._position = network, 0
        self._cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
        self._memory, self._memory_mask = encoded.memory, encoded.mask[:, None, None]
        self._ancestors = encoded.mask.new_zeros(len(encoded.mask), 1, 0)  # [B, K, tokens fed]

    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        decoder = self._network.bart.decoder
        itself = torch.eye(tokens.shape[1], dtype=torch.bool, device=tokens.device)
        inherited = self._ancestors.take_along_dim(parents[..., None], 1)
        self._ancestors = torch.cat([inherited, itself.expand(len(tokens), -1, -1)], 2)
        position = decoder.embed_positions.weight[decoder.embed_positions.offset + self._position]
        self._position += 1
        states = decoder.layernorm_embedding(decoder.embed_tokens(tokens) + position)
        for layer in decoder.layers:
            states = layer(states, self._ancestors[:, None], self._memory, self._memory_mask, self._cache)
        return self._network.logits(
            decoder.layer_norm(states) if isinstance(decoder, MBartDecoder) else states
        )

    def keep(self, rows: Tensor) -> None:
        self._cache.batch_select_indices(rows)
        self._ancestors, self._memory_mask = self._ancestors[rows], self._memory_mask[rows]
        self._memory = self._memory[rows, :0]  # by now its keys and values are in the cache
