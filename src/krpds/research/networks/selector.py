"""The selector's learned modules in order, and how they are stored."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from krpds.errors import KrpdsError
from krpds.reasoning import features
from krpds.reasoning.batch import Batch, NameVectors, collate
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.neighbourhood import HOPS
from krpds.reasoning.question import TOKEN_FEATURES
from krpds.reasoning.runtime import Layout
from krpds.reasoning.scene import PAIR_FEATURES, Inputs
from krpds.reasoning.selector import Prediction, StoredSelector, read_selector
from krpds.reasoning.settings import PART, SelectorSettings
from krpds.research.networks.matching import ROLE_WIDTH, WEIGHTINGS, Matcher, Matches
from krpds.research.networks.relations import Reasoned, RelationSequence
from krpds.research.networks.saving import (
    Axis,
    Exportable,
    Given,
    Traced,
    as_arrays,
    as_tensors,
    flags,
    floats,
    indices,
)
from krpds.research.networks.triples import TriplePredictor


class SelectorNetwork(Exportable):
    entity_vectors: Tensor
    relation_vectors: Tensor

    def __init__(
        self, settings: SelectorSettings, entities: tuple[str, ...] = (), relations: tuple[str, ...] = ()
    ) -> None:
        """`entities` and `relations` name the rows of the TransD vectors, if the model has any."""
        super().__init__()
        self.settings = settings
        self.entities, self.relations = entities, relations
        self.matcher = Matcher(settings)
        self.sequence = RelationSequence(settings)
        self.triples = TriplePredictor(settings)
        self.register_buffer("entity_vectors", torch.zeros(len(entities), settings.transd_width))
        self.register_buffer("relation_vectors", torch.zeros(len(relations), settings.transd_width))

    def forward(self, turns: Sequence[Inputs], names: NameVectors) -> Prediction[Tensor]:
        batch = Batch(**as_tensors(collate(turns, names)._asdict(), self.device))
        matches, reasoned, values, top = self._reach(batch)
        vectors = torch.from_numpy(names.reached(turns, top.tolist())).to(self.device)
        prediction: Prediction[Tensor] = self.triples(batch, matches, reasoned, values, vectors)
        return prediction

    def _reach(self, batch: Batch[Tensor]) -> tuple[Matches, Reasoned, Tensor, Tensor]:
        """Also the values [B, K] in e_H of the entities that were reached most, and their places."""
        matches = self.matcher(batch)
        reasoned, count = self.sequence(batch, matches), self.settings.top_k
        values, top = nn.functional.pad(reasoned.reached, (0, count)).topk(count, 1)
        return matches, reasoned, values, top

    @property
    def device(self) -> torch.device:
        return self.entity_vectors.device

    def name_vectors(self, encoder: SentenceEncoder) -> NameVectors:
        vectors = as_arrays(dict(self.named_buffers()))
        return StoredSelector(self.settings, self.entities, self.relations, vectors).name_vectors(encoder)

    def save(self, folder: Path) -> None:
        described = {"model": asdict(self.settings), "entities": self.entities, "relations": self.relations}
        self.save_as(folder, described)

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, entities, relations, weights = read_selector(folder)
        try:
            selector = cls(settings, entities, relations)
            selector.load_state_dict(as_tensors(weights))
        except (TypeError, ValueError, RuntimeError, AssertionError) as error:
            place = folder / f"{PART}.json"
            raise KrpdsError(f"{place}: does not describe the weights in {PART}.safetensors") from error
        return selector.eval()

    @property
    def layout(self) -> Layout:
        return self.settings.layout

    def traced(self) -> dict[str, Traced]:
        def reach(**batch: Tensor) -> tuple[Tensor, ...]:
            matches, reasoned, values, top = self._reach(Batch(**batch))
            return *matches, *reasoned, values, top

        def predict(top_values: Tensor, top_vectors: Tensor, **known: Tensor) -> Sequence[Tensor]:
            parts = (kind(*map(known.get, kind._fields)) for kind in (Batch, Matches, Reasoned))  # type: ignore[arg-type]
            prediction: Prediction[Tensor] = self.triples(*parts, top_values, top_vectors)
            return prediction

        batch, between = _inputs(self.settings)
        return {
            "reach": Traced(reach, batch, [*Matches._fields, *Reasoned._fields, "top_values", "top"]),
            "predict": Traced(predict, batch | between, [f"of_{name}" for name in Prediction._fields]),
        }


def _inputs(settings: SelectorSettings) -> tuple[dict[str, Given], dict[str, Given]]:
    """A batch of one turn, and what the second graph takes beside it."""
    tokens, read, cues, distinct, starts, options, edges, entities, said = map(
        Axis, (5, 7, 11, 9, 4, 13, 15, 17, 6)
    )
    wide, width, top = settings.encoder_width, settings.width, settings.top_k
    name = Axis(wide + settings.transd_width)
    batch = Batch(
        turn=floats(1, features.TURN_FEATURES),
        states=floats(1, tokens, wide),
        embeddings=floats(1, tokens, wide),
        wholes=floats(1, 2, wide),
        token_features=floats(1, tokens, TOKEN_FEATURES),
        token_mask=flags(1, read),
        pairs=floats(1, read, cues, PAIR_FEATURES),
        cue_rows=indices(1, cues),
        cue_meanings=floats(distinct, wide),
        cue_profiles=floats(distinct, wide),
        cue_names=floats(distinct, name),
        cue_features=floats(1, cues, features.CUE_FEATURES),
        start_features=floats(1, starts, features.START_FEATURES),
        start_cues=indices(1, starts),
        start_mask=flags(1, starts),
        walk_features=floats(1, options, features.WALK_FEATURES),
        walk_starts=indices(1, options),
        walk_ends=indices(1, options),
        walk_sentences=indices(1, options),
        walk_hops=indices(1, options, HOPS),
        walk_mask=flags(1, options),
        edges=indices(1, edges, 3),
        edge_mask=flags(1, edges),
        entity_mask=flags(1, entities),
        said_cues=indices(1, said),
        said_ages=floats(1, said, features.AGE_FEATURES),
        said_mask=flags(1, said),
        said_names=floats(1, said, 2, name),
    )
    return batch._asdict(), {
        "question": floats(1, width),
        "roles": floats(1, read, ROLE_WIDTH),
        "weights": floats(1, read, WEIGHTINGS),
        "match": floats(1, cues, read),
        "identity": floats(1, cues, width),
        "is_relation": flags(1, cues),
        "cues": floats(1, cues, width),
        "starts": floats(1, starts, width),
        "start_log_probs": floats(1, starts),
        "walk_log_probs": floats(1, options, 1 + HOPS),
        "reached": floats(1, entities),
        "top_values": floats(1, top),
        "top_vectors": floats(1, top, name),
    }
