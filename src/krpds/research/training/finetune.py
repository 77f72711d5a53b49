"""Fit a trained model to one graph, from conversations that carry no annotations."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from krpds.errors import KrpdsError
from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.messages import RECENT_TURNS, Turn
from krpds.model import part_folders
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.scene import SceneBuilder
from krpds.reasoning.selector import ACTS
from krpds.research.corpora.generated.parsed import generated_parses
from krpds.research.corpora.parses import Parsed
from krpds.research.networks.bart import load_bart, save_bart
from krpds.research.networks.parser import ParserNetwork
from krpds.research.networks.selector import SelectorNetwork
from krpds.research.training.labels import GOLD, Example, make_example, mark_options
from krpds.research.training.loop import FitSettings, on_main_process
from krpds.research.training.parser.own_parses import own_parses
from krpds.research.training.parser.recipe import examples_of, train_parser
from krpds.research.training.progress import main_console
from krpds.research.training.recipe import begin, finish, generated
from krpds.research.training.selector import BATCH_SIZE
from krpds.research.training.transd import TransDSettings, TransDVectors, train_transd
from krpds.store import Graph

_NO_ANSWER = [act for act in ACTS if act not in ("answer", "describe")]
_TURNS_A_GRAPH = 120


@dataclass(frozen=True)
class FineTuning:
    epochs: int = 3
    learning_rate: float = 3e-4
    transd: TransDSettings = field(default_factory=lambda: TransDSettings(epochs=10))
    rehearsed_graphs: int = 16  # of generated conversations, so that what the dialogues lack is not forgotten
    min_examples: int = 20 * BATCH_SIZE  # a few dialogues are repeated up to this many examples an epoch


def fine_tune(
    graph: Graph,
    conversations: Sequence[Sequence[Turn]],
    base: str | os.PathLike[str] | None,
    out: Path,
    settings: FineTuning,
) -> None:
    """Train the parser and the selector further, the second with TransD vectors. The decoder is kept."""
    folder, parser_folder = part_folders(base)
    selector, decoder = SelectorNetwork.load(folder), load_bart(folder)
    parser = ParserNetwork.load(parser_folder)
    encoder = SentenceEncoder(selector.settings.encoder, cache_size=None)
    examples = list(_examples(graph, conversations, encoder))
    answers = sum(GOLD in example.options for example in examples) // 2
    if not answers:
        raise KrpdsError("no reply in the dialogues states a fact of this graph; do they belong together?")
    main_console().out(f"{answers} replies state a fact of the graph", highlight=False)
    work = begin(out)
    vectors = train_transd((triple.bare for triple in graph), settings.transd, work / "transd.checkpoint")
    examples *= min(20, max(1, settings.min_examples // len(examples)))
    examples += generated(settings.rehearsed_graphs, encoder)
    on_main_process(lambda: save_bart(*decoder, out))
    fit = FitSettings(epochs=settings.epochs, learning_rate=settings.learning_rate, warmup_steps=20)
    _tune_parser(parser, own_parses(graph, conversations), settings, fit, work)
    on_main_process(lambda: parser.save(out))
    finish(_with_transd(selector, vectors), examples, encoder, fit, work)


def _tune_parser(
    parser: ParserNetwork, own: Parsed, settings: FineTuning, fit: FitSettings, work: Path
) -> None:
    encoder = SentenceEncoder(parser.settings.encoder, cache_size=None)
    if examples := examples_of([own], encoder):
        examples *= min(20, max(1, settings.min_examples // len(examples)))
        examples += examples_of(generated_parses(_TURNS_A_GRAPH * settings.rehearsed_graphs, 0), encoder)
        train_parser(parser, examples, encoder, fit, work)


def _with_transd(base: SelectorNetwork, vectors: TransDVectors) -> SelectorNetwork:
    settings = replace(base.settings, transd_width=vectors.entity_vectors.shape[1])
    selector = SelectorNetwork(settings, vectors.entities, vectors.relations)
    # Another graph's TransD vectors, and what was learned of them, mean nothing here.
    kept = {name: tensor for name, tensor in base.state_dict().items() if not name.endswith(".transd")}
    kept |= {"entity_vectors": vectors.entity_vectors, "relation_vectors": vectors.relation_vectors}
    selector.load_state_dict(kept, strict=False)
    return selector


def _examples(
    graph: Graph, conversations: Sequence[Sequence[Turn]], encoder: SentenceEncoder
) -> Iterator[Example]:
    """A reply's label is the facts that the linker finds in it. Each is learned in both styles."""
    linker = Linker(graph)
    builder = SceneBuilder(graph, linker, encoder)
    for conversation in conversations:
        earlier: list[LinkedTurn] = linker.opening()
        for turn in conversation:
            linked = linker.link_next(turn, earlier)
            if not turn.by_user and earlier and earlier[-1].by_user:
                passed = {triple.head for triple in linked.said}  # an earlier hop is not the answer
                gold = [triple.bare for triple in linked.said if triple.tail not in passed]
                for companion in (False, True):
                    scene = builder.build(earlier, companion)
                    marks = mark_options(scene, gold, turn.text, whole_groups=not companion)
                    if GOLD in marks or not linked.said:
                        yield make_example(scene, ["answer"] if gold else _NO_ANSWER, marks)
            earlier = [*earlier[1 - RECENT_TURNS :], linked]
