"""A Unigram tokenizer that starts quickly.

Building one of 250,000 pieces takes a second and hundreds of megabytes. But a text's tokens depend only on
the pieces that occur in it, so each text gets a model of just those.
"""

import json
import re
import threading
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from krpds.reasoning.runtime import Array

MAX_TOKENS = 64


class Tokens(NamedTuple):
    ids: tuple[int, ...]
    spans: tuple[tuple[int, int], ...]


def limited(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS, direction="left")  # a question comes last
    return tokenizer


def prepare_pieces(tokenizer_json: bytes) -> dict[str, Array]:
    """The vocabulary as arrays, and the tokenizer with only the pieces that every text's model needs."""
    described = json.loads(tokenizer_json)
    vocabulary = described["model"]["vocab"]
    pieces, scores = zip(*vocabulary, strict=True)
    # The special tokens, of which those that a text is given come first; and the rarest piece, whose score
    # sets that of an unknown character.
    kept = [*sorted(token["id"] for token in described["added_tokens"]), scores.index(min(scores))]
    described["model"]["vocab"] = [vocabulary[number] for number in kept]
    for token in described["added_tokens"]:
        token["id"] = kept.index(token["id"])
    return {
        "tokenizer": np.frombuffer(json.dumps(described).encode(), np.uint8),
        "pieces": np.frombuffer("\0".join(pieces).encode(), np.uint8),
        "scores": np.array(scores),
        "kept": np.array(kept),
        "longest": np.array(max(map(len, pieces))),
        "unknown": np.array(kept.index(described["model"]["unk_id"])),
    }


class Pieces:
    def __init__(self, prepared: Mapping[str, Array]) -> None:
        self._tokenizer = limited(Tokenizer.from_buffer(prepared["tokenizer"].tobytes()))
        pieces = prepared["pieces"].tobytes().decode().split("\0")
        self._ids, self._scores = dict(zip(pieces, range(len(pieces)), strict=True)), prepared["scores"]
        self._kept = {pieces[number]: number for number in prepared["kept"].tolist()}
        self._longest, self._unknown = int(prepared["longest"]), int(prepared["unknown"])
        self._special = re.compile("|".join(map(re.escape, list(self._kept)[:-1])))
        self._normalise = self._tokenizer.normalizer.normalize_str
        self._split = self._tokenizer.pre_tokenizer.pre_tokenize_str
        self._lock = threading.Lock()

    def tokens(self, text: str) -> Tokens:
        found = dict(self._kept)
        for part in self._special.split(text):
            for word in {word for word, _ in self._split(self._normalise(part))}:
                for start in range(len(word)):
                    for end in range(start + 1, min(start + self._longest, len(word)) + 1):
                        if (piece := word[start:end]) in self._ids:
                            found[piece] = self._ids[piece]
        ids = list(found.values())
        model = Unigram(list(zip(found, self._scores[ids].tolist(), strict=True)), self._unknown, False)
        with self._lock:
            self._tokenizer.model = model
            encoding = self._tokenizer.encode(text)
        return Tokens(tuple(ids[own] for own in encoding.ids), tuple(encoding.offsets))
