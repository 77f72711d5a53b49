"""Train the decoder on gold triples, apart from the selector."""

import hashlib
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from krpds.errors import KrpdsError
from krpds.plan import Choice, Step
from krpds.reply import Style
from krpds.research.corpora.dialogue import Corpus
from krpds.research.networks.bart import PointerBart, save_bart
from krpds.research.training.alignment import PLACEHOLDER
from krpds.research.training.loop import FitSettings, fit, on_main_process
from krpds.research.training.targets import Target, make_targets
from krpds.store import Triple
from krpds.wording.decoder.model import Decoder, DecoderSettings
from krpds.wording.decoder.network import MAX_REPLY_TOKENS, MAX_SPELLED_TOKENS, BartSettings, Fed
from krpds.wording.decoder.sampling import Sampling
from krpds.wording.decoder.source import MAX_FACTS, Source, read_source
from krpds.wording.decoder.vocabulary import (
    CONTROLS,
    END,
    MORE,
    SPAN,
    STYLE_TOKENS,
    VALUE,
    Vocabulary,
    is_speakable,
    masked,
    spelled,
)
from krpds.wording.decoder.writing import Spelling, Writing

_BATCHES_SORTED_TOGETHER = 24


@dataclass(frozen=True)
class DecoderTraining:
    bart: BartSettings = field(default_factory=BartSettings)
    fit: FitSettings = field(
        default_factory=lambda: FitSettings(
            epochs=7, learning_rate=1.5e-3, warmup_steps=200, weight_decay=0.1, precision="auto"
        )
    )
    companion: Sampling = field(
        default_factory=lambda: Sampling(temperature=0.75, end_bias=0.3, span_bias=0.3)
    )
    assistant: Sampling = field(default_factory=lambda: Sampling(temperature=0.7))
    batch_size: int = 32
    other_share: float = 0.12  # of the later corpora's replies in an epoch; the first corpus is used whole
    assistant_share: float = 0.25  # of the assistant's replies in an epoch
    span_weight: float = 2.0  # of a span's start and end, against one token
    min_character_count: int = 3
    min_relation_count: int = 40
    max_characters: int = 2600
    copying: bool = True  # off: the same replies are learned with every pointer spelled out


class _Span(NamedTuple):
    step: int
    starts: list[int]  # the rows where it could have started
    start: int  # which of them it did
    ends: list[int]
    end: int


class Example(NamedTuple):
    source: Source
    fed: Tensor  # [T, 4]
    labels: Tensor  # [T]
    spans: list[_Span]
    share: float  # its chance of being in an epoch


def train_decoder(corpora: Sequence[Corpus], out: Path, settings: DecoderTraining) -> Decoder:
    """Train, resuming from a checkpoint in `out` if there is one, and save the decoder there."""
    targets = make_targets(corpora)
    vocabulary = make_vocabulary(corpora, targets, settings)
    examples, relations = [], Counter[str]()
    for target in targets:
        passages = corpora[target.corpus].graph.passage_relations
        if example := make_example(target, passages, vocabulary, settings):
            examples.append(example)
            if target.style == "companion":
                relations.update({choice.triple.relation for choice in _facts(target)})
    if not examples:
        raise KrpdsError("the dialogues hold no Chinese reply that the decoder could learn from")
    torch.manual_seed(settings.fit.seed)
    model = PointerBart(settings.bart, vocabulary, settings.copying)
    checkpoint = out / "decoder.checkpoint"
    shape = settings.bart, settings.batch_size, settings.span_weight, vocabulary
    data = repr([shape, [target.reply.text for target in targets]])
    fit(
        model,
        lambda epoch: make_batches(examples, settings, epoch),
        lambda batch: batch_loss(model, batch, settings.span_weight),
        settings.fit,
        checkpoint,
        "decoder",
        data_id=hashlib.sha256(data.encode()).hexdigest(),
        curve=out / "curve-decoder.json",
    )
    known = tuple(sorted(name for name, count in relations.items() if count >= settings.min_relation_count))
    stored = DecoderSettings(
        settings.bart, settings.companion, settings.assistant, known, vocabulary, settings.copying
    )
    on_main_process(lambda: save_bart(model, stored, out))
    on_main_process(lambda: checkpoint.unlink(missing_ok=True))
    return Decoder.load(out)


def make_vocabulary(
    corpora: Sequence[Corpus], targets: Sequence[Target], settings: DecoderTraining
) -> Vocabulary:
    if not settings.copying:
        texts = [text for corpus in corpora for dialogue in corpus.dialogues for text in dialogue.texts]
        texts += [
            "".join(t.bare) for c in corpora for t in c.graph if t.relation not in c.graph.passage_relations
        ]
        every = "".join(sorted(set(spelled("".join(texts))).difference(CONTROLS)))
        return Vocabulary(every, every, "")

    def written(style: Style) -> str:
        counts = Counter("".join(target.reply.text for target in targets if target.style == style))
        often = (c for c, count in counts.items() if count >= settings.min_character_count)
        return "".join(sorted(filter(is_speakable, often)))

    read = Counter(masked("".join(t for c in corpora for dialogue in c.dialogues for t in dialogue.texts)))
    common = [
        c for c, count in read.most_common(settings.max_characters) if count >= settings.min_character_count
    ]
    companion = written("companion")
    read_only = "".join(sorted(c for c in common if c.isprintable() and c not in companion))
    return Vocabulary(companion, written("assistant"), read_only)


def _facts(target: Target) -> list[Choice]:
    triples = dict.fromkeys(target.reply.quotes[p].triple for p in PLACEHOLDER.findall(target.reply.text))
    return [Choice((Step(triple),)) for triple in triples]


def make_example(
    target: Target, passages: frozenset[str], vocabulary: Vocabulary, settings: DecoderTraining
) -> Example | None:
    """Replay a target under the constraints of decoding; None if the decoder could not have written it."""
    facts, text = _facts(target), target.reply.text + END
    if len(facts) > MAX_FACTS or len(text) > MAX_REPLY_TOKENS:
        return None
    source = read_source(
        target.dialogue.context(target.turn), facts, passages, vocabulary, copying=settings.copying
    )
    writing = Writing(facts, source, STYLE_TOKENS[target.style])
    writable = vocabulary.assistant if target.style == "assistant" else vocabulary.companion
    fed: list[Fed] = []
    quoted: list[Triple] = []
    labels, spans = [], []
    for step, token in enumerate(text):
        fed.append(writing.fed(vocabulary))
        cuts = None
        if quote := target.reply.quotes.get(token):
            if quote.triple in quoted[:-1] and quote.triple != quoted[-1]:
                return None
            token = MORE if quote.triple in quoted else SPAN if quote.span else VALUE
            quoted.append(quote.triple)
        if token not in writable and token not in writing.controls():
            return None
        if quote and quote.span:
            openings = writing.openings(token)
            first = next((n for n, o in enumerate(openings) if o.start.offset == quote.span[0]), None)
            if first is None:
                return None
            start, ends = openings[first]
            last = sum(end.offset <= quote.span[1] for end in ends) - 1
            spans.append(_Span(step, [o.start.row for o in openings], first, [end.row for end in ends], last))
            cuts = start, ends[last]
        writing.write(token, cuts)
        labels.append(vocabulary.ids[token])
    if not settings.copying:
        text = spelled(writing.text) + END
        if len(text) > MAX_SPELLED_TOKENS:
            return None
        steady = Spelling(facts, source, STYLE_TOKENS[target.style]).fed(vocabulary)
        labels, spans = vocabulary.encode(text), []
        fed = [steady, *(steady._replace(token=label) for label in labels[:-1])]
    share = (
        settings.assistant_share
        if target.style == "assistant"
        else settings.other_share
        if target.corpus
        else 1
    )
    return Example(source, torch.tensor(fed), torch.tensor(labels), spans, share)


def make_batches(examples: Sequence[Example], settings: DecoderTraining, epoch: int) -> list[list[Example]]:
    """A fresh sample, in batches of like length. Passages are long, so theirs are half the size."""
    chance = random.Random(f"{settings.fit.seed}/{epoch}")
    drawn = [example for example in examples if chance.random() < example.share]
    chance.shuffle(drawn)
    batches = []
    for has_passage, size in ((False, settings.batch_size), (True, max(1, settings.batch_size // 2))):
        alike = [example for example in drawn if bool(len(example.source.passage)) == has_passage]
        for at in range(0, len(alike), size * _BATCHES_SORTED_TOGETHER):
            pool = sorted(alike[at : at + size * _BATCHES_SORTED_TOGETHER], key=_length)
            batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    chance.shuffle(batches)
    return batches


def _length(example: Example) -> tuple[int, bool, int]:
    return len(example.source.passage) // 32, len(example.source.triples) > 24, len(example.labels)


def batch_loss(model: PointerBart, batch: Sequence[Example], span_weight: float) -> Tensor:
    """Eq. 15's cross-entropy, over tokens and the two ends of each span, as a mean for each reply."""
    device = model.output_bias.device
    memory = model.encode([example.source for example in batch])
    states = model.decode(pad_sequence([e.fed for e in batch], batch_first=True).to(device), memory)
    labels = pad_sequence([e.labels for e in batch], batch_first=True, padding_value=-1).to(device)
    total = cross_entropy(model.token_scores(states[labels >= 0]), labels[labels >= 0], reduction="sum")
    if found := [(number, *span) for number, example in enumerate(batch) for span in example.spans]:
        reply, step, starts, start, ends, end = (
            _padded(column, device) for column in zip(*found, strict=True)
        )
        state, first = states[reply, step], starts.gather(1, start[:, None])[:, 0]
        start_loss = cross_entropy(model.start_scores(state, memory, reply, starts), start, reduction="sum")
        end_loss = cross_entropy(model.end_scores(state, memory, reply, first, ends), end, reduction="sum")
        total = total + span_weight * (start_loss + end_loss)
    return total / len(batch)


def _padded(column: Sequence[object], device: torch.device) -> Tensor:
    if isinstance(column[0], int):
        return torch.tensor(column, device=device)
    return pad_sequence([torch.tensor(rows) for rows in column], batch_first=True, padding_value=-1).to(
        device
    )
