"""The recipe of the shipped parser: generated conversations, three corpora of SQL, and KdConv's questions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import Self

import torch
from torch import Tensor

from krpds.query.parser.batch import Batch, collate, texts_of
from krpds.query.parser.network import ParserSettings
from krpds.reasoning.encoder import SentenceEncoder
from krpds.research.corpora.chase import chase_parses
from krpds.research.corpora.generated.guides import sight_parses, town_parses
from krpds.research.corpora.generated.parsed import generated_parses
from krpds.research.corpora.kdconv import DOMAINS
from krpds.research.corpora.kdconv_parses import kdconv_parses
from krpds.research.corpora.parses import Parsed
from krpds.research.corpora.spider import spider_parses
from krpds.research.corpora.wikisql import wikisql_parses
from krpds.research.networks.parser import ParserNetwork
from krpds.research.networks.saving import as_tensors
from krpds.research.training.encodings import encode_all
from krpds.research.training.loop import FitSettings, fit, training_device
from krpds.research.training.parser.examples import Example, Examples
from krpds.research.training.parser.loss import parser_loss

BATCH_SIZE = 48
SQL_CORPORA = ("wikisql", "spider", "chase")


@dataclass(frozen=True)
class ParserRecipe:
    settings: ParserSettings = field(default_factory=ParserSettings)
    fit: FitSettings = field(
        default_factory=lambda: FitSettings(
            epochs=6, learning_rate=1.2e-3, warmup_steps=50, weight_decay=0.1, accumulation=3, muon=True
        )
    )
    generated_turns: int = 120_000
    town_turns: int = 14_000
    sight_turns: int = 3500
    wikisql_tables: int = 3000
    kdconv_conversations: int = 350  # of each domain
    databases: int | None = None  # of Spider and of Chase

    def shortened(self, dialogues: int) -> Self:
        return replace(
            self,
            generated_turns=min(self.generated_turns, 10 * dialogues),
            town_turns=min(self.town_turns, dialogues),
            sight_turns=min(self.sight_turns, dialogues),
            wikisql_tables=min(self.wikisql_tables, dialogues),
            kdconv_conversations=min(self.kdconv_conversations, dialogues),
            databases=1 + dialogues // 20,
        )


def corpus_parses(data: Path, recipe: ParserRecipe) -> Iterator[Parsed]:
    yield from wikisql_parses(data, "train", recipe.wikisql_tables)
    for corpus in (spider_parses, chase_parses):
        yield from islice(corpus(data, "train"), recipe.databases)
    for domain in DOMAINS:
        for parsed in kdconv_parses(data, domain, "train"):
            yield parsed._replace(conversations=parsed.conversations[: recipe.kdconv_conversations])
            if domain == "travel":
                yield sight_parses(parsed.graph, recipe.sight_turns, 0)


def examples_of(
    parses: Iterable[Parsed], encoder: SentenceEncoder, skipped: Counter[str] | None = None
) -> list[Example]:
    random, skipped = Random(0), Counter() if skipped is None else skipped
    return [example for parsed in parses for example in Examples(parsed, encoder, random, skipped)]


def build_parser(data: Path, recipe: ParserRecipe, work: Path) -> ParserNetwork:
    encoder = SentenceEncoder(recipe.settings.encoder, cache_size=None)
    examples = examples_of(generated_parses(recipe.generated_turns, 0), encoder)
    examples += examples_of(town_parses(recipe.town_turns, 0), encoder)
    examples += examples_of(corpus_parses(data, recipe), encoder)
    torch.manual_seed(recipe.fit.seed)
    network = ParserNetwork(recipe.settings)
    train_parser(network, examples, encoder, recipe.fit, work)
    return network


def train_parser(
    network: ParserNetwork,
    examples: Sequence[Example],
    encoder: SentenceEncoder,
    settings: FitSettings,
    work: Path,
) -> None:
    texts = (text for example in examples for text in texts_of(example.inputs))
    encode_all(encoder, network.settings.encoder, texts, work)
    fit(
        network,
        lambda epoch: similar_batches(examples, Random(f"{settings.seed}/{epoch}")),
        lambda batch: batch_loss(network, batch, encoder),
        settings,
        work / "parser.checkpoint",
        "parser",
        data_id=f"{len(examples)} {sum(len(example.inputs.tokens) for example in examples)}",
        curve=work.parent / "curve-parser.json",
    )


def batch_loss(network: ParserNetwork, examples: Sequence[Example], encoder: SentenceEncoder) -> Tensor:
    arrays = collate([example.inputs for example in examples], encoder)
    batch = Batch(**as_tensors(arrays._asdict(), training_device()))
    return parser_loss(network(batch), batch, [example.targets for example in examples])


def similar_batches(examples: Sequence[Example], random: Random) -> list[list[Example]]:
    """Batches with about as many items, tokens and marks in each example, so that little is padding."""
    batches = _cut(random.sample(examples, len(examples)), 240)
    for axis, size in (("items", 60), ("tokens", 5), ("marks", 1)):
        ordered = (sorted(part, key=lambda e: len(getattr(e.inputs, axis))) for part in batches)
        batches = [piece for part in ordered for piece in _cut(part, size)]
    random.shuffle(batches)
    return batches


def _cut(examples: list[Example], batches: int) -> list[list[Example]]:
    size = batches * BATCH_SIZE
    return [examples[start : start + size] for start in range(0, len(examples), size)]
