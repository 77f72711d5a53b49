"""The trained decoder: it writes the Chinese around the facts, and points at the facts themselves."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from krpds.errors import KrpdsError
from krpds.messages import Turn
from krpds.plan import Choice, Draft
from krpds.reasoning.runtime import Array
from krpds.reply import Style
from krpds.storage import load_part, settings_from
from krpds.wording.decoder.network import (
    MAX_REPLY_TOKENS,
    MAX_SPELLED_TOKENS,
    PART,
    Bart,
    BartSettings,
    Steps,
)
from krpds.wording.decoder.sampling import Sampler, Sampling, most_typical
from krpds.wording.decoder.source import MAX_FACTS, read_source
from krpds.wording.decoder.vocabulary import Vocabulary


@dataclass(frozen=True)
class DecoderSettings:
    """The content of decoder.json."""

    bart: BartSettings
    companion: Sampling
    assistant: Sampling
    relations: tuple[str, ...]  # those worded often enough in training
    vocabulary: Vocabulary
    copying: bool = True  # off, for the ablation: it spells the facts out, and may misspell them


def read_decoder(folder: Path) -> tuple[DecoderSettings, dict[str, Array]]:
    values, weights = load_part(folder, PART)
    place = str(folder / f"{PART}.json")
    settings = settings_from(DecoderSettings, values, place)
    width, vocabulary = settings.bart.width, settings.vocabulary
    shapes = {
        "tokens.weight": (len(vocabulary.ids), width),
        "output_bias": (len(vocabulary.outputs),),
        "reply_positions.weight": (MAX_REPLY_TOKENS if settings.copying else MAX_SPELLED_TOKENS, width),
    }
    if {name: weights[name].shape for name in shapes.keys() & weights.keys()} != shapes:
        raise KrpdsError(f"{place}: the settings do not fit the weights in {PART}.safetensors")
    return settings, weights


@dataclass(frozen=True)
class Decoder:
    bart: Bart
    settings: DecoderSettings

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, weights = read_decoder(folder)
        return cls(Bart(folder, settings.bart, weights), settings)

    def knows(self, relation: str) -> bool:
        return relation in self.settings.relations

    def word(
        self,
        turns: Sequence[Turn],
        facts: Sequence[Choice],
        style: Style,
        passages: frozenset[str],
        settled: Collection[str] = (),
        fits: Callable[[Draft], bool] = bool,
    ) -> Draft | None:
        """A reply that states each fact once, in order; or None, and the caller words them plainly.

        A companion's reply `fits`, and if it can does not bring up the `settled` relations again.
        """
        answering = style == "assistant"
        if len(facts) > MAX_FACTS or (answering and not facts) or any(f.steps[-1].inverse for f in facts):
            return None
        vocabulary = self.settings.vocabulary
        source = read_source(turns, facts, passages, vocabulary, answering, self.settings.copying)
        if () in source.openings:  # a passage with no clause short enough to read
            return None
        sampling = self.settings.assistant if answering else self.settings.companion
        sampler = Sampler(Steps(self.bart, source), vocabulary, sampling, _generator(turns))
        samples = sampler.draw(facts, source, style, self.settings.copying)
        if not answering:
            samples = [sample for sample in samples if fits(sample.writing.draft)]
            fresh = [s for s in samples if not any(relation in s.writing.text for relation in settled)]
            return most_typical(fresh or samples).writing.draft if samples else None
        heads = {fact.triple.head for fact in facts}
        if len(heads) > 1 or any(len(fact.steps) > 1 for fact in facts):  # it must say whose each value is
            samples = [sample for sample in samples if heads <= sample.writing.names]
        return max(samples, key=lambda sample: sample.likelihood).writing.draft if samples else None


def _generator(turns: Sequence[Turn]) -> np.random.Generator:
    digest = hashlib.sha256(json.dumps([turn.text for turn in turns[-3:]]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest[:7], "big"))
