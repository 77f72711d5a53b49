"""Inputs as padded arrays. Axes: B batch, T tokens, M marks, Q items, W the encoder's width."""

from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from krpds.query.parser.inputs import PAIR_FEATURES, Inputs
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.runtime import Array, Values, present, stacked


class Batch(NamedTuple, Generic[Values]):
    states: Values  # [B, T, W]: each token in its message
    pieces: Values  # [B, T, W]: its input embedding
    words: Values  # [B, T, W]: its word, encoded alone
    tokens: Values  # [B, T, TOKEN_FEATURES]
    token_mask: Values
    turn: Values  # [B, TURN_FEATURES]
    marks: Values  # [B, M, MARK_FEATURES]
    names: Values  # [B, M, W]
    ranges: Values  # [B, M, 2]
    mark_mask: Values
    headings: Values  # [B, Q, W]
    besides: Values  # [B, Q, W]
    values: Values  # [B, Q, W]
    items: Values  # [B, Q, ALL_ITEM_FEATURES]
    owners: Values  # [B, Q, 2]
    item_mask: Values
    pairs: Values  # [B, T + M, Q, PAIR_FEATURES]


def texts_of(inputs: Inputs) -> Iterator[str]:
    """What the encoder has to encode."""
    yield from (inputs.text, *filter(None, inputs.words), *inputs.headings, *inputs.besides)


def collate(examples: Sequence[Inputs], encoder: SentenceEncoder) -> Batch[Array]:
    none = np.zeros(encoder.width, np.float32)

    def encoded(texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array([encoder.vector((text,)) if text else none for text in texts])

    def embedded(texts: Sequence[str]) -> NDArray[np.float32]:
        rows = [encoder.word_vector(text) if text else none for text in texts]
        return np.array(rows, np.float32).reshape(-1, encoder.width)

    tokens, marks, items = (
        stacked([getattr(e, part) for e in examples]) for part in ("tokens", "marks", "items")
    )
    size = tokens.shape[1]
    pairs = np.zeros((len(examples), size + marks.shape[1], items.shape[1], PAIR_FEATURES), np.float32)
    for padded, e in zip(pairs, examples, strict=True):
        padded[: len(e.tokens), : len(e.items)] = e.pairs[: len(e.tokens)]
        padded[size : size + len(e.marks), : len(e.items)] = e.pairs[len(e.tokens) :]
    return Batch(
        stacked([encoder.states(e.text) for e in examples]),
        stacked([encoder.embeddings(encoder.tokens(e.text).ids) for e in examples]),
        stacked([encoded(e.words) for e in examples]),
        tokens,
        present([len(e.tokens) for e in examples]),
        stacked([e.turn for e in examples]),
        marks,
        stacked([embedded(e.names) for e in examples]),
        stacked([e.ranges for e in examples], filler=-1),
        present([len(e.marks) for e in examples]),
        stacked([encoded(e.headings) for e in examples]),
        stacked([encoded(e.besides) for e in examples]),
        stacked([embedded(e.values) for e in examples]),
        items,
        stacked([e.owners for e in examples], filler=-1),
        present([len(e.items) for e in examples]),
        pairs,
    )
