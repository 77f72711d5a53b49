"""The graphs that ONNX Runtime runs against the torch networks that they were exported from."""

import json
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from test_decoder import ABOUT, PASSAGES, TICKET, choose
from typer.testing import CliRunner

from krpds import Bot, Graph, KrpdsError
from krpds.cli.app import app
from krpds.cli.options import SAMPLE_GRAPH
from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.model import SHIPPED_MODEL
from krpds.query.parser import batch
from krpds.query.parser.network import ParserSettings, Scorer
from krpds.reasoning.encoder import DEFAULT_ENCODER, shared_encoder
from krpds.reasoning.runtime import SHIPPED_GRAPHS
from krpds.reasoning.scene import SceneBuilder
from krpds.reasoning.selector import Selector
from krpds.reasoning.settings import SelectorSettings
from krpds.research.corpora.generated.parsed import generated_parses
from krpds.research.networks.bart import PointerBart, load_bart, save_bart
from krpds.research.networks.graphs import write_shipped_graphs
from krpds.research.networks.parser import ParserNetwork
from krpds.research.networks.saving import as_tensors
from krpds.research.networks.selector import SelectorNetwork
from krpds.research.training.parser.recipe import examples_of
from krpds.wording.decoder.model import Decoder
from krpds.wording.decoder.network import Fed, Steps
from krpds.wording.decoder.source import read_source

TALK = [
    "Hello",
    "Hi!",
    "Tell me about Heron Park.",
    "The phone number of Heron Park is 555-0135. Its address is Mill Lane.",
    "Who founded it, and where was the founder born?",
]
NO_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "nltk", "onnx", "accelerate", "sqlglot"]))
from krpds.cli.app import main
main()
"""


@pytest.fixture(scope="module")
def encoder():
    return shared_encoder(DEFAULT_ENCODER)


def assert_close(arrays, tensors):
    for array, tensor in zip(arrays, tensors, strict=True):
        np.testing.assert_allclose(array, tensor.detach(), rtol=1e-3, atol=1e-3)


def without_torch(*arguments):
    command = [sys.executable, "-c", NO_TORCH, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def test_the_shipped_graphs_are_those_of_the_networks(tmp_path):
    write_shipped_graphs(tmp_path)
    fresh, shipped = ({p.name: p.read_bytes() for p in at.iterdir()} for at in (tmp_path, SHIPPED_GRAPHS))
    stale = {name for name in fresh | shipped if fresh.get(name) != shipped.get(name)}
    assert not stale, "run python -m krpds.research.networks.graphs"


def test_the_parser_gives_torchs_scores(encoder):
    ours, theirs = Scorer.load(SHIPPED_MODEL), ParserNetwork.load(SHIPPED_MODEL)
    examples = examples_of(generated_parses(40, 0, held_out=True), encoder, Counter())
    assert len({len(example.inputs.marks) for example in examples}) > 3
    for example in examples:
        arrays = batch.collate([example.inputs], encoder)
        scores = theirs(batch.Batch(**as_tensors(arrays._asdict())))
        assert_close(ours.score(arrays), [each[0] for each in scores])


def assert_selectors_agree(folder, encoder):
    graph, ours, theirs = Graph.load(SAMPLE_GRAPH), Selector.load(folder), SelectorNetwork.load(folder)
    linker, names = Linker(graph), ours.name_vectors(encoder)
    linked = linker.link([Turn(text, place % 2 == 0) for place, text in enumerate(TALK)])
    for count in (1, 3, 5):
        for companion in (False, True):
            inputs = SceneBuilder(graph, linker, encoder).build(linked[:count], companion).inputs
            assert_close(ours.predict(inputs, names), theirs([inputs], theirs.name_vectors(encoder)))


def test_the_selector_gives_torchs_scores(encoder):
    assert_selectors_agree(SHIPPED_MODEL, encoder)


def test_a_fine_tuned_selector_fits_the_shipped_graphs(encoder, tmp_path):
    torch.manual_seed(0)
    network = SelectorNetwork(SelectorSettings(transd_width=200), ("Heron Park", "Mill Lane"), ("phone",))
    for name in network.layout.free:
        network.state_dict()[name].normal_(std=0.2)
    network.save(tmp_path)
    assert not list(tmp_path.glob("*.onnx"))
    assert_selectors_agree(tmp_path, encoder)


def test_a_selector_with_parts_taken_away_brings_its_own_graphs(encoder, tmp_path):
    torch.manual_seed(0)
    SelectorNetwork(SelectorSettings(history=False, reasoning_path=False, top_k=5)).save(tmp_path)
    assert_selectors_agree(tmp_path, encoder)


@pytest.mark.parametrize("vocabulary", ["shipped", "own"])
def test_single_steps_give_the_scores_of_a_whole_pass(vocabulary, tmp_path):
    model, settings = load_bart(SHIPPED_MODEL)
    if vocabulary == "own":
        settings = replace(
            settings, vocabulary=replace(settings.vocabulary, companion="的是门票", read_only="")
        )
        model = PointerBart(settings.bart, settings.vocabulary)
    save_bart(model, settings, tmp_path)
    assert not list(tmp_path.glob("*.onnx"))
    model = load_bart(tmp_path)[0]
    source = read_source([Turn("你好", True)], [choose(ABOUT), choose(TICKET)], PASSAGES, settings.vocabulary)
    tokens = [(7, 16, 17, 18), (7, 16, 11, 16), (8, 18, 11, 16)]  # two begin alike
    replies = [[Fed(token, 9 - 4 * (token % 3), 0, token % 4 - 1) for token in reply] for reply in tokens]
    memory = model.encode([source] * 3)
    states = model.decode(torch.tensor(replies), memory)
    whole, steps = model.token_scores(states).log_softmax(-1), Steps(Decoder.load(tmp_path).bart, source)
    for place, going in enumerate([[0, 1, 2]] * 3 + [[1, 2]]):
        assert_close([steps.take({n: replies[n][place] for n in going})], [whole[going, place]])
    pointing, rows = (states[2:, -1], memory, torch.tensor([2])), [2, 9, 20]
    starts = model.start_scores(*pointing, torch.tensor([rows]))
    ends = model.end_scores(*pointing, torch.tensor([1]), torch.tensor([rows]))
    assert_close(
        [steps.starts(2, rows), steps.ends(2, 1, rows)], [starts.log_softmax(1), ends.log_softmax(1)]
    )


def test_another_shape_names_the_command_that_converts_it(tmp_path):
    folder, graph = shutil.copytree(SHIPPED_MODEL, tmp_path / "model"), Graph.load(SAMPLE_GRAPH)
    ParserNetwork(ParserSettings(width=48, layers=1)).save(folder)
    [own] = folder.glob("*.onnx")
    for damage, problem in (
        (own.unlink, r"parser\.json: has another shape"),
        (lambda: own.write_bytes(own.read_bytes()[:999]), r"\.onnx: is damaged"),
    ):
        damage()
        with pytest.raises(KrpdsError, match=f"{problem}.*`krpds convert {folder}`"):
            Bot(graph, folder)
        assert CliRunner().invoke(app, ["convert", str(folder)]).exit_code == 0
        assert Bot(graph, folder).reply("Hello").text


def test_a_companion_talks_with_none_of_the_train_extra():
    graph = SAMPLE_GRAPH.with_name("sample-zh.jsonl")
    printed = without_torch("ask", "-g", graph, "--style", "companion", "--json", "你知道栖澜镇吗？")
    assert json.loads(printed.splitlines()[0])["facts"][0]["head"] == "栖澜镇"


@pytest.mark.parametrize(
    "command", ["train", "convert .", "score --references {0} --replies {0}", "ask Hi -m {1}"]
)
def test_what_needs_the_train_extra_names_it(command):
    paper = __file__.replace("test_exported.py", "samples/paper-1/paper")
    arguments = [part.format(__file__, paper) for part in command.split()]
    assert "pip install 'krpds[train]'" in without_torch(*arguments)
