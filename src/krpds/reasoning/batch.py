"""Turns padded into arrays, with their texts replaced by the sentence encoder's vectors.

Axes: B batch, T tokens, Q cues, U distinct cues of the batch, S starts, C options, H hops,
N entities, E edges, P facts said, W the encoder's width, V that of a name.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

import numpy as np

from krpds.reasoning.cues import RELATION, Cue
from krpds.reasoning.encoder import SentenceEncoder, Vector
from krpds.reasoning.features import age_features
from krpds.reasoning.runtime import Array, Values, present, stacked
from krpds.reasoning.scene import Inputs

_AGE_TABLE = np.array([age_features(age) for age in range(100)], np.float32)
_NO_CUE = Cue(RELATION, "", "", (), ())


@dataclass(frozen=True)
class NameVectors:
    """Vectors of names; in a model trained for one graph, each is followed by its TransD vector."""

    encoder: SentenceEncoder
    transd_width: int = 0
    entities: Mapping[str, Vector] = field(default_factory=dict)
    relations: Mapping[str, Vector] = field(default_factory=dict)

    def entity(self, name: str) -> Vector:
        return self._joined(name, self.entities.get(name))

    def cue(self, cue: Cue) -> Vector:
        return self._joined(
            cue.wording, (self.relations if cue.kind == RELATION else self.entities).get(cue.name)
        )

    def reached(self, turns: Sequence[Inputs], entities: list[list[int]]) -> Vector:
        """[B, K, V] for the entities [B, K] that a traversal reached; no others are ever looked up."""
        return np.array(
            [
                [self.entity(turn.entities[place] if place < len(turn.entities) else "") for place in row]
                for turn, row in zip(turns, entities, strict=True)
            ]
        )

    def _joined(self, words: str, learned: Vector | None) -> Vector:
        vector = self.encoder.word_vector(words)
        if not self.transd_width:
            return vector
        return np.concatenate(
            [vector, np.zeros(self.transd_width, np.float32) if learned is None else learned]
        )


def texts_of(inputs: Inputs) -> Iterator[str]:
    """All that the sentence encoder has to read for a turn."""
    yield inputs.text
    yield from inputs.previous
    for cue in inputs.cues:
        yield from cue.meaning
        yield from cue.profile


class Batch(NamedTuple, Generic[Values]):
    turn: Values  # [B, TURN_FEATURES]
    states: Values  # [B, T, W]
    embeddings: Values  # [B, T, W]
    wholes: Values  # [B, 2, W]: the message before, and this one
    token_features: Values
    token_mask: Values  # [B, T + 2]
    pairs: Values  # [B, T + 2, Q, PAIR_FEATURES]
    cue_rows: Values  # [B, Q], into U
    cue_meanings: Values  # [U, W]
    cue_profiles: Values  # [U, W]
    cue_names: Values  # [U, V]
    cue_features: Values
    start_features: Values
    start_cues: Values  # [B, S]
    start_mask: Values
    walk_features: Values
    walk_starts: Values  # [B, C], as are the next two
    walk_ends: Values
    walk_sentences: Values
    walk_hops: Values  # [B, C, H]; 0 once the walk has ended
    walk_mask: Values
    edges: Values  # [B, E, 3]
    edge_mask: Values
    entity_mask: Values  # [B, N]
    said_cues: Values  # [B, P]
    said_ages: Values  # [B, P, AGE_FEATURES]
    said_mask: Values
    said_names: Values  # [B, P, 2, V]


def collate(turns: Sequence[Inputs], names: NameVectors) -> Batch[Array]:
    encoder = names.encoder
    distinct = {_NO_CUE[:5]: (0, _NO_CUE)}
    rows = [[0] + [distinct.setdefault(cue[:5], (len(distinct), cue))[0] for cue in t.cues] for t in turns]
    cues = [cue for _, cue in distinct.values()]
    walks, said = stacked([t.walk_indices for t in turns]), stacked([t.said_indices for t in turns])
    ends = [[[names.entity(name) for name in fact] for fact in t.said or [("", "")]] for t in turns]
    return Batch(
        turn=stacked([t.turn for t in turns]),
        states=stacked([encoder.states(t.text) for t in turns]),
        embeddings=stacked([encoder.embeddings(encoder.tokens(t.text).ids) for t in turns]),
        wholes=np.array([[encoder.vector(t.previous), encoder.vector((t.text,))] for t in turns]),
        token_features=stacked([t.tokens for t in turns]),
        token_mask=present([len(t.tokens) + 2 for t in turns]),
        pairs=stacked([t.pairs for t in turns], axes=2),
        cue_rows=stacked([np.array(row) for row in rows]),
        cue_meanings=np.array([encoder.vector(cue.meaning) for cue in cues]),
        cue_profiles=np.array([encoder.vector(cue.profile) for cue in cues]),
        cue_names=np.array([names.cue(cue) for cue in cues]),
        cue_features=stacked([t.cue_features for t in turns]),
        start_features=stacked([t.start_features for t in turns]),
        start_cues=stacked([t.start_cues for t in turns]),
        start_mask=present([len(t.start_cues) for t in turns]),
        walk_features=stacked([t.walk_features for t in turns]),
        walk_starts=walks[..., 0],
        walk_ends=walks[..., 1],
        walk_sentences=walks[..., 2],
        walk_hops=walks[..., 3:],
        walk_mask=present([len(t.walk_indices) for t in turns]),
        edges=stacked([t.edges for t in turns]),
        edge_mask=present([len(t.edges) for t in turns]),
        entity_mask=present([len(t.entities) for t in turns]),
        said_cues=said[..., 0],
        said_ages=_AGE_TABLE[said[..., 1]],
        said_mask=present([len(t.said) for t in turns]),
        said_names=stacked([np.array(facts) for facts in ends]),
    )
