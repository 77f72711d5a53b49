"""Hit@1 of the knowledge module trained by itself, which takes a small part of a whole model's time."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from krpds.research.corpora.dialogue import Corpus
from krpds.research.corpora.protocols import Target, dialogue_numbers, targets
from krpds.research.evaluation.intervals import Share, share
from krpds.research.paper.knowledge import KnowledgeModule
from krpds.research.paper.krp_ds import KrpDs
from krpds.research.training.paper import run_id, untrained
from krpds.research.training.paper_knowledge import teach_knowledge
from krpds.research.training.presets import PaperRecipe

_BATCH_SIZE = 64


def knowledge_alone(train: Corpus, scored: Corpus, recipe: PaperRecipe, work: Path) -> Share:
    """Under `gold`. The checkpoints stay in `work`, so another split is scored with no more training."""
    network = untrained(train, recipe)
    assert isinstance(network, KrpDs)
    teach_knowledge(network.knowledge, targets(train, recipe.protocol), recipe, work, run_id(recipe, train))
    turns = zip(dialogue_numbers(scored), targets(scored, "gold"), strict=True)
    known = [(number, turn) for number, turn in turns if turn.gold]
    hits = _hits(network.knowledge.eval(), [turn for _, turn in known])
    return share((number, hit) for (number, _), hit in zip(known, hits, strict=True))


@torch.no_grad()
def _hits(module: KnowledgeModule, turns: Sequence[Target]) -> Iterator[bool]:
    for start in range(0, len(turns), _BATCH_SIZE):
        batch = turns[start : start + _BATCH_SIZE]
        best = module([turn.inputs for turn in batch]).logits.argmax(1).tolist()
        yield from (module.triples[row] in turn.gold for row, turn in zip(best, batch, strict=True))
