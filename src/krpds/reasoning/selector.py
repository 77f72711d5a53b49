"""The learned modules in order, and how they are stored."""

from dataclasses import asdict
from pathlib import Path
from typing import Self

import torch
from torch import nn

from krpds.errors import KrpdsError
from krpds.reasoning.batch import Batch, NameVectors
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.matching import Matcher
from krpds.reasoning.relations import RelationSequence
from krpds.reasoning.settings import SelectorSettings
from krpds.reasoning.triples import Prediction, TriplePredictor
from krpds.storage import load_part, save_part, settings_from

_PART = "selector"


class Selector(nn.Module):
    entity_vectors: torch.Tensor
    relation_vectors: torch.Tensor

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

    def forward(self, batch: Batch) -> Prediction:
        matches = self.matcher(batch)
        prediction: Prediction = self.triples(batch, matches, self.sequence(batch, matches))
        return prediction

    @property
    def device(self) -> torch.device:
        return self.entity_vectors.device

    def name_vectors(self, encoder: SentenceEncoder) -> NameVectors:
        entities = dict(zip(self.entities, self.entity_vectors.cpu().numpy(), strict=True))
        relations = dict(zip(self.relations, self.relation_vectors.cpu().numpy(), strict=True))
        return NameVectors(encoder, self.settings.transd_width, entities, relations)

    def save(self, folder: Path) -> None:
        described = {"model": asdict(self.settings), "entities": self.entities, "relations": self.relations}
        save_part(folder, _PART, described, self.state_dict())

    @classmethod
    def load(cls, folder: Path) -> Self:
        described, tensors = load_part(folder, _PART)
        place = str(folder / f"{_PART}.json")
        try:
            settings = settings_from(SelectorSettings, described["model"], place)
            selector = cls(settings, tuple(described["entities"]), tuple(described["relations"]))
            selector.load_state_dict(tensors)
        except (KeyError, TypeError, ValueError, RuntimeError, AssertionError) as error:
            raise KrpdsError(f"{place}: does not describe the weights in {_PART}.safetensors") from error
        return selector.eval()
