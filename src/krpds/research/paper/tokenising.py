"""Text to ids and back for the paper's models: a backbone's own tokenizer, or one token a character."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers

_SPACE_BETWEEN_PIECES = re.compile(r"(?<![A-Za-z]) | (?![A-Za-z])")


@dataclass(frozen=True)
class Specials:
    pad: int = 0
    unknown: int = 1
    start: int = 2  # [CLS]
    end: int = 3  # [SEP]
    decoder_start: int = 3


class Tokeniser:
    def __init__(self, tokenizer: Tokenizer, specials: Specials) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a "[SEP]" that a user types is text
        self.tokenizer, self.specials = tokenizer, specials
        self.prompt = (specials.decoder_start, specials.start)  # as BART's decoder was pretrained
        self.unspoken = [specials.pad, specials.unknown, specials.start]
        self.encode = lru_cache(maxsize=2**16)(self._encode)

    def __len__(self) -> int:
        return int(self.tokenizer.get_vocab_size())

    def _encode(self, text: str) -> tuple[int, ...]:
        return tuple(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def joined(self, texts: Sequence[str], limit: int, keep_end: bool) -> list[int]:
        """[CLS], then each text and a [SEP], cut to `limit` ids. No texts give no ids."""
        ids = [token for text in texts for token in (*self.encode(text), self.specials.end)][:-1]
        kept = ids[2 - limit :] if keep_end else ids[: limit - 2]
        return [self.specials.start, *kept, self.specials.end] if texts else []

    def decode(self, ids: Sequence[int]) -> str:
        return self.piece(ids).strip()

    def piece(self, ids: Sequence[int]) -> str:
        """A part of a text, with the spaces at its ends."""
        text: str = self.tokenizer.decode(ids)
        if isinstance(self.tokenizer.model, models.WordPiece):  # it writes 8:30 as "8 : 30"
            text = _SPACE_BETWEEN_PIECES.sub("", text)
        return text


def character_tokeniser(texts: Iterable[str]) -> Tokeniser:
    """The characters that occur at least twice."""
    counts = Counter(character for text in texts for character in text)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted(c for c, count in counts.items() if count > 1)]
    tokenizer = Tokenizer(models.WordLevel({token: row for row, token in enumerate(tokens)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[\s\S]"), "isolated")
    tokenizer.decoder = decoders.Fuse()
    return Tokeniser(tokenizer, Specials())
