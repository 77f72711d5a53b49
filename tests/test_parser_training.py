"""The parser's examples, its loss, and its place in a model folder."""

import shutil
from collections import Counter
from random import Random

import pytest
import torch

from krpds import Bot, Graph
from krpds.model import SHIPPED_MODEL
from krpds.query.parser.batch import texts_of
from krpds.query.parser.network import ParserSettings
from krpds.reasoning.encoder import SentenceEncoder
from krpds.research.corpora.generated.parsed import generated_parses
from krpds.research.networks.parser import ParserNetwork
from krpds.research.training.parser.recipe import batch_loss, examples_of, similar_batches

TURNS = 120


@pytest.fixture(scope="module")
def made():
    encoder, skipped = SentenceEncoder(cache_size=None), Counter()
    examples = examples_of(generated_parses(TURNS, 0, held_out=True), encoder, skipped)
    encoder.encode(text for example in examples for text in texts_of(example.inputs))
    return encoder, examples


def test_nearly_every_generated_turn_gives_an_example_and_each_is_in_one_batch(made):
    _, examples = made
    assert len(examples) >= 0.95 * TURNS
    batched = [example for batch in similar_batches(examples, Random(0)) for example in batch]
    assert sorted(map(id, batched)) == sorted(map(id, examples))


@torch.no_grad()
def test_padding_changes_no_loss(made):
    encoder, examples = made
    network, some = ParserNetwork.load(SHIPPED_MODEL), examples[::10]
    alone = torch.stack([batch_loss(network, [example], encoder) for example in some]).mean()
    assert batch_loss(network, some, encoder).item() == pytest.approx(alone.item(), abs=1e-3)


def test_a_small_parser_learns_a_few_examples(made):
    encoder, examples = made
    torch.manual_seed(0)
    network = ParserNetwork(ParserSettings(width=48, layers=1))
    optimiser, losses = torch.optim.Adam(network.parameters(), 3e-3), []
    for _ in range(40):
        optimiser.zero_grad()
        loss = batch_loss(network, examples[:12], encoder)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 5


def test_a_model_folder_with_no_parser_uses_the_shipped_one(tmp_path):
    folder = shutil.copytree(SHIPPED_MODEL, tmp_path / "model", ignore=shutil.ignore_patterns("parser.*"))
    graph = Graph.from_triples([("Mill Museum", "floors", "3"), ("Lamp Gallery", "floors", "5")])
    reply = Bot(graph, folder).reply("How many floors does Lamp Gallery have?")
    assert reply.result["rows"] == [["Lamp Gallery", "5"]]
