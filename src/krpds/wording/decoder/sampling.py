"""Draw a few replies in one batch, under the pointers' constraints, and choose among them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from krpds.plan import Choice
from krpds.reasoning.runtime import Floats
from krpds.reply import Style
from krpds.wording.decoder.network import MAX_REPLY_TOKENS, MAX_SPELLED_TOKENS, Steps
from krpds.wording.decoder.source import Cut, Opening, Source
from krpds.wording.decoder.vocabulary import END, MORE, SPAN, STYLE_TOKENS, Vocabulary
from krpds.wording.decoder.writing import Spelling, Writing

_MAX_SAMPLES = 64
_ORDERS = range(1, 5)


@dataclass(frozen=True)
class Sampling:
    samples: int = 4
    top_p: float = 0.9
    temperature: float = 1.0
    end_bias: float = 0.0  # added to the end token and the full stop: below 0, replies go on for longer
    span_temperature: float = 0.5
    span_bias: float = 0.0  # added for each clause of a span: above 0, spans are longer

    def __post_init__(self) -> None:
        if not (1 <= self.samples <= _MAX_SAMPLES and 0 < self.top_p <= 1):
            raise ValueError(f"samples must be 1 to {_MAX_SAMPLES}, and top_p above 0 and at most 1")
        if not (self.temperature >= 1e-20 and self.span_temperature >= 1e-20):
            raise ValueError("a temperature must be above 0")
        if not (abs(self.end_bias) <= 1e12 and abs(self.span_bias) <= 1e12):
            raise ValueError("a bias must be finite")


class Sample(NamedTuple):
    writing: Writing
    likelihood: float  # the mean log-probability of its steps


@dataclass(frozen=True)
class Sampler:
    """The state of one call, so that threads share nothing but the weights."""

    steps: Steps
    vocabulary: Vocabulary
    settings: Sampling
    generator: np.random.Generator

    def draw(self, facts: Sequence[Choice], source: Source, style: Style, copying: bool) -> list[Sample]:
        """The samples that stated every fact and came to an end. Without copying, all of them."""
        count, ids = self.settings.samples, self.vocabulary.ids
        banned = _banned(self.vocabulary, style, copying)
        bias = np.zeros(len(banned), np.float32)
        bias[self.vocabulary.encode(END + "。")] = self.settings.end_bias
        kind, limit = (Writing, MAX_REPLY_TOKENS) if copying else (Spelling, MAX_SPELLED_TOKENS)
        running = {number: kind(facts, source, STYLE_TOKENS[style]) for number in range(count)}
        totals, finished = [0.0] * count, []
        for step in range(1, limit + 1):
            scores = self.steps.take({number: one.fed(self.vocabulary) for number, one in running.items()})
            allowed = scores + banned
            for row, writing in enumerate(running.values()):
                for control in writing.controls():
                    allowed[row, ids[control]] = scores[row, ids[control]]
            picked = self._pick(allowed + bias, self.settings.temperature)
            for row, (number, writing) in enumerate(list(running.items())):
                token, span = self.vocabulary.outputs[picked[row]], None
                totals[number] += float(scores[row, picked[row]])
                if token in (SPAN, MORE):
                    span, score = self._span(number, writing.openings(token))
                    totals[number] += score
                writing.write(token, span)
                if token == END or (step == limit and not copying):
                    finished.append(Sample(running.pop(number), totals[number] / step))
            if not running:
                break
        return finished

    def _span(self, number: int, openings: Sequence[Opening]) -> tuple[tuple[Cut, Cut], float]:
        start_scores = self.steps.starts(number, [opening.start.row for opening in openings])
        [first] = self._pick(start_scores, self.settings.span_temperature)
        start, ends = openings[first]
        end_scores = self.steps.ends(number, start.row, [end.row for end in ends])
        longer = self.settings.span_bias * np.arange(len(ends), dtype=np.float32)
        [last] = self._pick(end_scores + longer, self.settings.span_temperature)
        return (start, ends[last]), float(start_scores[0, first] + end_scores[0, last])

    def _pick(self, scores: Floats, temperature: float) -> list[int]:
        """Nucleus sampling, a draw for each row. A draw outside the nucleus bounds the next one."""
        picked = []
        for chances in np.exp((scores - scores.max(1, keepdims=True)) / temperature):
            sums = chances.cumsum()
            nucleus = self.settings.top_p * sums[-1]
            while True:
                place = int(sums.searchsorted((1 - self.generator.random(dtype=np.float32)) * sums[-1]))
                likelier = chances * (chances > chances[place])
                if not likelier.sum() > nucleus:
                    break
                sums = likelier.cumsum()
            picked.append(place)
        return picked


@lru_cache(8)
def _banned(vocabulary: Vocabulary, style: Style, copying: bool) -> Floats:
    banned = np.full(len(vocabulary.outputs), -np.inf, np.float32)
    banned[vocabulary.encode(vocabulary.writable(style, copying))] = 0.0
    return banned


def _grams(text: str) -> set[tuple[str, int]]:
    """Each n-gram once for each time that it occurs."""
    counts = Counter(text[at : at + n] for n in _ORDERS for at in range(len(text) - n + 1))
    return {(gram, time) for gram, count in counts.items() for time in range(count)}


def most_typical(samples: Sequence[Sample]) -> Sample:
    """The minimum-Bayes-risk choice: the sample whose character n-grams best match the others'."""
    grams = [_grams(sample.writing.text) for sample in samples]
    agreement = [0.0] * len(samples)
    for (first, ours), (second, theirs) in combinations(enumerate(grams), 2):
        shared = len(ours & theirs) / (len(ours) + len(theirs))
        agreement[first] += shared
        agreement[second] += shared
    return max(zip(samples, agreement, strict=True), key=lambda s: (round(s[1], 9), s[0].likelihood))[0]
