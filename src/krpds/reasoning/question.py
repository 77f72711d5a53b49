"""The user's message as the selector reads it: names masked, and each token flagged."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from krpds.linking.context import LinkedTurn, Mention
from krpds.linking.mentions import MentionFinder
from krpds.reasoning.encoder import SentenceEncoder
from krpds.text.clauses import CLAUSE_END, SENTENCE_END, last_start
from krpds.text.keys import has_han, key
from krpds.text.tokens import FUNCTION_WORDS, stem, unit_spans, units

MASK = "X"
TOKEN_FEATURES = 17


@dataclass(frozen=True)
class Question:
    text: str
    mentions: list[Mention]  # at their places in `text`
    words: frozenset[str]
    spans: tuple[tuple[int, int], ...]  # of each token
    tokens_by_unit: dict[str, list[int]]  # a stem, a pair of characters or one character -> its tokens
    features: NDArray[np.float16]  # [token, TOKEN_FEATURES]

    def tokens_of(self, mention: Mention) -> list[int]:
        return [
            place
            for place, (start, end) in enumerate(self.spans)
            if start < mention.end and mention.start < end
        ]


def is_masked(mention: Mention) -> bool:
    return mention.is_entity and not mention.weak


def mask(turn: LinkedTurn) -> tuple[str, list[Mention]]:
    """The text with each sure name replaced, so that what is asked does not depend on what it is asked of."""
    text, moved, place = "", [], 0
    masked = {mention[:2] for mention in turn.mentions if is_masked(mention)}
    places = {}
    for start, end in sorted(masked):
        text += turn.text[place:start] + MASK
        places[start, end] = (len(text) - len(MASK), len(text))
        place = end
    text += turn.text[place:]
    for mention in turn.mentions:
        shift = sum(end - start - len(MASK) for start, end in masked if end <= mention.start)
        start, end = places.get(mention[:2], (mention.start - shift, mention.end - shift))
        moved.append(mention._replace(start=start, end=end))
    return text, moved


def read_question(turn: LinkedTurn, finder: MentionFinder, encoder: SentenceEncoder) -> Question:
    text, mentions = mask(turn)
    ids, spans = encoder.tokens(text)
    flags = np.zeros((len(text) + 1, TOKEN_FEATURES), np.float16)  # by character
    for mention in mentions:
        column = {"partial": 2, "value": 4 + mention.weak, "near": 6, "renumbered": 7}.get(mention.how)
        flags[mention.start : mention.end, int(mention.weak) if column is None else column] = 1
    token_at = {place: token for token, (start, end) in enumerate(spans) for place in range(start, end)}
    tokens_by_unit: dict[str, list[int]] = {}
    for unit in unit_spans(text):
        tokens = sorted({token_at[place] for place in range(unit.start, unit.end) if place in token_at})
        if unit.key in FUNCTION_WORDS or flags[unit.start, 0]:
            continue
        tokens_by_unit.setdefault(stem(unit.key), []).extend(tokens)
        rows = flags[unit.start : unit.end]
        rows[:, 3] = np.maximum(rows[:, 3], finder.partial.knows(unit.key))
        rows[:, 8] = np.maximum(rows[:, 8], stem(unit.key) in finder.relation_units)
        rows[:, 9] = text[unit.start].isupper() and unit.start > 0
        rows[:, 10] = unit.key.isdigit()
        rows[:, 11] = min(len(tokens) - 1, 3) / 3
    for place, character in enumerate(text):
        if place in token_at and has_han(character):
            tokens_by_unit.setdefault(key(character), []).append(token_at[place])
    flags[last_start(CLAUSE_END, text) :, 12] = 1
    flags[last_start(SENTENCE_END, text) :, 13] = 1
    features = flags[[end - 1 if end > start else len(text) for start, end in spans]]
    features[:, 14] = [math.log1p(token) / 6 - 1 for token in ids]  # the vocabulary is ordered by frequency
    features[:, 15] = np.linspace(0, 1, len(ids))
    features[[0, -1], :14] = 0
    features[[0, -1], 16] = 1
    words = units(text.replace(MASK, " "))
    return Question(text, mentions, words, spans, tokens_by_unit, features)
