"""What the paper's model and its baselines have in common: a loss, a perplexity and beam search.

Axes: B batch, M memory, T reply tokens, W width.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding_bag

from krpds.linking.inputs import Inputs
from krpds.research.networks.layers import padded
from krpds.research.paper.beams import Stepper, beam_search
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Tokeniser
from krpds.store import Triple


@dataclass(frozen=True)
class Encoded:
    memory: Tensor  # [B, M, W]
    mask: Tensor  # [B, M], true for what is not padding
    triple_logits: Tensor | None = None  # from a model that chooses among triples
    relations: Tensor | None = None  # from one that predicts a relation sequence
    values: Sequence[str] = ()  # from one that copies: for each turn, what it may copy

    def joined(self, states: Tensor, mask: Tensor) -> Self:
        """With more positions at the end of the memory."""
        return replace(self, memory=torch.cat([self.memory, states], 1), mask=torch.cat([self.mask, mask], 1))


@dataclass(frozen=True)
class Thought:
    """What a model made of the graph in one turn; nothing, for most baselines."""

    ranked: Mapping[Triple, float] = field(default_factory=dict)  # the best first
    relations: Sequence[Mapping[str, float]] = ()  # for each hop, each relation's weight


class Surprise(NamedTuple):
    """The references' summed negative log-likelihood, over their tokens and end marks but no padding."""

    total: Tensor
    tokens: int


class Network(nn.Module, ABC):
    def __init__(self, settings: PaperSettings, tokeniser: Tokeniser) -> None:
        super().__init__()
        self.settings, self.tokeniser = settings, tokeniser

    @property
    @abstractmethod
    def embeddings(self) -> Tensor:
        """The words' input embeddings."""

    @abstractmethod
    def encode(self, batch: Sequence[Inputs]) -> Encoded: ...

    @abstractmethod
    def decode(self, encoded: Encoded, fed: Tensor) -> Tensor:
        """The states [B, T, W] after each of the tokens `fed` [B, T]."""

    @abstractmethod
    def logits(self, states: Tensor) -> Tensor: ...

    @abstractmethod
    def stepper(self, encoded: Encoded) -> Stepper: ...

    def knowledge_loss(
        self, encoded: Encoded, batch: Sequence[Inputs], gold: Sequence[Sequence[Triple]]
    ) -> Tensor | float:
        return 0.0

    def thoughts(self, encoded: Encoded, batch: Sequence[Inputs]) -> list[Thought]:
        return [Thought() for _ in batch]

    def forward(
        self, batch: Sequence[Inputs], references: Sequence[str], gold: Sequence[Sequence[Triple]]
    ) -> Tensor:
        """L_total of eq. 16."""
        encoded = self.encode(batch)
        surprise = self.surprise(encoded, references)
        return self.knowledge_loss(encoded, batch, gold) + surprise.total / surprise.tokens  # eq. 15

    def surprise(self, encoded: Encoded, references: Sequence[str]) -> Surprise:
        prompt, limit = self.tokeniser.prompt, self.settings.reply_tokens
        labels = [(*row, self.tokeniser.specials.end)[:limit] for row in self.reply_ids(encoded, references)]
        ids, mask = self.padded([(*prompt, *row) for row in labels])
        states = self.decode(encoded, ids[:, :-1])[:, len(prompt) - 1 :]
        wanted, real = ids[:, len(prompt) :], mask[:, len(prompt) :]
        total = cross_entropy(self.logits(states[real]).float(), wanted[real], reduction="sum")
        return Surprise(total, sum(map(len, labels)))

    def reply_ids(self, encoded: Encoded, references: Sequence[str]) -> list[Sequence[int]]:
        return [self.tokeniser.encode(text) for text in references]

    def write(self, encoded: Encoded) -> list[str]:
        return [self.tokeniser.decode(ids) for ids in self.search(encoded)]

    def search(self, encoded: Encoded) -> list[list[int]]:
        sizes = len(encoded.memory), self.settings.beams, self.settings.reply_tokens
        return beam_search(self.stepper(encoded), self.tokeniser, *sizes, self.embeddings.device)

    def context_ids(self, inputs: Inputs) -> list[int]:
        return self.tokeniser.joined(inputs.texts, self.settings.context_tokens, keep_end=True)

    def size(self, inputs: Inputs) -> int:
        """Turns of like size are batched together, which saves padding."""
        return len(self.context_ids(inputs))

    def padded(self, rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
        return padded(rows, self.tokeniser.specials.pad, self.embeddings.device)

    def averaged_knowledge(self, batch: Sequence[Inputs]) -> tuple[Tensor, Tensor]:
        """The mean word embedding of each triple's head, relation and tail, [B, M, 3, W], and its mask."""
        rows = {t: row for row, t in enumerate(dict.fromkeys(t for each in batch for t in each.knowledge))}
        texts = [text for triple in rows for text in triple.bare] or [""] * 3
        words = [self.tokeniser.encode(text)[: self.settings.passage_tokens] for text in texts]
        device = self.embeddings.device
        flat = torch.tensor([word for text in words for word in text], dtype=torch.long, device=device)
        offsets = torch.tensor([0, *map(len, words[:-1])], device=device).cumsum(0)
        means = embedding_bag(flat, self.embeddings, offsets).unflatten(0, (-1, 3))
        places, mask = padded([[rows[triple] for triple in each.knowledge] for each in batch], 0, device)
        return means[places], mask
