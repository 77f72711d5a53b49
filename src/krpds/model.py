"""A model folder: the selector and the decoder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from krpds.errors import KrpdsError
from krpds.reasoning.encoder import SentenceEncoder, shared_encoder
from krpds.reasoning.selector import Selector
from krpds.wording.decoder.model import Decoder

SHIPPED_MODEL = Path(__file__).parent / "assets" / "model"


@dataclass(frozen=True)
class Model:
    selector: Selector
    decoder: Decoder
    encoder: SentenceEncoder

    @classmethod
    def load(cls, folder: str | os.PathLike[str] | None = None) -> Self:
        path = SHIPPED_MODEL if folder is None else Path(folder)
        if not path.is_dir():
            raise KrpdsError(f"{path}: no such model folder")
        selector, decoder = Selector.load(path), Decoder.load(path)
        encoder = shared_encoder(selector.settings.encoder)
        if encoder.width != selector.settings.encoder_width:
            raise KrpdsError(f"{path}: was trained on another encoder than {selector.settings.encoder}")
        return cls(selector, decoder, encoder)
