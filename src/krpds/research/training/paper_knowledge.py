"""Train the knowledge module by itself: TransD first, and then eq. 13 on the turns that have knowledge."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from torch import Tensor

from krpds.research.corpora.protocols import Target
from krpds.research.paper.knowledge import KnowledgeModule
from krpds.research.training.loop import FitSettings, fit
from krpds.research.training.presets import PaperRecipe
from krpds.research.training.transd import TransDSettings, train_transd

_BATCH_SIZE = 64


def teach_knowledge(
    module: KnowledgeModule, turns: Sequence[Target], recipe: PaperRecipe, work: Path, run: str
) -> None:
    """Leaves its checkpoints in `work`. That of TransD serves any module of the same width and seed."""
    seed = recipe.fit.seed
    settings = TransDSettings(recipe.model.transd_width, epochs=recipe.transd_epochs, seed=seed)
    transd = train_transd([t.bare for t in module.triples], settings, work / "checkpoint-transd.safetensors")
    module.set_vectors(
        dict(zip(transd.entities, transd.entity_vectors, strict=True)),
        dict(zip(transd.relations, transd.relation_vectors, strict=True)),
    )
    if recipe.transd_start:
        module.start_from_transd()
    known = [turn for turn in turns if turn.gold]
    if not known or not recipe.knowledge_epochs:
        return

    def batches(epoch: int) -> list[Sequence[Target]]:
        shuffled = Random(f"{seed}/{epoch}").sample(known, len(known))
        return [shuffled[at : at + _BATCH_SIZE] for at in range(0, len(known), _BATCH_SIZE)]

    def loss(batch: Sequence[Target]) -> Tensor:
        found = module([turn.inputs for turn in batch])
        return module.loss(found.logits, found.sequence, [turn.gold for turn in batch])

    how = FitSettings(
        recipe.knowledge_epochs, recipe.knowledge_rate, warmup_steps=30, weight_decay=0.0, seed=seed
    )
    fit(
        module,
        batches,
        loss,
        how,
        work / f"checkpoint-knowledge-{run[:8]}.safetensors",
        "knowledge",
        data_id=run,
        shares={"triple_layer.": recipe.output_share},
    )
