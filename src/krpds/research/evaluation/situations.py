"""A corpus's turns as a companion sees them, built once for all the selectors of a study."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from krpds.linking.context import LinkedTurn
from krpds.linking.linker import Linker
from krpds.messages import RECENT_TURNS
from krpds.reasoning.decision import Decision
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.scene import Scene, SceneBuilder
from krpds.reasoning.selector import Prediction
from krpds.research.corpora.dialogue import Bare, Corpus, Dialogue
from krpds.research.evaluation.running import with_progress
from krpds.research.networks.selector import SelectorNetwork
from krpds.store import Graph

_BATCH_SIZE = 32


class Situation(NamedTuple):
    """A turn to reply to. `linked` and `scene` come from the text of the turns before it alone."""

    number: int
    dialogue: Dialogue
    turn: int
    linked: Sequence[LinkedTurn]
    scene: Scene

    @property
    def gold(self) -> Sequence[Bare]:
        return self.dialogue.gold[self.turn]


def situations(corpus: Corpus, encoder: SentenceEncoder) -> Iterator[Situation]:
    linker = Linker(corpus.graph)
    builder = SceneBuilder(corpus.graph, linker, encoder)
    for number, dialogue in enumerate(with_progress(corpus.dialogues, corpus.name)):
        links: dict[int, list[LinkedTurn]] = {}
        for turn in range(1, len(dialogue.texts)):
            context = dialogue.context(turn)
            if 2 < turn <= RECENT_TURNS:  # two turns ago the roles were the same, so those links hold
                linked = [*links[turn - 2]]
                for new in context[-2:]:
                    linked.append(linker.link_next(new, linked))
            else:
                linked = linker.link(context)
            links[turn] = linked
            yield Situation(number, dialogue, turn, linked, builder.build(linked, companion=True))


@torch.inference_mode()
def decide(
    selector: SelectorNetwork, scenes: Sequence[Scene], graph: Graph, encoder: SentenceEncoder
) -> list[Decision]:
    """What `Reasoner` decides for each scene, in batches of about one size."""
    names, decisions = selector.name_vectors(encoder), {}
    order = sorted(range(len(scenes)), key=lambda place: len(scenes[place].options))
    for first in range(0, len(order), _BATCH_SIZE):
        places = order[first : first + _BATCH_SIZE]
        predicted = selector([scenes[place].inputs for place in places], names)
        for row, place in enumerate(places):
            own = Prediction(*(scores[row, None].cpu().numpy() for scores in predicted))
            decisions[place] = Decision(scenes[place], own, graph, selector.settings, companion=True)
    return [decisions[place] for place in range(len(scenes))]
