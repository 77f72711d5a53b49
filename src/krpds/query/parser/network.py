"""The trained parser, on ONNX Runtime. `research/networks/parser.py` defines it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from krpds.query.parser.batch import Batch
from krpds.query.parser.reading import Logits
from krpds.reasoning.encoder import DEFAULT_ENCODER
from krpds.reasoning.runtime import Array, Graphs, Layout
from krpds.storage import load_part, settings_from

PART = "parser"


@dataclass(frozen=True)
class ParserSettings:
    encoder: str = DEFAULT_ENCODER
    encoder_width: int = 384
    width: int = 192
    layers: int = 4
    heads: int = 6
    dropout: float = 0.1
    threshold: float = 0.45  # how sure a reading must be to be answered

    @property
    def layout(self) -> Layout:
        return Layout(PART, ("scores",), (self.encoder_width, self.width, self.layers, self.heads))


def read_parser(folder: Path) -> tuple[ParserSettings, dict[str, Array]]:
    described, weights = load_part(folder, PART)
    return settings_from(ParserSettings, described, str(folder / f"{PART}.json")), weights


@dataclass(frozen=True)
class Scorer:
    settings: ParserSettings
    graphs: Graphs

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, weights = read_parser(folder)
        return cls(settings, Graphs(folder, settings.layout, weights))

    def score(self, batch: Batch[Array]) -> Logits:
        """`batch` holds one message."""
        return Logits(*(scores[0] for scores in self.graphs.run("scores", batch._asdict()).values()))
