"""A model folder: the parser, the selector and the decoder."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from krpds.errors import KrpdsError
from krpds.query.parser.network import ParserSettings, Scorer
from krpds.reasoning.encoder import SentenceEncoder, shared_encoder
from krpds.reasoning.selector import Selector
from krpds.reasoning.settings import SelectorSettings
from krpds.wording.decoder.model import Decoder

SHIPPED_MODEL = Path(__file__).parent / "assets" / "model"


@dataclass(frozen=True)
class Model:
    selector: Selector
    decoder: Decoder
    encoder: SentenceEncoder
    parser: Scorer
    parser_encoder: SentenceEncoder

    @classmethod
    def load(cls, folder: str | os.PathLike[str] | None = None) -> Self:
        path = part_folders(folder)[0]
        selector, decoder, parser = _shipped() if folder is None else _parts(folder)
        return cls(
            selector, decoder, _encoder(selector.settings, path), parser, _encoder(parser.settings, path)
        )


def part_folders(folder: str | os.PathLike[str] | None) -> tuple[Path, Path]:
    """The model's folder, and its parser's: one with no parser of its own uses the shipped one."""
    path = SHIPPED_MODEL if folder is None else Path(folder)
    if not path.is_dir():
        raise KrpdsError(f"{path}: no such model folder")
    return path, path if (path / "parser.json").exists() else SHIPPED_MODEL


def _parts(folder: str | os.PathLike[str] | None) -> tuple[Selector, Decoder, Scorer]:
    path, parser_path = part_folders(folder)
    return Selector.load(path), Decoder.load(path), Scorer.load(parser_path)


@cache
def _shipped() -> tuple[Selector, Decoder, Scorer]:
    """One copy for all the bots of a process."""
    return _parts(None)


def _encoder(settings: SelectorSettings | ParserSettings, path: Path) -> SentenceEncoder:
    encoder = shared_encoder(settings.encoder)
    if encoder.width != settings.encoder_width:
        raise KrpdsError(f"{path}: was trained on another encoder than {settings.encoder}")
    return encoder
