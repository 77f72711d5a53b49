"""HRED (Serban et al., AAAI 2016), and HRED + know with KdConv's key-value memory (Zhou et al., ACL 2020).

Axes: B batch, U utterances, M triples, K beams, W width.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import torch
from torch import Tensor, nn

from krpds.linking.inputs import Inputs
from krpds.research.networks.layers import MASKED, BiGRU, padded, pick, pool
from krpds.research.paper.beams import Stepper
from krpds.research.paper.network import Encoded, Network, Thought
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Tokeniser
from krpds.store import Triple


class Hred(Network):
    """Its memory is one vector, which starts the decoder and joins each of its inputs."""

    def __init__(self, settings: PaperSettings, tokeniser: Tokeniser, parts: int = 1) -> None:
        super().__init__(settings, tokeniser)
        width = settings.width
        self.words = nn.Embedding(len(tokeniser), width)
        self.dropout = nn.Dropout(settings.dropout)
        self.utterance = BiGRU(width, width // 2)
        self.context = nn.GRU(width, width, batch_first=True)
        self.first_state = nn.Sequential(nn.Linear(parts * width, width), nn.Tanh())
        self.decoder = nn.GRU((1 + parts) * width, width, batch_first=True)
        self.output = nn.Linear(width, len(tokeniser))

    @property
    def embeddings(self) -> Tensor:
        return self.words.weight

    def encode(self, batch: Sequence[Inputs]) -> Encoded:
        contexts = [self._utterances(inputs) for inputs in batch]
        ids, mask = self.padded([utterance for context in contexts for utterance in context])
        vectors = self.utterance(self.dropout(self.words(ids)), mask)[1]
        bounds = pairwise(accumulate(map(len, contexts), initial=0))
        places, present = padded([range(*bound) for bound in bounds], 0, ids.device)  # [B, U]
        states = self.context(vectors[places])[0]
        return Encoded(pick(states, present.sum(1, keepdim=True) - 1), present[:, :1])

    def _utterances(self, inputs: Inputs) -> list[list[int]]:
        """The same tokens that a BART is given, cut after each [SEP]."""
        ids = self.context_ids(inputs)[1:]
        cuts = [place for place, token in enumerate(ids, 1) if token == self.tokeniser.specials.end]
        return [ids[start:end] for start, end in pairwise([0, *cuts])]

    def decode(self, encoded: Encoded, fed: Tensor) -> Tensor:
        return self.advance(encoded.memory, fed, self.first_state(encoded.memory))

    def advance(self, memory: Tensor, fed: Tensor, state: Tensor) -> Tensor:
        """From `state` [B, 1, W], the states after each of the tokens `fed`."""
        steps = torch.cat([self.dropout(self.words(fed)), memory.expand(-1, fed.shape[1], -1)], 2)
        states: Tensor = self.decoder(steps, state.transpose(0, 1).contiguous())[0]
        return states

    def logits(self, states: Tensor) -> Tensor:
        logits: Tensor = self.output(self.dropout(states))
        return logits

    def stepper(self, encoded: Encoded) -> Stepper:
        return _HredStepper(self, encoded.memory)


class HredKnow(Hred):
    """The context vector asks a memory whose keys are heads and relations, and whose values are tails."""

    def __init__(self, settings: PaperSettings, tokeniser: Tokeniser) -> None:
        super().__init__(settings, tokeniser, parts=2)
        self.query = nn.Linear(settings.width, settings.width)

    def encode(self, batch: Sequence[Inputs]) -> Encoded:
        context = super().encode(batch)
        parts, mask = self.averaged_knowledge(batch)
        keys, values = parts[:, :, :2].mean(2), parts[:, :, 2]  # [B, M, W]
        logits = (keys * self.query(context.memory)).sum(-1).float().masked_fill(~mask, MASKED)
        read = pool(logits.softmax(1) * mask, values)
        return Encoded(torch.cat([context.memory, read[:, None]], 2), context.mask, logits)

    def knowledge_loss(
        self, encoded: Encoded, batch: Sequence[Inputs], gold: Sequence[Sequence[Triple]]
    ) -> Tensor:
        """The mean negative log of the attention on the triples that the references use."""
        assert encoded.triple_logits is not None
        marks = [[t in wanted for t in inputs.knowledge] for inputs, wanted in zip(batch, gold, strict=True)]
        used = padded(marks, False, self.embeddings.device)[0]
        return -(encoded.triple_logits.log_softmax(1) * used).sum() / used.sum().clamp(min=1)

    def thoughts(self, encoded: Encoded, batch: Sequence[Inputs]) -> list[Thought]:
        assert encoded.triple_logits is not None
        return [
            Thought(dict(sorted(zip(inputs.knowledge, weights, strict=False), key=lambda pair: -pair[1])))
            for inputs, weights in zip(batch, encoded.triple_logits.softmax(1).tolist(), strict=True)
        ]


class _HredStepper:
    def __init__(self, network: Hred, memory: Tensor) -> None:
        self._network, self._memory = network, memory
        self._states: Tensor = network.first_state(memory)  # [B, K, W]

    def step(self, tokens: Tensor, parents: Tensor) -> Tensor:
        memory = self._memory.repeat_interleave(tokens.shape[1], 0)
        before = pick(self._states, parents).flatten(0, 1)[:, None]
        self._states = self._network.advance(memory, tokens.reshape(-1, 1), before).reshape(*tokens.shape, -1)
        return self._network.logits(self._states)

    def keep(self, rows: Tensor) -> None:
        self._memory, self._states = self._memory[rows], self._states[rows]
