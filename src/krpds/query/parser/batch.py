"""Inputs as padded tensors. Axes: B batch, T tokens, M marks, Q items, W the encoder's width."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from krpds.query.parser.inputs import PAIR_FEATURES, Inputs
from krpds.reasoning.encoder import SentenceEncoder


class Batch(NamedTuple):
    states: Tensor  # [B, T, W]: each token in its message
    pieces: Tensor  # [B, T, W]: its input embedding
    words: Tensor  # [B, T, W]: its word, encoded alone
    tokens: Tensor  # [B, T, TOKEN_FEATURES]
    token_mask: Tensor
    turn: Tensor  # [B, TURN_FEATURES]
    marks: Tensor  # [B, M, MARK_FEATURES]
    names: Tensor  # [B, M, W]
    ranges: Tensor  # [B, M, 2]
    mark_mask: Tensor
    headings: Tensor  # [B, Q, W]
    besides: Tensor  # [B, Q, W]
    values: Tensor  # [B, Q, W]
    items: Tensor  # [B, Q, ALL_ITEM_FEATURES]
    owners: Tensor  # [B, Q, 2]
    item_mask: Tensor
    pairs: Tensor  # [B, T + M, Q, PAIR_FEATURES]

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


def texts_of(inputs: Inputs) -> Iterator[str]:
    """What the encoder has to encode."""
    yield from (inputs.text, *filter(None, inputs.words), *inputs.headings, *inputs.besides)


def collate(examples: Sequence[Inputs], encoder: SentenceEncoder) -> Batch:
    none = np.zeros(encoder.width, np.float32)

    def encoded(texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array([encoder.vector((text,)) if text else none for text in texts])

    def embedded(texts: Sequence[str]) -> NDArray[np.float32]:
        rows = [encoder.word_vector(text) if text else none for text in texts]
        return np.array(rows, np.float32).reshape(-1, encoder.width)

    tokens, token_mask = _padded([e.tokens for e in examples])
    marks, mark_mask = _padded([e.marks for e in examples])
    items, item_mask = _padded([e.items for e in examples])
    size = tokens.shape[1]
    pairs = np.zeros((len(examples), size + marks.shape[1], items.shape[1], PAIR_FEATURES), np.float16)
    for padded, e in zip(pairs, examples, strict=True):
        padded[: len(e.tokens), : len(e.items)] = e.pairs[: len(e.tokens)]
        padded[size : size + len(e.marks), : len(e.items)] = e.pairs[len(e.tokens) :]
    return Batch(
        _padded([encoder.states(e.text) for e in examples])[0],
        _padded([encoder.embeddings(np.array(encoder.tokens(e.text).ids)) for e in examples])[0],
        _padded([encoded(e.words) for e in examples])[0],
        tokens,
        token_mask,
        torch.from_numpy(np.stack([e.turn for e in examples])).float(),
        marks,
        _padded([embedded(e.names) for e in examples])[0],
        _padded([e.ranges for e in examples], -1)[0],
        mark_mask,
        _padded([encoded(e.headings) for e in examples])[0],
        _padded([encoded(e.besides) for e in examples])[0],
        _padded([embedded(e.values) for e in examples])[0],
        items,
        _padded([e.owners for e in examples], -1)[0],
        item_mask,
        torch.from_numpy(pairs).float(),
    )


def _padded(arrays: Sequence[NDArray[np.generic]], filler: int = 0) -> tuple[Tensor, Tensor]:
    sizes = [len(array) for array in arrays]
    joined = np.full((len(arrays), max(*sizes, 1), arrays[0].shape[1]), filler, arrays[0].dtype)
    for row, array in zip(joined, arrays, strict=True):
        row[: len(array)] = array
    tensor = torch.from_numpy(joined)
    mask = torch.arange(joined.shape[1]) < torch.tensor(sizes)[:, None]
    return tensor.float() if tensor.is_floating_point() else tensor.long(), mask
