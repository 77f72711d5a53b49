"""The reasoning path's ablation where hops are asked for: on generated questions, and on OpenDialKG."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.messages import Turn
from krpds.reasoning.batch import texts_of
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.neighbourhood import follow
from krpds.reasoning.scene import Scene, SceneBuilder
from krpds.research.corpora.dialogue import Bare, Corpus
from krpds.research.corpora.generated.conversations import Generated, generate
from krpds.research.corpora.protocols import load_split
from krpds.research.evaluation.ablations import Compared, Measures, compare
from krpds.research.evaluation.running import bare
from krpds.research.evaluation.situations import decide, situations
from krpds.research.networks.selector import SelectorNetwork
from krpds.research.training.ablations import PathStudy, companion_examples, train_path_selectors
from krpds.research.training.labels import generated_examples
from krpds.store import Graph

HOPS = {"all": "All", "1": "One hop", "2": "Two hops", "3": "Three hops"}
_GRAPHS, _SCORED_GRAPHS, _CONVERSATIONS = 140, 40, 28
_SEEDS = {"train": 0, "dev": 1, "test": 2}


class _Asked(NamedTuple):
    group: int  # what an interval resamples: a dialogue, or a generated graph
    scene: Scene
    hops: int
    ends: Collection[Bare]  # the last triple of each right walk


def study_path(
    data: Path, split: str, encoder: SentenceEncoder, out: Path, study: PathStudy
) -> dict[str, dict[str, Compared]]:
    """Hit@1 of a walk's last triple, with the path and without, by the number of hops."""
    if study.corpus == "opendialkg":
        train, scored = (load_split(data, "opendialkg", name, study.limit) for name in ("train", split))
        ends = [replace(dialogue, gold=[gold[-1:] for gold in dialogue.gold]) for dialogue in train.dialogues]
        examples = companion_examples(replace(train, dialogues=ends), encoder)
        asked: Iterable[tuple[Graph, list[_Asked]]] = [(scored.graph, list(_paths(scored, encoder)))]
    else:
        learned = generate(study.limit or _GRAPHS, _CONVERSATIONS, _SEEDS["train"])
        examples = (
            e for n, world in enumerate(learned) for e in generated_examples(world, encoder, Random(n))
        )
        unseen = generate(min(study.limit or _GRAPHS, _SCORED_GRAPHS), _CONVERSATIONS, _SEEDS[split], True)
        asked = ((world.graph, list(_questions(n, world, encoder))) for n, world in enumerate(unseen))
    return compare(_measures(train_path_selectors(examples, encoder, out, study), asked, encoder))


def _paths(corpus: Corpus, encoder: SentenceEncoder) -> Iterator[_Asked]:
    for turn in situations(corpus, encoder):
        if turn.gold:
            yield _Asked(turn.number, turn.scene, len(turn.gold), turn.gold[-1:])


def _questions(number: int, world: Generated, encoder: SentenceEncoder) -> Iterator[_Asked]:
    """The questions that one route answers."""
    linker = Linker(world.graph)
    builder = SceneBuilder(world.graph, linker, encoder)
    for conversation in world.conversations:
        turns: list[LinkedTurn] = []
        for message, expected, reply in conversation:
            turns.append(linker.link_next(Turn(message, True), turns))
            if expected and expected.act == "answer" and len(expected.routes) == 1:
                ((start, route),) = expected.routes
                ends = {walk[-1].triple.bare for walk in follow(world.graph, start, route)}
                yield _Asked(number, builder.build(turns, companion=False), len(route), ends)
            turns.append(linker.link_next(Turn(reply, False), turns))


def _measures(
    selectors: Mapping[str, SelectorNetwork],
    asked: Iterable[tuple[Graph, Sequence[_Asked]]],
    encoder: SentenceEncoder,
) -> dict[str, Measures]:
    measures: dict[str, Measures] = {name: {hops: [] for hops in HOPS} for name in selectors}
    for graph, questions in asked:
        scenes = [question.scene for question in questions]
        encoder.encode(text for scene in scenes for text in texts_of(scene.inputs))
        for name, selector in selectors.items():
            for question, decision in zip(questions, decide(selector, scenes, graph, encoder), strict=True):
                hit = any(bare(candidate) in question.ends for candidate in decision.candidates()[:1])
                for hops in HOPS.keys() & {"all", str(question.hops)}:
                    measures[name][hops].append((question.group, hit))
    return measures
