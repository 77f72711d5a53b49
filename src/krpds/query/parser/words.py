"""A message as the parser reads it: its tokens, their words, and how they match a heading."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from krpds.linking.marks import Mark
from krpds.query.parser.menu import Item
from krpds.reasoning.encoder import SentenceEncoder
from krpds.text.keys import HAN, has_han, key
from krpds.text.polarity import negators
from krpds.text.tokens import FUNCTION_WORDS, stem, unit_spans

TOKEN_FEATURES = 18
NEGATED = 17  # the feature that is 1 at a negation, and fades over the tokens after it
WORD_MATCHES = 4
_FADING = (1, 0.8, 0.6, 0.4, 0.2)
_WORD = re.compile(rf"[^\W\d_{HAN}]+")


@dataclass(frozen=True)
class Words:
    ids: tuple[int, ...]
    spans: tuple[tuple[int, int], ...]
    words: tuple[str, ...]  # for each token, the word to encode alone; "" for a name, a number or a sign
    features: NDArray[np.float16]  # [token, TOKEN_FEATURES]
    by_stem: dict[str, list[int]]
    by_word: dict[str, list[int]]
    by_character: dict[str, list[int]]

    def within(self, start: int, end: int) -> list[int]:
        return [place for place, (first, last) in enumerate(self.spans) if first < end and start < last]

    def matches(self, item: Item) -> NDArray[np.float16]:
        """Per token: a word of the heading, a like word, a shared character, and how much of it is said."""
        found = np.zeros((len(self.ids), WORD_MATCHES), np.float16)
        for name in item.names:
            said = name & self.by_stem.keys()
            tokens = [token for word in said for token in self.by_stem[word]]
            found[tokens, 0] = 1
            found[tokens, 3] = np.maximum(found[tokens, 3], len(said) / len(name))
        for word, tokens in self.by_word.items():
            if any(_is_like(word, own) for own in item.words):
                found[tokens, 1] = 1
        for character in item.characters & self.by_character.keys():
            found[self.by_character[character], 2] = 1
        return found


def _is_like(word: str, heading: str) -> bool:
    """An abbreviation, another ending or a slip: pop, qty, shipment, adress."""
    short, long = sorted((word, heading), key=len)
    if len(short) < 3 or short[0] != long[0]:
        return len(short) > 3 and short in long
    letters = iter(long)
    abbreviated = short == heading and len(short) < 5 and all(letter in letters for letter in short)
    return abbreviated or long.startswith(short[:5]) or (len(short) > 4 and OSA.distance(short, long) == 1)


def read_words(text: str, marks: Sequence[Mark], encoder: SentenceEncoder) -> Words:
    ids, spans = encoder.tokens(text)
    spans = tuple((end - len(text[start:end].lstrip()), end) for start, end in spans)
    token_at = {place: token for token, (start, end) in enumerate(spans) for place in range(start, end)}
    flags = np.zeros((len(text) + 1, TOKEN_FEATURES), np.float16)  # by character
    for mark in marks:
        rows = flags[mark.start : mark.end]
        for holder, fit in mark.fits.items():
            loose = 2 if fit.how == "words" else fit.how in ("partial", "like")
            rows[:, 3 * isinstance(holder, str) + loose] = 1
        rows[:, 6] += mark.amount is not None
        rows[:, 7] += mark.period is not None or bool(mark.moment)
    by_stem: dict[str, list[int]] = {}
    by_word: dict[str, list[int]] = {}
    for unit in unit_spans(text):
        tokens = sorted({token_at[place] for place in range(unit.start, unit.end) if place in token_at})
        by_stem.setdefault(stem(unit.key), []).extend(tokens)
        if unit.key not in FUNCTION_WORDS and unit.key.isascii() and unit.key.isalpha():
            by_word.setdefault(unit.key, []).extend(tokens)
        rows = flags[unit.start : unit.end]
        rows[:, 8] = unit.key in FUNCTION_WORDS
        rows[:, 9] = text[unit.start].isupper() and unit.start > 0
        rows[:, 10] = unit.key.isdigit()
        rows[:, 11] = min(len(tokens) - 1, 3) / 3
    by_character: dict[str, list[int]] = {}
    for place, character in enumerate(text):
        if place in token_at and has_han(character):
            by_character.setdefault(key(character), []).append(token_at[place])
    features = flags[[start if end > start else len(text) for start, end in spans]].clip(0, 1)
    features[:, 12] = [math.log1p(token) / 6 - 1 for token in ids]  # the vocabulary is ordered by frequency
    features[:, 13] = np.linspace(0, 1, len(ids))
    features[0, 14] = features[-1, 15] = 1
    features[:, 16:] = _negations(text, spans)
    words = _whole_words(text, spans)
    words = [word if not row[3] or row[8] else "" for word, row in zip(words, features, strict=True)]
    return Words(ids, spans, tuple(words), features, by_stem, by_word, by_character)


def _negations(text: str, spans: Sequence[tuple[int, int]]) -> NDArray[np.float16]:
    found = np.zeros((len(spans), 2), np.float16)
    for start, end in negators(text):
        if own := [place for place, (first, last) in enumerate(spans) if first < end and start < last]:
            found[own] = 1
            after = found[own[-1] + 1 : own[-1] + 1 + len(_FADING), 1]
            after[:] = _FADING[: len(after)]
    return found


def _whole_words(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    """In Chinese, the tokenizer's pieces are the words."""
    found = list(_WORD.finditer(text))
    starts = [word.start() for word in found]
    words = []
    for start, end in spans:
        place = bisect_right(starts, start) - 1
        if has_han(text[start:end]):
            words.append(text[start:end])
        elif end > start and place >= 0 and start < found[place].end():
            words.append(found[place][0].lower()[:24])
        else:
            words.append("")
    return words
