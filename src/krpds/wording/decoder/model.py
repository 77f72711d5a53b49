"""The trained decoder: it writes the Chinese around the facts, and points at the facts themselves."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import torch

from krpds.errors import KrpdsError
from krpds.messages import Turn
from krpds.plan import Choice, Draft
from krpds.reply import Style
from krpds.storage import load_part, save_part, settings_from
from krpds.wording.decoder.bart import BartSettings, PointerBart
from krpds.wording.decoder.onnx_steps import OnnxSteps
from krpds.wording.decoder.sampling import Sampler, Sampling, most_typical
from krpds.wording.decoder.source import MAX_FACTS, read_source
from krpds.wording.decoder.vocabulary import Vocabulary

PART = "decoder"


@dataclass(frozen=True)
class DecoderSettings:
    """The content of decoder.json."""

    bart: BartSettings
    companion: Sampling
    assistant: Sampling
    relations: tuple[str, ...]  # those worded often enough in training
    vocabulary: Vocabulary
    copying: bool = True  # off, for the ablation: it spells the facts out, and may misspell them


class Decoder:
    def __init__(self, model: PointerBart, settings: DecoderSettings):
        self.model = model.eval()
        self.settings = settings

    @classmethod
    def load(cls, folder: Path) -> Self:
        values, tensors = load_part(folder, PART)
        place = str(folder / f"{PART}.json")
        settings = settings_from(DecoderSettings, values, place)
        try:
            with torch.random.fork_rng(devices=[]):
                model = PointerBart(settings.bart, settings.vocabulary, settings.copying)
            model.load_state_dict(tensors)
        except (RuntimeError, ValueError, ZeroDivisionError) as error:
            raise KrpdsError(f"{place}: the settings do not fit the weights in {PART}.safetensors") from error
        return cls(model, settings)

    def save(self, folder: Path) -> None:
        values = asdict(self.settings)
        if self.settings.copying:
            del values["copying"]  # not a choice to edit: the weights fix it
        save_part(folder, PART, values, self.model.state_dict())

    @cached_property
    def _steps(self) -> OnnxSteps:
        return OnnxSteps(self.model)

    def knows(self, relation: str) -> bool:
        return relation in self.settings.relations

    def word(
        self,
        turns: Sequence[Turn],
        facts: Sequence[Choice],
        style: Style,
        passages: frozenset[str],
        settled: Collection[str] = (),
    ) -> Draft | None:
        """A reply that states each fact once, in order; or None, and the caller words them plainly.

        A companion prefers a reply that does not bring up the `settled` relations again.
        """
        answering = style == "assistant"
        if len(facts) > MAX_FACTS or (answering and not facts) or any(f.steps[-1].inverse for f in facts):
            return None
        vocabulary = self.settings.vocabulary
        source = read_source(turns, facts, passages, vocabulary, answering, self.settings.copying)
        if () in source.openings:  # a passage with no clause short enough to read
            return None
        sampling = self.settings.assistant if answering else self.settings.companion
        sampler = Sampler(self.model, self._steps, vocabulary, sampling, _generator(turns))
        samples = sampler.draw(facts, source, style)
        if not answering:
            fresh = [s for s in samples if not any(relation in s.writing.text for relation in settled)]
            return most_typical(fresh or samples).writing.draft if samples else None
        heads = {fact.triple.head for fact in facts}
        if len(heads) > 1 or any(len(fact.steps) > 1 for fact in facts):  # it must say whose each value is
            samples = [sample for sample in samples if heads <= sample.writing.names]
        return max(samples, key=lambda sample: sample.likelihood).writing.draft if samples else None


def _generator(turns: Sequence[Turn]) -> torch.Generator:
    digest = hashlib.sha256(json.dumps([turn.text for turn in turns]).encode()).digest()
    return torch.Generator().manual_seed(int.from_bytes(digest[:7], "big"))
