"""The trained selector, on ONNX Runtime. `research/networks/selector.py` defines it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, Self

from krpds.errors import KrpdsError
from krpds.reasoning.batch import NameVectors, collate, texts_of
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.runtime import Array, Graphs, Values
from krpds.reasoning.scene import Inputs
from krpds.reasoning.settings import PART, SelectorSettings
from krpds.storage import load_part, settings_from

# "answer" states the best option, and "describe" the best start. The rest are the kinds of "none".
ACTS = ("answer", "describe", "no_fact", "no_entity", "unsupported", "help", "greet", "thanks", "bye", "chat")


class Prediction(NamedTuple, Generic[Values]):
    """Axes: B batch, S starts, C options."""

    acts: Values  # [B, len(ACTS)] log-probabilities
    ranks: Values  # [B, C] log-probabilities: which option, given that one is stated
    stated: Values  # [B, C] logits, l of eq. 13: whether each is stated
    starts: Values  # [B, S] log-probabilities
    paths: Values  # [B, C] log-probabilities of each walk under the relation sequence


class StoredSelector(NamedTuple):
    settings: SelectorSettings
    entities: tuple[str, ...]  # these two name the rows of the TransD vectors, if the model has any
    relations: tuple[str, ...]
    weights: dict[str, Array]

    def name_vectors(self, encoder: SentenceEncoder) -> NameVectors:
        entities = dict(zip(self.entities, self.weights["entity_vectors"], strict=True))
        relations = dict(zip(self.relations, self.weights["relation_vectors"], strict=True))
        return NameVectors(encoder, self.settings.transd_width, entities, relations)


@dataclass(frozen=True)
class _Described:
    model: SelectorSettings
    entities: tuple[str, ...]
    relations: tuple[str, ...]


def read_selector(folder: Path) -> StoredSelector:
    values, weights = load_part(folder, PART)
    place = str(folder / f"{PART}.json")
    described = settings_from(_Described, values, place)
    settings, transd = described.model, described.model.transd_width
    shapes = [(len(described.entities), transd), (len(described.relations), transd)]
    shapes += [(transd, settings.width)] * 2
    if [weights[name].shape for name in settings.layout.free if name in weights] != shapes:
        raise KrpdsError(f"{place}: does not describe the weights in {PART}.safetensors")
    return StoredSelector(settings, described.entities, described.relations, weights)


class Selector:
    def __init__(self, stored: StoredSelector, graphs: Graphs) -> None:
        self.settings, self.name_vectors, self._graphs = stored.settings, stored.name_vectors, graphs

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_selector(folder)
        return cls(stored, Graphs(folder, stored.settings.layout, stored.weights))

    def predict(self, turn: Inputs, names: NameVectors) -> Prediction[Array]:
        """Two graphs, since only the entities that the traversal reaches are given vectors."""
        with names.encoder.lock:
            names.encoder.encode(texts_of(turn))
            known = collate([turn], names)._asdict()
        known |= self._graphs.run("reach", known)
        known["top_vectors"] = names.reached([turn], known["top"].tolist())
        return Prediction(*self._graphs.run("predict", known).values())
