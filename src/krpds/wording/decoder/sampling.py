"""Draw a few replies in one batch, under the pointers' constraints, and choose among them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from krpds.plan import Choice
from krpds.reasoning.onnx_graph import Floats
from krpds.reply import Style
from krpds.wording.decoder.bart import Memory, PointerBart
from krpds.wording.decoder.onnx_steps import OnnxSteps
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

    model: PointerBart
    steps: OnnxSteps
    vocabulary: Vocabulary
    settings: Sampling
    generator: torch.Generator

    @torch.inference_mode()
    def draw(self, facts: Sequence[Choice], source: Source, style: Style) -> list[Sample]:
        """The samples that stated every fact and came to an end. Without copying, all of them."""
        count, ids = self.settings.samples, self.vocabulary.ids
        memory = self.model.encode([source])
        banned = np.full((count, len(self.vocabulary.outputs)), -np.inf, np.float32)
        banned[:, self.vocabulary.encode(self.vocabulary.writable(style, self.model.copying))] = 0.0
        bias = np.zeros(banned.shape[1], np.float32)
        bias[self.vocabulary.encode(END + "。")] = self.settings.end_bias
        kind = Writing if self.model.copying else Spelling
        writings = [kind(facts, source, STYLE_TOKENS[style]) for _ in range(count)]
        totals, finished = [0.0] * count, []
        advance = self.steps.begin(memory, count)
        limit = self.model.reply_positions.num_embeddings
        for step in range(1, limit + 1):
            running = [number for number, writing in enumerate(writings) if writing.last != END]
            if not running:
                break
            states, scores = advance([writing.fed(self.vocabulary) for writing in writings])
            mask = banned.copy()
            for number in running:
                mask[number, [ids[control] for control in writings[number].controls()]] = 0.0
            tokens = self._pick(scores + mask + bias, self.settings.temperature)
            for number in running:
                writing, token, span = writings[number], self.vocabulary.outputs[tokens[number]], None
                totals[number] += float(scores[number, tokens[number]])
                if token in (SPAN, MORE):
                    span, score = self._span(
                        torch.from_numpy(states[number, None]), memory, writing.openings(token)
                    )
                    totals[number] += score
                writing.write(token, span)
                if token == END or (step == limit and not self.model.copying):
                    finished.append(Sample(writing, totals[number] / step))
        return finished

    def _span(
        self, state: Tensor, memory: Memory, openings: Sequence[Opening]
    ) -> tuple[tuple[Cut, Cut], float]:
        reply = torch.tensor([0])
        starts = torch.tensor([[opening.start.row for opening in openings]])
        start_scores = self.model.start_scores(state, memory, reply, starts).log_softmax(-1)
        [first] = self._pick(start_scores.numpy(), self.settings.span_temperature)
        start, ends = openings[first]
        rows = torch.tensor([[end.row for end in ends]])
        end_scores = self.model.end_scores(state, memory, reply, starts[:, first], rows).log_softmax(-1)
        longer = self.settings.span_bias * torch.arange(len(ends))
        [last] = self._pick((end_scores + longer).numpy(), self.settings.span_temperature)
        return (start, ends[last]), float(start_scores[0, first] + end_scores[0, last])

    def _pick(self, scores: Floats, temperature: float) -> list[int]:
        """Nucleus sampling, a draw for each row: the option whose exponential clock rings first."""
        order = np.argsort(-scores)
        ranked = np.take_along_axis(scores, order, 1)
        chances = np.exp((ranked - ranked[:, :1]) / temperature)
        chances /= chances.sum(1, keepdims=True)
        chances[chances.cumsum(1) - chances >= self.settings.top_p] = 0.0
        clocks = torch.empty(chances.shape).exponential_(generator=self.generator).numpy()
        return [int(row[place]) for row, place in zip(order, (chances / clocks).argmax(1), strict=True)]


def most_typical(samples: Sequence[Sample]) -> Sample:
    """The minimum-Bayes-risk choice: the sample whose character n-grams best match the others'."""
    texts = [sample.writing.text for sample in samples]
    grams = [Counter(t[at : at + n] for n in _ORDERS for at in range(len(t) - n + 1)) for t in texts]
    agreement = [0.0] * len(samples)
    for (first, ours), (second, theirs) in combinations(enumerate(grams), 2):
        shared = sum(min(ours[gram], theirs[gram]) for gram in ours.keys() & theirs.keys())
        agreement[first] += shared / (ours.total() + theirs.total())
        agreement[second] += shared / (ours.total() + theirs.total())
    return max(zip(samples, agreement, strict=True), key=lambda s: (round(s[1], 9), s[0].likelihood))[0]
